package stats

import (
	"math"
	"testing"
)

func TestCosinesOfEvenTermsGiveStudentsInterval(t *testing.T) {
	// 60 periods have 4 waves. Residuals that are the second wave project 30 on it and 0 on the others, so
	// the mean's variance is 30² × 2/4 ÷ 60², and t with 4 degrees of freedom reaches 2.776445.
	c := NewCosines(60, 1)
	c.Add(func(i int) (int, float64) { return 1, math.Cos(2 * math.Pi * (float64(i) + 0.5) / 60) })
	half := 2.776445 * math.Sqrt(0.125)
	if got, p := c.Test(half, 0.95); math.Abs(got.Low) > 1e-6 || math.Abs(got.High-2*half) > 1e-6 || math.Abs(p-0.05) > 1e-6 {
		t.Errorf("got %v and p %v, want 0 to %v and 0.05", got, p, 2*half)
	}
}

func TestCosinesProjectAnOddNumberOfPeriods(t *testing.T) {
	c, terms := NewCosines(90, 1), map[int]int{3: 2, 40: 1, 77: 5}
	c.Add(func(i int) (int, float64) { return terms[i], float64(terms[i] * i) })
	for j := range c.residuals {
		var count, residual float64
		for i, n := range terms {
			height := math.Cos(float64(j) * math.Pi * (float64(i) + 0.5) / 90)
			count, residual = count+float64(n)*height, residual+float64(n*i)*height
		}
		if math.Abs(c.terms[j]-count) > 1e-9 || math.Abs(c.residuals[j]-residual) > 1e-9 {
			t.Errorf("wave %d has %v and %v, want %v and %v", j, c.terms[j], c.residuals[j], count, residual)
		}
	}
}

func TestTermsOfOneWeekHaveNoInterval(t *testing.T) {
	c := NewCosines(1000, 20)
	c.Add(func(i int) (int, float64) {
		if i/5 != 100 {
			return 0, 0
		}
		return 1000, []float64{3, -1, 2, -5, 1}[i%5]
	})
	if got, p := c.Test(1, 0.95); !math.IsNaN(got.Low) || !math.IsNaN(p) {
		t.Errorf("got %v and p %v", got, p)
	}
}

func TestHolm(t *testing.T) {
	got := Holm([]float64{0.04, math.NaN(), 0.01, 0.03, 0.6})
	for i, want := range []float64{0.09, math.NaN(), 0.04, 0.09, 0.6} {
		if math.IsNaN(got[i]) != math.IsNaN(want) || math.Abs(got[i]-want) > 1e-12 {
			t.Errorf("got %v", got)
		}
	}
}
