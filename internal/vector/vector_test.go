package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachLength calls test with a source of columns, of every length up to some that go by fours. Each column is
// followed by numbers that must be neither read nor changed.
func eachLength(t *testing.T, test func(n int, column func() []float64)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 70 {
		var made [][]float64
		test(n, func() []float64 {
			x := slices.Repeat([]float64{-1e300}, n+4)
			for i := range n {
				x[i] = float64(rng.IntN(9)) * (0.5 + rng.Float64())
			}
			made = append(made, x)
			return x[:n]
		})
		for _, x := range made {
			if slices.Max(x[n:]) != -1e300 || slices.Min(x[n:]) != -1e300 {
				t.Fatalf("a column of %d was overrun: %v", n, x[n:])
			}
		}
	}
}

func TestProductsAreThoseOfTheOperator(t *testing.T) {
	eachLength(t, func(n int, column func() []float64) {
		products, sums, a, b := column(), column(), column(), column()
		Multiply(products, a, b)
		copy(sums, a)
		SumOfProducts(sums, 0.1, 1e-9)
		for i := range n {
			if products[i] != a[i]*b[i] || sums[i] != float64(a[i]*0.1)+float64(a[i]*1e-9) {
				t.Fatalf("at %d of %d, %v and %v give %v and %v", i, n, a[i], b[i], products[i], sums[i])
			}
		}
	})
}

func TestExtremesAreFoundWhereverTheyLie(t *testing.T) {
	eachLength(t, func(n int, column func() []float64) {
		if low, high := Extremes(column(), column(), -5, 500); low != -5 || high != 500 {
			t.Fatalf("%d bars narrowed the range to %v and %v", n, low, high)
		}
		for at := range n {
			lows, highs := column(), column()
			lows[at], highs[n-1-at] = -3, 99
			if low, high := Extremes(lows, highs, 50, 0); low != -3 || high != 99 {
				t.Fatalf("at %d of %d: got %v and %v", at, n, low, high)
			}
			highs[at] = math.NaN()
			if _, high := Extremes(lows, highs, 50, 0); !math.IsNaN(high) {
				t.Fatalf("at %d of %d, NaN went unseen", at, n)
			}
		}
	})
}

func TestReturnsAreAddedOnlyWhereThereIsAnEntry(t *testing.T) {
	eachLength(t, func(n int, column func() []float64) {
		totals, entries, exits, counts := column(), column(), column(), slices.Repeat([]int32{7}, n+4)
		wantTotals, wantCounts := slices.Clone(totals), slices.Clone(counts)
		for i, entry := range entries {
			if entry != 0 {
				wantTotals[i], wantCounts[i] = totals[i]+(exits[i]/entry-1), 8
			}
		}
		if AddReturns(totals, counts, entries, exits); !slices.Equal(totals, wantTotals) || !slices.Equal(counts, wantCounts) {
			t.Fatalf("got %v and %v, want %v and %v", totals, counts, wantTotals, wantCounts)
		}
	})
}

func TestTheCountEndsAtTheFirstBarOutsideItsBand(t *testing.T) {
	band := Band{Down: 0.5, Up: 2, Margin: 1} // about 8, from 5 to 15
	for n := range 20 {
		column := func(x float64) []float64 { return slices.Repeat([]float64{x}, n) }
		if got := band.Count(column(5.1), column(14.9), column(8)); got != n {
			t.Errorf("%d of %d are within", got, n)
		}
		for at := range n {
			for _, bar := range [][3]float64{{5, 9, 8}, {6, 15, 8}, {6, 9, 10}, {math.NaN(), 9, 8}, {6, math.NaN(), 8}, {6, 9, math.NaN()}} {
				lows, highs, references := column(6), column(9), column(8)
				lows[n-1] = 0
				lows[at], highs[at], references[at] = bar[0], bar[1], bar[2]
				if got := band.Count(lows, highs, references); got != at {
					t.Errorf("%v at %d of %d: got %d", bar, at, n, got)
				}
			}
		}
	}
}

func TestNoUnsoundBarIsCounted(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	faults := [][]float64{{nan, 1.9, 4.1, inf}, {nan, 2.9, inf}, {nan, 0, -1, 3.1, -inf}, {nan, 1.9, 4.1}, {nan, -1, inf}}
	for n := range 14 {
		count := func(field, at int, fault float64) int {
			var c [5][]float64
			for k, x := range [...]float64{3, 4, 2, 4, 0} {
				c[k] = slices.Repeat([]float64{x}, n+1)
			}
			c[field][at] = fault
			return SoundBars(c[0][:n], c[1], c[2], c[3], c[4])
		}
		for field, values := range faults {
			for _, fault := range values {
				for at := range n + 1 {
					if got := count(field, at, fault); got != byFours(at) {
						t.Errorf("%v in column %d, at %d of %d: got %d", fault, field, at, n, got)
					}
				}
			}
		}
	}
}
