package structure

import "slices"

// consistent reports whether every number in a state names something that the state holds, so that
// going on from it cannot index astray. The checksum has ruled out damage, so this is for a state
// that something else wrote.
func (e *Engine) consistent(s *state) bool {
	ends, first := s.Strokes.Count, &s.Tiers[OnStroke]
	if s.Bars < ends || s.Candle.Side > up || ends < 0 || ends == 1 || first.Turns.end() != ends ||
		ends > 0 && (first.Fixed != ends-min(e.dialect.openEnds, ends-1) || !first.Turns.spans(ends-1, ends) || first.Turns.last().Side != s.Strokes.End.Side) {
		return false
	}
	for on := range tierCount {
		t := &s.Tiers[on]
		if t.On != on || !t.turnsHold() || on > OnStroke && t.Fixed != s.Tiers[on-1].Settled && on <= e.dialect.top {
			return false
		}
		if e.options.StrokesOnly || t.Turns.end() == 0 {
			if t.Readings.end() != 0 || t.Finders.end() != 0 || t.Found.end() != 0 || t.Settled != 0 || !t.ledgersHold(0) || len(t.Points)+len(t.Splits) > 0 {
				return false
			}
		} else if !t.readingsHold(&e.dialect) || !e.announced(t) || e.dialect.divides(on) && !t.findersHold(&e.dialect) || !e.dialect.divides(on) && t.Finders.end() != 0 {
			return false
		}
	}
	return true
}

func (t *tier) turnsHold() bool {
	end := t.Turns.end()
	if t.Turns.Base < -lookBack || !t.Turns.spans(t.Read-lookBack, t.Fixed) || t.Read < 0 || t.Read > t.Fixed || t.Tidied > t.Fixed {
		return false
	}
	for n := max(t.Turns.Base, 0); n < end; n++ {
		if s := t.Turns.at(n).Side; s > up || n+1 < end && s == t.Turns.at(n+1).Side {
			return false
		}
	}
	for _, points := range [][]livePoint{t.Points, t.Ends} {
		if slices.ContainsFunc(points, func(p livePoint) bool { return p.Turn < t.Read || p.Turn >= end }) {
			return false
		}
	}
	return min(t.Readings.Base, t.Finders.Base, t.Found.Base, t.Origins.Base) >= 0 &&
		!slices.ContainsFunc(t.Splits, func(n int32) bool { return n < max(t.Read, 1) || n >= end })
}

func (t *tier) ledgersHold(pivots int32) bool {
	for _, l := range t.ledgers() {
		if l.Shown.Base < 0 || !l.Shown.spans(max(l.Final-1, 0), l.Final) || l.Shown.end() > pivots || l.Shown.Base > 0 && l.Shown.Base >= l.Final {
			return false
		}
	}
	return t.Pivots.Shown.end() == pivots
}

func (t *tier) readingsHold(d *dialect) bool {
	end, from := t.Turns.end(), max(t.Read-1, 0)
	if t.Readings.end() != end || !t.Readings.spans(max(t.Read-readBack, 0), end) || !d.within && t.Read != t.Fixed {
		return false
	}
	for n := from; n < end; n++ {
		r := t.Readings.at(n)
		p := &r.Pivot
		switch {
		case !t.Origins.spans(p.Number, p.Number+1), t.origin(p).Trend.Number < t.Trends.Final, t.origin(p).Trend.Number > p.Number,
			n > from && uint32(p.Number-t.Readings.at(n-1).Pivot.Number) > 1,
			r.Segment.Start < 0, r.Segment.Start > n, p.Last < 0, p.Last > n,
			p.Number == 0 && (!p.Closed || !p.Left), p.Number > 0 && (p.Opened < 3 || p.Opened > p.Last),
			!p.Closed && (p.Left || p.Last < n-2):
			return false
		}
	}
	return true
}

// announced reports whether a tier's ledgers hold what these options draw of its readings.
func (e *Engine) announced(t *tier) bool {
	if e.bare {
		return t.ledgersHold(0)
	}
	pivots := t.Readings.last().Pivot.Number
	return t.ledgersHold(pivots) && (pivots == 0 || e.brief || t.Trends.Shown.end() > t.Trends.Final)
}

func (t *tier) findersHold(d *dialect) bool {
	end, from := t.Finders.end(), max(t.Fixed-1, 0)
	if end > t.Turns.end() || !t.Finders.spans(from, max(from+1, t.Turns.end()-1)) || t.Found.end() != t.Finders.last().Settled ||
		t.On < d.top && !t.Found.spans(max(t.Settled-1, 0), t.Settled) || d.within && end != t.Turns.end() {
		return false
	}
	for n := from; n < end; n++ {
		f := t.Finders.at(n)
		if !f.holds(t, n) || f.Pending && (d.within || n != t.Turns.end()-1) || !t.Found.spans(max(f.Settled-1, 0), f.Settled) {
			return false
		}
	}
	return !slices.ContainsFunc(t.Found.Items, func(found turn) bool { return found.Below < 0 || found.Below >= t.Turns.end() })
}

// holds reports whether f could be the finder of t after turn n.
func (f *finder) holds(t *tier, n int32) bool {
	isTop := func(top int32) bool { return top > f.Start && top <= n && (top-f.Start)%2 == 1 }
	read := n
	if f.Pending {
		read--
	}
	legs := read - f.Start
	switch {
	case f.Start < 0, legs < 0, f.Settled < 0, f.Earliest < f.Start+3, f.Stage > awaitingSecond, f.Sunk < 0, f.Sunk > (legs+1)/2,
		f.Side > up, (t.Turns.at(n).Side == f.Side) != isTop(n),
		legs > 0 && !isTop(f.Summit), (legs >= 3) != (f.Best.Number != 0), f.Best.Number != 0 && !isTop(f.Best.Number),
		f.Trough != 0 && (f.Trough <= f.Best.Number || f.Trough > n),
		f.Candidate.Number != 0 && !isTop(f.Candidate.Number), f.Stage != searching && f.Candidate.Number == 0,
		f.Stage == awaitingSecond && (f.Test.Third <= f.Candidate.Number || !isTop(f.Test.Third-1)),
		f.Stage != searching && f.Test.Fractal != 0 && (f.Test.Fractal <= f.Candidate.Number || f.Test.Fractal > n):
		return false
	}
	return t.Turns.spans(f.oldest(n)-lookBack, n)
}
