package structure

import "math"

// batchSize is the number of bars that Run takes in at a time: a power of two, small enough for
// the scratch to stay in the processor's first cache.
const batchSize = 512

// batch is the scratch of Run's fast path. That merges a batch of bars and computes their MACD in
// loops with no branch to mispredict, and only then visits the fractals.
//
// Bars are numbered here from 1, so that 0 can stand for a bar of an earlier batch.
type batch struct {
	turned [batchSize]openCandle // the candle as it stood when each fractal was completed
	sides  [batchSize]int8       // of the open candle after each bar: -1 if falling
	areas  [2 * batchSize][2]float64

	highs, lows []float64 // nil outside the fast path
	first       int32     // the number of the batch's first bar
	checked     int       // bars already compared with the watched prices
}

// openCandle is a candle in the merge loop. Prices are the bits of floats that are not negative,
// which order as the floats do.
type openCandle struct {
	high, low            int64
	bar, extreme, number int32
}

// mergeAll merges bars into the open candle, and returns the number of fractals.
// Masks are 0 or -1. Once the direction is known, "rising takes the greater, falling the lesser"
// is right for a new candle and a merged one alike.
func (b *batch) mergeAll(open *openCandle, falling int64, highs, lows []float64) int {
	high, low, extreme, number := open.high, open.low, int64(0), int64(open.number)
	var found int64
	lows = lows[:len(highs)]
	for i := range highs {
		turned := &b.turned[found&(batchSize-1)]
		turned.high, turned.low, turned.bar, turned.extreme, turned.number = high, low, int32(i), int32(extreme), int32(number)
		dh, dl := high-int64(math.Float64bits(highs[i])), low-int64(math.Float64bits(lows[i]))
		above, below := (dh&dl)>>63, (-dh&-dl)>>63
		number -= above | below
		now := falling&^above | below
		found -= now ^ falling
		falling = now
		b.sides[i&(batchSize-1)] = int8(now)
		if dh&^now|-dl&now < 0 {
			extreme = int64(i) + 1
		}
		high -= dh & (dh>>63 ^ now)
		low -= dl & (dl>>63 ^ now)
	}
	*open = openCandle{high, low, 0, int32(extreme), int32(number)}
	return int(found)
}

// signs returns the union of the prices' bits, which is negative if any of them is.
func signs(prices []float64) int64 {
	var bits uint64
	for ; len(prices) >= 4; prices = prices[4:] {
		bits |= math.Float64bits(prices[0]) | math.Float64bits(prices[1]) | math.Float64bits(prices[2]) | math.Float64bits(prices[3])
	}
	for _, price := range prices {
		bits |= math.Float64bits(price)
	}
	return int64(bits)
}

// measureAll advances MACD and records its areas after each bar.
func (b *batch) measureAll(g *gauge, closes []float64) {
	m := &g.MACD
	fast, slow, dea, below, above := m.Fast, m.Slow, m.DEA, g.Total.Force[down], g.Total.Force[up]
	toFast, toSlow, toDEA := m.Weights[0], m.Weights[1], m.Weights[2]
	areas := b.areas[1:][:len(closes)]
	for i, price := range closes {
		fast, slow = smooth(fast, price, toFast), smooth(slow, price, toSlow)
		dea = smooth(dea, fast-slow, toDEA)
		below, above = addArea(below, above, fast-slow-dea)
		areas[i][down], areas[i][up] = below, above
	}
	m.Fast, m.Slow, m.DEA, g.Total.Force = fast, slow, dea, [2]float64{below, above}
}

// runBatch takes in up to batchSize bars by the fast path, and reports false, having done nothing, if they do not suit it.
func (e *Engine) runBatch(highs, lows, closes []float64) bool {
	b, c := e.batch, &e.state.Candle
	open := openCandle{high: int64(math.Float64bits(c.Range.high())), low: int64(math.Float64bits(c.Range.low())), number: c.Number}
	if signs(lows)|open.low|open.high < 0 {
		return false
	}
	fractals := b.mergeAll(&open, int64(c.Side)-1, highs, lows)
	b.areas[0] = c.Mark.Force
	if e.measures {
		b.measureAll(&e.state.Gauge, closes)
	}
	b.highs, b.lows, b.first, b.checked = highs, lows, e.state.Bars, 0
	var f fractal
	for i := range b.turned[:fractals] {
		turned := &b.turned[i]
		b.describe(&f, turned, c)
		e.now = b.first + turned.bar
		e.judge(&f)
		c.Side = c.Side.other()
	}
	e.state.Bars += int32(len(highs))
	e.now = e.state.Bars
	e.catchUp()
	b.highs, b.lows = nil, nil
	b.describe(&f, &open, c)
	c.Range, c.Number = bandOf(math.Float64frombits(uint64(open.low)), math.Float64frombits(uint64(open.high))), open.number
	c.Extreme, c.Mark = f.Bar, f.Mark
	return true
}

// describe fills in the fractal whose middle candle is turned. c has its side, and the open candle before the batch.
func (b *batch) describe(f *fractal, turned *openCandle, c *candle) {
	const sign = math.MinInt64
	falling := int64(c.Side) - 1
	swap := (turned.high ^ turned.low) & falling
	f.Tip = math.Float64frombits(uint64(turned.high ^ swap ^ falling&sign))
	f.Base = math.Float64frombits(uint64(turned.low ^ swap ^ falling&sign))
	f.Bar, f.Candle, f.Side, f.Mark.Force = b.first+turned.extreme-1, turned.number, c.Side, b.areas[turned.extreme&(2*batchSize-1)]
	if turned.extreme == 0 {
		f.Bar = c.Extreme
	}
}

// catchUp compares the batch's bars before the current one with the watched prices. Those change
// only with the strokes, so this is put off until the strokes are about to.
func (e *Engine) catchUp() {
	if b := e.batch; b != nil && b.highs != nil && e.watches {
		e.checkBatch(b)
	}
}

func (e *Engine) checkBatch(b *batch) {
	w, now := &e.state.Watch, e.now
	highs := b.highs[:now-b.first]
	lows := b.lows[:len(highs)]
	if w.stale {
		e.refreshLimits()
	}
	floor, ceiling := w.limits.low(), w.limits.high()
	for i := b.checked; i < len(highs); i++ {
		if lows[i] <= floor || highs[i] >= ceiling {
			e.now = b.first + int32(i)
			e.checkPrices(&band{-lows[i], highs[i]}, side(b.sides[i]+1))
			floor, ceiling = w.limits.low(), w.limits.high()
		}
	}
	b.checked, e.now = len(highs), now
}
