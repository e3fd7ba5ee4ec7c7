package indicator

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The values were worked out from the formulas on paper.
func TestLinesInOneStepAndBarByBar(t *testing.T) {
	high, low, closes := []float64{11, 15, 13, 18}, []float64{9, 12, 10, 14}, []float64{10, 14, 12, 16}
	nan := math.NaN()
	for _, c := range []struct {
		name    Name
		periods [3]int
		want    []float64
	}{
		{EMA, [3]int{3}, []float64{nan, nan, 12, 14}},
		{RSI, [3]int{2}, []float64{nan, nan, 100 * 2 / 3.0, 100 * 3 / 3.5}},
		{ATR, [3]int{2}, []float64{nan, 3.5, 3.75, 4.875}},
		{DIF, [3]int{1, 3, 3}, []float64{0, 2, 0, 2}},
		{DEA, [3]int{1, 3, 3}, []float64{0, 1, 0.5, 1.25}},
		{MACD, [3]int{1, 3, 3}, []float64{0, 2, -1, 1.5}},
		{K, [3]int{2, 2, 2}, []float64{50, 200 / 3.0, 160 / 3.0, 385 / 6.0}},
		{D, [3]int{2, 2, 2}, []float64{50, 175 / 3.0, 335 / 6.0, 60}},
		{J, [3]int{2, 2, 2}, []float64{50, 250 / 3.0, 145 / 3.0, 72.5}},
	} {
		whole, single := State{Name: c.name, Periods: c.periods}, State{Name: c.name, Periods: c.periods}
		var stepped []float64
		for n := 1; n <= len(closes); n++ {
			stepped = single.Step(stepped, high[:n], low[:n], closes[:n])
		}
		for _, got := range [][]float64{whole.Step(nil, high, low, closes), stepped} {
			if diff := cmp.Diff(c.want, got, cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
				t.Errorf("%s:\n%s", c.name, diff)
			}
		}
	}
}
