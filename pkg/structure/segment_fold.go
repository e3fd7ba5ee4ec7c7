package structure

// This file feeds a tier's turns to its finders, and reads no turn sooner than it must.

// findSegments runs the finder over the changed turns. It returns how many segment ends are final,
// and whether the segments may differ from those announced, or have waited long.
func (t *tier) findSegments(changed int32) (settled int32, redrawn bool) {
	n, end := min(changed, t.Finders.end()), t.Turns.end()
	t.Finders.cut(n)
	if n == 0 {
		if end == 0 {
			return 0, true
		}
		f := t.Finders.add()
		*f, n = finder{}, 1
		f.begin(t, 0, 3)
	}
	f := t.Finders.last()
	if f.Pending && n < end {
		f.Pending = false
		f.read(t, n-1, n-1, never)
	}
	for ; n < end-1; n++ {
		f = t.nextFinder()
		f.read(t, n, n, never)
	}
	switch t.wake = noTip; {
	case n >= end:
	case n < t.Fixed || !t.lazy || n-f.Start >= segmentStall: // after a long wait, any turn may earn a warning or give a top up
		f = t.nextFinder()
		f.read(t, n, n, never)
	default:
		recent := t.newest()
		if t.wake = f.wakesAt(recent, n, &t.dialect.segment); recent.now().Tip >= t.wake {
			f = t.readLazily(recent, n)
		}
	}
	return t.verdicts(f, changed)
}

// verdicts returns what findSegments does, once f is the newest finder.
func (t *tier) verdicts(f *finder, changed int32) (settled int32, redrawn bool) {
	end := t.Turns.end()
	if f.Settled == t.Settled && t.Found.end() == t.Settled { // the usual case: no verdict is waiting to become final
		return f.Settled, f.Candidate.Number != t.ShownEnd || f.Start != t.ShownStart ||
			changed <= max(t.ShownStart, t.ShownEnd) || end-f.Start > segmentStall
	}
	t.Found.cut(f.Settled)
	// The first stroke end that is not final can only move outward, which undoes no verdict.
	firm := t.Fixed
	if t.On != OnStroke {
		firm--
	}
	if firm < 0 {
		return 0, true
	}
	return t.Finders.at(min(firm, t.Finders.end()-1)).Settled, true
}

// divide finds and announces the segments of a tier whose turns have changed from one on.
func (e *Engine) divide(t *tier, changed int32) {
	if settled, redrawn := t.findSegments(changed); redrawn {
		e.showSegments(t, settled)
	}
}

// divideAdded is divide for a new stroke, which ends at turn n. The turn before it can move no more, and is read now.
func (e *Engine) divideAdded(t *tier, recent *recentTurns, n int32) {
	f := t.Finders.last()
	if !t.lazy || n-f.Start >= segmentStall-1 {
		e.divide(t, n)
		return
	}
	if unread := t.Finders.end() < n; unread || f.Pending {
		if unread {
			f = t.nextFinder()
		}
		f.Pending = false
		if before := t.recent(n - 1); before.now().Side == f.Side {
			if f.top(t, before, n-1) {
				f.read(t, f.Start+1, n-1, never)
			}
		} else if f.bottom(t, before, n-1) {
			f.read(t, f.Start+1, n-1, never)
		}
	}
	if t.wake = f.wakesAt(recent, n, &t.dialect.segment); recent.now().Tip >= t.wake {
		f = t.readLazily(recent, n)
	}
	if f.Settled != t.Settled || t.Found.end() != t.Settled {
		settled, _ := t.verdicts(f, n)
		e.showSegments(t, settled)
	} else if f.Candidate.Number != t.ShownEnd || f.Start != t.ShownStart {
		e.showSegments(t, f.Settled)
	}
}

// readLazily adds the finder for the newest turn, number n, which has come as far as t.wake.
func (t *tier) readLazily(recent *recentTurns, n int32) *finder {
	f := t.nextFinder()
	if f.Stage == searching && f.Sunk < 2 && t.wake == noTip { // wakesAt has found that it proposes the top before
		f.Pending = true
		f.Candidate.set(n-1, recent.ago(1), &f.Whole)
	} else {
		f.read(t, n, n, n)
	}
	if t.wake = noTip; f.Pending {
		t.wake = far
	}
	return f
}

// nextFinder adds a copy of the newest finder, and returns it.
func (t *tier) nextFinder() *finder {
	t.Finders.add()
	pair := t.Finders.lastTwo()
	pair[1] = pair[0]
	return &pair[1]
}

// never is the number of no turn.
const never = -1

// read takes in the turns from one number to n. Where one ends a segment, it reads the turns since that
// end again, as the next segment's. top and bottom report whether another segment has begun.
// The turn numbered lazy is left pending where it can be.
func (f *finder) read(t *tier, from, n, lazy int32) {
	for i := from; i <= n; i++ {
		recent := t.recent(i)
		if recent.now().Side == f.Side {
			if i == lazy && f.Stage == searching {
				f.Pending = true
				return
			}
			if f.top(t, recent, i) {
				i = f.Start
			}
			continue
		}
		if i == lazy && f.Stage == searching && f.proposes(recent, i, &t.dialect.segment) {
			f.Pending = true
			f.Candidate.set(i-1, recent.ago(1), &f.Whole)
			return
		}
		if f.bottom(t, recent, i) {
			i = f.Start
		}
	}
}

// wakesAt returns a tip short of which the newest turn, number n, would change nothing that is drawn. Reading it is
// put off until it goes that far, since it will more often move than stay.
func (f *finder) wakesAt(recent *recentTurns, n int32, r *segmentDialect) float64 {
	next := recent.now()
	switch {
	case next.Side == f.Side:
		if f.Stage == awaitingSecond {
			return noTip
		} else if f.Stage == awaitingThird && next.Tip < f.High {
			return f.Candidate.Tip
		}
	case f.Stage == searching:
		if f.Sunk >= 2 || f.proposes(recent, n, r) {
			return noTip
		} else if undercut := recent.ago(2).Tip; next.Tip <= undercut {
			return undercut
		}
	case f.Stage == awaitingThird:
		return -f.Test.Low
	}
	return far
}
