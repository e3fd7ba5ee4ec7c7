package data

import (
	"math"
)

// nearestTick returns the multiple of tick, a power of ten, that is nearest to a positive price.
func nearestTick(price, tick float64) float64 {
	if tick == 0 || !(price > 0) {
		return price
	}
	perUnit := math.Round(1 / tick)
	return max(1, math.Round(price*perUnit)) / perUnit
}

// sampleRows returns up to most rows, spread evenly over n.
func sampleRows(n, most int) []int { return spreadRows(make([]int, most)[:min(n, most)], n) } // small enough to inline, and so not allocate

func spreadRows(rows []int, n int) []int {
	if len(rows) == 0 {
		return rows
	}
	// Row k is k × n ÷ len(rows), found without dividing each time.
	step, part, row, carry := n/len(rows), n%len(rows), 0, 0
	for k := range rows {
		if rows[k], row, carry = row, row+step, carry+part; carry >= len(rows) {
			row, carry = row+1, carry-len(rows)
		}
	}
	return rows
}

// roundingOf returns the coarsest power of ten, from coarsest down, that the values are multiples of.
func roundingOf(coarsest float64, columns ...[]float64) float64 {
	const float32Noise, finest = 1.2e-7, 1e-8
	step := coarsest
	for _, column := range columns {
		for _, i := range sampleRows(len(column), 256) {
			for x := column[i]; step > finest && math.Abs(x-nearestTick(x, step)) > x*float32Noise; {
				step /= 10
			}
		}
	}
	return step
}

// isOffTick reports whether most of the bars of s have a price that the exchange could not have quoted.
func (s *Series) isOffTick(tick float64) bool {
	rows, off := sampleRows(s.Len(), 64), 0
	for _, i := range rows {
		if math.Abs(s.Open[i]-nearestTick(s.Open[i], tick))+math.Abs(s.Close[i]-nearestTick(s.Close[i], tick)) > tick/50+s.Close[i]*3e-7 {
			off++
		}
	}
	return off*4 > len(rows)
}
