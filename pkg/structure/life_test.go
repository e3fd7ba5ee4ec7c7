package structure

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// movingBottom has a bottom at bar 5 that is seen at 6 and passed at 7.
var movingBottom = fromMids(19, 20, 18, 16, 14, 12, 13, 10, 11, 13, 15, 17, 19, 18)

func story(events []Event, layers ...Layer) []string {
	var lines []string
	for _, e := range events {
		if slices.Contains(layers, e.Layer) {
			line := fmt.Sprintf("%d: %v %d %v at %d", e.Bar, e.Layer, e.ID, e.Type, e.To)
			if e.Reason != NoReason {
				line += ", " + e.Reason.String()
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func TestAMovingBottom(t *testing.T) {
	events := pushAll(newEngine(t, plainRules(), Options{Ends: true}), slices.Concat(movingBottom, fromMids(16, 9)))
	same(t, "events", story(events, LayerStroke, LayerEnd, LayerBreak), []string{
		"6: stroke 1 formed at 5", "6: end 1 formed at 5", "7: end 1 void at 5, exceeded",
		"8: stroke 1 moved at 7", "8: end 2 formed at 7",
		"13: stroke 2 formed at 12", "13: stroke 1 final at 7", "13: end 3 formed at 12", "13: end 2 final at 7",
		"15: break 1 formed at 15, passed",
	})
	if !events[5].Confirms(&events[4]) || events[3].Confirms(&events[1]) {
		t.Error("the second stroke, and nothing else, confirms the bottom at 7")
	}
}

func TestEqualLowsFollowTheTieRule(t *testing.T) {
	bars := fromMids(19, 20, 18, 16, 14, 12, 13, 14, 12, 14, 16, 18, 21, 20)
	same(t, "first", ends(draw(t, plainRules(), bars).Standing(LayerStroke)), []int32{1, 5, 12})
	same(t, "last", ends(draw(t, with(t, "stroke.tie=last"), bars).Standing(LayerStroke)), []int32{1, 8, 12})
}

func TestNoBarIsLostBetweenCalls(t *testing.T) {
	chart := draw(t, DefaultRules(), fromRanges([2]float64{10, 9}, [2]float64{12, 11}, [2]float64{11, 10}, [2]float64{11.5, 9.5}, [2]float64{10.5, 9}))
	var got []band
	for _, c := range chart.Standing(LayerCandle) {
		got = append(got, bandOf(c.Low, c.High))
	}
	same(t, "candles", got, []band{bandOf(9, 10), bandOf(11, 12), bandOf(9.5, 11), bandOf(9, 10.5)})
	if fractals := chart.Standing(LayerFractal); len(fractals) != 1 || fractals[0].Kind != Top || fractals[0].Seen != 2 {
		t.Errorf("fractals: %+v", fractals)
	}
}

func TestNoTwoSegmentsInOneDirection(t *testing.T) {
	got, _ := settledSegments(t, plainRules(), []float64{10, 14, 12, 20, 17, 19, 16, 22, 18})
	same(t, "a gap, then a new high", got, nil)
	got, _ = settledSegments(t, plainRules(), []float64{10, 15, 13, 18, 14, 17, 11, 13, 9})
	same(t, "no gap", got, []int32{3})
}

func TestZeroAndNegativePrices(t *testing.T) {
	for name := range measures {
		r := plainRules()
		r.Divergence.Measure = name
		same(t, name, shapes(t, r, fromTurns(-6, 0, -3, 1, -2, 0, -4, 0, -5), false), shapes(t, r, fromTurns(94, 100, 97, 101, 98, 100, 96, 100, 95), false))
	}
}

func TestBreaksOfAThirdClassPoint(t *testing.T) {
	breaks := func(turns ...float64) (got []string) {
		for _, o := range draw(t, plainRules(), fromTurns(turns...)).Standing(LayerBreak) {
			if o.Kind == Buy3 {
				got = append(got, fmt.Sprint(o.Reason, " at ", o.Price))
			}
		}
		return got
	}
	same(t, "held", breaks(10, 30, 20, 28, 22, 50, 40, 48, 42), nil)
	same(t, "back to the edge", breaks(10, 30, 20, 28, 22, 50, 40, 48, 28), []string{"passed at 40", "zone-reentered at 28"})
	same(t, "expanded", breaks(10, 34, 20, 28, 22, 45, 32, 42, 36), []string{"pivot-expanded at 28"})
}

// Voids and breaks are checked here against the bars alone, one bar at a time.
func TestEveryEndIsVoidedAndBrokenOnTheFirstBarThatProvesIt(t *testing.T) {
	bars := walk(5, 6000, 6)
	var candles, chart Chart
	var open []Event // the open candle after each bar
	detailed := newEngine(t, DefaultRules(), Options{Candles: true, StrokesOnly: true})
	for _, b := range bars {
		candles.Apply(detailed.Push(b)...)
		open = append(open, candles.All(LayerCandle)[len(candles.All(LayerCandle))-1].Event)
	}
	chart.Apply(newEngine(t, DefaultRules(), Options{Ends: true, StrokesOnly: true}).Run(columns(bars), nil)...)
	var got, want []string
	for _, b := range chart.All(LayerBreak) {
		got = append(got, fmt.Sprint("end ", b.Ref, " broken at ", b.Bar))
	}
	for _, end := range chart.All(LayerEnd) {
		if end.Reason == Exceeded {
			got = append(got, fmt.Sprint("end ", end.ID, " exceeded at ", end.Ended))
		}
		next, followed := chart.Find(LayerStroke, end.Leg+1)
		for i := end.Seen; int(i) < len(bars) && (end.Type != Void || end.Reason == Exceeded || i < end.Ended); i++ {
			if !followed || i < next.Seen {
				if open[i].Up == end.Up && (end.Up && open[i].High > end.Price || !end.Up && open[i].Low < end.Price) {
					want = append(want, fmt.Sprint("end ", end.ID, " exceeded at ", i))
					break
				}
			} else if end.Up && bars[i].High > end.Price || !end.Up && bars[i].Low < end.Price {
				want = append(want, fmt.Sprint("end ", end.ID, " broken at ", i))
				break
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if same(t, "fates", got, want); len(got) < 300 {
		t.Fatalf("only %d fates", len(got))
	}
}

func TestAHugeBarIsNamed(t *testing.T) {
	// The bar joins a rising candle, too soon after the bottom at 7 to end a stroke, and no later top passes it.
	bars := slices.Concat(movingBottom[:9], fromRanges([2]float64{60, 1}))
	for i := range 200 {
		bars = append(bars, fromMids(14+math.Abs(float64(i%12-6)))...)
	}
	stalls := draw(t, DefaultRules(), bars).Standing(LayerStall)
	if len(stalls) != 1 || stalls[0].From != 9 || stalls[0].Price != 60 || stalls[0].Reason != NoStroke {
		t.Fatalf("warnings: %+v", stalls)
	}
}

func TestALongWaitForASegmentIsNamed(t *testing.T) {
	turns := []float64{100, 300, 200, 800} // a gap, then a fall with no rebound
	for i := range 40 {
		turns = append(turns, 700-10*float64(i), 720-10*float64(i))
	}
	stalls := draw(t, plainRules(), fromTurns(turns...)).Standing(LayerStall)
	if len(stalls) != 1 || stalls[0].From != 13 || stalls[0].Reason != NoSegment {
		t.Fatalf("warnings: %+v", stalls)
	}
}

func TestTraceTellsWhatTheStrokesDid(t *testing.T) {
	forEachVariant(t, 500, func(t *testing.T, r Rules, bars []Bar) {
		var told, did []string
		e := newEngine(t, r, Options{StrokesOnly: true, Trace: func(j Judgement) {
			if j.Outcome != Refused {
				told = append(told, fmt.Sprint(j.Bar, j.At, j.Outcome == AddedStroke))
			}
		}})
		for _, event := range e.Run(columns(bars), nil) {
			if event.Layer == LayerStroke && event.Type != Final {
				did = append(did, fmt.Sprint(event.Bar, event.To, event.Type == Formed))
			}
		}
		slices.Sort(told)
		slices.Sort(did)
		same(t, "outcomes", told, did)
	})
}

func TestTraceNamesTheRuleThatRefused(t *testing.T) {
	var got []Judgement
	pushAll(newEngine(t, DefaultRules(), Options{Trace: func(j Judgement) { got = append(got, j) }}), movingBottom)
	want := Check{Key: "structure.stroke.length", Unit: UnitCandles, Got: 1, Need: 4, Bar: 5}
	if len(got) != 5 || got[2].At != 6 || got[2].Outcome != Refused || got[2].Checks[0] != want {
		t.Fatalf("judgements: %+v", got)
	}
}

func TestMACD(t *testing.T) {
	m := newMACD(DefaultRules().Divergence.MACD)
	m.push(10)
	m.push(11)
	const dif = 2.0/13 - 2.0/27
	if math.Abs(m.dif()-dif)+math.Abs(m.DEA-dif/5)+math.Abs(m.histogram()-1.6*dif) > 1e-14 {
		t.Errorf("DIF %v, DEA %v, histogram %v", m.dif(), m.DEA, m.histogram())
	}
}

func TestTinyWalksUnderEveryVariant(t *testing.T) {
	all := variants(40)
	for seed := range 1000 {
		r := all[seed%len(all)].rules
		e, bars := newEngine(t, r, Options{Ends: true}), walk(uint64(1000+seed), 300, 1)
		var chart Chart
		for _, event := range e.Run(columns(bars), nil) {
			checkEvent(t, &chart, event, event.Bar, 0)
			chart.Apply(event)
		}
	}
}
