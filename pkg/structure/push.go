package structure

// Push takes in one closed bar and returns its events. The slice is valid until the next Push.
func (e *Engine) Push(b Bar) []Event {
	e.count = 0
	c, m, areas := &e.state.Candle, &e.state.Gauge.MACD, &e.state.Gauge.Total.Force
	// Prices that are not negative order as their bits do, and integers can be chosen between without a branch.
	high, low, barHigh, barLow := bitsOf(c.Range[up]), bitsOf(c.Range[down])^signBit, bitsOf(b.High), bitsOf(b.Low)
	if !e.plain || c.Number < plainCandles || low|barLow < 0 {
		e.step(b)
		return e.events[:e.count]
	}
	// The rest is step under the plain rules. Most bars make no call, since one costs as much as a part of the work.
	now := e.state.Bars
	e.now, e.state.Bars = now, now+1

	fast, slow := smooth(m.Fast, b.Close, m.Weights[0]), smooth(m.Slow, b.Close, m.Weights[1])
	dea := smooth(m.DEA, fast-slow, m.Weights[2])
	m.Fast, m.Slow, m.DEA = fast, slow, dea
	areas[down], areas[up] = addArea(areas[down], areas[up], fast-slow-dea)

	// Each of these is a truth value, held in its sign bit.
	higher, raised := high-barHigh, low-barLow
	above, notBelow := higher&raised, (higher-1)|(raised-1)
	wasRising := -int64(c.Side)
	rising := (wasRising | above) & notBelow
	if higher^rising >= 0 {
		high = barHigh
	}
	if raised^rising >= 0 {
		low = barLow
	}
	if rising^wasRising < 0 {
		e.turnCandle(b.High, b.Low)
		return e.events[:e.count]
	}
	c.Range[up], c.Range[down] = priceOf(high), priceOf(low^signBit)
	c.Number += int32(^uint64(above^notBelow) >> 63)
	leads, mark := (higher&rising|-raised&^rising)>>63, &c.Mark.Force
	c.Extreme = chooseInt(leads, now, c.Extreme)
	mark[down], mark[up] = choose(leads, areas[down], mark[down]), choose(leads, areas[up], mark[up])
	if limits := &e.state.Watch.limits; -b.Low >= limits[down] || b.High >= limits[up] {
		e.checkPrices(-b.Low, b.High, &c.Range)
	}
	return e.events[:e.count]
}

// turnCandle is the rest of Push for a bar that turns away from the open candle, and so makes it a fractal.
func (e *Engine) turnCandle(high, low float64) {
	c, s, d := &e.state.Candle, &e.state.Strokes, &e.dialect
	own := c.Side & 1
	switch tip := c.Range[own]; { // judge, without copying a fractal that changes nothing
	case s.Count == 0 || e.options.Trace != nil || e.now-strokeStall >= s.Changed:
		c.fractal(&e.fractal)
		e.judge(&e.fractal)
	case own == s.End.Side:
		if d.moves(s.End.Tip, tip) {
			c.fractal(&s.End)
			e.moveEnd()
		}
	case tip < s.Rival.Tip && d.endExtreme:
	case c.Number-s.End.Candle >= d.distance && s.plainlyEnds(edgesOf(&c.Range, own), c.Extreme, d):
		s.Before = s.End.Tip
		c.fractal(&s.End)
		e.addEnd()
	case tip > s.Rival.Tip:
		c.fractal(&s.Rival)
	}
	areas := &e.state.Gauge.Total.Force
	c.Range[up], c.Range[down], c.Side, c.Number, c.Extreme = high, -low, own^1, c.Number+1, e.now
	c.Mark.Force[down], c.Mark.Force[up] = areas[down], areas[up]
	if limits := &e.state.Watch.limits; -low >= limits[down] || high >= limits[up] {
		e.checkPrices(-low, high, &c.Range)
	}
}

// fractal fills in what the plain rules read of the fractal whose middle candle is c.
func (c *candle) fractal(f *fractal) {
	s := c.Side & 1
	f.Tip, f.Base, f.Side, f.Bar, f.Candle = c.Range[s], -c.Range[s^1], s, c.Extreme, c.Number
	f.Mark.Force[down], f.Mark.Force[up] = c.Mark.Force[down], c.Mark.Force[up]
}
