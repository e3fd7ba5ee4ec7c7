package backtest

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestQuotingManyPricesGivesWhatOneAtATimeDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		p := Past{factor: math.Exp(rng.NormFloat64())}
		quote := math.Round(math.Exp(rng.Float64()*20)) / 100
		prices := []float64{quote * p.factor, quote * p.factor * (1 + 1e-13*rng.NormFloat64()), -quote * p.factor, quote, 0, math.Inf(1)}
		got := append([]float64(nil), prices...)
		p.QuoteAll(got)
		for i, price := range prices {
			if want := p.Quoted(price); got[i] != want {
				t.Fatalf("%v under a factor of %v is %v, want %v", price, p.factor, got[i], want)
			}
		}
		if got[0] != quote {
			t.Fatalf("%v came back as %v", quote, got[0])
		}
	}
}
