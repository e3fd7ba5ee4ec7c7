package measure

import (
	"math"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// grid is a tick of step ÷ scale, both whole numbers. A step of 0 means that there is none.
type grid struct{ step, scale float64 }

// findGrid returns the largest tick that all opens and closes are multiples of.
func findGrid(s *data.Series) grid {
	const scale = 1e6
	step, perStep := int64(0), 0.0
	for _, prices := range [][]float64{s.Open, s.Close} {
		for _, price := range prices {
			units := math.RoundToEven(price * scale)
			if units > 1e15 || math.Abs(units-price*scale) > 1e-3 {
				return grid{}
			}
			if step == 0 || units != math.RoundToEven(units*perStep)*float64(step) { // nearly all are multiples already
				step = gcd(int64(units), step)
				perStep = 1 / float64(step)
			}
		}
	}
	return grid{float64(step), scale}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (g grid) round(columns ...[]float64) {
	if g.step == 0 {
		return
	}
	perUnit := g.scale / g.step
	by, isWhole := literal.NewDivisor(perUnit), perUnit == math.Round(perUnit) // as for a cent, which then needs no division
	for _, prices := range columns {
		for i, price := range prices {
			if ticks := math.RoundToEven(price * perUnit); isWhole && ticks >= 1 && ticks < 1<<32 {
				prices[i] = by.Divide(ticks)
			} else {
				prices[i] = max(ticks, 1) * g.step / g.scale
			}
		}
	}
}
