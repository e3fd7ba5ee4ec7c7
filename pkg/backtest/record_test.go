package backtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/backtest/rules"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// barsAround returns daily bars from 2024-01-01 that reach half a unit either side of each price.
func barsAround(tb testing.TB, mids ...float64) *data.Series {
	tb.Helper()
	c := data.Columns{Open: mids, Close: mids}
	for i, mid := range mids {
		c.Time, c.High, c.Low = append(c.Time, int64(19723+i)*int64(data.Day)), append(c.High, mid+0.5), append(c.Low, mid-0.5)
	}
	s, err := data.New(data.Info{Symbol: "600000.SH"}, c)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// syntheticMinutes is a walk with an ex-rights day every 1,000 bars.
func syntheticMinutes(tb testing.TB, bars int, seed uint64) *data.Series {
	tb.Helper()
	s, err := data.Synth(data.SynthOptions{Bars: bars, Seed: seed, Period: data.Minute, Market: "cn-stock", Symbol: "600000.SH", Volatility: 0.002})
	if err != nil {
		tb.Fatal(err)
	}
	s.Factor = make([]float64, bars)
	for i := range s.Factor {
		s.Factor[i] = 1 + float64(i/1000)/100
	}
	return s
}

var onEnds = backtest.StrategyFunc(func(p *backtest.Past) backtest.Decision {
	return backtest.Decision{EnterLong: p.Fired(structure.Bottom), ExitLong: p.Fired(structure.Top)}
})

func recorded(tb testing.TB, s *data.Series, r backtest.Recording, st backtest.Strategy) []backtest.Signal {
	tb.Helper()
	signals, err := backtest.Record(s, r, st)
	if err != nil {
		tb.Fatal(err)
	}
	return signals
}

func sameSignals(tb testing.TB, what string, got, want []backtest.Signal) {
	tb.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || fmt.Sprint(got[i]) != fmt.Sprint(want[i]) {
			tb.Fatalf("%s: %d signals, want %d; from %d:\ngot  %+v\nwant %+v", what, len(got), len(want), i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
}

// The bottom at 5 is passed at 7. Those at 7 and the top at 12 stand, until price falls through the bottom.
func TestTheThreeStagesAndTheTwoNotices(t *testing.T) {
	s := barsAround(t, 19, 20, 18, 16, 14, 12, 13, 10, 11, 13, 15, 17, 19, 18, 16, 14, 12, 9, 10)
	for confirm, want := range map[backtest.Confirm][]string{
		backtest.ConfirmFractal: {
			"6 buy bottom@5 none", "7 withdrawn bottom@5 exceeded", "8 buy bottom@7 none", "13 sell top@12 none",
			"17 broken bottom@7 passed", "18 buy bottom@17 none",
		},
		backtest.ConfirmStroke: {"13 buy bottom@7 none", "17 broken bottom@7 passed", "18 sell top@12 none"},
		backtest.ConfirmFinal:  {"18 buy bottom@7 passed"},
	} {
		r := backtest.DefaultRecording()
		r.Confirm = confirm
		var got []string
		signals := recorded(t, s, r, onEnds)
		for _, x := range signals {
			got = append(got, fmt.Sprintf("%d %s %s@%d %s", x.Bar, x.Action, x.Kind, x.ChartBar, x.Reason))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s:\n%s", confirm, diff)
		}
		if confirm == backtest.ConfirmFractal {
			first, notice, retry := signals[0], signals[1], signals[2]
			if first.VoidPrice != 11.5 || notice.Ref != first.Ref || retry.Ref == first.Ref || retry.Setup != first.Setup || signals[5].Setup == first.Setup {
				t.Errorf("wrong prices, refs or setups: %+v", signals)
			}
		}
	}
}

func TestAnExitBeatsAnEntryOnItsSide(t *testing.T) {
	yes := backtest.When(true)
	signals := recorded(t, barsAround(t, 10), backtest.DefaultRecording(), backtest.StrategyFunc(func(*backtest.Past) backtest.Decision {
		return backtest.Decision{EnterLong: yes, ExitLong: yes, EnterShort: yes, Stop: 12}
	}))
	if len(signals) != 2 || signals[0].Action != backtest.Sell || signals[1].Action != backtest.Short || signals[1].Stop != 12 || !math.IsNaN(signals[1].Target) {
		t.Errorf("got %+v", signals)
	}
}

func TestThePastEndsAtTheCurrentBar(t *testing.T) {
	s, r := syntheticMinutes(t, 5000, 1), backtest.DefaultRecording()
	r.Levels = []data.Period{data.Minute, 30 * data.Minute}
	calls := 0
	recorded(t, s, r, backtest.StrategyFunc(func(p *backtest.Past) backtest.Decision {
		for level, last := range []int{p.Bar(), (p.Bar()+1)/30*30 - 1} {
			closes := p.Level(level).Closes()
			closes = closes[:cap(closes)]
			if last < 0 && len(closes) > 0 || last >= 0 && closes[len(closes)-1] != s.Close[last]*s.Factor[last] {
				t.Fatalf("at bar %d, level %d does not end at bar %d", p.Bar(), level, last)
			}
			if stroke, ok := p.Level(level).Stroke(0); ok && int(stroke.Bar) > last {
				t.Fatalf("at bar %d, level %d shows %+v", p.Bar(), level, stroke)
			}
		}
		calls++
		return backtest.Decision{}
	}))
	if calls != s.Len() {
		t.Errorf("called on %d of %d bars", calls, s.Len())
	}
}

// forEachRecording runs check under mixtures of stages, levels and rules that between them read everything.
func forEachRecording(t *testing.T, check func(*testing.T, *data.Series, backtest.Recording, func() backtest.Strategy)) {
	sources := []rules.Source{
		{EnterLong: "buy or bottom", ExitLong: "sell3", EnterShort: `level("5m").top`, Rank: `level("30m").rsi(6)`},
		{EnterLong: `buy and level("30m").stroke[1].up or nested_buy("30m")`, ExitLong: `nested_sell("30m") or sell and pivot.inside`},
		{EnterLong: `cross_above(close, level("30m").ma(5)) and kdj.j > 20`, ExitLong: `since.sell == 3 or point.broken and point.new`},
	}
	for i := range 12 {
		r := backtest.DefaultRecording()
		r.Confirm = []backtest.Confirm{backtest.ConfirmFractal, backtest.ConfirmStroke, backtest.ConfirmFinal}[i/4]
		r.Levels, r.ATRPeriod = []data.Period{data.Minute, 5 * data.Minute, 30 * data.Minute}, 14
		if i&1 == 1 {
			r.Levels, r.Structure.UnfinishedBar = r.Levels[i>>1&1:], "provisional"
		} else if i&2 == 2 {
			r.PointsOn, r.Levels[0], r.Levels[1] = backtest.OnSegment, r.Levels[1], r.Levels[0]
		}
		strategy, err := rules.Compile(sources[i%3], r)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(fmt.Sprint("seed ", i), func(t *testing.T) { check(t, syntheticMinutes(t, 7000, uint64(i)), r, strategy) })
	}
}

func TestSignalsDoNotDependOnChunksOrRestarts(t *testing.T) {
	forEachRecording(t, func(t *testing.T, s *data.Series, r backtest.Recording, strategy func() backtest.Strategy) {
		want, random := recorded(t, s, r, strategy()), rand.New(rand.NewPCG(1, 1))
		var got []backtest.Signal
		var saved []byte
		for from := 0; from < s.Len(); {
			recorder, err := backtest.NewRecorder(s.Info, r, strategy())
			if err == nil && from > 0 {
				err = recorder.UnmarshalBinary(saved)
			}
			if err != nil {
				t.Fatal(err)
			}
			pushed := min(from+random.IntN(300), s.Len())
			for ; from < pushed; from++ {
				got = append(got, recorder.Push(s.Bar(from))...)
			}
			from = min(pushed+random.IntN(600), s.Len())
			got = recorder.Run(s.Columns.Slice(pushed, from), got)
			if saved, err = recorder.MarshalBinary(); err != nil {
				t.Fatal(err)
			}
			if from == s.Len() {
				recorder.Reset(strategy())
				sameSignals(t, "after a reset", recorder.Run(s.Columns, nil), want)
			}
		}
		sameSignals(t, "in pieces", got, want)
		if len(want) == 0 {
			t.Error("there were no signals to compare")
		}
	})
}

func TestATraceAgreesWithItsSignalsAndItsPrefixes(t *testing.T) {
	forEachRecording(t, func(t *testing.T, s *data.Series, r backtest.Recording, strategy func() backtest.Strategy) {
		cuts := []int{333, 2049, 6001}
		h, err := backtest.Trace(s, r, strategy(), cuts)
		if err != nil {
			t.Fatal(err)
		}
		sameSignals(t, "traced", h.Signals, recorded(t, s, r, strategy()))
		for i, cut := range cuts {
			if prefix, _ := backtest.Trace(s.Slice(0, cut), r, strategy(), cuts[i:i+1]); prefix.Digests[0] != h.Digests[i] {
				t.Errorf("the first %d bars alone give other events", cut)
			}
		}
		checkLives(t, h)
	})
}

// checkLives checks that each signal fired when its object's life says, and was told of its failure.
func checkLives(t *testing.T, h *backtest.History) {
	lives, told := map[uint64]backtest.Life{}, map[[2]uint64]int32{}
	for _, life := range h.Lives {
		lives[life.Ref] = life
	}
	for _, s := range h.Signals {
		key := [2]uint64{s.Ref, uint64(s.Action)}
		if _, twice := told[key]; twice && s.Ref != 0 {
			t.Fatalf("repeated: %+v", s)
		}
		told[key] = s.Bar
	}
	for _, s := range h.Signals {
		if s.Ref == 0 || s.Action.IsNotice() {
			continue
		}
		life := lives[s.Ref]
		withdrawn, broken := told[[2]uint64{s.Ref, uint64(backtest.Withdrawn)}], told[[2]uint64{s.Ref, uint64(backtest.Broken)}]
		right := life.Fired == s.Bar && life.Kind == s.Kind && life.ChartBar == s.ChartBar
		switch {
		case life.Fate == backtest.FateWithdrawn:
			right = right && withdrawn == life.Failed && withdrawn > s.Bar
		case life.Fate == backtest.FateBroken && life.Failed > s.Bar:
			right = right && withdrawn == 0 && broken == life.Failed
		default:
			right = right && withdrawn == 0 && broken == 0 && s.Reason == life.Reason
		}
		if !right {
			t.Fatalf("%+v, withdrawn at %d and broken at %d, does not fit\n%+v", s, withdrawn, broken, life)
		}
	}
}

func TestADigestShowsAStrategyThatPeeks(t *testing.T) {
	s := syntheticMinutes(t, 500, 1)
	digest := func(bars *data.Series) uint64 {
		h, err := backtest.Trace(bars, backtest.DefaultRecording(), backtest.StrategyFunc(func(p *backtest.Past) backtest.Decision {
			return backtest.Decision{EnterLong: backtest.When(bars.Len() > p.Bar()+1)}
		}), []int{300})
		if err != nil {
			t.Fatal(err)
		}
		return h.Digests[0]
	}
	if digest(s) == digest(s.Slice(0, 300)) {
		t.Error("the digests agree")
	}
}

func TestAPanelGivesWhatEachRecorderWould(t *testing.T) {
	s := syntheticMinutes(t, 5000, 2)
	rs := []backtest.Recording{backtest.DefaultRecording(), backtest.DefaultRecording()}
	rs[1].Confirm, rs[1].ATRPeriod = backtest.ConfirmFinal, 5
	onPoints, _ := rules.Compile(rules.Source{EnterLong: "buy"}, rs[0])
	sts := []func() backtest.Strategy{onPoints, func() backtest.Strategy { return onEnds }}
	var panel backtest.Panel
	panel.Add(rs[0], sts[0])
	panel.Add(rs[1], sts[1])
	var all [][]backtest.Signal
	for _, bars := range []*data.Series{s, s.Slice(100, 4000), barsAround(t, 19, 20, 18, 16, 14, 12, 13)} {
		var err error
		if all, err = panel.Record(bars, all); err != nil {
			t.Fatal(err)
		}
		for i := range rs {
			sameSignals(t, "panel", all[i], recorded(t, bars, rs[i], sts[i]()))
		}
	}
	rs[1].Structure.Stroke.Length = "new"
	panel.Add(rs[1], sts[1])
	if _, err := panel.Record(s, nil); err == nil {
		t.Error("two structures were accepted")
	}
}

func TestASavedRecorderIsSmallAndKeepsToItsRules(t *testing.T) {
	s, r := syntheticMinutes(t, 200000, 3), backtest.DefaultRecording()
	recorder, _ := backtest.NewRecorder(s.Info, r, onEnds)
	recorder.Run(s.Columns, nil)
	saved, err := recorder.MarshalBinary()
	if err != nil || len(saved) > 150_000 {
		t.Fatalf("%d bytes, %v", len(saved), err)
	}
	r.Confirm = backtest.ConfirmStroke
	other, _ := backtest.NewRecorder(s.Info, r, onEnds)
	if err := other.UnmarshalBinary(saved); err == nil || !strings.Contains(err.Error(), "other rules") {
		t.Errorf("got %v", err)
	}
}

// To write the fixture for a new format, remove it and run this test.
func TestARecorderSavedInFormat1StillOpens(t *testing.T) {
	const fixture, cut = "testdata/recorder.v1", 1517
	s, r := syntheticMinutes(t, 3000, 4), backtest.DefaultRecording()
	r.Levels, r.Structure.UnfinishedBar, r.Confirm = []data.Period{data.Minute, 5 * data.Minute}, "provisional", backtest.ConfirmStroke
	strategy, _ := rules.Compile(rules.Source{EnterLong: `buy and rsi(6) > 30 or nested_buy("5m")`, ExitLong: `top and level("5m").stroke.up`}, r)
	fresh, _ := backtest.NewRecorder(s.Info, r, strategy())
	fresh.Run(s.Columns.Slice(0, cut), nil)
	saved, err := os.ReadFile(fixture)
	if err != nil {
		saved, _ = fresh.MarshalBinary()
		t.Fatalf("the fixture was missing, and has been written (%v)", os.WriteFile(fixture, saved, 0o666))
	}
	restored, _ := backtest.NewRecorder(s.Info, r, strategy())
	if err := restored.UnmarshalBinary(saved); err != nil {
		t.Fatal(err)
	}
	rest := s.Columns.Slice(cut, s.Len())
	sameSignals(t, "after restoring", restored.Run(rest, nil), fresh.Run(rest, nil))
}

func TestReadSignals(t *testing.T) {
	s := barsAround(t, 10, 11, 12, 6)
	s.Factor = []float64{1, 1, 1, 2}
	read := func(text string) ([]backtest.Signal, error) {
		file := filepath.Join(t.TempDir(), "signals.csv")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := backtest.ReadSignals(file)
		if err != nil {
			return nil, err
		}
		return f.For(s)
	}
	got, err := read("\ufeffTime,action,stop,target,note,symbol\r\n2024/1/4,BUY,5,7,x,sh600000\n\n20240104,sell\n2030-01-01,buy,,,,000001\n2024-01-03,buy,,,,600000.SZ\n2024-01-02,开空\n")
	nan := math.NaN()
	want := []backtest.Signal{
		{Bar: 1, Action: backtest.Short, ChartPrice: 11, Stop: nan, Target: nan},
		{Bar: 3, Action: backtest.Sell, ChartPrice: 12, Stop: nan, Target: nan},
		{Bar: 3, Action: backtest.Buy, ChartPrice: 12, Stop: 10, Target: 14},
	}
	ignored := cmpopts.IgnoreFields(backtest.Signal{}, "Setup", "ChartBar", "VoidPrice", "ATR", "Rank")
	if diff := cmp.Diff(want, got, ignored, cmpopts.EquateNaNs()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if got, err := read("time,action\n"); len(got) > 0 || err != nil {
		t.Errorf("a header alone gave %v, %v", got, err)
	}
	for text, want := range map[string]string{
		"":                                     "is empty",
		"2024-01-02,buy\n":                     ", line 1: there is no time column",
		"time,action,targte\n":                 "did you mean target?",
		"time,action\n\n2024-01-09,buy\n":      ", line 3: 2024-01-09 matches no bar: the bars run from 2024-01-01 to 2024-01-04",
		"time,action\n2024-01-02 10:00,buy\n":  "the nearest are 2024-01-02 and 2024-01-03",
		"time,action\nsoon,buy\n":              `"soon" is not a time`,
		"time,action\n2024-01-02,hold\n":       `, line 2: the action "hold"`,
		"time,action,stop\n2024-01-02,buy,9,5": "4 values and the header 3",
		"time,action,stop\n2024-01-02,buy,0":   "not a price above zero",
		"time,action,stop\n2024-01-02,buy,5%":  `stop is "5%"`,

		"time,action,stop,target\n2024-01-02,buy,12,9": "swap them",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOwnRefsChangeOnlyTheRefs(t *testing.T) {
	forEachRecording(t, func(t *testing.T, s *data.Series, r backtest.Recording, strategy func() backtest.Strategy) {
		points, err := rules.Compile(rules.Source{EnterLong: "buy1 or buy2 or buy3 or bottom", ExitLong: `sell or level("5m").sell`}, r)
		if err != nil {
			t.Fatal(err)
		}
		prices, err := rules.Compile(rules.Source{EnterLong: "cross_above(close, ma(20))", ExitLong: "cross_below(close, ma(20))"}, r)
		if err != nil {
			t.Fatal(err)
		}
		for _, fresh := range []func() backtest.Strategy{strategy, points, prices} {
			var lists [2][]backtest.Signal
			for i := range lists {
				r.OwnRefs = i == 1
				lists[i] = recorded(t, s, r, fresh())
				numbers := map[uint64]uint64{0: 0}
				for k := range lists[i] {
					ref := &lists[i][k].Ref
					if _, met := numbers[*ref]; !met {
						numbers[*ref] = uint64(len(numbers))
					}
					*ref = numbers[*ref]
				}
			}
			sameSignals(t, "with its own Refs", lists[1], lists[0])
		}
	})
}
