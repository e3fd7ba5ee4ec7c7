//go:build !purego

package vector

import "golang.org/x/sys/cpu"

// byFours returns how many of n numbers the functions below can take.
func byFours(n int) int {
	if cpu.X86.HasAVX2 {
		return n &^ 3
	}
	return 0
}

//go:noescape
func multiply(dst, a, b *float64, n int)

//go:noescape
func extremes(lows, highs *float64, n int, low, high int64) (least, most int64)

//go:noescape
func sumOfProducts(column *float64, n int, a, b float64)

//go:noescape
func addReturns(totals *float64, counts *int32, entries, exits *float64, n int)

//go:noescape
func countWithin(b *Band, lows, highs, references *float64, n int) int

//go:noescape
func soundBars(opens, highs, lows, closes, volumes *float64, n int) int
