package structure

// ledger holds the announced objects of one sort, by the number that the fold gives them, from the
// first that is not final. An entry with ID 0 is a number for which there is no object.
type ledger struct {
	Shown window[Event]
	Final int32 // the entries before this are final
}

// show announces that object number n, counting from 1, is now want.
func (e *Engine) show(l *ledger, n int32, want *Event) {
	if n--; n < l.Final {
		return
	}
	for l.Shown.end() <= n {
		l.Shown.add().ID = 0
	}
	shown := l.Shown.at(n)
	if shown.ID != 0 && shown.From != want.From {
		e.withdraw(shown, Redrawn)
	}
	want.ID = shown.ID
	switch {
	case want.ID == 0:
		want.ID = e.newID(want.Layer)
		e.emit(want, Formed)
	case *want != *shown:
		e.emit(want, Moved)
	default:
		return
	}
	*shown = *want
}

// hide announces that there is no object number n.
func (e *Engine) hide(l *ledger, n int32) {
	if n--; n >= l.Final && n < l.Shown.end() {
		e.withdraw(l.Shown.at(n), Redrawn)
	}
}

// limit withdraws the objects after the first count.
func (e *Engine) limit(l *ledger, count int32) {
	for n := l.Shown.end(); n > count; n-- {
		e.hide(l, n)
		l.Shown.cut(n - 1)
	}
}

// finish announces that the first count objects are final.
func (e *Engine) finish(l *ledger, count int32) {
	if count <= l.Final {
		return
	}
	for ; l.Final < count; l.Final++ {
		if l.Final == l.Shown.end() {
			l.Shown.add().ID = 0
		} else if shown := l.Shown.at(l.Final); shown.ID != 0 {
			e.emit(shown, Final)
		}
	}
	l.Shown.forget(count - 2) // a point may rest on either of the last two pivots
}

// id returns the ID of object number n, or 0.
func (l *ledger) id(n int32) int32 {
	if n--; n < l.Shown.Base || n >= l.Shown.end() {
		return 0
	}
	return l.Shown.at(n).ID
}

func (e *Engine) withdraw(shown *Event, why Reason) {
	if shown.ID != 0 {
		e.emit(shown, Void).Reason = why
		shown.ID = 0
	}
}

// reread runs the fold of pivots and points from a turn on, and announces the pivots and trends.
func (e *Engine) reread(t *tier, from int32) {
	d, end := &e.dialect, t.Turns.end()
	t.Readings.cut(from)
	for n := from; n < end; n++ {
		r := t.Readings.add()
		if n > 0 {
			*r = *t.Readings.at(n - 1)
		}
		e.found = r.read(t, n, d, e.found)
	}
	var pivots, trends int32
	for n := max(from-1, 0); n < end; n++ {
		if r := t.Readings.at(n); r.Pivot.Number > 0 && (n == end-1 || t.Readings.at(n+1).Pivot.Number != r.Pivot.Number) {
			pivots = r.Pivot.Number
			e.showPivot(t, &r.Pivot)
			trends = e.showTrends(t, r, n, n == end-1)
		}
	}
	e.limit(&t.Trends, trends)
	e.limit(&t.Expansions, pivots)
	e.limit(&t.Upgrades, pivots)
	e.limit(&t.Pivots, pivots)
}

func (e *Engine) showPivot(t *tier, p *pivot) {
	rules := &e.dialect.pivots[t.On]
	event := p.event(t.On)
	e.show(&t.Pivots, p.Number, &event)
	if rules.upgrade && p.Last-p.First >= upgradeLegs && !p.Joined {
		event = p.upgraded(t.On)
		event.Ref = t.Pivots.id(p.Number)
		e.show(&t.Upgrades, p.Number, &event)
	} else {
		e.hide(&t.Upgrades, p.Number)
	}
	if !rules.expansion || p.Relation != Expansion {
		e.hide(&t.Expansions, p.Number)
		return
	}
	event = p.expanded(t.On)
	event.Ref = t.Pivots.id(p.Number)
	if e.show(&t.Expansions, p.Number, &event); t.Expansions.id(p.Number) != 0 {
		e.noteExpansion(t.Pivots.id(p.Number - 1))
	}
}

// showTrends announces the trend before r's pivot, if that is whole, and for the newest reading the
// one that holds it. It returns the number of trends.
func (e *Engine) showTrends(t *tier, r *reading, n int32, newest bool) int32 {
	if r.Trend.Number > 0 && !r.Trend.continues(&r.Pivot) {
		event := r.Trend.event(t.On)
		e.show(&t.Trends, r.Trend.Number, &event)
	}
	if !newest {
		return 0
	}
	reach := r.Pivot.Reach
	for i := n - 2; i <= n; i++ {
		turn := t.Turns.at(i)
		reach[turn.Side&1].include(turn)
	}
	current := r.Trend.with(&r.Pivot, &reach)
	event := current.event(t.On)
	e.show(&t.Trends, current.Number, &event)
	return current.Number
}

// settle announces as final whatever rests only on the turns before this one.
func (e *Engine) settle(t *tier, final int32) {
	if !e.options.StrokesOnly && final > t.Read {
		rules := &e.dialect.pivots[t.On]
		for ; t.Read < final; t.Read++ {
			r := t.Readings.at(t.Read)
			p := &r.Pivot
			whole := p.Closed && (!rules.joinZones && !rules.joinRanges || p.First < r.Segment.Start)
			if !whole {
				e.finishPivots(t, p.Number-1)
				e.finish(&t.Trends, r.Trend.Number-1)
				continue
			}
			e.finishPivots(t, p.Number)
			if !r.Trend.continues(p) {
				e.finish(&t.Trends, r.Trend.Number)
			}
		}
		t.Readings.forget(final - 1)
	}
	e.finishPoints(&t.Points, final)
	e.finishPoints(&t.Ends, t.Fixed)
}

func (e *Engine) finishPivots(t *tier, count int32) {
	if count > t.Pivots.Final {
		e.finish(&t.Pivots, count)
		e.finish(&t.Upgrades, count)
		e.finish(&t.Expansions, count)
	}
}
