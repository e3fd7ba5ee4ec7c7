package structure

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The answers in this file were worked out from the definitions, on paper figures.

func TestSegmentKeys(t *testing.T) {
	for _, c := range []struct {
		key          string
		turns        []float64
		lessons, set []int32
	}{
		{"lesser=fractal", []float64{110, 30, 60, 20, 100, 32, 72, 50, 90, 58, 80, 15}, []int32{3}, []int32{3, 8}},
		{"lesser=never", []float64{70, 30, 60, 20, 100, 32, 72, 50, 90, 22, 42, 5}, []int32{3, 8}, []int32{3}},
		{"tie=last", []float64{10, 30, 20, 60, 25, 60, 28, 50, 15}, []int32{3}, []int32{5}},
		{"merge=segment", []float64{10, 50, 30, 45, 20, 44, 25, 70, 44.5, 60, 40}, nil, []int32{7}},
		{"boundary=merge", []float64{10, 30, 20, 45, 35, 60, 28, 50, 22}, []int32{5}, nil},
		{"rebound=continues", []float64{100, 60, 75, 40, 85, 62, 72, 50, 80, 30, 45, 20}, []int32{3, 8}, nil},
		{"gap=merged", []float64{10, 30, 20, 60, 28, 50, 40, 48, 25}, []int32{3}, nil},
		{"gap=ignore", []float64{10, 25, 18, 40, 32, 80, 68, 75, 55, 62, 30, 45, 8}, nil, []int32{5}},
		{"second_sequence=boundary", []float64{10, 30, 20, 80, 55, 70, 45, 75, 52, 95}, nil, []int32{3, 6}},
		{"second_fractal=ends-both", []float64{10, 30, 20, 90, 70, 80, 40, 52, 46, 60}, []int32{3}, []int32{3, 6}},
		{"second_fractal=ungapped", []float64{10, 30, 20, 90, 70, 80, 40, 52, 46, 60}, []int32{3}, nil},
		{"blocked=dropped", []float64{10, 30, 20, 80, 60, 70, 50, 65, 40, 100}, []int32{5}, nil},
		{"next_end=any", []float64{10, 30, 20, 80, 28, 70, 35, 72, 40, 75, 38}, []int32{3}, []int32{3, 6}},
	} {
		got, _ := settledSegments(t, plainRules(), c.turns)
		same(t, "without "+c.key, got, c.lessons)
		got, _ = settledSegments(t, with(t, "segment."+c.key), c.turns)
		same(t, c.key, got, c.set)
	}
}

func TestSegmentRange(t *testing.T) {
	bars := fromTurns(80, 50, 65, 40, 90, 60, 75, 30, 68, 45, 78)
	for keys, high := range map[string]float64{"": 90, "segment.range=ends": 80} {
		if s := draw(t, with(t, keys), bars).on(LayerSegment, OnSegment)[0]; s.Low != 30 || s.High != high {
			t.Errorf("%q: %v to %v, want 30 to %v", keys, s.Low, s.High, high)
		}
	}
}

func TestASegmentThatPriceLeftBehindEnds(t *testing.T) {
	// The first stroke rises, but the market falls: the first segment starts again from turn 1.
	chart := draw(t, plainRules(), fromTurns(50, 60, 40, 45, 30, 35, 20, 38, 25, 44))
	same(t, "ends", ends(chart.on(LayerSegment, OnSegment)), []int32{4*1 + 1, 4*6 + 1})
}

func TestPivotKeys(t *testing.T) {
	nine := []float64{10, 30, 20, 28, 22, 29, 21, 31, 23, 27, 24}
	touchingZones := []float64{10, 30, 20, 28, 22, 45, 28, 40, 25}
	twoZones := []float64{10, 34, 20, 28, 22, 45, 32, 42, 36, 70, 60}
	for _, c := range []struct {
		keys  string
		turns []float64
		want  string
	}{
		{"", []float64{5, 12, 10, 14, 12}, "1-4 [12 12]"},
		{"", []float64{1, 12.3, 10.1, 14.7, 12.3}, "1-4 [12.3 12.3]"},
		{"pivot.touching=false", []float64{5, 12, 10, 14, 12}, ""},
		{"", nine, "1-10 [22 28]; upgraded 1-10 [23 30]"},
		{"pivot.upgrade=false", nine, "1-10 [22 28]"},
		{"pivot.extension=false pivot.expansion=false", nine, "1-4 [22 28]; 4-7 [22 29]; 7-10 [24 27]"},
		{"", twoZones, "1-4 [22 28]; 5-8 [36 42]; upgraded 1-8 [32 34]"},
		{"pivot.expansion=false", twoZones, "1-4 [22 28]; 5-8 [36 42]"},
		{"pivot.join=ranges", twoZones, "1-8 [22 42]"},
		{"pivot.join=zones pivot.expansion=false", twoZones, "1-4 [22 28]; 5-8 [36 42]"},
		{"pivot.touching=false", touchingZones, "1-4 [22 28]; 5-8 [28 40]"},
		{"pivot.touching=false pivot.join=zones", touchingZones, "1-8 [22 40]"},
		{"pivot.scope=within", []float64{10, 30, 20, 35, 25, 60, 33, 50, 28, 40, 15}, "1-4 [25 30]; 6-9 [33 40]; upgraded 1-9 [28 35]"},
	} {
		var got []string
		chart := draw(t, with(t, c.keys), fromTurns(c.turns...))
		for _, p := range slices.Concat(chart.on(LayerPivot, OnStroke), chart.on(LayerPivot, OnStroke|Upgraded)) {
			got = append(got, fmt.Sprintf("%s%d-%d [%v %v]", map[Tier]string{Upgraded: "upgraded "}[p.On], p.From/4, p.To/4, p.ZD, p.ZG))
		}
		if text := strings.Join(got, "; "); text != c.want {
			t.Errorf("%q on %v: got %s, want %s", c.keys, c.turns, text, c.want)
		}
	}
}

func TestPointKeys(t *testing.T) {
	trend := []float64{100, 80, 90, 82, 88, 50, 60, 52, 58, 45}
	afterThird := []float64{100, 80, 90, 82, 88, 50, 60, 52, 58, 44, 49, 40}
	second := []float64{100, 70, 85, 65, 80, 72, 79, 74}
	for _, c := range []struct {
		keys  string
		turns []float64
		want  string
	}{
		{"point.first_pivots=3", trend, "6 sell3"},
		{"point.first_pivots=1", []float64{100, 50, 60, 52, 58, 45}, "5 buy1"},
		{"divergence.needs_third=true", afterThird, "6 sell3, 10 sell3, 11 buy1"},
		{"point.third_needs_first=true", trend, "9 buy1"},
		{"point.retracement=0.5", second, "3 buy1p"},
		{"point.retracement=1.5", []float64{100, 70, 85, 65, 84, 60}, "3 buy1p, 5 buy2"},
		{"", []float64{80, 70, 85, 50, 80, 72}, ""},
		{"point.second_needs_first=false", []float64{80, 70, 85, 50, 80, 72}, "4 sell2, 5 buy2"},
		{"divergence.ratio=0.5", second, ""},
		{"divergence.ratio=1.25", []float64{100, 80, 90, 68}, "3 buy1p"},
		{"divergence.measure=none", []float64{100, 80, 90, 10}, "3 buy1p"},
		{"trend.decomposition=same-level trend.tier=stroke", []float64{100, 70, 85, 65, 80, 40}, "3 buy1p, 3 buy_same, 4 sell_same"},
	} {
		if got := strings.Join(strokePoints(t, with(t, c.keys), fromTurns(c.turns...)), ", "); got != c.want {
			t.Errorf("%q on %v: got %q, want %q", c.keys, c.turns, got, c.want)
		}
	}
}

func TestVolumeConfirmation(t *testing.T) {
	bars, r := fromTurns(100, 70, 85, 65), with(t, "divergence.volume=true")
	same(t, "equal volume", strokePoints(t, r, bars), []string{"3 buy1p"})
	bars[13].Volume = 1.5 // the last bar of the later leg
	same(t, "more volume", strokePoints(t, r, bars), nil)
	r.Divergence.VolumeRatio = 1.125
	same(t, "more volume, allowed", strokePoints(t, r, bars), []string{"3 buy1p"})
}

func TestReturnToTheZeroAxis(t *testing.T) {
	fall := func(rebound int) []Bar {
		mids := []float64{199, 200}
		for _, leg := range [][2]float64{{40, -2}, {float64(rebound), 0.25}, {float64(rebound) + 4, -0.25}, {1, 1}} {
			for range int(leg[0]) {
				mids = append(mids, mids[len(mids)-1]+leg[1])
			}
		}
		return fromMids(mids...)
	}
	// DIF is near -13 after the fall. Five bars leave it there; sixty bring it and DEA above zero.
	for rebound, want := range map[int]int{5: 0, 60: 1} {
		if got := len(strokePoints(t, plainRules(), fall(rebound))); got != 1 {
			t.Fatalf("%d points without the test, want 1", got)
		}
		if got := len(strokePoints(t, with(t, "divergence.zero_axis=true"), fall(rebound))); got != want {
			t.Errorf("a rebound of %d bars: %d points, want %d", rebound, got, want)
		}
	}
}

func TestTrends(t *testing.T) {
	describe := func(r Rules, turns []float64) (got []string) {
		for _, o := range draw(t, r, fromTurns(turns...)).on(LayerTrend, OnStroke) {
			got = append(got, fmt.Sprintf("%d-%d up=%t pivots=%d", o.From/4, o.To/4, o.Up, o.Count))
		}
		return got
	}
	same(t, "rising", describe(plainRules(), []float64{10, 30, 20, 28, 22, 50, 40, 48, 42, 70}), []string{"0-9 up=true pivots=2"})
	same(t, "then a consolidation", describe(plainRules(), []float64{10, 30, 20, 28, 22, 50, 40, 48, 42, 90, 49, 60, 52}),
		[]string{"0-9 up=true pivots=2", "9-10 up=false pivots=1"})
	sameLevel := with(t, "trend.decomposition=same-level trend.tier=stroke")
	same(t, "six legs in one range", describe(sameLevel, []float64{10, 30, 20, 28, 22, 29, 21, 27}),
		[]string{"0-3 up=true pivots=1", "3-6 up=false pivots=1"})
	same(t, "zones apart, ranges not", describe(sameLevel, []float64{10, 34, 20, 28, 22, 45, 32, 42, 36}), []string{"0-7 up=true pivots=2"})
}

// Segments of segments must be the segments of a chart whose strokes are those segments.
func TestRecursionRepeatsTheSegmentRule(t *testing.T) {
	chart := draw(t, with(t, "recursion=1"), walk(3, 40000, 12))
	segments := slices.DeleteFunc(chart.on(LayerSegment, OnSegment), func(o Object) bool { return !o.IsFinal() })
	turns := []float64{segments[0].FromPrice}
	for _, s := range segments {
		turns = append(turns, s.Price)
	}
	want, _ := settledSegments(t, plainRules(), turns)
	var got []int32
	for _, s := range chart.on(LayerSegment, OnSegment2) {
		if s.IsFinal() {
			got = append(got, int32(slices.Index(ends(segments), s.To)))
		}
	}
	if same(t, "ends", got, want); len(got) < 20 || len(chart.on(LayerPoint, OnSegment2)) == 0 {
		t.Fatalf("only %d segments of segments, or no points on them", len(got))
	}
}

func TestImpossibleRulesNameTheirKey(t *testing.T) {
	for key, spoil := range map[string]func(*Rules){
		"structure.stroke.length":        func(r *Rules) { r.Stroke.Length = "olde" },
		"structure.recursion":            func(r *Rules) { r.Recursion = 4 },
		"structure.point.first_at":       func(r *Rules) { r.Point.FirstAt = "segment-end" },
		"structure.point.first_pivots":   func(r *Rules) { r.Point.FirstPivots = 0 },
		"structure.pivot.join":           func(r *Rules) { r.Pivot.Join, r.Pivot.Extension = "zones", false },
		"structure.divergence.ratio":     func(r *Rules) { r.Divergence.Ratio = 0 },
		"structure.divergence.macd.slow": func(r *Rules) { r.Divergence.MACD.Slow = 12 },
		"structure.divergence.needs_third": func(r *Rules) {
			r.Divergence.NeedsThird, r.Point.FirstAt, r.Pivot.Scope = true, "segment-end", "within"
		},
	} {
		r := DefaultRules()
		spoil(&r)
		if _, err := New(r, Options{}); err == nil || !strings.HasPrefix(err.Error(), key+": ") {
			t.Errorf("got %v, want an error about %s", err, key)
		}
	}
}
