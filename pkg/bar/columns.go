package bar

import (
	"math"
	"slices"
	"sort"
)

// Columns holds bars as parallel slices, which must not be changed once they are in a series.
type Columns struct {
	// Time is in Unix milliseconds, as stamped (see Info.Label). A daily bar is midnight in its zone.
	Time []int64
	// Volume is all zero where Info.HasVolume is false.
	Open, High, Low, Close, Volume []float64

	// These are nil when the source lacks them, and NaN where one value is missing.
	Amount, PreClose, AdjFactor, LimitUp, LimitDown, Funding, PreSettle []float64
	// These are nil when the source lacks them. Roll marks the first bar of a new contract.
	Suspended, ST, Roll []bool

	// Factor is set by data.Adjust: adjusted = raw × Factor. It is nil when nothing relates the two.
	Factor []float64
	// Dividend is set by data.Adjust: the cash that one share held over the last close was paid before this
	// bar. It is nil when there is none.
	Dividend []float64
	// Shares is set by data.Adjust: what that share has become, without any rights taken up. It is 0 on a
	// bar that is no ex-rights day, and nil when there is none.
	Shares []float64

	// Extra holds the user's own columns, as far as they were asked for.
	Extra []Extra
}

// Bar is one row of [Columns]. Optional numbers are NaN when absent, except Factor, which is 1, and
// Dividend and Shares, which are 0.
type Bar struct {
	Time                                                     int64
	Open, High, Low, Close, Volume                           float64
	Amount, PreClose, AdjFactor, LimitUp, LimitDown, Funding float64
	PreSettle, Factor, Dividend, Shares                      float64
	Suspended, ST, Roll                                      bool
}

// Len returns the number of bars.
func (c *Columns) Len() int { return len(c.Time) }

// FactorAt returns the Factor of row i, which is 1 where there is none.
func (c *Columns) FactorAt(i int) float64 {
	if c.Factor == nil {
		return 1
	}
	return c.Factor[i]
}

// Bar returns row i.
func (c *Columns) Bar(i int) Bar {
	nan := math.NaN()
	return Bar{
		Time: c.Time[i], Open: c.Open[i], High: c.High[i], Low: c.Low[i], Close: c.Close[i],
		Volume: at(c.Volume, i, 0), Amount: at(c.Amount, i, nan), PreClose: at(c.PreClose, i, nan),
		AdjFactor: at(c.AdjFactor, i, nan), LimitUp: at(c.LimitUp, i, nan), LimitDown: at(c.LimitDown, i, nan),
		Funding: at(c.Funding, i, nan), PreSettle: at(c.PreSettle, i, nan), Factor: at(c.Factor, i, 1), Dividend: at(c.Dividend, i, 0),
		Shares: at(c.Shares, i, 0), Suspended: at(c.Suspended, i, false), ST: at(c.ST, i, false), Roll: at(c.Roll, i, false),
	}
}

func at[T any](column []T, i int, absent T) T {
	if column == nil {
		return absent
	}
	return column[i]
}

// Slice returns the rows from from up to but not including to, sharing their memory.
func (c *Columns) Slice(from, to int) Columns {
	out := *c
	out.Time = cut(c.Time, from, to)
	for _, column := range out.Numbers() {
		*column = cut(*column, from, to)
	}
	for _, column := range out.Flags() {
		*column = cut(*column, from, to)
	}
	out.Extra = c.MapExtra(func(values []float64) []float64 { return cut(values, from, to) })
	return out
}

func cut[T any](column []T, from, to int) []T {
	if column == nil {
		return nil
	}
	return column[from:to:to]
}

// Search returns the number of bars stamped before t, and whether the next is stamped t.
func (c *Columns) Search(t int64) (i int, found bool) {
	i = sort.Search(c.Len(), func(i int) bool { return c.Time[i] >= t })
	return i, i < c.Len() && c.Time[i] == t
}

// Adjusted returns b in adjusted prices, with a Factor of 1. Volume and amount stay as traded.
func (b Bar) Adjusted() Bar {
	if factor := b.Factor; factor != 1 && factor != 0 {
		b.MapPrices(func(p float64) float64 { return p * factor })
	}
	b.Factor = 1
	return b
}

// MapPrices replaces each price that an ex-rights day scales.
func (b *Bar) MapPrices(f func(float64) float64) {
	b.Open, b.High, b.Low, b.Close = f(b.Open), f(b.High), f(b.Low), f(b.Close)
	b.PreClose, b.LimitUp, b.LimitDown = f(b.PreClose), f(b.LimitUp), f(b.LimitDown)
}

// Prices lists the columns that an ex-rights day scales.
func (c *Columns) Prices() [7]*[]float64 {
	return [...]*[]float64{&c.Open, &c.High, &c.Low, &c.Close, &c.PreClose, &c.LimitUp, &c.LimitDown}
}

// SetPrices overwrites the prices and volume of row i.
func (c *Columns) SetPrices(i int, b *Bar) {
	columns := c.Prices()
	for k, price := range [...]float64{b.Open, b.High, b.Low, b.Close, b.PreClose, b.LimitUp, b.LimitDown} {
		if *columns[k] != nil {
			(*columns[k])[i] = price
		}
	}
	c.Volume[i] = b.Volume
}

// Adjusted returns the bars in backward ratio-adjusted prices (等比后复权), without a Factor. Volume
// and amount stay as traded. Nothing is copied if no price changes.
func (c *Columns) Adjusted() Columns {
	out := *c
	if out.Factor = nil; !slices.ContainsFunc(c.Factor, func(f float64) bool { return f != 1 }) {
		return out
	}
	for _, column := range out.Prices() {
		*column = slices.Clone(*column)
		for i := range *column {
			(*column)[i] *= c.Factor[i]
		}
	}
	return out
}
