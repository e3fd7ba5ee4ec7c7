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
		f.read(t, t.recent(n-1), n-1, false)
	}
	for ; n < end; n++ {
		// In a segment that has waited long, any turn may earn a warning or give a top up.
		recent, lazily := t.recent(n), n == end-1 && n >= t.Fixed && t.lazy && n-f.Start < segmentStall
		if lazily && f.unmoved(recent, n, &t.dialect.segment) {
			break
		}
		pair := t.Finders.resume(n)
		f = &pair[1]
		f.follow(&pair[0])
		f.read(t, recent, n, lazily)
	}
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

// follow makes f a copy of the finder before it. Parts this small are copied without a loop.
func (f *finder) follow(o *finder) {
	f.Settled, f.Start, f.Earliest, f.Summit, f.Trough, f.Sunk = o.Settled, o.Start, o.Earliest, o.Summit, o.Trough, o.Sunk
	f.Side, f.Stage, f.Pending, f.Low, f.High = o.Side, o.Stage, o.Pending, o.Low, o.High
	f.Whole = o.Whole
	f.Features = o.Features
	f.Best = o.Best
	f.Candidate = o.Candidate
	f.Test = o.Test
	if f.Settled == 0 {
		f.Origin = o.Origin
	}
}

// read takes in turn number n. Where that ends a segment, it reads the turns since that end again,
// as the next segment's. top and bottom report whether another segment has begun.
// If lazily is set, the turn is left pending where it can be.
func (f *finder) read(t *tier, recent *recentTurns, n int32, lazily bool) {
	for i := n; ; recent = t.recent(i) {
		isTop := recent.now().Side == f.Side
		if lazily && i == n && f.Stage == searching && (isTop || f.proposes(recent, n, &t.dialect.segment)) {
			if f.Pending = true; !isTop {
				f.Candidate.set(n-1, recent.ago(1), &f.Whole)
			}
			return
		}
		if isTop && f.top(t, recent, i) || !isTop && f.bottom(t, recent, i) {
			i = f.Start
		}
		if i++; i > n {
			return
		}
	}
}

// unmoved reports that the newest turn, number n, would change nothing that is drawn. Reading it is
// then put off, since it will more often move than stay.
func (f *finder) unmoved(recent *recentTurns, n int32, r *segmentDialect) bool {
	next := recent.now()
	switch {
	case next.Side == f.Side:
		return f.Stage == searching || f.Stage == awaitingThird && (next.Tip < f.Candidate.Tip || next.Tip >= f.High)
	case f.Stage == searching:
		return f.Sunk < 2 && !f.proposes(recent, n, r)
	}
	return f.Stage == awaitingSecond || -next.Tip >= f.Test.Low
}
