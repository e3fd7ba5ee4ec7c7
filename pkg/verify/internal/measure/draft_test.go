package measure

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// patchy returns a synthetic share that lists late, misses bars, and has ex-rights days, rolls and suspensions.
func patchy(t *testing.T, rng *rand.Rand, period data.Period) *data.Series {
	whole, err := data.Synth(data.SynthOptions{Bars: 600, Seed: rng.Uint64(), Market: "cn-stock", Symbol: "sh600001", Period: period})
	if err != nil {
		t.Fatal(err)
	}
	s, factor := &data.Series{Info: whole.Info}, 1.0
	for i := rng.IntN(200); i < whole.Len(); i += 1 + rng.IntN(30)/29*rng.IntN(9) {
		factor *= 1 + float64(rng.IntN(50)/49)*rng.Float64()
		s.Time, s.Open, s.High, s.Low = append(s.Time, whole.Time[i]), append(s.Open, whole.Open[i]), append(s.High, whole.High[i]), append(s.Low, whole.Low[i])
		s.Close, s.Volume, s.Factor = append(s.Close, whole.Close[i]), append(s.Volume, whole.Volume[i]), append(s.Factor, factor)
		s.Roll, s.Suspended = append(s.Roll, rng.IntN(40) == 0), append(s.Suspended, rng.IntN(20) == 0)
	}
	return s
}

func TestADraftHasTheBarsOfTheWholeShuffle(t *testing.T) {
	for seed := range uint64(8) {
		rng, b := rand.New(rand.NewPCG(seed, 1)), &Basket{}
		for range 3 {
			b.Symbols = append(b.Symbols, backtest.Feed{Series: patchy(t, rng, []data.Period{data.Day, 30 * data.Minute}[seed&1])})
		}
		p, err := NewPlan(b, nil, seed&2 == 0)
		if err != nil {
			t.Fatal(err)
		}
		var o order
		p.draw(&o, seed, 0)
		for _, c := range p.cards {
			var want dealt
			c.dealTo(&want, o)
			c.roundToTicks(want.Series)
			for range 50 {
				d := recipe{p.axis, o, want.chain, c.ticks}.open(c.source)
				from := max(0, rng.IntN(want.Len()+20)-20)
				to := min(from+1+rng.IntN(30), want.Len())
				d.Fill(from, to)
				for i := from; i < to; i++ {
					x, y := d.Series().Bar(i), want.Bar(i)
					if !slices.Equal([]float64{x.Open, x.High, x.Low, x.Close, x.Volume}, []float64{y.Open, y.High, y.Low, y.Close, y.Volume}) || x.Suspended != y.Suspended {
						t.Fatalf("seed %d, bar %d: got %+v, want %+v", seed, i, x, y)
					}
				}
				d.Close()
			}
		}
	}
}
