package structure

// This file is the second pass over a batch. It goes from one fractal to the next, and looks at single
// bars only where a run has reached a watched price.

// runBatch takes in up to batchSize bars by the fast path.
func (e *Engine) runBatch(highs, lows, closes []float64) {
	b, s, c := e.batch, &e.state.Strokes, &e.state.Candle
	b.highs, b.lows, b.closes, b.first = highs, lows, closes, e.state.Bars
	b.runs[0] = run{edges: edgesOf(&c.Range, c.Side), floor: far, extreme: c.Extreme, number: c.Number}
	fractals := uint(mergeBatch(b, c.Side, &e.state.Gauge))
	e.state.Bars += int32(len(closes))
	i, own := uint(0), c.Side
	for ; i < fractals && (i == 0 || s.Count == 0 || own == s.End.Side || e.options.Trace != nil); i, own = i+1, own^1 {
		r := &b.runs[i]
		if r.reaches(&e.state.Watch.limits, own) {
			e.checkBars(i, uint(own))
		}
		if b.fractal(&e.fractal, r, own); r.extreme < b.first {
			e.fractal.Mark.Force = c.Mark.Force
		}
		e.now = r.end
		e.judge(&e.fractal)
	}
	e.judgeInPairs(i, b.runs[:fractals])
	last := &b.runs[fractals]
	if c.Side ^= side(fractals & 1); last.reaches(&e.state.Watch.limits, c.Side) {
		e.checkBars(fractals, uint(c.Side))
	}
	if c.Range, c.Extreme, c.Number = last.band(c.Side), last.extreme, last.number; last.extreme >= b.first {
		c.Mark.Force = b.at(last.extreme).force
	}
	b.highs, b.lows, b.closes = nil, nil, nil
}

// reaches reports whether a bar of a run toward side s may have come to either limit.
func (r *run) reaches(limits *band, s side) bool {
	return r.tip >= limits[s&1] || -r.floor >= limits[s.other()&1]
}

// fractal fills in the fractal that ends a run toward side s, whose extreme is in the batch.
func (b *batch) fractal(f *fractal, r *run, s side) {
	f.Tip = r.tip
	f.Base = r.base
	f.Side = s
	f.Bar = r.extreme
	f.Candle = r.number
	f.Mark.Force = b.at(r.extreme).force
}

// judgeInPairs is judge for the runs from one on, which is not the batch's first and not of the newest
// end's kind. Tops and bottoms alternate, so the loop need not ask which it has.
func (e *Engine) judgeInPairs(from uint, runs []run) {
	b, s, d, limits := e.batch, &e.state.Strokes, &e.dialect, &e.state.Watch.limits
	b.rival = 0
	for i := from; i < uint(len(runs)); i++ {
		r, own := &runs[i], uint(s.End.Side)&1
		if -r.floor >= limits[own] {
			e.checkBars(i, own^1)
		} else if r.tip >= limits[own^1] {
			e.checkTips(runs[i-1].end, r, own^1)
		}
		if r.tip >= s.Rival.Tip || !d.endExtreme {
			if r.number-s.End.Candle >= d.distance && s.plainlyEnds(r.edges, r.extreme, d) {
				e.now, s.Before = r.end, s.End.Tip
				b.fractal(&s.End, r, s.End.Side.other())
				e.addEnd()
				continue
			}
			if r.tip > s.Rival.Tip {
				s.Rival.Tip, b.rival = r.tip, i
			}
		}
		if r.end-strokeStall >= s.Changed && !s.Warned {
			e.warnAfter(r)
		}

		if i++; i >= uint(len(runs)) {
			break
		}
		r, own = &runs[i], uint(s.End.Side)&1
		if -r.floor >= limits[own^1] {
			e.checkBars(i, own)
		} else if r.tip >= limits[own] {
			e.checkTips(runs[i-1].end, r, own)
		}
		if d.moves(s.End.Tip, r.tip) {
			if e.now = r.end; s.Rival.Tip > s.Before { // it may repair the stroke before
				e.completeRival()
			}
			b.fractal(&s.End, r, s.End.Side)
			e.moveEnd()
		} else if r.end-strokeStall >= s.Changed && !s.Warned {
			e.warnAfter(r)
		}
	}
	e.completeRival()
}

// completeRival fills in a rival of which judgeInPairs has noted only the tip. Few are ever read.
func (e *Engine) completeRival() {
	if b, s := e.batch, &e.state.Strokes; b.rival > 0 && s.hasRival() {
		b.fractal(&s.Rival, &b.runs[b.rival], s.End.Side.other())
	}
}

// warnAfter is warnOfNoStroke at the end of a run. A fractal of the other kind has come since End, so there is a rival.
func (e *Engine) warnAfter(r *run) {
	e.now = r.end
	e.completeRival()
	e.warnOfNoStroke(&e.state.Strokes.Rival)
}

// checkBars compares the bars of a run toward one side with the watched prices.
func (e *Engine) checkBars(number, own uint) {
	b, limits := e.batch, &e.state.Watch.limits
	from := 0
	if number > 0 {
		from = int(b.runs[number-1].end - b.first)
	}
	end := b.runs[number].end - b.first
	highs, lows := b.highs[:end], b.lows[:end]
	for i := uint(from); i < uint(len(highs)); i++ {
		if -lows[i] >= limits[down] || highs[i] >= limits[up] {
			candle := b.after[i].band(side(own))
			e.now = b.first + int32(i)
			e.checkPrices(-lows[i], highs[i], &candle)
		}
	}
}

// checkTips is checkBars for a run that starts at a bar, and reaches the limit on its own side alone.
// On that side the open candle goes as far as its bars do.
func (e *Engine) checkTips(bar int32, r *run, own uint) {
	for limit := e.state.Watch.limits[own&1]; ; bar = e.now + 1 {
		b := e.batch
		i := uint(uint32(bar - b.first))
		// Four bars at a time, so that the first to reach the limit is mostly found with no branch to guess.
		for four := uint8(1); four != 0; {
			one := b.fallsShort(i, limit)
			two := one & b.fallsShort(i+1, limit)
			three := two & b.fallsShort(i+2, limit)
			four = three & b.fallsShort(i+3, limit)
			i += uint(one + two + three + four)
		}
		e.now = b.first + int32(i)
		tip := b.after[i%batchSize].tip
		if limit = e.checkSide(tip, tip, own); r.tip < limit || e.now+1 == r.end {
			return
		}
	}
}

// fallsShort returns 1 if the open candle is short of a limit after the batch's bar i, and otherwise 0.
func (b *batch) fallsShort(i uint, limit float64) uint8 {
	return oneIf(b.after[i%batchSize].tip < limit)
}
