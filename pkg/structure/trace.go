package structure

// This file words the stroke layer's decisions for [Options.Trace]. It decides nothing: every
// check calls the same test as the layer itself.

const (
	keyLength    = "structure.stroke.length"
	keyClearance = "structure.stroke.clearance"
	keyEnd       = "structure.stroke.end"
	keyTie       = "structure.stroke.tie"
	keyRepair    = "structure.stroke.repair"
)

func (e *Engine) trace(from, f *fractal, outcome Outcome, checks []Check) {
	j := Judgement{Bar: e.now, Kind: f.Side.kind(Bottom), At: f.Bar, Price: f.price(), From: -1, Checks: checks}
	if from != nil {
		j.From, j.FromPrice, j.Outcome = from.Bar, from.price(), outcome
	}
	for _, check := range checks {
		if !check.Passed {
			j.Outcome = Refused
		}
	}
	e.options.Trace(j)
}

// traceFractal tells how a fractal stands to the newest end.
func (e *Engine) traceFractal(f *fractal) {
	end, key := &e.state.Strokes.End, keyEnd
	if f.Side != end.Side {
		e.trace(end, f, AddedStroke, e.dialect.checks(end, f, &e.state.Strokes.Rival))
		return
	}
	if f.Tip == end.Tip {
		key = keyTie
	}
	e.trace(end, f, MovedEnd, []Check{{Key: key, Passed: e.dialect.moves(end.Tip, f.Tip), Got: f.price(), Need: end.price(), Bar: end.Bar}})
}

// traceFirst tells of the start that qualified, or else of the nearest that was tried, if any.
func (e *Engine) traceFirst(start *looseFractal, f *fractal) {
	switch {
	case e.options.Trace == nil:
	case start == nil:
		e.trace(nil, f, Refused, nil)
	default:
		e.trace(&start.Fractal, f, AddedStroke, e.dialect.checks(&start.Fractal, f, &start.Rival))
	}
}

func (e *Engine) traceRepair(old *turn, repaired, newest *fractal) {
	if e.options.Trace == nil {
		return
	}
	beyond := Check{Key: keyRepair, Passed: true, Got: repaired.price(), Need: old.Price, Bar: old.Bar}
	checks := append([]Check{beyond}, e.dialect.checks(repaired, newest, &fractal{Tip: noTip})...)
	e.trace(&fractal{Bar: old.Bar, Tip: old.Tip, Side: old.Side}, repaired, RepairedStart, checks)
}

// checks spells out qualifies.
func (d *dialect) checks(start, end, rival *fractal) []Check {
	count := func(unit Unit, got, need int32) Check {
		return Check{Key: keyLength, Passed: got >= need, Unit: unit, Got: float64(got), Need: float64(need), Bar: start.Bar}
	}
	clears := func(f *fractal, got, need float64, of *fractal) Check {
		return Check{Key: keyClearance, Passed: got > need, Got: f.Side.facing(got), Need: f.Side.facing(need), Bar: of.Bar}
	}
	checks := []Check{count(UnitCandles, d.candlesApart(start, end), d.distance)}
	if d.barsFromExtremes || d.barsFromCandles {
		checks = append(checks, count(UnitBars, d.barsApart(start, end), barsBetween))
	}
	forEnd, forStart := d.clearances(start, end)
	checks = append(checks, clears(end, end.Tip, forEnd, start), clears(start, d.startEdge(start), forStart, end))
	if rival.Tip > noTip && d.endExtreme {
		checks = append(checks, Check{Key: keyEnd, Passed: d.outdoes(end, rival.Tip), Got: end.price(), Need: rival.price(), Bar: rival.Bar})
	}
	return checks
}
