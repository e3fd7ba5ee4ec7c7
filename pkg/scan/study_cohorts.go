package scan

import (
	"slices"

	"github.com/chanlun-go/chanlun/internal/vector"
)

// This file sums what followed every bar of every symbol, which is what signals are compared with.

// passage is the way from a decision to its fill. Whether the market traded in between without the symbol,
// and whether a horizon runs past the market's end, is known only once every symbol has been read.
type passage struct {
	seen, filled int64
	days         int64 // of the symbol's own between the two
}

// cohorts groups entries by their passage. They are numbered as they are met, and symbols share their bars, so
// a symbol's bars mostly have successive numbers.
type cohorts struct {
	passages []passage
	numbers  map[passage]int32
	times    map[int64]bool          // of all the bars
	returns  [sides + 1][]cohortSums // by the side that alone could enter or else by both, then by horizon

	stretches []stretch // of the symbol being added
	usual     []int32   // the cohort of an entry from each of its bars that fills when it is due
}

// bothSides indexes the returns of the entries that are alike for a purchase and a sale.
const bothSides = sides

// cohortSums has a [sum] for each cohort.
type cohortSums struct {
	totals []float64
	counts []int32
}

func (s *cohortSums) add(n int32, x float64) { s.totals[n], s.counts[n] = s.totals[n]+x, s.counts[n]+1 }
func (s *cohortSums) of(n int) sum           { return sum{s.totals[n], int(s.counts[n])} }

// stretch is the bars from from up to to, which have successive cohorts.
type stretch struct{ from, to int }

func newCohorts(horizons int) cohorts {
	c := cohorts{numbers: map[passage]int32{}, times: map[int64]bool{}}
	for side := range c.returns {
		c.returns[side] = make([]cohortSums, horizons)
	}
	return c
}

// number returns the cohort of an entry, which is most often the guess.
func (c *cohorts) number(o *observed, bar, filled int, guess int32) int32 {
	p := passage{o.Time[bar], o.Time[filled], int64(o.daysBetween(bar, filled))}
	if int(guess) < len(c.passages) && c.passages[guess] == p {
		return guess
	}
	n, known := c.numbers[p]
	if !known {
		n = int32(len(c.passages))
		c.passages, c.numbers[p], c.times[p.seen] = append(c.passages, p), n, true
		for _, byHorizon := range c.returns {
			for h, s := range byHorizon {
				byHorizon[h] = cohortSums{append(s.totals, 0), append(s.counts, 0)}
			}
		}
	}
	return n
}

// of is [cohorts.number] once the symbol has joined.
func (c *cohorts) of(o *observed, bar, filled int) int32 {
	if filled == bar+o.delay {
		return c.usual[bar]
	}
	return c.number(o, bar, filled, 0)
}

// join finds the usual cohort of each of a symbol's bars.
func (c *cohorts) join(o *observed) {
	c.usual, c.stretches = slices.Grow(c.usual[:0], o.Len())[:o.Len()], c.stretches[:0]
	bar, end := o.first, o.Len()-o.delay
	for guess := int32(0); bar < end; {
		n, from := c.number(o, bar, bar+o.delay, guess), bar
		c.usual[bar] = n
		if bar++; !o.Period.Intraday() {
			bar += retrace(c.usual[bar:end], n+1, c.passages[n+1:], o.Time[bar:], o.delay)
		}
		if last := len(c.stretches) - 1; last >= 0 && n == guess {
			c.stretches[last].to = bar
		} else {
			c.stretches = append(c.stretches, stretch{from, bar})
		}
		guess = c.usual[bar-1] + 1
	}
	for _, t := range o.Time[bar:] {
		c.times[t] = true
	}
}

// retrace numbers daily bars from first on, for as long as they make these passages. It returns how many do.
//
//go:noinline
func retrace(numbers []int32, first int32, passages []passage, times []int64, delay int) int {
	n := min(len(numbers), len(passages))
	numbers, passages, seen, filled := numbers[:n], passages[:n], times[:n], times[delay:][:n]
	for i := range numbers {
		if p := &passages[i]; (p.seen^seen[i])|(p.filled^filled[i])|(p.days^int64(delay)) != 0 {
			return i
		}
		numbers[i] = first + int32(i)
	}
	return n
}

// addReturns adds what each entry that is alike on both sides made over horizon number h.
func (c *cohorts) addReturns(o *observed, h, bars int) {
	sums := &c.returns[bothSides][h]
	// Up to the first that ends early, or meets a gap, all are held for as long.
	ahead, whole := o.delay+min(bars-1, o.Len()), o.Len()
	if len(o.gaps) > 0 {
		whole = o.gaps[0]
	}
	for _, s := range c.stretches {
		bar := s.from
		if end, n := min(s.to, whole-ahead), int(c.usual[bar]); end > bar {
			vector.AddReturns(sums.totals[n:n+end-bar], sums.counts[n:], o.prices[bar:], o.closes[bar+ahead:])
			bar = end
		}
		for ; bar < s.to; bar++ {
			if exit, known := o.exit(bar+o.delay, bars); known && o.prices[bar] != 0 {
				sums.add(c.usual[bar], o.closes[exit]/o.prices[bar]-1)
			}
		}
	}
}

// addOddReturns adds, over every horizon, the entries that are not alike on both sides.
func (c *cohorts) addOddReturns(o *observed, horizons []int) {
	for i := range o.odd {
		odd := &o.odd[i]
		for side, fill := range odd.fills {
			if odd.bar < o.first || fill.Price == 0 {
				continue
			}
			n := c.of(o, odd.bar, fill.Bar)
			for h, bars := range horizons {
				if exit, known := o.exit(fill.Bar, bars); known {
					c.returns[side][h].add(n, o.closes[exit]/fill.Price-1)
				}
			}
		}
	}
}
