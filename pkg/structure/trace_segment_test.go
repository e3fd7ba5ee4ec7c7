package structure

import (
	"fmt"
	"testing"
)

func TestSegmentTrials(t *testing.T) {
	for _, c := range []struct {
		name  string
		turns []float64
		want  []string // turn, outcome, by turn, before, floor, low, gap
	}{
		{"no gap", []float64{10, 20, 15, 30, 18, 25, 12}, []string{"3 awaits-third 4 20 18 18 false", "3 settled 6 20 18 18 false"}},
		{"a gap, then a higher top", []float64{10, 20, 15, 30, 24, 28, 22, 35}, []string{
			"3 awaits-third 4 20 24 24 true", "3 awaits-second 6 20 24 24 true", "3 cancelled 7 20 24 24 true",
		}},
		{"a nested feature raises the low", []float64{30, 20, 25, 10, 22, 12, 21}, []string{"3 awaits-third 4 20 22 22 false", "3 awaits-third 6 20 22 21 false"}},
	} {
		var got []string
		trace := func(j SegmentJudgement) {
			got = append(got, fmt.Sprint(j.At/4, " ", j.Outcome, " ", j.By/4, " ", j.Before, " ", j.Floor, " ", j.Low, " ", j.Gap))
		}
		pushAll(newEngine(t, plainRules(), Options{TraceSegments: trace}), fromTurns(c.turns...))
		same(t, c.name, got, c.want)
	}
}

func TestEveryFinalSegmentWasTold(t *testing.T) {
	forEachVariant(t, 3000, func(t *testing.T, r Rules, bars []Bar) {
		told := map[int32]bool{}
		trace := func(j SegmentJudgement) { told[j.At] = j.Outcome == Settled || j.Outcome == Escaped }
		events := pushAll(newEngine(t, r, Options{TraceSegments: trace}), bars)
		same(t, "events", events, pushAll(newEngine(t, r, Options{}), bars))
		for _, e := range events {
			if e.Layer == LayerSegment && e.On == OnSegment && e.Type == Final && !told[e.To] {
				t.Fatalf("the last word on %+v was not that it ended", e)
			}
		}
	})
}
