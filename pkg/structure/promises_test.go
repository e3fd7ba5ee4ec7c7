package structure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// forEachVariant runs check on a tied walk and a smooth one under every variant.
func forEachVariant(t *testing.T, bars int, check func(*testing.T, Rules, []Bar)) {
	for i, v := range variants(40) {
		t.Run(v.name, func(t *testing.T) {
			for _, stride := range []int{1, 12} {
				t.Logf("seed %d, stride %d", i, stride)
				check(t, v.rules, walk(uint64(i), bars, stride))
			}
		})
	}
}

func TestLifeCycle(t *testing.T) {
	forEachVariant(t, 3000, func(t *testing.T, r Rules, bars []Bar) {
		e := newEngine(t, r, Options{Ends: true})
		var chart Chart
		for i, b := range bars {
			horizon := int32(e.horizon())
			events := e.Push(b)
			for _, event := range events {
				checkEvent(t, &chart, event, int32(i), horizon)
				chart.Apply(event)
			}
			if len(events) > 0 && i%16 == 0 {
				checkReferences(t, &chart)
			}
		}
		for tier := range tierCount {
			checkTiling(t, chart.on(LayerSegment, tier), true)
			checkTiling(t, chart.on(LayerTrend, tier), false)
		}
		checkTiling(t, chart.Standing(LayerStroke), true)
	})
}

func checkEvent(t *testing.T, chart *Chart, e Event, bar, horizon int32) {
	old, known := chart.Find(e.Layer, e.ID)
	numbers := e.FromPrice + e.Price + e.Low + e.High + e.ZD + e.ZG + e.Strength + e.Against
	unchanged := old.Event
	unchanged.Bar, unchanged.Type, unchanged.Reason = e.Bar, e.Type, e.Reason
	var fault string
	switch {
	case e.Bar != bar || e.To > bar || e.From > e.To:
		fault = "is not of this bar, or names a later one"
	case e.From < horizon:
		fault = "names a bar before the horizon"
	case known == (e.Type == Formed):
		fault = "is formed twice, or never"
	case known && old.Ended >= 0:
		fault = "follows final or void"
	case known && (unchanged == e) == (e.Type == Moved):
		fault = "changes without moving, or moves nowhere"
	case e.Type == Moved && e.Kind != NoKind:
		fault = "moves a point"
	case e.Type == Void && e.Reason == NoReason:
		fault = "is void without a reason"
	case math.IsNaN(numbers) || math.IsInf(numbers, 0) || e.Low > e.High || e.ZD > e.ZG:
		fault = "is not finite, or is upside down"
	default:
		return
	}
	t.Fatalf("an event %s:\n%+v\nafter\n%+v", fault, e, old)
}

// checkReferences checks that whatever stands rests on what stands, and what is final on a final leg.
func checkReferences(t *testing.T, chart *Chart) {
	for _, layer := range []Layer{LayerPoint, LayerEnd, LayerPivot} {
		all := chart.All(layer)
		for _, o := range all[max(0, len(all)-20):] {
			if o.Type == Void {
				continue
			}
			if pivot, found := chart.Find(LayerPivot, o.Ref); o.Ref != 0 && (!found || pivot.Type == Void) {
				t.Fatalf("%+v rests on a withdrawn pivot", o)
			}
			leg, found := chart.Find(min(LayerStroke+Layer(o.On), LayerSegment), o.Leg)
			if layer != LayerPivot && (!found || leg.Type == Void || leg.From != o.From || leg.To != o.To || o.IsFinal() && !leg.IsFinal()) {
				t.Fatalf("%+v does not end its leg %+v", o, leg)
			}
		}
	}
}

func checkTiling(t *testing.T, legs []Object, alternate bool) {
	for i, leg := range legs {
		if leg.From >= leg.To || leg.Layer == LayerSegment && (leg.Count < 3 || leg.Count%2 == 0) {
			t.Fatalf("malformed: %+v", leg)
		}
		if i > 0 && (leg.From != legs[i-1].To || alternate && leg.Up == legs[i-1].Up || leg.IsFinal() && !legs[i-1].IsFinal()) {
			t.Fatalf("%+v does not follow %+v", leg, legs[i-1])
		}
	}
}

// Push has not seen later bars, so a Run that equals it in any chunks is causal too.
func TestChunksResetAndSnapshotsChangeNothing(t *testing.T) {
	forEachVariant(t, 2000, func(t *testing.T, r Rules, bars []Bar) {
		random := rand.New(rand.NewPCG(uint64(bars[99].Close), 2))
		o := Options{Ends: random.IntN(2) == 0, StrokesOnly: random.IntN(5) == 0}
		e := newEngine(t, r, o)
		want := pushAll(e, bars)
		e.Reset()
		same(t, "one run", e.Run(columns(bars), nil), want)
		e.Reset()
		var got []Event
		for rest := bars; len(rest) > 0; {
			n := min(len(rest), random.IntN(1<<random.IntN(11)))
			if random.IntN(4) == 0 {
				got = append(got, pushAll(e, rest[:n])...)
			} else {
				got = e.Run(columns(rest[:n]), got)
			}
			if rest = rest[n:]; random.IntN(12) == 0 {
				e = restored(t, e)
			}
		}
		same(t, "chunks", got, want)
	})
}

func restored(t *testing.T, e *Engine) *Engine {
	t.Helper()
	saved, err := e.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	other := newEngine(t, e.rules, e.options)
	if err := other.UnmarshalBinary(saved); err != nil {
		t.Fatal(err)
	}
	return other
}

func TestEveryStateThatOccursIsConsistent(t *testing.T) {
	forEachVariant(t, 4000, func(t *testing.T, r Rules, bars []Bar) {
		for _, o := range []Options{{Ends: true, StrokesOnly: int(bars[99].Close)%7 == 0}, {PointsOnly: true, NoBreaks: int(bars[99].Close)%2 == 0}} {
			e := newEngine(t, r, o)
			for i, b := range bars {
				if len(e.Push(b)) > 0 && !e.consistent(&e.state) {
					t.Fatalf("under %+v, the state after bar %d would be refused", o, i)
				}
			}
		}
	})
}

func TestPreviewForetellsAndChangesNothing(t *testing.T) {
	forEachVariant(t, 500, func(t *testing.T, r Rules, bars []Bar) {
		e, plain := newEngine(t, r, Options{Ends: true}), newEngine(t, r, Options{Ends: true})
		for i, b := range bars {
			e.Preview(bars[(i*7)%len(bars)])
			foretold, want := e.Preview(b), plain.Push(b)
			if !slices.Equal(foretold, want) || !slices.Equal(e.Push(b), want) {
				t.Fatalf("bar %d: previewed %+v, want %+v", i, foretold, want)
			}
		}
	})
}

func TestShiftedAndMirroredPrices(t *testing.T) {
	forEachVariant(t, 1500, func(t *testing.T, r Rules, bars []Bar) {
		// Neither the first candle's direction nor MACD's last digits may depend on the prices.
		bars[0], bars[1] = Bar{High: 4990, Low: 4989, Close: 4990}, Bar{High: 4992, Low: 4991, Close: 4992}
		exact := r
		exact.Divergence.Measure, exact.Divergence.ZeroAxis = "amplitude", false
		shifted, mirrored := slices.Clone(bars), slices.Clone(bars)
		for i, b := range bars {
			shifted[i].High, shifted[i].Low, shifted[i].Close = b.High-5000, b.Low-5000, b.Close-5000
			mirrored[i].High, mirrored[i].Low, mirrored[i].Close = -b.Low, -b.High, -b.Close
		}
		same(t, "shifted", shapes(t, exact, shifted, false), shapes(t, exact, bars, false))
		same(t, "mirrored", shapes(t, r, mirrored, true), shapes(t, r, bars, false))
	})
}

// shapes returns the events without their prices. Breaks come buys first, so theirs are sorted.
func shapes(t *testing.T, r Rules, bars []Bar, mirror bool) [][7]int32 {
	var all [][7]int32
	for _, e := range newEngine(t, r, Options{Ends: true}).Run(columns(bars), nil) {
		if mirror && e.Kind != NoKind {
			e.Kind = (e.Kind - 1) ^ 1 + 1
		}
		all = append(all, [7]int32{e.Bar, e.From, e.To, int32(e.Layer), int32(e.Type), int32(e.Kind), int32(e.Reason)})
	}
	slices.SortFunc(all, func(a, b [7]int32) int { return slices.Compare(a[:], b[:]) })
	return all
}

func TestPointsOnlyDrawsTheSamePoints(t *testing.T) {
	// asked returns the events that are promised, with their IDs in the order of first mention.
	asked := func(events []Event) (kept []Event) {
		ids := map[[2]int32]int32{}
		renumber := func(layer Layer, id int32) int32 {
			key := [2]int32{int32(layer), id}
			if ids[key] == 0 {
				ids[key] = int32(len(ids) + 1)
			}
			return ids[key]
		}
		for _, e := range events {
			switch {
			case e.On != OnStroke:
				continue
			case e.Layer == LayerPoint || e.Layer == LayerEnd:
				e.ID, e.Ref = renumber(e.Layer, e.ID), min(e.Ref, 1)
			case e.Layer == LayerBreak:
				e.ID, e.Ref = 0, renumber(e.Kind.layer(), e.Ref)
			case e.Layer != LayerStroke || e.Type != Formed:
				continue
			}
			kept = append(kept, e)
		}
		return kept
	}
	spared := 0
	forEachVariant(t, 3000, func(t *testing.T, r Rules, bars []Bar) {
		whole := newEngine(t, r, Options{Ends: true}).Run(columns(bars), nil)
		brief := newEngine(t, r, Options{Ends: true, PointsOnly: true}).Run(columns(bars), nil)
		same(t, "events", asked(brief), asked(whole))
		unbroken := func(events []Event) []Event {
			for i := range events {
				events[i].Ref = 0
			}
			return slices.DeleteFunc(events, func(e Event) bool { return e.Layer == LayerBreak })
		}
		bare := newEngine(t, r, Options{Ends: true, PointsOnly: true, NoBreaks: true}).Run(columns(bars), nil)
		spared += min(len(whole)-len(brief), len(brief)-len(bare))
		same(t, "events with no breaks", unbroken(asked(bare)), unbroken(asked(whole)))
	})
	if spared == 0 {
		t.Error("no event was left out")
	}
}
