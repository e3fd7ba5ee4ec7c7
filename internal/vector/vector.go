// Package vector has the loops over whole columns that a pass over a market spends most on. Where the processor has
// AVX2 they take four numbers at a time, and give the same bits.
package vector

import "math"

// Multiply sets dst[i] to a[i] × b[i], for each number of dst.
func Multiply(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := byFours(len(dst))
	if done > 0 {
		multiply(&dst[0], &a[0], &b[0], done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Extremes widens a range to hold some bars. Floats are compared by their bits, which orders the positive ones,
// puts them above all negative ones, and puts NaN beyond both.
func Extremes(lows, highs []float64, low, high float64) (lowest, highest float64) {
	highs = highs[:len(lows)]
	least, most, done := bitsOf(low), bitsOf(high), 0
	if len(lows) >= worthACall {
		if done = byFours(len(lows)); done > 0 {
			least, most = extremes(&lows[0], &highs[0], done, least, most)
		}
	}
	for i := done; i < len(lows); i++ {
		least, most = min(least, bitsOf(lows[i])), max(most, bitsOf(highs[i]))
	}
	return math.Float64frombits(uint64(least)), math.Float64frombits(uint64(most))
}

// worthACall is the number of bars that repay folding four extremes into one.
const worthACall = 24

func bitsOf(x float64) int64 { return int64(math.Float64bits(x)) }

// SumOfProducts replaces each x of a column with x × a + x × b, and rounds each product.
func SumOfProducts(column []float64, a, b float64) {
	done := byFours(len(column))
	if done > 0 {
		sumOfProducts(&column[0], done, a, b)
	}
	for i := done; i < len(column); i++ {
		column[i] = float64(column[i]*a) + float64(column[i]*b)
	}
}

// AddReturns adds exits[i] ÷ entries[i] − 1 to totals[i], and 1 to counts[i], wherever the entry is not 0.
func AddReturns(totals []float64, counts []int32, entries, exits []float64) {
	counts, entries, exits = counts[:len(totals)], entries[:len(totals)], exits[:len(totals)]
	done := byFours(len(totals))
	if done > 0 {
		addReturns(&totals[0], &counts[0], &entries[0], &exits[0], done)
	}
	for i := done; i < len(totals); i++ {
		if entries[i] != 0 {
			totals[i] += exits[i]/entries[i] - 1
			counts[i]++
		}
	}
}

// Band is the prices strictly between Down and Up times a reference, less Margin at each end.
type Band struct{ Down, Up, Margin float64 }

// Count returns how many bars lie within the band about their references, up to the first that does not.
func (b *Band) Count(lows, highs, references []float64) int {
	highs, references = highs[:len(lows)], references[:len(lows)]
	n, fours := 0, byFours(len(lows))
	if fours > 0 {
		if n = countWithin(b, &lows[0], &highs[0], &references[0], fours); n < fours {
			return n
		}
	}
	for n < len(lows) && float64(references[n]*b.Down)+b.Margin < lows[n] && highs[n] < float64(references[n]*b.Up)-b.Margin {
		n++
	}
	return n
}

// SoundBars returns how many of the first bars it has seen to be finite, above zero and spanned by their lows and
// highs, with no negative volume. It may stop at any bar, so the caller looks at the rest.
func SoundBars(opens, highs, lows, closes, volumes []float64) int {
	n := byFours(min(len(opens), len(highs), len(lows), len(closes), len(volumes)))
	if n == 0 {
		return 0
	}
	return soundBars(&opens[0], &highs[0], &lows[0], &closes[0], &volumes[0], n)
}
