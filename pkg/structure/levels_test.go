package structure

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

var threeLevels = []data.Period{3 * data.Minute, data.Minute, 12 * data.Minute}

// minutes returns a synthetic walk of one-minute bars, of which one in holes is missing.
func minutes(t testing.TB, seed uint64, count, holes int) *data.Series {
	t.Helper()
	c, random := columns(walk(seed, count, 4)), rand.New(rand.NewPCG(seed, 2))
	now := int64(0)
	for range count {
		for now += int64(data.Minute); holes > 0 && random.IntN(holes) == 0; {
			now += int64(data.Minute)
		}
		c.Time = append(c.Time, now)
	}
	c.Open = c.Close
	s, err := data.New(data.Info{Period: data.Minute}, c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newLevels(t testing.TB, s *data.Series, r Rules, unfinished string) *Levels {
	t.Helper()
	r.UnfinishedBar = unfinished
	l, err := NewLevels(s.Info, threeLevels, r, Options{Ends: true})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func runLevels(l *Levels, c data.Columns) (events []Event) {
	l.Run(c, func(chunk Chunk) bool {
		events = append(events, chunk.Events...)
		return true
	})
	return events
}

func TestALevelIsTheEngineOnItsOwnBars(t *testing.T) {
	const length = 12
	s := minutes(t, 1, 30000, 0)
	var merged []Bar
	for from := 0; from+length <= s.Len(); from += length {
		to := from + length
		merged = append(merged, Bar{High: slices.Max(s.High[from:to]), Low: slices.Min(s.Low[from:to]), Close: s.Close[to-1]})
	}
	want := pushAll(newEngine(t, DefaultRules(), Options{Ends: true}), merged)
	for i := range want {
		want[i].Level = 2
		for _, bar := range []*int32{&want[i].Bar, &want[i].From, &want[i].To} {
			*bar = *bar*length + length - 1
		}
	}
	all := runLevels(newLevels(t, s, DefaultRules(), "ignore"), s.Columns)
	if !slices.IsSortedFunc(all, func(a, b Event) int { return int(a.Bar-b.Bar)*MaxLevels + int(a.Level) - int(b.Level) }) {
		t.Error("the events are not in order of bar and level")
	}
	same(t, "events", slices.DeleteFunc(all, func(e Event) bool { return e.Level != 2 }), want)
}

func TestLevelsKeepThePromisesUnderEveryVariant(t *testing.T) {
	revisions := 0
	for i, v := range variants(12) {
		s := minutes(t, uint64(i), 3000, 7*(i%2))
		settled, drafts := newLevels(t, s, v.rules, "ignore"), newLevels(t, s, v.rules, "provisional")
		var want, got [3]Chart
		t.Run(v.name, func(t *testing.T) {
			for bar := range s.Len() {
				closed := settled.Push(s.Bar(bar))
				for _, e := range closed.Events {
					want[e.Level].Apply(e)
				}
				chunk := drafts.Push(s.Bar(bar))
				for _, e := range chunk.Events {
					checkEvent(t, &got[e.Level], e, int32(bar), 0)
					got[e.Level].Apply(e)
					if e.Type == Final && closed.Closed(int(e.Level)).Len() == 0 {
						t.Fatalf("an unfinished bar made something final: %+v", e)
					}
					if e.Reason == BarRevised {
						revisions++
					}
				}
				if open, ok := chunk.Unfinished(2); ok && bar%5 == 0 {
					checkPreviewShown(t, settled.levels[2].engine.Preview(engineBar(open.Bar)), drafts.levels[2].draft.Shown)
				} else if !ok && bar%7 == 0 {
					sameCharts(t, &got[2], &want[2])
					checkReferences(t, &got[2])
				}
			}
			sameFinals(t, &got[0], &want[0])
		})
	}
	if revisions < 1000 {
		t.Errorf("only %d objects were revised", revisions)
	}
}

func checkPreviewShown(t *testing.T, preview, shown []Event) {
	if want := outcome(nil, preview); len(want) != len(shown) {
		t.Fatalf("the unfinished bar draws\n%+v\nand this is shown:\n%+v", want, shown)
	}
}

// undrafted returns what stands, without what depends on the drafts that came before.
func undrafted(c *Chart, layer Layer) []Object {
	objects := c.Standing(layer)
	for i := range objects {
		o := &objects[i]
		o.Bar, o.ID, o.Leg, o.Ref, o.Seen, o.Type = 0, 0, 0, 0, 0, 0
	}
	return objects
}

func sameCharts(t *testing.T, got, want *Chart) {
	for layer := LayerStroke; layer < layerCount; layer++ {
		if a, b := undrafted(got, layer), undrafted(want, layer); !slices.Equal(a, b) {
			same(t, layer.String()+"s once the bar has closed", a, b)
		}
	}
}

func sameFinals(t *testing.T, got, want *Chart) {
	open := func(o Object) bool { return o.Ended < 0 }
	for layer := LayerStroke; layer <= LayerEnd; layer++ {
		same(t, "final "+layer.String()+"s", slices.DeleteFunc(undrafted(got, layer), open), slices.DeleteFunc(undrafted(want, layer), open))
	}
}

// Three-minute bars fall to a bottom at their bar 5. The next one opens above it, then engulfs it.
func TestARevisionVoidsWhatTheUnfinishedBarDrew(t *testing.T) {
	var c data.Columns
	add := func(mids ...float64) {
		for _, mid := range mids {
			c.Time = append(c.Time, int64(len(c.Time)+1)*int64(data.Minute))
			c.Open, c.High, c.Low, c.Close = append(c.Open, mid), append(c.High, mid+0.5), append(c.Low, mid-0.5), append(c.Close, mid)
		}
	}
	for _, mid := range []float64{19, 20, 18, 16, 14, 12} {
		add(mid, mid, mid)
	}
	add(13, 11, 11, 14, 14, 14)
	s, err := data.New(data.Info{}, c)
	if err != nil {
		t.Fatal(err)
	}
	type step struct {
		bar, id, to int32
		what        EventType
		why         Reason
	}
	for unfinished, want := range map[string][]step{
		"ignore":      {{23, 1, 20, Formed, NoReason}},
		"provisional": {{18, 1, 17, Formed, NoReason}, {19, 1, 17, Void, BarRevised}, {21, 2, 20, Formed, NoReason}},
	} {
		var got []step
		for _, e := range runLevels(newLevels(t, s, DefaultRules(), unfinished), s.Columns) {
			if e.Level == 0 && e.Layer == LayerStroke {
				got = append(got, step{e.Bar, e.ID, e.To, e.Type, e.Reason})
			}
		}
		same(t, unfinished, got, want)
	}
}

func TestLevelsDoNotDependOnChunksOrRestarts(t *testing.T) {
	s := minutes(t, 5, 6000, 9)
	for _, unfinished := range []string{"ignore", "provisional"} {
		l, random := newLevels(t, s, DefaultRules(), unfinished), rand.New(rand.NewPCG(1, 1))
		want := runLevels(l, s.Columns)
		l.Reset()
		var got []Event
		for from := 0; from < s.Len(); {
			to := min(from+1+random.IntN(200), s.Len())
			got, from = append(got, runLevels(l, s.Columns.Slice(from, to))...), to
			saved, err := l.MarshalBinary()
			if l = newLevels(t, s, DefaultRules(), unfinished); err != nil || l.UnmarshalBinary(saved) != nil {
				t.Fatalf("cannot restore after bar %d: %v", to, err)
			}
		}
		same(t, unfinished, got, want)
	}
}

func TestLevelsForgetOldBars(t *testing.T) {
	s := minutes(t, 6, 200000, 0)
	l := newLevels(t, s, DefaultRules(), "provisional")
	most := 0
	l.Run(s.Columns, func(Chunk) bool {
		v := l.levels[0]
		most = max(most, len(v.numbering.Last)+len(v.draft.Open))
		return true
	})
	if most > s.Len()/3/3 {
		t.Errorf("a level of %d bars kept %d things", s.Len()/3, most)
	}
}

func TestImpossibleLevelsSayWhy(t *testing.T) {
	info := minutes(t, 1, 10, 0).Info
	info.Period = 5 * data.Minute
	for want, periods := range map[string][]data.Period{
		"finer than the data": {data.Minute},
		"multiple of 5m":      {7 * data.Minute},
		"listed twice":        {data.Hour, 60 * data.Minute},
		"too many":            make([]data.Period, MaxLevels+1),
	} {
		if _, err := NewLevels(info, periods, DefaultRules(), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", periods, err, want)
		}
	}
}

func TestAnOuterStrokeIsReadAsItStands(t *testing.T) {
	outlook := func(bars []Bar) *Outlook {
		o, err := NewOutlook(plainRules())
		if err != nil {
			t.Fatal(err)
		}
		for i, b := range bars {
			o.Push(data.Bar{High: b.High, Low: b.Low, Close: b.Close}, int32(10*i+9))
		}
		return o
	}
	// 30 to 20, then 24 down to 18: lower and weaker. Bar 13 holds the low, and bar 14 turns.
	weak, strong := fromTurns(30, 20, 24, 18), fromTurns(30, 20, 24, 10)
	buyAt := func(price float64) *Event { return &Event{Kind: Buy1, To: 141, Price: price} }
	for _, c := range []struct {
		name       string
		bars       []Bar
		unfinished *data.Bar
		inner      *Event
		want       bool
	}{
		{"before the stroke has turned", weak[:14], nil, buyAt(17.9), true},
		{"after it has turned", weak, nil, buyAt(18), true},
		{"above its extreme", weak[:14], nil, buyAt(18.5), false},
		{"before it started", weak[:14], nil, &Event{Kind: Buy1, To: 60, Price: 17}, false},
		{"a sell", weak[:14], nil, &Event{Kind: Sell1, To: 141, Price: 25}, false},
		{"no new low yet", weak[:12], nil, buyAt(17.9), false},
		{"a stronger stroke", strong[:14], nil, buyAt(9.9), false},
		{"the unfinished bar makes the low", weak[:13], &data.Bar{High: 18.01, Low: 17.9, Close: 18}, buyAt(17.9), true},
		{"the unfinished bar ends the divergence", weak[:14], &data.Bar{High: 18, Low: 11, Close: 12}, buyAt(11), false},
	} {
		if got := outlook(c.bars).Holds(c.inner, c.unfinished); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
