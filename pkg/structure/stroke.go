package structure

import (
	"math"
	"slices"
)

const (
	// firstStrokeReach bounds the fractals kept while no stroke exists; the latest half always are.
	firstStrokeReach = 256
	// strokeStall is the number of bars without a change to the strokes that earns a warning.
	strokeStall = 120
	// barsBetween is the number of raw bars that the new rule wants inside a stroke.
	barsBetween = 3
)

// strokes is the state of the stroke layer (笔): the newest ends, and what lies after them.
type strokes struct {
	Count int32 // of ends
	// Ends holds end n at n modulo its length. Repair reaches two back, and needs the start of that stroke.
	Ends [4]fractal
	// Rival is the most extreme fractal of the other kind since the newest end. It blocks lesser
	// ones from ending a stroke, and is where repair moves the end before.
	Rival    fractal
	HasRival bool
	Least    [2]float64     // the tip, on each side, short of which a fractal changes nothing
	Loose    []looseFractal // before the first stroke

	Latest  int32 // the middle candle of the latest fractal
	Changed int32 // the bar of the latest change
	Warned  bool

	// For the macd-peak measure: of the stroke to each end, and of the tail, whole and split at Rival.
	Peaks                         [4]peaks
	SinceEnd, ToRival, SinceRival peaks
}

// looseFractal may yet start the first stroke.
type looseFractal struct {
	Fractal  fractal
	Rival    fractal
	HasRival bool
	Since    peaks
}

// end returns the newest end for back 0, the one before for 1, and so on.
func (s *strokes) end(back int32) *fractal { return &s.Ends[(s.Count-1-back)&3] }

// completeRight records the whole right-hand candle of the latest fractal, wherever it is kept.
// Until now only that candle's first bar was known.
func (s *strokes) completeRight(edge float64) {
	latest := s.end(0)
	if n := len(s.Loose); n > 0 {
		latest = &s.Loose[n-1].Fractal
	} else if s.HasRival && s.Rival.Candle == s.Latest {
		latest = &s.Rival
	}
	if latest.Candle == s.Latest {
		latest.Right = edge
	}
}

// ignores reports that f falls short of the fractal it must beat, the newest end or its rival, so
// that judge would do nothing. The fast paths ask before they work out the rest of f.
func (s *strokes) ignores(f *fractal, now int32) bool {
	return f.Tip < s.Least[f.Side&1] && now-s.Changed < strokeStall
}

// judge decides what a fractal does to the strokes.
func (e *Engine) judge(f *fractal) {
	s, d := &e.state.Strokes, &e.dialect
	s.Latest = f.Candle
	if s.Count == 0 {
		e.judgeFirst(f)
		return
	}
	end := s.end(0)
	if f.Side == end.Side {
		moves := f.Tip > end.Tip || d.strokeTieLast && f.Tip == end.Tip
		if e.options.Trace != nil {
			e.traceMove(end, f, moves)
		}
		if moves {
			e.moveEnd(f)
			return
		}
	} else {
		rival := &s.Rival
		if !s.HasRival {
			rival = nil
		}
		if e.options.Trace != nil {
			e.traceStroke(end, f, rival)
		}
		if d.candlesApart(end, f) >= d.distance && d.qualifies(end, f, rival) { // most fail the first test, so spare them the call
			e.addEnd(f)
			return
		}
		if rival == nil || f.Tip > rival.Tip {
			s.Rival, s.HasRival = *f, true
			s.ToRival, s.SinceRival = s.SinceEnd, peaks{}
			if d.endExtreme {
				s.Least[f.Side&1] = f.Tip
			}
		}
	}
	if e.now-s.Changed >= strokeStall && !s.Warned {
		e.warnOfNoStroke(f)
	}
}

// qualifies reports whether a stroke may join start to end. rival, if not nil, is the most extreme
// fractal of end's kind between them.
func (d *dialect) qualifies(start, end, rival *fractal) bool {
	if d.candlesApart(start, end) < d.distance || !d.outdoes(end, rival) {
		return false
	}
	if (d.barsFromExtremes || d.barsFromCandles) && d.barsApart(start, end) < barsBetween {
		return false
	}
	if d.clearance == clearMiddle { // the usual case, spared a call
		return end.Tip > -start.Base && start.Tip > -end.Base
	}
	forEnd, forStart := d.clearances(start, end)
	return end.Tip > forEnd && d.startEdge(start) > forStart
}

func (d *dialect) candlesApart(start, end *fractal) int32 {
	return end.Candle - start.Candle + end.Gaps - start.Gaps
}

func (d *dialect) barsApart(start, end *fractal) int32 {
	if d.barsFromCandles {
		return end.First - start.Last - 1
	}
	return end.Bar - start.Bar - 1
}

func (d *dialect) outdoes(end, rival *fractal) bool {
	return rival == nil || !d.endExtreme || end.Tip > rival.Tip || !d.endSole && end.Tip == rival.Tip
}

// clearances returns the prices that the end and the start must pass, each facing its own way.
func (d *dialect) clearances(start, end *fractal) (forEnd, forStart float64) {
	switch d.clearance {
	case clearHalf:
		return -start.Right, -end.Left
	case clearStrict:
		return -min(start.Left, start.Right), -min(end.Left, end.Right)
	case clearDisjoint:
		return -start.Base, -min(end.Left, end.Right)
	default:
		return -start.Base, -end.Base
	}
}

// startEdge returns the price of the start that must clear the end's candles.
func (d *dialect) startEdge(start *fractal) float64 {
	if d.clearance == clearDisjoint {
		return start.Base
	}
	return start.Tip
}

// judgeFirst joins f to the earliest opposite fractal that qualifies, if there is one.
func (e *Engine) judgeFirst(f *fractal) {
	s := &e.state.Strokes
	var tried *looseFractal
	for i := range s.Loose {
		start := &s.Loose[i]
		start.Since.join(&s.SinceEnd)
		if start.Fractal.Side == f.Side {
			continue
		}
		tried = start
		if e.dialect.qualifies(&start.Fractal, f, start.rival()) {
			e.traceFirst(start, f)
			s.Ends[0], s.Count, s.SinceEnd = start.Fractal, 1, start.Since
			s.Loose = s.Loose[:0]
			e.addEnd(f)
			return
		}
	}
	e.traceFirst(tried, f)
	for i := range s.Loose {
		if start := &s.Loose[i]; start.Fractal.Side != f.Side && (!start.HasRival || f.Tip > start.Rival.Tip) {
			start.Rival, start.HasRival = *f, true
		}
	}
	if len(s.Loose) >= firstStrokeReach {
		s.Loose = slices.Delete(s.Loose, 0, firstStrokeReach/2)
	}
	s.Loose, s.SinceEnd = append(s.Loose, looseFractal{Fractal: *f}), peaks{}
	if e.now >= strokeStall && !s.Warned {
		e.warnOfNoStroke(&s.Loose[0].Fractal)
	}
}

func (l *looseFractal) rival() *fractal {
	if l.HasRival {
		return &l.Rival
	}
	return nil
}

func (e *Engine) addEnd(f *fractal) {
	e.catchUp()
	s := &e.state.Strokes
	s.Ends[s.Count&3], s.Peaks[s.Count&3] = *f, s.SinceEnd
	s.Count++
	e.emitStroke(0, Formed)
	if back := e.dialect.openEnds(); s.Count-back > 1 {
		e.emitStroke(back, Final)
	}
	if s.Count == 2 {
		e.strokesChanged(1, NoReason)
	} else {
		e.strokesChanged(0, NoReason)
	}
}

// openEnds returns how many of the newest stroke ends can still move.
func (d *dialect) openEnds() int32 {
	if d.repair {
		return 2
	}
	return 1
}

// moveEnd moves the newest end to f, and repairs the end before it as lesson 69 does.
func (e *Engine) moveEnd(f *fractal) {
	e.catchUp()
	s, d := &e.state.Strokes, &e.dialect
	newest, before := &s.Peaks[(s.Count-1)&3], &s.Peaks[(s.Count-2)&3]
	*s.end(0) = *f
	beyond := maskOf(s.HasRival) & maskOf(s.Rival.Tip > s.end(1).Tip)
	if !d.repair || beyond == 0 || s.Count < 3 || !d.qualifies(&s.Rival, f, nil) {
		if d.measure == macdPeak {
			newest.join(&s.SinceEnd)
		}
		e.emitStroke(0, Moved)
		e.strokesChanged(0, EndMoved)
		return
	}
	if e.options.Trace != nil {
		e.traceRepair(s.end(1), &s.Rival, f)
	}
	*s.end(1) = s.Rival
	before.join(newest)
	before.join(&s.ToRival)
	*newest = s.SinceRival
	e.emitStroke(1, Moved)
	e.emitStroke(0, Moved)
	e.strokesChanged(1, Repaired)
}

func (e *Engine) emitStroke(back int32, t Type) {
	s, event := &e.state.Strokes, e.next()
	number := s.Count - 1 - back
	from, to := &s.Ends[(number-1)&3], &s.Ends[number&3]
	event.Layer, event.Type, event.ID, event.Up, event.From, event.To = LayerStroke, t, number, to.Side == up, from.Bar, to.Bar
	start, end, rises := from.price(), to.price(), -int64(to.Side)
	event.FromPrice, event.Price, event.Low, event.High = start, end, choose(rises, start, end), choose(rises, end, start)
}

// strokesChanged hands the ends from this one on to the layers above.
func (e *Engine) strokesChanged(back int32, why Reason) {
	s := &e.state.Strokes
	newest := s.end(0)
	s.HasRival, s.Changed, s.Warned, s.SinceEnd = false, e.now, false, peaks{}
	s.Least[newest.Side&1], s.Least[newest.Side.other()&1] = newest.Tip, -math.MaxFloat64
	if !e.watches {
		return
	}
	t := &e.state.Tiers[OnStroke]
	first := s.Count - 1 - back
	t.Turns.cut(first)
	for ; back >= 0; back-- {
		e.strokeTurn(t.Turns.add(), back)
	}
	e.update(OnStroke, first, max(1, s.Count-e.dialect.openEnds()), why)
	e.refreshLimits()
}

func (e *Engine) strokeTurn(t *turn, back int32) {
	s := &e.state.Strokes
	number := s.Count - 1 - back
	from, to := s.end(back+1), s.end(back)
	if number == 0 {
		*t = turn{Bar: to.Bar, Side: to.Side, Tip: to.Tip}
		return
	}
	t.Bar, t.Side, t.Tip, t.Leg, t.Splits = to.Bar, to.Side, to.Tip, number, false
	t.Range[from.Side&1], t.Range[to.Side&1] = from.Tip, to.Tip
	m, start, end := &t.Move, &from.Mark, &to.Mark
	m.Effort.Force[down], m.Effort.Force[up] = end.Force[down]-start.Force[down], end.Force[up]-start.Force[up]
	if e.dialect.byArea {
		return
	}
	m.Rise, m.Bars, m.Effort.Volume = to.price()-from.price(), to.Bar-from.Bar, end.Volume-start.Volume
	m.Effort.Calm[down], m.Effort.Calm[up] = end.Calm[down]-start.Calm[down], end.Calm[up]-start.Calm[up]
	if e.dialect.measure == macdPeak {
		m.Effort.Force = s.Peaks[number&3]
	}
}

// warnOfNoStroke names the fractal that later ones have failed to pass.
func (e *Engine) warnOfNoStroke(blocking *fractal) {
	e.catchUp()
	s := &e.state.Strokes
	if s.HasRival {
		blocking = &s.Rival
	}
	s.Warned = true
	e.emit(&Event{
		Layer: LayerStall, ID: e.newID(LayerStall), Reason: NoStroke,
		From: blocking.Bar, To: e.now, Price: blocking.price(), Count: e.now - s.Changed,
	}, Formed)
}
