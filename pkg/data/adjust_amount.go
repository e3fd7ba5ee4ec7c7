package data

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/bar"
)

// Most vendors adjust prices and leave volume and amount alone. Amount ÷ volume is then the mean price
// that was quoted, and shows the level of the adjusted prices: how many times the quoted ones they are.

// meanPrice returns amount ÷ volume of bar i, and the share of it by which it may be wrong. It is 0 if
// the bar does not tell.
func (s *Series) meanPrice(i int) (mean, doubt float64) {
	if s.Amount == nil || !(s.Amount[i] > 0 && s.Volume[i] > 0 && s.Low[i] > 0) {
		return 0, 0
	}
	const roundedAmounts, halfALot = 0.001, 50
	return s.Amount[i] / s.Volume[i], roundedAmounts + min(halfALot/s.Volume[i], 0.05)
}

// holdsMeanPrice reports whether amount ÷ volume of bar i is known, and may lie within the bar.
func (s *Series) holdsMeanPrice(i int) bool {
	mean, doubt := s.meanPrice(i)
	return mean != 0 && s.Low[i] <= mean*(1+2*doubt) && mean*(1-2*doubt) <= s.High[i]
}

func (s *Series) typicalPrice(i int) float64 { return (s.High[i] + s.Low[i] + s.Close[i]) / 3 }

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// amounts is what the amounts of a series say of its prices.
type amounts uint8

const (
	amountsSilent    amounts = iota // there are none, or they have nothing to do with the prices
	amountsAgree                    // the prices are quotes, or the volume was scaled against them
	amountsDiffer                   // the prices are adjusted by ratios
	amountsDistorted                // the prices are adjusted by subtracting dividends
)

// askAmounts compares the prices of s with amount ÷ volume.
func askAmounts(s *Series) amounts {
	const sample, longRun, stride = 256, 24, 8
	rows, inside := sampleRows(s.Len(), sample), 0
	for inside*stride < len(rows) && s.holdsMeanPrice(rows[inside*stride]) {
		inside++
	}
	if inside >= longRun && inside*stride >= len(rows) { // no long run fits between those
		return amountsAgree
	}
	levels, outside, longest := make([]float64, 0, sample), 0, 0
	for _, i := range rows {
		mean, _ := s.meanPrice(i)
		if mean == 0 {
			continue
		}
		levels = append(levels, s.typicalPrice(i)/mean)
		if outside++; s.holdsMeanPrice(i) {
			outside = 0
		}
		longest = max(longest, outside)
	}
	// Adjustment leaves a long run of bars outside their range, where slips leave one here and there.
	switch {
	case len(levels) == 0:
		return amountsSilent
	case longest < min(len(levels), longRun):
		return amountsAgree
	case !slices.ContainsFunc(levels, func(level float64) bool { return !isAnotherUnit(level) }), wanders(s):
		return amountsSilent
	}
	return compareMoves(s)
}

// wanders reports whether the level of the latest bars changes every few days, as that of an index does,
// whatever its file is called. An adjustment changes it a few times a year.
func wanders(s *Series) bool {
	const sample, fewest = 256, 10
	latest := s.Slice(max(s.Len()-sample, 0), s.Len())
	runs := len(slices.Compact(levelFit{latest, 0, roundingOf(0.01, latest.Open, latest.Close)}.levels()))
	return s.Period <= Day && runs > max(fewest, latest.Len()/5)
}

// isAnotherUnit reports whether a level is that of quoted prices beside lots, thousands or ten thousands.
func isAnotherUnit(level float64) bool {
	power := math.Log10(level)
	return math.Abs(power-math.Round(power)) < 0.03 && math.Round(power) != 0
}

// compareMoves compares large moves of the prices with those of amount ÷ volume. Ratios leave them
// equal, and subtraction makes those of the prices larger, or adding smaller.
func compareMoves(s *Series) amounts {
	const largeMove, enough, tolerance = 0.06, 100, 0.05
	var ratios []float64
	start := -1
	for i := range s.Len() {
		if mean, doubt := s.meanPrice(i); mean == 0 || doubt > 0.005 {
			continue
		} else if start < 0 {
			start = i
		} else if move := math.Log(s.typicalPrice(i) / s.typicalPrice(start)); math.Abs(move) > largeMove {
			before, _ := s.meanPrice(start)
			ratios, start = append(ratios, math.Log(mean/before)/move), i
		}
	}
	if len(ratios) == 0 {
		return amountsDiffer
	}
	if whole := median(slices.Clone(ratios)); whole < 0.02 {
		return amountsSilent
	}
	for part := range slices.Chunk(ratios, enough) {
		// Few moves show only a large distortion.
		if len(part) >= 5 && math.Abs(median(part)-1) > tolerance*math.Sqrt(enough/float64(len(part))) {
			return amountsDistorted
		}
	}
	return amountsDiffer
}

// levelRange is a range of levels that some bars allow.
type levelRange struct{ low, high float64 }

// levelFit finds the level of each bar of a series whose prices are adjusted by ratios.
type levelFit struct {
	*Series
	tick, rounding float64
}

// levels splits the bars into the longest runs that one level explains. Each bar narrows the levels
// that are left. Where the vendor kept enough digits, only the true one puts every price on a tick.
func (f levelFit) levels() []float64 {
	levels, last := make([]float64, f.Len()), 1.0
	for from := 0; from < len(levels); {
		var left []levelRange
		to := from
		for ; to < len(levels); to++ {
			if narrowed := f.narrow(left, to, true); narrowed != nil || left == nil {
				left = narrowed
			} else if !f.isSlip(left, to) {
				break
			}
		}
		if left != nil {
			last = pickLevel(left, last)
		}
		for ; from < to; from++ {
			levels[from] = last
		}
	}
	return levels
}

// isSlip reports whether bar i, which the levels do not explain, has only a wrong amount or price.
func (f levelFit) isSlip(left []levelRange, i int) bool {
	if mean, _ := f.meanPrice(i); i+1 == f.Len() {
		return mean == 0 || math.Abs(f.typicalPrice(i)/mean/left[0].low-1) < 0.03 && f.narrow(left, i, false) != nil
	}
	return f.narrow(left, i+1, true) != nil
}

// narrow returns the levels among left that bar i allows, or nil. A nil left stands for every level.
func (f levelFit) narrow(left []levelRange, i int, byAmount bool) []levelRange {
	if mean, doubt := f.meanPrice(i); mean > 0 && byAmount {
		allowed := levelRange{max(f.Low[i]-f.rounding/2, f.Low[i]/2) / (mean * (1 + doubt)), (f.High[i] + f.rounding/2) / (mean * (1 - doubt))}
		if left == nil {
			left = []levelRange{allowed}
		}
		var within []levelRange
		for _, r := range left {
			within = appendOverlap(within, r, allowed)
		}
		left = within
	}
	for _, price := range [...]float64{f.Open[i], f.High[i], f.Low[i], f.Close[i]} {
		left = f.onTick(left, price)
	}
	return left
}

// onTick returns the levels among left at which a price is a rounded quote.
func (f levelFit) onTick(left []levelRange, price float64) (kept []levelRange) {
	const mostTicks = 100_000
	doubt := f.rounding/2 + price*2e-7
	for _, r := range left {
		first, last := math.Ceil((price-doubt)/r.high/f.tick), math.Floor((price+doubt)/r.low/f.tick)
		if f.tick == 0 || doubt/r.low >= bar.ExactShare*f.tick || last-first > mostTicks {
			kept = append(kept, r)
			continue
		}
		for ticks := last; ticks >= max(first, 1); ticks-- {
			kept = appendOverlap(kept, r, levelRange{(price - doubt) / (ticks * f.tick), (price + doubt) / (ticks * f.tick)})
		}
	}
	return kept
}

func appendOverlap(dst []levelRange, a, b levelRange) []levelRange {
	if both := (levelRange{max(a.low, b.low), min(a.high, b.high)}); both.low <= both.high {
		return append(dst, both)
	}
	return dst
}

// pickLevel prefers prices that are quotes, and then the last run's level.
func pickLevel(left []levelRange, last float64) float64 {
	for _, level := range [...]float64{1, last} {
		if slices.ContainsFunc(left, func(r levelRange) bool { return r.low <= level && level <= r.high }) {
			return level
		}
	}
	middle := left[len(left)/2]
	return (middle.low + middle.high) / 2
}
