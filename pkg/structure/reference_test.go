package structure

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// This file is a second implementation, written for plainness: it keeps every bar and candle,
// looks back as far as it likes, and draws the chart once. It shares no code with the engine.

type plainCandle struct {
	high, low, rawHigh, rawLow float64
	first, last                int
	rising                     bool
}

// plainTurn is a fractal, or the end of a leg with that leg's range.
type plainTurn struct {
	candle, bar      int
	price, high, low float64
	sign             float64 // 1 for a top
}

func (a plainTurn) passes(price float64) bool { return a.sign*a.price > a.sign*price }

type reference struct {
	Rules
	bars           []Bar
	candles        []plainCandle
	fractals, ends []plainTurn
	dif, dea       []float64
}

func newReference(r Rules, bars []Bar) *reference {
	p := &reference{Rules: r, bars: bars}
	fast, slow, dea := bars[0].Close, bars[0].Close, 0.0
	for i, b := range bars {
		fast, slow = (2*b.Close+11*fast)/13, (2*b.Close+25*slow)/27
		dea = (2*(fast-slow) + 8*dea) / 10
		p.dif, p.dea = append(p.dif, fast-slow), append(p.dea, dea)
		if p.merge(i, b) {
			p.findFractal()
		}
	}
	return p
}

func (p *reference) merge(i int, b Bar) (opened bool) {
	next := plainCandle{b.High, b.Low, b.High, b.Low, i, i, true}
	if i > 0 {
		c := &p.candles[len(p.candles)-1]
		nested := b.High <= c.high && b.Low >= c.low || b.High >= c.high && b.Low <= c.low
		if nested && (i > 1 || p.Inclusion.Start == "up") {
			c.last, c.rawHigh, c.rawLow = i, max(c.rawHigh, b.High), min(c.rawLow, b.Low)
			keep := p.Inclusion.OnePrice == "keep" && b.High == b.Low
			if c.rising && (!keep || b.High != c.high) {
				c.high, c.low = max(c.high, b.High), max(c.low, b.Low)
			} else if !c.rising && (!keep || b.Low != c.low) {
				c.high, c.low = min(c.high, b.High), min(c.low, b.Low)
			}
			return false
		}
		next.rising = b.High > c.high
	}
	p.candles = append(p.candles, next)
	return true
}

// edge returns a candle's high for sign 1 and its low for -1.
func (p *reference) edge(candle int, sign float64) float64 {
	if sign > 0 {
		return p.candles[candle].high
	}
	return p.candles[candle].low
}

func (p *reference) findFractal() {
	n := len(p.candles) - 2
	for _, sign := range []float64{1, -1} {
		stands := func(other int) bool {
			return sign*p.candles[n].high > sign*p.candles[other].high && sign*p.candles[n].low > sign*p.candles[other].low
		}
		if n < 1 || !stands(n-1) || !stands(n+1) {
			continue
		}
		f := plainTurn{candle: n, bar: -1, price: p.edge(n, sign), sign: sign}
		for i := p.candles[n].first; i <= p.candles[n].last; i++ {
			holds := sign > 0 && p.bars[i].High == f.price || sign < 0 && p.bars[i].Low == f.price
			if holds && (f.bar < 0 || p.Stroke.ExtremeBar == "last") {
				f.bar = i
			}
		}
		p.judge(f)
		p.fractals = append(p.fractals, f)
	}
}

func (p *reference) judge(f plainTurn) {
	n := len(p.ends) - 1
	switch {
	case n < 0:
		if i := slices.IndexFunc(p.fractals, func(a plainTurn) bool { return a.sign != f.sign && p.qualifies(a, f) }); i >= 0 {
			p.ends = []plainTurn{p.fractals[i], f}
		}
	case f.sign != p.ends[n].sign:
		if p.qualifies(p.ends[n], f) {
			p.ends = append(p.ends, f)
		}
	case f.passes(p.ends[n].price) || f.price == p.ends[n].price && p.Stroke.Tie == "last":
		repaired := p.ends[n-1]
		for _, r := range p.fractals {
			if r.candle > p.ends[n].candle && r.sign != f.sign && r.passes(repaired.price) {
				repaired = r
			}
		}
		if p.Stroke.Repair && n > 1 && p.qualifies(repaired, f) {
			p.ends[n-1] = repaired
		}
		p.ends[n] = f
	}
}

func (p *reference) qualifies(a, b plainTurn) bool {
	distance := b.candle - a.candle
	for i := a.candle; i < b.candle; i++ {
		c, next, edge := p.candles[i], p.candles[i+1], p.edge(i, b.sign)
		if p.Stroke.GapCounts && (c.rawHigh < next.rawLow || c.rawLow > next.rawHigh) {
			distance++
		}
		if i > a.candle && p.Stroke.End != "any" && !b.passes(edge) && (edge != b.price || p.Stroke.End == "sole-extreme") {
			return false
		}
	}
	long := map[string]bool{
		"old": distance >= 4, "three": distance >= 3, "any": true, "new": distance >= 3 && b.bar-a.bar > 3,
		"new-between": distance >= 3 && p.candles[b.candle].first-p.candles[a.candle].last > 3,
	}
	for _, inward := range map[string][]int{"middle": {0}, "half": {0, 1}, "strict": {-1, 0, 1}, "disjoint": {-1, 0, 1}}[p.Stroke.Clearance] {
		clears := a.passes(p.edge(b.candle-inward, a.sign)) && b.passes(p.edge(a.candle+inward, b.sign))
		if p.Stroke.Clearance == "disjoint" {
			clears = a.sign*p.edge(a.candle, b.sign) > a.sign*p.edge(b.candle-inward, a.sign)
		}
		if !clears {
			return false
		}
	}
	return long[p.Stroke.Length]
}

// strokeTurns returns the stroke ends with the ranges of their strokes.
func (p *reference) strokeTurns() []plainTurn {
	turns := slices.Clone(p.ends)
	for i := 1; i < len(turns); i++ {
		turns[i].high, turns[i].low = max(turns[i].price, turns[i-1].price), min(turns[i].price, turns[i-1].price)
	}
	return turns
}

// strength measures the move between two turns from the bars themselves.
func (p *reference) strength(from, to plainTurn) float64 {
	sign, bars := to.sign, float64(to.bar-from.bar)
	var area, peak, ranges, volume, amount float64
	for i := from.bar + 1; i <= to.bar; i++ {
		b, height := p.bars[i], max(0, sign*2*(p.dif[i]-p.dea[i]))
		area, peak, volume, amount = area+height, max(peak, height), volume+b.Volume, amount+b.Amount
		ranges += max(b.High, p.bars[i-1].Close) - min(b.Low, p.bars[i-1].Close)
	}
	rise := sign * (to.price - from.price)
	return map[string]float64{
		"macd-area": area, "macd-peak": peak, "amplitude": rise, "none": rise, "slope": rise / bars, "volatility": rise / (ranges / bars),
		"dif-slope": sign * (p.dif[to.bar] - p.dif[from.bar]) / bars, "dea-slope": sign * (p.dea[to.bar] - p.dea[from.bar]) / bars,
		"volume": volume, "amount": amount,
	}[p.Divergence.Measure]
}

func barsOf(turns []plainTurn) []int32 {
	var bars []int32
	for _, turn := range turns {
		bars = append(bars, int32(turn.bar))
	}
	return bars
}

func TestStrokesEqualTheReference(t *testing.T) {
	forEachVariant(t, 1200, func(t *testing.T, r Rules, bars []Bar) {
		var chart Chart
		chart.Apply(newEngine(t, r, Options{StrokesOnly: true}).Run(columns(bars), nil)...)
		same(t, "stroke ends", ends(chart.Standing(LayerStroke)), barsOf(newReference(r, bars).ends))
	})
}

func TestUpperLayersEqualTheReference(t *testing.T) {
	for name := range measures {
		for seed := range uint64(4) {
			r := DefaultRules()
			r.Divergence.Measure, r.Stroke.Repair = name, seed%2 == 0
			t.Run(fmt.Sprint(name, ", seed ", seed), func(t *testing.T) {
				bars := walk(seed+uint64(10*measures[name]), 8000, 2+int(seed)*5)
				var chart Chart
				chart.Apply(newEngine(t, r, Options{}).Run(columns(bars), nil)...)
				p := newReference(r, bars)
				strokes := p.strokeTurns()
				segments, drawn := plainSegments(strokes), chart.on(LayerSegment, OnSegment)
				if len(segments) < 20 || len(drawn) < len(segments)-1 || len(drawn) > len(segments) {
					t.Fatalf("%d segments, want %d and perhaps a candidate", len(drawn), len(segments)-1)
				}
				same(t, "segment ends", ends(drawn)[:len(segments)], barsOf(segments))
				p.compareTier(t, &chart, OnStroke, strokes)
				p.compareTier(t, &chart, OnSegment, segments)
			})
		}
	}
}

// compareTier compares pivots and points up to the last turn. A point that price has voided while
// its turn stands is one that the reference, which looks at turns only, still draws.
func (p *reference) compareTier(t *testing.T, chart *Chart, on Tier, turns []plainTurn) {
	pivots, points := p.pivotsAndPoints(turns)
	var got, want []plainPivot
	for i, pivot := range pivots[:max(0, len(pivots)-1)] {
		o := chart.on(LayerPivot, on)[i]
		got = append(got, plainPivot{int(o.From), int(o.To), o.ZD, o.ZG, o.Low, o.High, true})
		pivot.first, pivot.last = turns[pivot.first].bar, turns[pivot.last].bar
		want = append(want, pivot)
	}
	same(t, "pivots", got, want)
	if trends := plainTrends(turns, pivots[:len(want)]); len(trends) > 1 {
		var drawn []plainTrend
		for _, o := range chart.on(LayerTrend, on)[:len(trends)-1] {
			drawn = append(drawn, plainTrend{int(o.From), int(o.To), int(o.Count), o.Up})
		}
		same(t, "trends", drawn, trends[:len(trends)-1])
	}
	for _, o := range chart.All(LayerPoint) {
		at := slices.IndexFunc(turns, func(turn plainTurn) bool { return turn.bar == int(o.To) })
		if o.On != on || at < 0 || o.Type == Void && o.Reason != Exceeded || turns[at-1].bar != int(o.From) {
			continue
		}
		key := fmt.Sprint(o.To, " ", o.Kind)
		numbers, found := points[key]
		if !found && o.Type != Void {
			t.Fatalf("the reference has no %+v", o)
		}
		if o.Type != Void && math.Abs(numbers[0]-o.Strength)+math.Abs(numbers[1]-o.Against) > 1e-6 {
			t.Fatalf("%+v compares other numbers than %v", o, numbers)
		}
		delete(points, key)
	}
	if len(points) > 0 {
		t.Fatalf("on %v, the engine lacks %v", on, points)
	}
}
