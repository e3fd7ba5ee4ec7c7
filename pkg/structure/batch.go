package structure

// batchSize is the number of bars that Run takes in at a time: few enough for the scratch to stay
// in the processor's first cache.
const batchSize = 256

// batch is the scratch of Run's fast path. That merges a batch of bars and computes their MACD in
// one loop with no branch to mispredict, and only then visits the fractals.
type batch struct {
	highs, lows, closes []float64
	first               int32 // the number of the first bar

	candles [batchSize]band // the open candle after each bar
	// runs has one entry for each fractal, and one for the bars after the last.
	runs [batchSize + 1]run
}

// run is the bars over which candles keep one direction, with the candle that it ends in.
type run struct {
	candle  band
	force   [2]float64 // MACD's areas at extreme
	reach   band       // of the run's bars in this batch, unmerged
	extreme int32
	number  int32
	end     int32 // the bar that turns away from it
	_       int32
}

// fractal fills in the fractal that ends a run toward side s.
func (r *run) fractal(f *fractal, s side) {
	f.Tip, f.Base, f.Side, f.Bar, f.Candle = r.candle[s&1], -r.candle[s&1^1], s, r.extreme, r.number
	f.Mark.Force = r.force
}

func (r *run) reaches(limits *band) bool {
	return r.reach[down] >= limits[down] || r.reach[up] >= limits[up]
}

// nowhere is the reach of no bars.
var nowhere = band{noTip, noTip}

// mergeBatchPlainly takes the batch's bars into the candle and the gauge, fills in its candles and
// runs, and returns the number of fractals. It defines what mergeBatch does.
func mergeBatchPlainly(b *batch, c *candle, total *gauge) (fractals int) {
	reach, areas := nowhere, &total.Total.Force
	for i := 0; ; i++ {
		now := b.first + int32(i)
		b.runs[fractals] = run{candle: c.Range, force: c.Mark.Force, reach: reach, extreme: c.Extreme, number: c.Number, end: now}
		if i == len(b.closes) {
			return fractals
		}
		total.MACD.push(b.closes[i])
		areas[down], areas[up] = addArea(areas[down], areas[up], total.MACD.dif()-total.MACD.DEA)

		bar := bandOf(b.lows[i], b.highs[i])
		if back := c.Side.other(); bar.passes(&c.Range, back) {
			c.Side, fractals, reach = back, fractals+1, nowhere
		}
		lead, trail := c.Side&1, c.Side.other()&1
		if bar.passes(&c.Range, lead) {
			c.Number++
		}
		if bar[lead] > c.Range[lead] {
			c.Extreme, c.Mark.Force = now, *areas
		}
		// Once the direction is known, this is right for a new candle and a merged one alike.
		c.Range[lead], c.Range[trail] = max(c.Range[lead], bar[lead]), min(c.Range[trail], bar[trail])
		reach.widen(&bar)
		b.candles[i] = c.Range
	}
}

// runBatch takes in up to batchSize bars by the fast path.
func (e *Engine) runBatch(highs, lows, closes []float64) {
	b, s, side := e.batch, &e.state.Strokes, e.state.Candle.Side
	b.highs, b.lows, b.closes, b.first = highs, lows, closes, e.state.Bars
	runs := b.runs[:mergeBatch(b, &e.state.Candle, &e.state.Gauge)]
	e.state.Bars += int32(len(closes))
	from, quietUntil := b.first, e.quietUntil()
	for i := range runs {
		r := &runs[i]
		if r.reaches(&e.state.Watch.limits) {
			e.checkBars(r, from)
		}
		own := side & 1
		side, from = own^1, r.end
		// Half of all fractals change no stroke. Those are dealt with here, as judge would.
		switch {
		case r.end >= quietUntil:
		case own == s.End.Side:
			if r.candle[own] < s.End.Tip {
				continue
			}
		case r.number < s.End.Candle+e.dialect.distance:
			if r.candle[own] > s.Rival.Tip {
				r.fractal(&s.Rival, own)
			}
			continue
		}
		e.now = r.end
		r.fractal(&e.fractal, own)
		e.judge(&e.fractal)
		quietUntil = e.quietUntil()
	}
	if last := &b.runs[len(runs)]; last.reaches(&e.state.Watch.limits) {
		e.checkBars(last, from)
	}
	b.highs, b.lows, b.closes = nil, nil, nil
}

// checkBars compares a run's bars, the first of which is given, with the watched prices.
func (e *Engine) checkBars(r *run, from int32) {
	b, limits := e.batch, &e.state.Watch.limits
	for i := uint(from - b.first); ; i++ {
		highs, lows := b.highs[:r.end-b.first], b.lows[:r.end-b.first]
		for floor, ceiling := limits.low(), limits.high(); i < uint(len(highs)) && lows[i] > floor && highs[i] < ceiling; {
			i++
		}
		if i >= uint(len(highs)) {
			return
		}
		e.now = b.first + int32(i)
		e.checkPrices(-lows[i], highs[i], &b.candles[i])
		if !r.reaches(limits) {
			return
		}
	}
}
