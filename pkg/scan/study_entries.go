package scan

import (
	"math"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// This file finds the entry that each of a symbol's bars offered, so that a signal and the bars that it is
// compared with meet the same rules.

// entries is how an order decided on each bar would have gone.
type entries struct {
	delay  int        // the bars from a decision to the open at which it is due
	prices []float64  // adjusted, where both sides fill at that open; otherwise 0
	odd    []oddEntry // the others, in order
}

type oddEntry struct {
	bar   int
	fills [2]entryFill // by side
}

func (e *entries) entry(side uint8, bar int) entryFill {
	if price := e.prices[bar]; price != 0 {
		return entryFill{Bar: bar + e.delay, Price: price}
	}
	return e.odd[sort.Search(len(e.odd), func(i int) bool { return e.odd[i].bar >= bar })].fills[side]
}

// enter finds the entries. The account is asked only where the answer may not be the open.
func (o *observed) enter(c backtest.Config, asked *clerk) (err error) {
	wait, atOpen := c.Execution.Wait()
	if !atOpen && asked.entries == nil {
		if asked.entries, err = entryRunner(c); err != nil {
			return err
		}
	}
	n, terms := o.Len(), asked.terms
	o.entries = entries{wait + 1, o.prices, o.odd[:0]}
	o.adjust(&o.highs, o.High, 0)
	o.adjust(&o.lows, o.Low, 0)
	o.adjust(&o.closes, o.Close, 0)
	o.adjust(&o.prices, o.Open, min(o.delay, n))
	// A share may be under special treatment unknown to the data, so half of that limit is the most that is safe.
	tick, calm, bought := terms.Tick().Float64(), min(terms.NarrowestLimit(true), 0.05)/2, false
	purchase := backtest.NewSignal(o.Series, 0, backtest.Buy) // what forbids one lies in its time
	isPlain := atOpen && !terms.Restricts() && !o.Period.Intraday() && o.Quoting == data.Quoting{} &&
		o.Suspended == nil && o.LimitUp == nil && o.PreSettle == nil && o.PreClose == nil
	_, largestFactor := vector.Extremes(o.Factor, o.Factor, 1, 1)
	near, idle := vector.Band{Down: 1 - 0.99*calm, Up: 1 + 0.99*calm, Margin: tick * largestFactor}, 0
	for bar := 0; bar < n; bar++ {
		if isPlain && bought && bar+o.delay < n {
			if idle < bar+o.delay {
				idle = o.nextIdle(bar + o.delay)
			}
			bar = o.passPlainDays(bar, idle-o.delay, tick, &near)
		}
		why, due := terms.Forbids(purchase, o.Time[bar]), bar+o.delay
		var fills [2]entryFill
		for side, action := range [...]backtest.Action{backtest.Buy, backtest.Short} {
			fill := &fills[side]
			switch {
			case due >= n:
				fill.Bar = -1
			case !atOpen:
				if *fill, err = tryEntry(asked.entries, o.Series, backtest.NewSignal(o.Series, bar, action)); err != nil {
					return err
				}
			default:
				if fill.Bar = due; o.mayRefuse(due, side, tick, calm) {
					fill.Refused = terms.RefusesOpen(o.Series, due, side == buying)
				}
				if fill.Refused == backtest.NoReason {
					fill.Price = o.Open[due] * o.FactorAt(due)
				}
			}
			// A new listing that has been locked from its first day is in nobody's hands to sell.
			if bought = bought || side == buying && fill.Price != 0; why != backtest.NoReason || !bought {
				*fill = entryFill{Bar: fill.Bar, Refused: why}
			}
		}
		if o.prices[bar] = fills[buying].Price; fills[buying] != fills[selling] || fills[buying].Bar != due || o.prices[bar] == 0 {
			o.prices[bar], o.odd = 0, append(o.odd, oddEntry{bar, fills})
		}
	}
	return nil
}

// adjust gives dst a place for each bar, and fills its start with the adjusted prices of a column from a bar on.
func (o *observed) adjust(dst *[]float64, column []float64, from int) {
	if *dst = slices.Grow((*dst)[:0], len(column))[:len(column)]; o.Factor == nil {
		copy(*dst, column[from:])
	} else {
		vector.Multiply((*dst)[:len(column)-from], column[from:], o.Factor[from:])
	}
}

// passPlainDays passes over the entries from a bar up to end that are sure to fill at their open, as most are: it lies near
// the last close, or the day traded on both sides of it. It returns the first bar that is left.
func (o *observed) passPlainDays(bar, end int, tick float64, near *vector.Band) int {
	for ; bar < end; bar++ {
		bar += near.Count(o.prices[bar:end], o.prices[bar:], o.closes[bar+o.delay-1:])
		if due := bar + o.delay; bar == end || !(o.High[due]-o.Open[due] > tick && o.Open[due]-o.Low[due] > tick) {
			break
		}
	}
	return bar
}

// nextIdle returns the first bar, from one on, that has no volume; or else the number of bars.
func (o *observed) nextIdle(from int) int {
	traded := vector.Band{Up: math.Inf(1)}
	return from + traded.Count(o.Volume[from:], o.Volume[from:], o.closes[from:])
}

// mayRefuse reports whether a bar is shut, or may open at the limit on one side. No limit is
// reached by a move of less than calm.
func (o *observed) mayRefuse(bar, side int, tick, calm float64) bool {
	if o.Suspended != nil && o.Suspended[bar] || o.HasVolume && !(o.Volume[bar] > 0) {
		return true
	}
	const lostSlack = 0.01
	open, factor := o.Open[bar], o.FactorAt(bar)
	room, sign := o.High[bar]-open, 1.0
	if side == selling {
		room, sign = open-o.Low[bar], -1
	}
	slack := tick/2 + 4*o.Quoting.Error(factor, tick)
	if o.Quoting.Lost {
		slack += open*lostSlack + 2*o.Quoting.Rounding
	}
	before := bar - 1
	if o.Period.Intraday() && room <= slack {
		before = dayBefore(o.Series, bar)
	}
	moved := func(reference float64) bool { return sign*(open-reference)+2*slack >= calm*reference }
	// The rarer condition comes first, since the processor cannot foresee the other.
	return (o.LimitUp != nil || o.PreSettle != nil || moved(o.closes[before]/factor) || o.PreClose != nil && moved(o.PreClose[bar])) && room <= slack
}

// exit returns the last of so many bars held. Where the bars end sooner it is their last, so that a
// stock that died keeps its loss. It reports false if an unknown ex-rights day lies between.
func (o *observed) exit(entered, bars int) (last int, known bool) {
	last = entered + min(bars-1, o.Len()-1-entered)
	if len(o.gaps) == 0 {
		return last, true
	}
	next, _ := slices.BinarySearch(o.gaps, entered+1)
	return last, next == len(o.gaps) || o.gaps[next] > last
}

// daysBetween counts the changes of trading day from one bar to a later one.
func (o *observed) daysBetween(from, to int) (days int32) {
	if !o.Period.Intraday() {
		return int32(to - from)
	}
	for ; from < to; from++ {
		if o.TradingDay(o.Time[from]) != o.TradingDay(o.Time[from+1]) {
			days++
		}
	}
	return days
}
