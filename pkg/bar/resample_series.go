package bar

import (
	"cmp"
	"math"
	"slices"
)

// All returns the bars that a whole series makes, with the optional columns. The last may be unfinished.
// leftOut counts the input bars that are in none. It resets r first.
func (r *Resampler) All(c *Columns) (out Columns, unfinished bool, leftOut int) {
	var merged Resampled
	r.Reset()
	r.Run(*c, &merged)
	if unfinished = r.state.Filling; unfinished {
		r.emit(&merged, c.Len(), c.Amount != nil)
	}
	merged.carryOver(c, r)
	return merged.Columns, unfinished, r.state.LeftOut
}

// carryOver fills the optional columns from those of s.
func (m *Resampled) carryOver(s *Columns, r *Resampler) {
	m.AdjFactor, m.Factor = mergeColumn(m, s.AdjFactor, lastOf), mergeColumn(m, s.Factor, lastOf)
	m.PreClose, m.PreSettle = mergeColumn(m, s.PreClose, firstOf), mergeColumn(m, s.PreSettle, firstOf)
	m.Dividend, m.Shares = mergeColumn(m, s.Dividend, sumOfKnown), mergeColumn(m, s.Shares, productOfGiven)
	m.Funding = m.mergeFunding(s, &r.from, r.to.Period)
	m.ST, m.Extra = mergeColumn(m, s.ST, lastOf), s.MapExtra(func(values []float64) []float64 { return mergeColumn(m, values, lastOf) })
	m.Roll = mergeColumn(m, s.Roll, func(run []bool) bool { return slices.Contains(run, true) })
	m.Suspended = mergeColumn(m, s.Suspended, func(run []bool) bool { return !slices.Contains(run, false) })
	if r.to.Period <= Day {
		m.LimitUp, m.LimitDown = mergeColumn(m, s.LimitUp, lastOf), mergeColumn(m, s.LimitDown, lastOf)
		return
	}
	for k := range m.Len() {
		first, last := int(m.First[k]), int(m.Last[k])
		for i := first + 1; i <= last && m.PreClose != nil; i++ { // keep the ex-rights steps inside the bar
			if s.PreClose[i] > 0 && s.PreClose[i] < s.Close[i-1] && r.from.day(s.Time[i]) != r.from.day(s.Time[i-1]) {
				m.PreClose[k] *= s.PreClose[i] / s.Close[i-1]
			}
		}
		if s.Factor == nil || s.Factor[first] == s.Factor[last] {
			continue
		}
		m.Open[k] *= s.Factor[first] / s.Factor[last]
		m.High[k], m.Low[k] = m.Open[k], m.Open[k]
		for i := first; i <= last; i++ {
			if scale := s.Factor[i] / s.Factor[last]; r.counts(s.Time[i]) {
				m.High[k], m.Low[k] = max(m.High[k], s.High[i]*scale), min(m.Low[k], s.Low[i]*scale)
			}
		}
	}
}

// mergeFunding sums the rates that were settled within each bar. A rate that the bars only repeat counts
// once in eight hours, and a longer bar holds its rate for eight hours, as exchanges quote it.
func (m *Resampled) mergeFunding(s *Columns, from *Info, to Period) []float64 {
	const usual = 8 * Hour
	settled := slices.Clone(s.Funding)
	for i := 1; i < len(settled); i++ {
		before := s.Funding[i-1]
		isNew := math.IsNaN(before) || before == 0 || settled[i] != before && from.Period >= Hour
		if !isNew && from.Opens(s.Time[i])%int64(usual) != 0 {
			settled[i] = math.NaN()
		}
	}
	return mergeColumn(m, settled, func(run []float64) float64 {
		return sumOfKnown(run) * float64(max(from.Period, usual)) / float64(max(to, usual))
	})
}

func mergeColumn[T any](m *Resampled, column []T, merge func(run []T) T) []T {
	if column == nil {
		return nil
	}
	out := make([]T, m.Len())
	for k := range out {
		out[k] = merge(column[m.First[k] : m.Last[k]+1])
	}
	return out
}

func firstOf[T any](run []T) T { return run[0] }

func lastOf[T any](run []T) T { return run[len(run)-1] }

// productOfGiven multiplies the values that are not 0. It is 0 if all are.
func productOfGiven(run []float64) (product float64) {
	for _, v := range run {
		if v != 0 {
			product = cmp.Or(product, 1) * v
		}
	}
	return product
}

// sumOfKnown adds the values that are not NaN. It is NaN if all are.
func sumOfKnown(run []float64) float64 {
	sum := math.NaN()
	for _, v := range run {
		if math.IsNaN(sum) {
			sum = v
		} else if !math.IsNaN(v) {
			sum += v
		}
	}
	return sum
}
