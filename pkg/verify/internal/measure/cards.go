package measure

import (
	"slices"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// cards are one series' bars, split for shuffling.
type cards struct {
	source *data.Series
	place  []int32 // of each bar on the plan's axis
	barAt  []int32 // the bar at each place, or 0 if there is none to give
	cards  []card
	ticks  grid
}

// card is a bar's gap, and its shape.
type card struct{ gap, high, low, close, volume, amount float64 }

// gapOf returns the gap of a bar after the first.
func gapOf(s *data.Series, i int) float64 {
	if s.Roll != nil && s.Roll[i] { // it cannot be earned, so it must not move to a bar where it could
		return 1
	}
	return s.Open[i] * s.FactorAt(i) / (s.Close[i-1] * s.FactorAt(i-1))
}

func split(s *data.Series, axis []int64) *cards { return new(cards).split(s, axis, findGrid(s)) }

// split makes c the cards of s, in the memory that it has.
func (c *cards) split(s *data.Series, axis []int64, ticks grid) *cards {
	n := s.Len()
	*c = cards{s, resized(c.place, n), resized(c.barAt, len(axis)), resized(c.cards, n), ticks}
	c.locate(axis)
	all, highs, lows, closes, volumes, last := c.cards[:n], s.High[:n], s.Low[:n], s.Close[:n], s.Volume[:n], 1.0
	amounts := s.Amount
	for i, open := range s.Open[:n] {
		factor := s.FactorAt(i)
		next := &all[i]
		next.gap, next.high, next.low, next.close, next.volume = open*factor/last, highs[i]/open, lows[i]/open, closes[i]/open, volumes[i]
		if last = closes[i] * factor; i < len(amounts) {
			next.amount = amounts[i] / open
		}
	}
	for i := 1; i < len(s.Roll); i++ {
		all[i].gap = gapOf(s, i)
	}
	return c
}

func (c *cards) locate(axis []int64) {
	times, places, barAt := c.source.Time, c.place, c.barAt
	clear(barAt)
	place, _ := slices.BinarySearch(axis, times[0])
	if axis[place+len(times)-1] == times[len(times)-1] { // it misses no bar
		for i := range places {
			places[i], barAt[place+i] = int32(place+i), int32(i)
		}
		return
	}
	for i, t := range times {
		for axis[place] != t {
			place++
		}
		places[i], barAt[place] = int32(place), int32(i)
		place++
	}
}

// resized returns n values of any content, in the memory of reuse if that has room.
func resized[T any](reuse []T, n int) []T { return slices.Grow(reuse[:0], n)[:n] }

// dealt is the bars of one series in one shuffle.
type dealt struct {
	*data.Series
	// chain holds the adjusted close of every chainStep-th bar, from which those after it can be dealt again.
	chain []float64
	from  []int32 // the bar that each took its shape from
	gaps  []int32 // and its gap, if that may be another
}

const chainStep = 8

// deal returns the bars in the order o, off the tick grid.
func (c *cards) deal(o order) *data.Series {
	var d dealt
	c.dealTo(&d, o)
	return d.Series
}

// dealTo is deal in the memory that d has.
func (c *cards) dealTo(d *dealt, o order) {
	in, n := c.source, len(c.place)
	out := blank(in, d.Series)
	out.Amount, out.Extra = like(in.Amount, out.Amount), in.MapExtra(func(values []float64) []float64 { return turned(values, o.turn) })
	d.Series, d.chain, d.from = out, resized(d.chain, (n-1)/chainStep+1), c.follow(d.from, o.shapeFrom)
	gaps := d.from
	if &o.gapFrom[0] != &o.shapeFrom[0] {
		d.gaps = c.follow(d.gaps, o.gapFrom)
		gaps = d.gaps
	}
	c.gather(d, gaps)
	d.link()
	for i := 1; i < len(in.Suspended); i++ {
		out.Suspended[i] = in.Suspended[d.from[i]]
	}
}

// gather lays each bar's card in its columns, with the gap for the open. It does nothing else, so that on a long
// series many cards are on their way from memory at once.
func (c *cards) gather(d *dealt, gaps []int32) {
	all, from, amounts := c.cards, d.from, d.Amount
	opens, highs, lows, closes, volumes := d.Open[:len(from)], d.High[:len(from)], d.Low[:len(from)], d.Close[:len(from)], d.Volume[:len(from)]
	for i := 1; i < len(from); i++ {
		next := &all[from[i]]
		opens[i], highs[i], lows[i], closes[i], volumes[i] = all[gaps[i]].gap, next.high, next.low, next.close, next.volume
		if i < len(amounts) {
			amounts[i] = next.amount
		}
	}
}

// link turns the gathered ratios into prices, each bar from the close of the one before.
func (d *dealt) link() {
	opens, factors, amounts, last := d.Open, d.Factor, d.Amount, d.Close[0]*d.FactorAt(0)
	highs, lows, closes := d.High[:len(opens)], d.Low[:len(opens)], d.Close[:len(opens)]
	d.chain[0] = last
	for i := 1; i < len(opens); i++ {
		open := last * opens[i]
		if last = open * closes[i]; i < len(factors) {
			open /= factors[i]
		}
		opens[i], highs[i], lows[i], closes[i] = open, open*highs[i], open*lows[i], open*closes[i]
		if i < len(amounts) {
			amounts[i] *= open
		}
		if i%chainStep == 0 {
			d.chain[i/chainStep] = last
		}
	}
}

// blank returns a series for the shuffled bars of in, of which it has the first. It reuses out, which may be nil.
func blank(in, out *data.Series) *data.Series {
	if out == nil {
		out = &data.Series{}
	}
	// The vendor's limit prices and reference closes are left out: they belong to the old order. So do the amounts
	// of dividends: the account pays in cash whatever of a step the free shares leave.
	*out = data.Series{Info: in.Info, Columns: data.Columns{
		Time: in.Time, Factor: in.Factor, Shares: in.Shares, Funding: in.Funding, ST: in.ST, Roll: in.Roll,
		Open: like(in.Open, out.Open), High: like(in.High, out.High), Low: like(in.Low, out.Low), Close: like(in.Close, out.Close),
		Volume: like(in.Volume, out.Volume), Suspended: like(in.Suspended, out.Suspended), Amount: out.Amount,
	}}
	return out
}

// like returns a column as long as the real one and with its first value, in the memory of reuse.
func like[T any](column, reuse []T) []T {
	if column == nil {
		return nil
	}
	return append(slices.Grow(reuse[:0], len(column)), column[0])[:len(column)]
}

// follow returns the bar that each after the first draws from, in the memory of reuse. It walks the permutation's
// cycle to the next place where the symbol has a bar, which uses each exactly once, whatever days it lacks.
func (c *cards) follow(reuse, from []int32) []int32 {
	bars, barAt := resized(reuse, len(c.place)), c.barAt
	for i := 1; i < len(bars); i++ {
		place := from[c.place[i]]
		for barAt[place] == 0 {
			place = from[place]
		}
		bars[i] = barAt[place]
	}
	return bars
}

// roundToTicks puts dealt prices back on their grid, so that fills do not pay for being rounded onto
// it. Call it after recording signals: rounding bounces, and a strategy would find that pattern.
func (c *cards) roundToTicks(s *data.Series) { c.ticks.round(s.Open, s.High, s.Low, s.Close) }

// isPlain reports whether the prices, once rounded, are sure to be such as a [backtest.Draft] may have.
func (d *dealt) isPlain() bool {
	highs := d.High[:len(d.Low)]
	for i, low := range d.Low {
		if !(low >= 2*backtest.PlainLow && highs[i] <= backtest.PlainHigh/2) {
			return false
		}
	}
	return true
}
