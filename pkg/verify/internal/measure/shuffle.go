package measure

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// This file shuffles bars, to show what a strategy makes where there is nothing to find.
//
// A bar is split into its gap (open ÷ previous close) and its shape (high, low and close, each ÷
// open), on adjusted prices. Shuffling those and chaining them again keeps the first bar, the last
// close and the spread of returns, and destroys their order. Intraday bars move only to the same
// time of another day, so an overnight gap stays overnight. Symbols and references share one shuffle,
// so those that moved together still do.

// portfolioBlock bounds how far a portfolio's bars move. Symbols are listed at different times, and
// two can only move together between dates that both have.
const portfolioBlock = int64(365 * data.Day)

// Plan is what all shuffles of a basket have in common. It is safe for concurrent use.
type Plan struct {
	basket     *Basket
	bars       int
	days       *Days // of what is traded
	axis       []int64
	groups     [][]int32 // places on axis that may be exchanged
	together   bool
	cards      []*cards // of each symbol; nil if there are too many bars to keep them
	references []*cards
	grids      []atomic.Pointer[grid] // of each symbol, once it has been split
}

// NewPlan prepares a basket, whose prices must be positive. Baskets with the same clock, which has a bar
// wherever one of them does, share their shuffles; it may be nil. Under price limits a gap must stay with
// its shape, or two permitted moves could join into one that is not.
func NewPlan(b *Basket, clock *data.Series, priceLimits bool) (*Plan, error) {
	all := b.Drawn()
	for _, r := range b.References {
		all = append(all, r.Series)
	}
	if clock != nil {
		all = append(all, clock)
	}
	p := &Plan{basket: b, bars: b.Bars(), days: NewDays(b.Traded()...), axis: Axis(all), together: priceLimits}
	p.groups, p.grids = groups(p.axis, all[0].Info, len(all) > 1), make([]atomic.Pointer[grid], len(b.Symbols))
	for _, r := range b.References {
		p.references = append(p.references, split(r.Series, p.axis))
	}
	if len(b.Symbols) > 1 && p.bars > Resident {
		return p, nil
	}
	for k := range b.Symbols {
		c, err := p.cardsOf(k)
		if err != nil {
			return nil, err
		}
		p.cards = append(p.cards, c)
	}
	return p, nil
}

// width returns the most shuffles that a pass should serve. Each takes memory, so it is one unless more
// would spare reading the bars again.
func (p *Plan) width() int {
	if p.cards != nil || p.basket.isResident() {
		return 1
	}
	return ShufflesInPass
}

// Share returns how many of a round's shuffles each job should take, when so many workers are at hand.
func (p *Plan) Share(shuffles, workers int) int {
	const mostCopied = 16_000_000 // bars, by all workers together
	switch {
	case p.cards == nil:
		return min(p.width(), (shuffles-1)/workers+1)
	case p.bars*workers > mostCopied: // fewer jobs than workers
		return (shuffles-1)/max(2, mostCopied/p.bars) + 1
	}
	return 1
}

// spareCards passes memory from one symbol of a large basket to the next.
var spareCards = sync.Pool{New: func() any { return new(cards) }}

// cardsOf returns a symbol's cards, which may be given back with [Plan.discard].
func (p *Plan) cardsOf(symbol int) (*cards, error) {
	if symbol < len(p.cards) {
		return p.cards[symbol], nil
	}
	s, err := p.basket.Visit(symbol)
	if err != nil {
		return nil, err
	}
	ticks := p.grids[symbol].Load()
	if ticks == nil {
		ticks = new(findGrid(s))
		p.grids[symbol].Store(ticks)
	}
	return spareCards.Get().(*cards).split(s, p.axis, *ticks), nil
}

// discard ends the use of c, unless the plan keeps its cards. What was dealt from them stays valid.
func (p *Plan) discard(c *cards) {
	if p.cards == nil {
		c.source = nil
		spareCards.Put(c)
	}
}

// HasLimits reports whether b trades under daily price limits.
func (b *Basket) HasLimits(c backtest.Config) (bool, error) {
	s, err := b.Symbols[0].Bars()
	if err != nil {
		return false, err
	}
	s = cmp.Or(backtest.Setup{References: b.References}.TradeOn(), s)
	return strings.HasPrefix(c.Market.Preset, "cn-") || c.Market.Limit != nil || s.LimitUp != nil, nil
}

func groups(axis []int64, info data.Info, byBlock bool) (found [][]int32) {
	type key struct {
		slot, block int64
		early       bool // before data.from, so that the traded days keep their own returns
	}
	index := map[key]int{}
	for i := 1; i < len(axis); i++ {
		k := key{early: info.TradeFrom != 0 && axis[i] <= info.TradeFrom}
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

// order is one shuffle: the place that each place on the axis draws from.
type order struct {
	gapFrom, shapeFrom []int32
	turn               float64 // the share by which the user's columns are moved round
}

// draw makes o the n-th shuffle under seed.
func (p *Plan) draw(o *order, seed uint64, n int) {
	rng := rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15*uint64(n+1)))
	permute := func(from []int32) []int32 {
		from = resized(from, len(p.axis))
		for _, group := range p.groups {
			for i, place := range group {
				other := group[rng.IntN(i+1)]
				from[place] = from[other]
				from[other] = place
			}
		}
		return from
	}
	if o.gapFrom = permute(o.gapFrom); p.together {
		o.shapeFrom = o.gapFrom
	} else {
		o.shapeFrom = permute(o.shapeFrom)
	}
	o.turn = 0.1 + 0.8*rng.Float64()
}
