package structure

// This file holds the ways in which a finder ends its segment.

// settleCase2 ends the segment at a candidate with a gap, whose second fractal turn n has completed.
func (f *finder) settleCase2(t *tier, n int32) bool {
	next := f.Test.Fractal
	f.settle(t, &f.Candidate, f.Test.Third, Settled, n)
	if t.dialect.segment.secondEndsBoth {
		f.settleAt(t, next, n, f.Start, stretch{Range: t.Turns.at(next).Range})
	}
	return true
}

// retry tries the lesser tops that a case 2 had blocked until top n cancelled it, and settles the first that holds.
func (f *finder) retry(t *tier, n int32) bool {
	var pending int32
	var floor float64 // the low that E3 must pass, facing down
	for top := f.Test.Third - 1; top < n; top += 2 {
		recent := t.recent(top + 1)
		high, low := recent.ago(1).Tip, recent.now().Tip
		switch {
		case pending == 0 || high > t.Turns.at(pending).Tip:
			if pending, floor = 0, low; high < f.High && f.isCandidate(recent, &t.dialect.segment) {
				pending = top
			}
		case low > floor:
			return f.settleAt(t, pending, top+1, f.Candidate.Number, f.Candidate.Leg)
		case !t.dialect.segment.reboundGoesOn:
			floor = low
		}
	}
	return false
}

// settleAt ends the segment at a top that was never its candidate. whole is the segment up to turn from.
func (f *finder) settleAt(t *tier, top, confirming, from int32, whole stretch) bool {
	for i := from + 1; i <= top; i++ {
		whole.Range.widen(&t.Turns.at(i).Range)
		whole.Peaks.join(&t.Turns.at(i).Peaks)
	}
	var end peak
	end.set(top, t.Turns.at(top), &whole)
	return f.settle(t, &end, confirming, Settled, confirming)
}

// escape ends the wait of a segment that price has left behind: taken literally, the rules would
// look for its end for ever.
func (f *finder) escape(t *tier, n int32) bool {
	if f.Settled > 0 {
		return f.settle(t, &f.Best, 0, Escaped, n)
	}
	f.begin(t, f.Summit, f.Summit+3)
	return true
}

// settle ends the segment at a top and begins the next. confirming is the turn at which E3 ends,
// and n the turn that has brought the outcome.
func (f *finder) settle(t *tier, end *peak, confirming int32, outcome SegmentOutcome, n int32) bool {
	if t.trace != nil {
		t.trace(f.judgement(t, end.Number, outcome, n))
	}
	t.Found.cut(f.Settled)
	if f.Settled == 0 {
		f.firstTurn(t.Found.add())
	}
	f.turnAt(t.Found.add(), t, end)
	f.Settled = t.Found.end()
	if t.dialect.segment.nextEndAny {
		confirming = 0
	}
	f.begin(t, end.Number, max(end.Number+3, confirming))
	return true
}

// firstTurn makes start the start of the first segment, as a turn of the tier above.
func (f *finder) firstTurn(start *turn) {
	*start = turn{Bar: f.Origin.Bar, Below: f.Start, Side: f.Side.other(), Tip: -f.Low, Price: f.Origin.Price, Total: f.Origin.Total}
}

// turnAt makes above the end of the segment at a top of t, as a turn of the tier above.
func (f *finder) turnAt(above *turn, t *tier, end *peak) {
	*above = *t.Turns.at(end.Number)
	above.Leg, above.Below, above.Splits = 0, end.Number, false
	above.Range = end.Leg.Range
	above.Peaks = end.Leg.Peaks
	if t.dialect.segment.rangeOfEnds {
		above.Range[f.Side&1], above.Range[f.Side.other()&1] = max(end.Tip, f.Low), max(-f.Low, -end.Tip)
	}
}
