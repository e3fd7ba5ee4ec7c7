package literal

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestADivisorGivesWhatTheOperatorDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, by := range []float64{1, 3, 10, 100, 1000, 1e4, 999_983, 1e6} {
		d := NewDivisor(by)
		for i := range 300_000 {
			for _, whole := range []float64{float64(i), math.MaxUint32 - float64(i), float64(rng.Uint32())} {
				if got := d.Divide(whole); got != whole/by {
					t.Fatalf("%v ÷ %v = %v, want %v", whole, by, got, whole/by)
				}
			}
		}
	}
}
