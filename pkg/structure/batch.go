package structure

// batchSize is the number of bars that Run takes in at a time: a power of two, small enough for
// the scratch to stay in the processor's first cache.
const batchSize = 512

// batch is the scratch of Run's fast path. That merges a batch of bars and computes their MACD in
// loops with no branch to mispredict, and only then visits the fractals.
//
// Bars are numbered here from 1, so that 0 can stand for a bar of an earlier batch.
type batch struct {
	candles [2 * batchSize]rawRange                // the open candle after each bar
	areas   [2 * batchSize][2]float64              // MACD's, after each bar
	turns   [batchSize]struct{ bar, candle int32 } // for each fractal: the last bar and number of its middle candle

	highs, lows []float64 // nil outside the fast path
	first       int32     // the number of the batch's first bar
	checked     int       // bars already compared with the watched prices
}

// rawRange holds the bits of a low and a high that are not negative, which order as the prices do.
type rawRange [2]int64

func (r *rawRange) band() band { return band{priceOf(r[down] ^ signBit), priceOf(r[up])} }

// gather copies the bars into candles, to be merged in place with few registers. It reports false if a price is negative.
func (b *batch) gather(highs, lows []float64) bool {
	signs := b.candles[0][down] | b.candles[0][up]
	candles, lows := b.candles[1:][:len(highs)], lows[:len(highs)]
	for i := range candles {
		low := bitsOf(lows[i])
		candles[i][up], candles[i][down] = bitsOf(highs[i]), low
		signs |= low
	}
	return signs >= 0
}

// mergeAll merges bars into the candle in place 0, and returns the number of fractals and of the open candle.
// Masks are 0 or -1. Once the direction is known, "rising takes the greater, falling the lesser"
// is right for a new candle and a merged one alike.
func (b *batch) mergeAll(falling int64, number int32, count int) (fractals int, _ int32) {
	high, low := b.candles[0][up], b.candles[0][down]
	bars := b.candles[1:][:count]
	for i := range bars {
		turn, bar := &b.turns[fractals&(batchSize-1)], &bars[i]
		turn.bar, turn.candle = int32(i), number
		dh, dl := high-bar[up], low-bar[down]
		above, below := (dh&dl)>>63, (-dh&-dl)>>63
		now := falling&^above | below
		fractals -= int(now ^ falling)
		number -= int32(above | below)
		falling = now
		high -= dh & (dh>>63 ^ now)
		low -= dl & (dl>>63 ^ now)
		bar[up], bar[down] = high, low
	}
	return fractals, number
}

// gatherAndMeasure is gather, and also advances MACD and records its areas after each bar. Each step
// of an average waits for the one before, and the copying fits into that wait.
func (b *batch) gatherAndMeasure(g *gauge, highs, lows, closes []float64) bool {
	m, signs := &g.MACD, b.candles[0][down]|b.candles[0][up]
	fast, slow, dea, below, above := m.Fast, m.Slow, m.DEA, g.Total.Force[down], g.Total.Force[up]
	toFast, toSlow, toDEA := m.Weights[0], m.Weights[1], m.Weights[2]
	candles, areas, highs, lows := b.candles[1:][:len(closes)], b.areas[1:][:len(closes)], highs[:len(closes)], lows[:len(closes)]
	for i, price := range closes {
		fast, slow = smooth(fast, price, toFast), smooth(slow, price, toSlow)
		dea = smooth(dea, fast-slow, toDEA)
		below, above = addArea(below, above, fast-slow-dea)
		areas[i][down], areas[i][up] = below, above
		low := bitsOf(lows[i])
		candles[i][up], candles[i][down] = bitsOf(highs[i]), low
		signs |= low
	}
	if signs >= 0 {
		m.Fast, m.Slow, m.DEA, g.Total.Force = fast, slow, dea, [2]float64{below, above}
	}
	return signs >= 0
}

// runBatch takes in up to batchSize bars by the fast path, and reports false, having done nothing, if they do not suit it.
func (e *Engine) runBatch(highs, lows, closes []float64) bool {
	b, c := e.batch, &e.state.Candle
	b.candles[0], b.areas[0] = rawRange{bitsOf(c.Range.low()), bitsOf(c.Range.high())}, c.Mark.Force
	if e.measures && !b.gatherAndMeasure(&e.state.Gauge, highs, lows, closes) || !e.measures && !b.gather(highs, lows) {
		return false
	}
	fractals, number := b.mergeAll(int64(c.Side)-1, c.Number, len(highs))
	b.highs, b.lows, b.first, b.checked = highs, lows, e.state.Bars, 0
	e.judgeAll(b, fractals)
	e.state.Bars += int32(len(highs))
	e.now = e.state.Bars
	e.catchUp()
	b.highs, b.lows = nil, nil
	c.Range, c.Number = b.candles[len(highs)].band(), number
	if at := b.extreme(len(highs), c.Side); at > 0 {
		c.Extreme, c.Mark.Force = b.first+int32(at)-1, b.areas[at]
	}
	return true
}

// extreme returns the first bar at which the candle that is open after bar last reached its leading edge.
// The candle before it has another, so the search cannot stray.
func (b *batch) extreme(last int, s side) int {
	const mask = len(b.candles) - 1
	tip := b.candles[last&mask][s&1]
	// Most candles have one bar or two. Taking the first step without a branch makes the loop predictable.
	last += int(maskOf(b.candles[(last-1)&mask][s&1] == tip) & maskOf(last > 0))
	for last > 0 && b.candles[(last-1)&mask][s&1] == tip {
		last--
	}
	return last
}

// judgeAll hands the batch's fractals to the stroke layer.
func (e *Engine) judgeAll(b *batch, count int) {
	const mask = len(b.candles) - 1
	c, s := &e.state.Candle, &e.state.Strokes
	f := fractal{Side: c.Side}
	for _, turn := range b.turns[:count] {
		middle, flip := &b.candles[int(turn.bar)&mask], (int64(f.Side)-1)&signBit
		f.Tip, e.now = priceOf(middle[f.Side&1]^flip), b.first+turn.bar
		if e.options.Trace != nil || !s.ignores(&f, e.now) {
			at := b.extreme(int(turn.bar), f.Side)
			f.Base, f.Candle = priceOf(middle[f.Side.other()&1]^flip), turn.candle
			f.Bar, f.Mark.Force = b.first+int32(at)-1, b.areas[at&mask]
			if at == 0 {
				f.Bar = c.Extreme
			}
			e.judge(&f)
		}
		f.Side = f.Side.other()
	}
	c.Side = f.Side
}

// stepPlain measures and merges one bar, under the rules that Run's fast path takes and by its method.
func (e *Engine) stepPlain(b *Bar) {
	c, m, total := &e.state.Candle, &e.state.Gauge.MACD, &e.state.Gauge.Total.Force
	if e.measures {
		fast, slow := smooth(m.Fast, b.Close, m.Weights[0]), smooth(m.Slow, b.Close, m.Weights[1])
		dea := smooth(m.DEA, fast-slow, m.Weights[2])
		m.Fast, m.Slow, m.DEA = fast, slow, dea
		total[down], total[up] = addArea(total[down], total[up], fast-slow-dea)
	}
	high, low, falling := bitsOf(c.Range[up]), bitsOf(c.Range[down])^signBit, int64(c.Side)-1
	dh, dl := high-bitsOf(b.High), low-bitsOf(b.Low)
	above, below := (dh&dl)>>63, (-dh&-dl)>>63
	now := falling&^above | below
	if now != falling {
		var f fractal
		f.Tip, f.Base, f.Side = c.Range[c.Side&1], -c.Range[c.Side.other()&1], c.Side
		if e.options.Trace != nil || !e.state.Strokes.ignores(&f, e.now) {
			f.Bar, f.Candle, f.Mark.Force = c.Extreme, c.Number, c.Mark.Force
			e.judge(&f)
		}
		c.Side = c.Side.other()
	}
	c.Number -= int32(above | below)
	c.Range[up], c.Range[down] = priceOf(high-dh&(dh>>63^now)), priceOf((low-dl&(dl>>63^now))^signBit)
	leads, mark := (dh&^now|-dl&now)>>63, &c.Mark.Force
	c.Extreme = chooseInt(leads, e.now, c.Extreme)
	mark[down], mark[up] = choose(leads, total[down], mark[down]), choose(leads, total[up], mark[up])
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
	floor, ceiling := w.limits.low(), w.limits.high()
	for i := b.checked; ; i++ {
		for uint(i) < uint(len(highs)) && lows[i] > floor && highs[i] < ceiling {
			i++
		}
		if i >= len(highs) {
			break
		}
		e.now = b.first + int32(i)
		candle := b.candles[i+1].band()
		e.checkPrices(&band{-lows[i], highs[i]}, &candle)
		floor, ceiling = w.limits.low(), w.limits.high()
	}
	b.checked, e.now = len(highs), now
}
