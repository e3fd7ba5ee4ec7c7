package structure

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
)

// lessonCase is a figure from the lessons with made-up numbers. The answers are model-derived.
type lessonCase struct {
	ID, Layer      string
	Bars, Candles  [][2]float64
	Turns          []float64
	Old, New, Ends []int32
	SettledAt      []int32 `json:"settled_at"`
	Pivots         []lessonPivot
	Points         []string
}

type lessonPivot struct {
	ZD, ZG, DD, GG  float64
	From, To, Third int32
	Upgraded        bool
	Relation        string
}

func TestLessons(t *testing.T) {
	text, err := os.ReadFile("testdata/lessons.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []lessonCase
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	checks := map[string]func(*testing.T, lessonCase){
		"inclusion": checkInclusion, "stroke": checkStrokes, "segment": checkSegments, "pivot": checkPivots, "point": checkPoints,
	}
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) { checks[c.Layer](t, c) })
	}
}

func checkInclusion(t *testing.T, c lessonCase) {
	var got [][2]float64
	for _, candle := range draw(t, DefaultRules(), fromRanges(c.Bars...)).Standing(LayerCandle) {
		got = append(got, [2]float64{candle.High, candle.Low})
	}
	same(t, "candles", got, c.Candles)
}

func checkStrokes(t *testing.T, c lessonCase) {
	for length, want := range map[string][]int32{"old": c.Old, "new": c.New} {
		r := DefaultRules()
		r.Stroke.Length = length
		same(t, length, ends(draw(t, r, fromRanges(c.Bars...)).Standing(LayerStroke)), want)
	}
}

// settledSegments returns the turns at which segments have ended for good, and the turns that settled them.
func settledSegments(t *testing.T, r Rules, turns []float64) (ends, settledAt []int32) {
	for _, segment := range draw(t, r, fromTurns(turns...)).on(LayerSegment, OnSegment) {
		if segment.IsFinal() {
			ends, settledAt = append(ends, (segment.To-1)/4), append(settledAt, (segment.Ended-2)/4)
		}
	}
	return ends, settledAt
}

func checkSegments(t *testing.T, c lessonCase) {
	ends, settledAt := settledSegments(t, plainRules(), c.Turns)
	same(t, "ends", ends, c.Ends)
	same(t, "settled at", settledAt, c.SettledAt)
}

func checkPivots(t *testing.T, c lessonCase) {
	chart := draw(t, plainRules(), fromTurns(c.Turns...))
	var got []lessonPivot
	for _, p := range chart.on(LayerPivot, OnStroke) {
		pivot := lessonPivot{ZD: p.ZD, ZG: p.ZG, DD: p.Low, GG: p.High, From: p.From / 4, To: p.To / 4}
		if p.Relation != NoRelation {
			pivot.Relation = p.Relation.String()
		}
		for _, point := range chart.on(LayerPoint, OnStroke) {
			if point.Ref == p.ID && (point.Kind == Buy3 || point.Kind == Sell3) {
				pivot.Third = point.To / 4
			}
		}
		for _, higher := range chart.on(LayerPivot, OnStroke|Upgraded) {
			pivot.Upgraded = pivot.Upgraded || higher.From == p.From && higher.Relation != Expansion
		}
		got = append(got, pivot)
	}
	same(t, "pivots", got, c.Pivots)
}

func strokePoints(t *testing.T, r Rules, bars []Bar) []string {
	var got []string
	for _, point := range draw(t, r, bars).on(LayerPoint, OnStroke) {
		got = append(got, fmt.Sprint(point.To/4, " ", point.Kind))
	}
	return got
}

func checkPoints(t *testing.T, c lessonCase) {
	same(t, "points", strokePoints(t, plainRules(), fromTurns(c.Turns...)), c.Points)
}
