package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file turns the sums of a study into rows.

// baseline is what the signals of one side and horizon are compared with.
type baseline struct {
	usual   []float64      // the return, by cohort
	reaches []bool         // whether the horizon ends within the market's bars, by cohort
	noise   *stats.Cosines // of the return of a symbol that is alone, over all its bars
}

func (t *tally) baseline(side, h int) (b baseline) {
	members, own := t.members[side][h], sum{}
	if t.isAlone() {
		for _, s := range members {
			own.merge(s)
		}
		b.noise = stats.NewCosines(len(t.axis), t.horizons[h])
		b.noise.Add(around(members, own.mean()))
	}
	for _, c := range t.placed {
		usual := own
		if !t.isAlone() {
			usual = members[c.place]
		}
		b.usual, b.reaches = append(b.usual, usual.mean()), append(b.reaches, t.horizons[h] <= c.left)
	}
	return b
}

// around gives the count at each place, and the sum of their distances from a mean.
func around(byPlace []sum, mean float64) func(place int) (int, float64) {
	return func(place int) (int, float64) {
		s := byPlace[place]
		return s.count, s.total - float64(s.count)*mean
	}
}

// count is 1 for true, without a branch.
func count(condition bool) (n int) {
	if condition {
		n = 1
	}
	return n
}

const everyGroup = -1

func isIn(own uint8, group int) bool { return group == everyGroup || int(own) == group }

// rows returns the rows, and how many of them have bounds.
func (t *tally) rows() (rows []StudyRow, tests int) {
	var baselines [2][]baseline
	for side := range baselines {
		for h := range t.horizons {
			baselines[side] = append(baselines[side], t.baseline(side, h))
		}
	}
	order := make([]int, len(t.groups))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(t.values[a], t.values[b]) })
	for side := range t.subjects {
		for kind, parts := range t.subjects[side] {
			name := structure.Kind(kind).String()
			if structure.Kind(kind) == structure.NoKind {
				name = [...]string{KindRule, KindShort}[side]
			}
			for _, group := range append([]int{everyGroup}, order...) {
				label := GroupAll
				if group != everyGroup {
					label = t.groups[group]
				}
				has := func(f followed) bool {
					return slices.ContainsFunc(f.signals, func(out outcome) bool { return isIn(out.group, group) })
				}
				for h := 0; h < len(t.horizons) && slices.ContainsFunc(parts, has); h++ {
					row := StudyRow{Kind: name, Group: label, Sell: side == selling, Horizon: t.horizons[h]}
					t.measure(&row, parts, group, h, baselines[side][h])
					rows = append(rows, row)
				}
			}
		}
	}
	p := make([]float64, len(rows))
	for i := range rows {
		if p[i] = rows[i].P; !math.IsNaN(p[i]) {
			tests++
		}
	}
	for i, adjusted := range stats.Holm(p) {
		rows[i].AdjustedP = adjusted
	}
	return rows, tests
}

// leastSignals is how many a row needs for bounds. Returns are too skewed for the mean of fewer.
const leastSignals = 10

// measure fills in a row from some of a subject's signals, over horizon number h.
func (t *tally) measure(row *StudyRow, parts []followed, group, h int, base baseline) {
	const flat = 1e-9 // adjustment leaves noise on an unchanged price
	returns, sign := slices.Grow(t.scratch[:0], len(parts)*cap(parts[len(parts)-1].signals)), 1.0
	if row.Sell {
		sign = -1
	}
	var excess, high, low sum
	var wins, settled, withdrawn int
	byPlace := make([]sum, len(t.axis))
	for _, f := range parts {
		moves := f.moves[h][:len(f.signals)]
		for i, out := range f.signals {
			x := float64(moves[i].last)
			if !isIn(out.group, group) || math.IsNaN(x) || out.cohort < 0 || !base.reaches[out.cohort] {
				continue
			}
			over := x - base.usual[out.cohort]
			returns = append(returns, x)
			excess.add(over)
			byPlace[t.placed[out.cohort].place].add(over)
			high.add(float64(moves[i].high))
			low.add(float64(moves[i].low))
			wins, settled, withdrawn = wins+count(x*sign > flat), settled+count(out.settled), withdrawn+count(out.withdrawn)
		}
	}
	t.scratch = returns
	row.Count, row.Mean, row.Excess = len(returns), stats.Mean(returns), excess.mean()
	row.Median = stats.QuantileInPlace(returns, 0.5)
	row.WinRate, row.Withdrawn, row.Best, row.Worst = stats.Ratio(float64(wins), float64(row.Count)), stats.Ratio(float64(withdrawn), float64(settled)), high.mean(), low.mean()
	if row.Sell {
		row.Best, row.Worst = row.Worst, row.Best
	}
	measureChart(row, parts, group, h, base)
	if row.Low, row.High, row.P = math.NaN(), math.NaN(), math.NaN(); row.Count < leastSignals {
		return
	}
	const precision = 1e-7 // of a stored move
	noise := stats.NewCosines(len(t.axis), row.Horizon)
	noise.Add(around(byPlace, row.Excess))
	if base.noise != nil {
		noise.Subtract(base.noise)
	}
	// A rule that takes every member differs from them by rounding alone.
	if bounds, p := noise.Test(row.Excess, confidence); bounds.High-bounds.Low > precision {
		row.Low, row.High, row.P = bounds.Low, bounds.High, p
	}
}

// measureChart fills in the hindsight of a row.
func measureChart(row *StudyRow, parts []followed, group, h int, base baseline) {
	var moved, excess sum
	for _, f := range parts {
		for i, c := range f.charted {
			if x := float64(f.chartMoves[h][i]); isIn(c.group, group) && !math.IsNaN(x) && base.reaches[c.cohort] && !math.IsNaN(base.usual[c.cohort]) {
				moved.add(x)
				excess.add(x - base.usual[c.cohort])
			}
		}
	}
	row.ChartCount, row.ChartMean, row.ChartExcess = moved.count, moved.mean(), excess.mean()
}
