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

// strokes is the state of the stroke layer (笔): the newest end, and what lies after it.
// The ends themselves are the turns of the first tier.
type strokes struct {
	Count  int32 // of ends
	End    fractal
	Before float64 // the tip of the end before
	// Rival is the most extreme fractal of the other kind since End. It blocks lesser
	// ones from ending a stroke, and is where repair moves the end before.
	Rival fractal
	Loose []looseFractal // before the first stroke

	Latest  int32 // the middle candle of the latest fractal
	Changed int32 // the bar of the latest change
	Warned  bool

	// For the macd-peak measure: of the tail, whole and split at Rival.
	SinceEnd, ToRival, SinceRival peaks
}

// noTip is the tip of a rival that does not exist, which every fractal passes.
const noTip = -math.MaxFloat64

func (s *strokes) hasRival() bool { return s.Rival.Tip > noTip }

// looseFractal may yet start the first stroke.
type looseFractal struct {
	Fractal, Rival fractal
	Since          peaks
}

// completeRight records the whole right-hand candle of the latest fractal, wherever it is kept.
// Until now only that candle's first bar was known.
func (s *strokes) completeRight(edge float64) {
	latest := &s.End
	if n := len(s.Loose); n > 0 {
		latest = &s.Loose[n-1].Fractal
	} else if s.Rival.Candle == s.Latest {
		latest = &s.Rival
	}
	if latest.Candle == s.Latest {
		latest.Right = edge
	}
}

// judge decides what a fractal does to the strokes.
func (e *Engine) judge(f *fractal) {
	s, d := &e.state.Strokes, &e.dialect
	s.Latest = f.Candle
	if s.Count == 0 {
		e.judgeFirst(f)
		return
	}
	if e.options.Trace != nil {
		e.traceFractal(f)
	}
	switch end := &s.End; {
	case f.Side == end.Side:
		if d.moves(end.Tip, f.Tip) {
			s.End = *f
			e.moveEnd()
			return
		}
	case d.qualifies(end, f, s.Rival.Tip):
		s.Before, s.End = s.End.Tip, *f
		e.addEnd()
		return
	case f.Tip > s.Rival.Tip:
		s.Rival = *f
		s.ToRival = s.SinceEnd
		s.SinceRival = peaks{}
	}
	if e.now-s.Changed >= strokeStall && !s.Warned {
		e.warnOfNoStroke(f)
	}
}

// moves reports, from their tips, whether an end gives way to a later fractal of its own kind.
func (d *dialect) moves(end, tip float64) bool { return tip > end || d.strokeTieLast && tip == end }

// plainlyEnds is the rest of qualifies under the plain rules, for a fractal that is far enough from
// End and that the rival does not block.
func (s *strokes) plainlyEnds(f edges, bar int32, d *dialect) bool {
	return (f.tip > s.Rival.Tip || !d.endSole) && f.tip > -s.End.Base && s.End.Tip > -f.base && (!d.barsFromExtremes || bar-s.End.Bar > barsBetween)
}

// qualifies reports whether a stroke may join start to end. rival is the tip of the most extreme
// fractal of end's kind between them.
func (d *dialect) qualifies(start, end *fractal, rival float64) bool {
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

func (d *dialect) outdoes(end *fractal, rival float64) bool {
	return end.Tip > rival || !d.endExtreme || !d.endSole && end.Tip == rival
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
		if e.dialect.qualifies(&start.Fractal, f, start.Rival.Tip) {
			e.traceFirst(start, f)
			s.End, s.Count, s.SinceEnd = start.Fractal, 1, start.Since
			*e.state.Tiers[OnStroke].Turns.add() = turn{Bar: s.End.Bar, Side: s.End.Side, Tip: s.End.Tip, Price: s.End.price(), Total: s.End.Mark}
			s.Loose = s.Loose[:0]
			s.Before, s.End = s.End.Tip, *f
			e.addEnd()
			return
		}
	}
	e.traceFirst(tried, f)
	for i := range s.Loose {
		if start := &s.Loose[i]; start.Fractal.Side != f.Side && f.Tip > start.Rival.Tip {
			start.Rival = *f
		}
	}
	if len(s.Loose) >= firstStrokeReach {
		s.Loose = slices.Delete(s.Loose, 0, firstStrokeReach/2)
	}
	s.Loose, s.SinceEnd = append(s.Loose, looseFractal{Fractal: *f, Rival: fractal{Tip: noTip}}), peaks{}
	if e.now >= strokeStall && !s.Warned {
		e.warnOfNoStroke(&s.Loose[0].Fractal)
	}
}

// addEnd draws a stroke to End, which is new.
func (e *Engine) addEnd() {
	s, t := &e.state.Strokes, &e.state.Tiers[OnStroke]
	n := s.Count
	s.Count = n + 1
	t.Turns.add().Peaks = s.SinceEnd
	recent := t.newest()
	recent.now().endStroke(n, &s.End, s.Before)
	s.restart(e.now)
	e.next().drawLeg(LayerStroke, Formed, recent.leg(0))
	switch {
	case e.brief:
	case e.dialect.repair && n > 2:
		e.nextReserved().drawLeg(LayerStroke, Final, recent.leg(2))
	case !e.dialect.repair && n > 1:
		e.nextReserved().drawLeg(LayerStroke, Final, recent.leg(1))
	}
	switch {
	case n == 1:
		e.update(t, 0, e.fixedEnds(), NoReason) // the first stroke brings both its ends
	case e.shortCuts:
		e.updateAdded(t, recent, n)
	default:
		e.update(t, n, e.fixedEnds(), NoReason)
	}
}

// moveEnd redraws the newest stroke to End, which has moved, and repairs the end before it as lesson 69 does.
func (e *Engine) moveEnd() {
	e.reserve()
	s, d := &e.state.Strokes, &e.dialect
	n, t := s.Count-1, &e.state.Tiers[OnStroke]
	if s.Rival.Tip > s.Before && d.repair && n > 1 && d.qualifies(&s.Rival, &s.End, noTip) {
		e.repair(t.newest(), &s.End)
		return
	}
	recent := t.newest()
	if d.measure == macdPeak {
		recent.now().Peaks.join(&s.SinceEnd)
	}
	s.restart(e.now)
	if recent.now().endStroke(n, &s.End, s.Before); !e.brief {
		e.nextReserved().drawLeg(LayerStroke, Moved, recent.leg(0))
	}
	if e.shortCuts {
		e.updateMoved(t, recent, n)
	} else {
		e.update(t, n, t.Fixed, EndMoved)
	}
}

// repair moves the newest end to f, and the one before to the rival.
func (e *Engine) repair(recent *recentTurns, f *fractal) {
	s, newest, before := &e.state.Strokes, recent.now(), recent.ago(1)
	e.traceRepair(before, &s.Rival, f)
	before.Peaks.join(&newest.Peaks)
	before.Peaks.join(&s.ToRival)
	s.Before, newest.Peaks = s.Rival.Tip, s.SinceRival
	before.endStroke(s.Count-2, &s.Rival, recent.ago(2).Tip)
	newest.endStroke(s.Count-1, f, s.Before)
	e.next().drawLeg(LayerStroke, Moved, recent.leg(1))
	e.next().drawLeg(LayerStroke, Moved, recent.leg(0))
	s.restart(e.now)
	e.update(&e.state.Tiers[OnStroke], s.Count-2, e.fixedEnds(), Repaired)
}

// endStroke makes t the end at f of stroke n, whose start has this tip.
func (t *turn) endStroke(n int32, f *fractal, start float64) {
	s := uint(f.Side) & 1
	t.Bar, t.Leg, t.Side, t.Splits, t.Tip, t.Price = f.Bar, n, f.Side, false, f.Tip, f.Tip*signOf[s]
	t.Range[s], t.Range[s^1] = f.Tip, start
	t.Total = f.Mark
}

// restart forgets the tail, once End has changed.
func (s *strokes) restart(now int32) {
	s.Rival.Tip, s.Changed, s.Warned = noTip, now, false
	s.SinceEnd = peaks{}
}

// fixedEnds returns the number of stroke ends that are final.
func (e *Engine) fixedEnds() int32 { return max(1, e.state.Strokes.Count-e.dialect.openEnds) }

// warnOfNoStroke names the fractal that later ones have failed to pass.
func (e *Engine) warnOfNoStroke(blocking *fractal) {
	s := &e.state.Strokes
	if s.hasRival() {
		blocking = &s.Rival
	}
	s.Warned = true
	e.emit(&Event{
		Layer: LayerStall, ID: e.newID(LayerStall), Reason: NoStroke,
		From: blocking.Bar, To: e.now, Price: blocking.price(), Count: e.now - s.Changed,
	}, Formed)
}
