package structure

// candle is a run of bars merged by inclusion (包含).
type candle struct {
	Range   band
	Side    side   // up if it is above the candle before
	Number  int32  // counts from 1
	First   int32  // its first bar
	Extreme int32  // the bar that holds its leading edge
	Mark    effort // the gauge's total at Extreme

	// The fields below are kept only for the rules that read them.
	Before     band    // the candle before
	AfterTurn  float64 // the far edge of the candle that followed the latest fractal, once it is whole
	Raw        band    // of its bars, unmerged
	RawBefore  band
	Gaps       int32 // between all earlier neighbours
	JustTurned bool  // it follows a fractal
	Peaks      peaks // from the latest fractal's extreme to Extreme
	LatePeaks  peaks // after Extreme
}

// fractal is a top or bottom (分型). Its prices face outward: for a bottom they are negated.
type fractal struct {
	Tip    float64 // the extreme price
	Base   float64 // the other edge of the middle candle
	Bar    int32   // the extreme bar
	Candle int32
	Side   side
	Mark   effort

	// The fields below are kept only for the rules that read them.
	Left, Right float64 // the far edges of its neighbours
	First, Last int32   // the middle candle's bars
	Gaps        int32   // up to its middle candle
}

func (f *fractal) price() float64 { return f.Side.facing(f.Tip) }

// merge adds the newest bar to the open candle or starts another, and judges any fractal it completes.
func (e *Engine) merge(b *Bar) {
	c, bar := &e.state.Candle, bandOf(b.Low, b.High)
	rises := b.High > c.Range.high() && b.Low > c.Range.low()
	falls := b.High < c.Range.high() && b.Low < c.Range.low()
	switch {
	case c.Number == 0:
		c.Side = up
		e.openCandle(&bar, up)
	case rises || falls:
		e.openCandle(&bar, sideOf(rises))
	case e.now == 1 && e.dialect.startApart:
		e.openCandle(&bar, sideOf(b.High > c.Range.high()))
	default:
		e.absorb(&bar)
	}
}

func (e *Engine) absorb(bar *band) {
	c, d := &e.state.Candle, &e.dialect
	lead, trail := c.Side&1, c.Side.other()&1
	if bar[lead] > c.Range[lead] || d.lastExtreme && bar[lead] == c.Range[lead] {
		c.Extreme, c.Mark = e.now, e.state.Gauge.Total
	}
	if !d.keepOnePrice || bar.low() != bar.high() || bar[lead] != c.Range[lead] {
		c.Range[lead], c.Range[trail] = max(c.Range[lead], bar[lead]), min(c.Range[trail], bar[trail])
	}
	if d.gapCounts {
		c.Raw.widen(bar)
	}
	if d.measure == macdPeak {
		e.notePeak()
	}
	if e.options.Candles {
		e.emitCandle(Moved, e.now)
	}
}

func (e *Engine) openCandle(bar *band, s side) {
	c := &e.state.Candle
	if e.options.Candles && c.Number > 0 {
		e.emitCandle(Final, e.now-1)
	}
	if e.dialect.gapCounts {
		if c.Number > 1 && !c.Raw.overlaps(&c.RawBefore, touching) {
			c.Gaps++
		}
		c.RawBefore, c.Raw = c.Raw, *bar
	}
	if c.JustTurned {
		c.AfterTurn = -c.Range[c.Side&1]
	}
	// When the first two bars are held apart they may be nested, and the second is then no fractal.
	c.JustTurned = s != c.Side && c.Number > 1 && (c.Number > 2 || c.Range.passes(&c.Before, c.Side))
	if c.JustTurned {
		e.completeFractal(bar)
	}
	c.Before, c.Range, c.Side = c.Range, *bar, s
	c.Number++
	c.First, c.Extreme, c.Mark = e.now, e.now, e.state.Gauge.Total
	if e.dialect.measure == macdPeak {
		e.notePeak()
	}
	if e.options.Candles {
		e.emitCandle(Formed, e.now)
	}
}

// completeFractal judges the open candle, which the newest bar has turned away from.
func (e *Engine) completeFractal(right *band) {
	c := &e.state.Candle
	lead, trail := c.Side&1, c.Side.other()&1
	f := fractal{
		Tip: c.Range[lead], Base: -c.Range[trail], Bar: c.Extreme, Candle: c.Number, Side: c.Side, Mark: c.Mark,
		Left: -c.Before[trail], Right: -right[trail], First: c.First, Last: e.now - 1, Gaps: c.Gaps,
	}
	if e.options.Candles {
		e.emitFractal(&f)
	}
	s := &e.state.Strokes
	if e.dialect.clearance != clearMiddle {
		s.completeRight(c.AfterTurn)
	}
	if e.dialect.measure == macdPeak {
		s.SinceEnd.join(&c.Peaks)
		s.SinceRival.join(&c.Peaks)
		c.Peaks = peaks{}
	}
	e.judge(&f)
}

func (e *Engine) notePeak() {
	c, height := &e.state.Candle, e.state.Gauge.MACD.histogram()
	c.LatePeaks.join(&peaks{-height, height})
	if c.Extreme == e.now {
		c.Peaks.join(&c.LatePeaks)
		c.LatePeaks = peaks{}
	}
}

func (e *Engine) emitCandle(t EventType, last int32) {
	c := &e.state.Candle
	e.emit(&Event{
		Layer: LayerCandle, ID: c.Number, From: c.First, To: last, Up: c.Side == up, Low: c.Range.low(), High: c.Range.high(),
	}, t)
}

func (e *Engine) emitFractal(f *fractal) {
	c := &e.state.Candle
	event := Event{
		Layer: LayerFractal, ID: e.newID(LayerFractal), From: f.Bar, To: f.Bar, Kind: f.Side.kind(Bottom),
		Up: f.Side == up, Price: f.price(), Low: c.Range.low(), High: c.Range.high(),
	}
	e.emit(&event, Formed)
	e.emit(&event, Final)
}
