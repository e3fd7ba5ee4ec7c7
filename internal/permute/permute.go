// Package permute shuffles bars, to show what a strategy makes where there is nothing to find.
//
// A bar is split into its gap (open ÷ previous close) and its shape (high, low and close, each ÷
// open), on adjusted prices. Shuffling those and chaining them again keeps the first bar, the last
// close and the spread of returns, and destroys their order. Intraday bars move only to the same
// time of another day, so an overnight gap stays overnight. Symbols share one shuffle, so those that
// moved together still do.
package permute

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/measure"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// portfolioBlock bounds how far a portfolio's bars move. Symbols are listed at different times, and
// two can only move together between dates that both have.
const portfolioBlock = int64(365 * data.Day)

// Plan is what all shuffles of some series have in common. It is safe for concurrent use.
type Plan struct {
	symbols  []symbol
	groups   [][]int32 // places on the time axis that may be exchanged
	places   int
	together bool
}

type symbol struct {
	source *data.Series
	place  []int32 // of each bar on the time axis
	gaps   []float64
	shapes []shape
	ticks  grid
}

type shape struct{ high, low, close, volume float64 }

// NewPlan prepares series, whose prices must be positive. Under price limits a gap must stay with
// its shape, or two permitted moves could join into one that is not.
func NewPlan(series []*data.Series, priceLimits bool) *Plan {
	axis := measure.Axis(series)
	p := &Plan{places: len(axis), together: priceLimits, groups: groups(axis, series[0].Info, len(series) > 1)}
	for _, s := range series {
		p.symbols = append(p.symbols, split(s, axis))
	}
	return p
}

// HasLimits reports whether s trades under daily price limits.
func HasLimits(c backtest.Config, s *data.Series) bool {
	return strings.HasPrefix(c.Market.Preset, "cn-") || c.Market.Limit != nil || s.LimitUp != nil
}

func groups(axis []int64, info data.Info, byBlock bool) (found [][]int32) {
	type key struct{ slot, block int64 }
	index := map[key]int{}
	for i := 1; i < len(axis); i++ {
		var k key
		if info.Period.Intraday() {
			k.slot = int64(info.TimeSlot(axis[i]))
		}
		if byBlock {
			k.block = (axis[i] - axis[0]) / portfolioBlock
		}
		at, ok := index[k]
		if !ok {
			at, index[k], found = len(found), len(found), append(found, nil)
		}
		found[at] = append(found[at], int32(i))
	}
	return found
}

func split(s *data.Series, axis []int64) symbol {
	n := s.Len()
	sym := symbol{s, make([]int32, n), make([]float64, n), make([]shape, n), findGrid(s)}
	place := 0
	for i := range n {
		for axis[place] != s.Time[i] {
			place++
		}
		open := s.Open[i]
		sym.place[i], sym.shapes[i] = int32(place), shape{s.High[i] / open, s.Low[i] / open, s.Close[i] / open, s.Volume[i]}
		sym.gaps[i] = 1 // the gap at a roll cannot be earned, so it must not move to a bar where it could
		if i > 0 && (s.Roll == nil || !s.Roll[i]) {
			sym.gaps[i] = open * s.FactorAt(i) / measure.Adjusted(s, s.Close, i-1)
		}
	}
	return sym
}

// Deck holds one shuffle at a time, and reuses its memory for the next.
type Deck struct {
	// Series are the shuffled bars. The pointers stay the same from one shuffle to the next.
	Series []*data.Series

	plan               *Plan
	gapFrom, shapeFrom []int32 // the place that each place on the axis draws from
	barAt              []int32 // the current symbol's bar at each place, or 0 if it has none to give
}

// NewDeck returns a deck for one goroutine. Call Shuffle before reading its Series.
func (p *Plan) NewDeck() *Deck {
	d := &Deck{plan: p, gapFrom: make([]int32, p.places), barAt: make([]int32, p.places)}
	if d.shapeFrom = d.gapFrom; !p.together {
		d.shapeFrom = make([]int32, p.places)
	}
	for _, sym := range p.symbols {
		s := sym.source
		// The vendor's limit prices and reference closes are left out: they belong to the old order.
		d.Series = append(d.Series, &data.Series{Info: s.Info, Columns: data.Columns{
			Time: s.Time, Factor: s.Factor, Funding: s.Funding, ST: s.ST, Roll: s.Roll,
			Open: slices.Clone(s.Open), High: slices.Clone(s.High), Low: slices.Clone(s.Low), Close: slices.Clone(s.Close),
			Volume: slices.Clone(s.Volume), Amount: slices.Clone(s.Amount), Suspended: slices.Clone(s.Suspended),
		}})
	}
	return d
}

// Shuffle makes Series the n-th shuffle under seed. Its prices are off the tick grid.
func (d *Deck) Shuffle(seed uint64, n int) {
	rng := rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15*uint64(n+1)))
	d.plan.draw(rng, d.gapFrom)
	if !d.plan.together {
		d.plan.draw(rng, d.shapeFrom)
	}
	d.rebuild()
}

func (p *Plan) draw(rng *rand.Rand, from []int32) {
	for _, group := range p.groups {
		for i, place := range group {
			other := group[rng.IntN(i+1)]
			from[place] = from[other]
			from[other] = place
		}
	}
}

func (d *Deck) rebuild() {
	for k, sym := range d.plan.symbols {
		clear(d.barAt)
		for i, place := range sym.place {
			d.barAt[place] = int32(i)
		}
		in, out := sym.source, d.Series[k]
		last := in.Close[0] * in.FactorAt(0)
		for i := 1; i < len(sym.place); i++ {
			j := d.follow(d.shapeFrom, sym.place[i])
			open, next := last*sym.gaps[d.follow(d.gapFrom, sym.place[i])], sym.shapes[j]
			last = open * next.close
			open /= in.FactorAt(i)
			out.Open[i], out.High[i], out.Low[i], out.Close[i], out.Volume[i] = open, open*next.high, open*next.low, open*next.close, next.volume
			if in.Amount != nil {
				out.Amount[i] = in.Amount[j] * open / in.Open[j]
			}
			if in.Suspended != nil {
				out.Suspended[i] = in.Suspended[j]
			}
		}
	}
}

// follow walks the permutation's cycle to the next place where the symbol has a bar. That uses each
// of its bars exactly once, whatever days it lacks.
func (d *Deck) follow(from []int32, place int32) int32 {
	for {
		if place = from[place]; d.barAt[place] != 0 {
			return d.barAt[place]
		}
	}
}

// RoundToTicks puts the prices back on their grid, so that fills do not pay for being rounded onto
// it. Call it after recording signals: rounding bounces, and a strategy would find that pattern.
func (d *Deck) RoundToTicks() {
	for k, sym := range d.plan.symbols {
		if sym.ticks.step == 0 {
			continue
		}
		s, perUnit := d.Series[k], sym.ticks.scale/sym.ticks.step
		for _, prices := range [][]float64{s.Open, s.High, s.Low, s.Close} {
			for i, price := range prices {
				prices[i] = max(1, math.RoundToEven(price*perUnit)) * sym.ticks.step / sym.ticks.scale
			}
		}
	}
}

// grid is a tick of step ÷ scale, both whole numbers. A step of 0 means that there is none.
type grid struct{ step, scale float64 }

// findGrid returns the largest tick that all opens and closes are multiples of.
func findGrid(s *data.Series) grid {
	const scale = 1e6
	var step int64
	for _, prices := range [][]float64{s.Open, s.Close} {
		for _, price := range prices {
			units := math.Round(price * scale)
			if units > 1e15 || math.Abs(units-price*scale) > 1e-3 {
				return grid{}
			}
			step = gcd(int64(units), step)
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
