package structure

import "slices"

// ledger holds the announced objects of one sort, by the number that the fold gives them, from the
// first that is not final. An entry with ID 0 is a number for which there is no object.
type ledger struct {
	Shown window[Event]
	Final int32 // the entries before this are final
}

// entry returns the announced state of object number n, counting from 1, which starts at a bar; or
// nil if it is final. If the object announced under that number started elsewhere, it is withdrawn.
func (e *Engine) entry(l *ledger, n, from int32) *Event {
	if n--; n < l.Final {
		return nil
	}
	for l.Shown.end() <= n {
		*l.Shown.add() = Event{}
	}
	shown := l.Shown.at(n)
	if shown.ID != 0 && shown.From != from {
		e.withdraw(shown, Redrawn)
	}
	return shown
}

// announce reports an entry that is new or has been changed.
func (e *Engine) announce(shown *Event) {
	what := Moved
	if shown.ID == 0 {
		what, shown.ID = Formed, e.newID(shown.Layer)
	}
	e.emit(shown, what)
}

// show announces that object number n is now want.
func (e *Engine) show(l *ledger, n int32, want *Event) {
	if shown := e.entry(l, n, want.From); shown != nil {
		if want.ID = shown.ID; want.ID == 0 || !shown.sameExtent(want) {
			*shown = *want
			e.announce(shown)
		}
	}
}

func (e *Event) sameExtent(o *Event) bool {
	return e.To == o.To && e.Count == o.Count && e.Ref == o.Ref && e.Up == o.Up && e.Relation == o.Relation &&
		e.Low == o.Low && e.High == o.High && e.ZD == o.ZD && e.ZG == o.ZG
}

// hide announces that there is no object number n.
func (e *Engine) hide(l *ledger, n int32) {
	if n--; n >= l.Final && n < l.Shown.end() {
		e.withdraw(l.Shown.at(n), Redrawn)
	}
}

// limit withdraws the objects after the first count.
func (e *Engine) limit(l *ledger, count int32) {
	for n := l.Shown.end(); n > max(count, l.Final); n-- {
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
			*l.Shown.add() = Event{}
		} else if shown := l.Shown.at(l.Final); shown.ID != 0 {
			e.emit(shown, Final)
		}
	}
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
	t.Readings.cut(from)
	t.found = t.found[:0]
	if from == 0 && t.Turns.end() > 0 {
		t.Readings.add().start(t)
	}
	for n := t.Readings.end(); n < t.Turns.end(); n++ {
		t.found = slices.Grow(t.found, mostFindings)
		t.read(t.Readings.resume(n), t.recent(n), n)
	}
	if !e.bare {
		e.showAllPivots(t, from)
	}
}

// showAllPivots announces every pivot that the readings from a turn on may have changed, and their trends.
func (e *Engine) showAllPivots(t *tier, from int32) {
	var count int32
	for n, end := max(from-1, 0), t.Turns.end(); n < end; n++ {
		if p := &t.Readings.at(n).Pivot; p.Number > 0 && (n == end-1 || t.Readings.at(n+1).Pivot.Number != p.Number) {
			if count = p.Number; count > t.Pivots.Final || n == end-1 {
				e.showPivot(t, p)
				e.showTrends(t, p, n == end-1)
			}
		}
	}
	if count == 0 {
		e.limit(&t.Trends, 0)
	}
	if count < t.Pivots.Shown.end() {
		e.limit(&t.Expansions, count)
		e.limit(&t.Upgrades, count)
		e.limit(&t.Pivots, count)
	}
}

// showPivot announces a pivot, with those above it.
func (e *Engine) showPivot(t *tier, p *pivot) {
	t.ShownShape = shape{p.Opened, p.Closed}
	o := t.origin(p)
	shown := e.entry(&t.Pivots, p.Number, o.From)
	if shown == nil {
		return
	}
	related := shown.Relation
	if shown.ID == 0 || shown.To != p.To || !p.drawnAs(shown) {
		p.draw(shown, o, t.On)
		e.announce(shown)
	}
	if t.rules.expansion && p.Relation == Expansion && related != Expansion {
		e.noteExpansion(t.Pivots.id(p.Number-1), &o.Previous.Zone)
	}
	if !e.brief {
		e.showHigher(t, p, shown.ID)
	}
}

// showHigher announces the pivots one level up that a pivot with this ID makes.
func (e *Engine) showHigher(t *tier, p *pivot, id int32) {
	rules, n := &t.rules, p.Number
	t.ShownShape.Closed = p.Closed
	if rules.upgrade && p.Last-p.First >= upgradeLegs && !p.Joined {
		e.show(&t.Upgrades, n, t.origin(p).upgraded(t.On, id))
	} else if n <= t.Upgrades.Shown.end() {
		e.hide(&t.Upgrades, n)
	}
	if rules.expansion && p.Relation == Expansion && p.Closed {
		higher := p.expanded(t.origin(p), t.On, id)
		e.show(&t.Expansions, n, &higher)
	} else if n <= t.Expansions.Shown.end() {
		e.hide(&t.Expansions, n)
	}
}

// showTrends announces the trend before a pivot, if that is whole, and for the newest pivot the trend that holds it.
func (e *Engine) showTrends(t *tier, p *pivot, newest bool) {
	if e.brief {
		return
	}
	o := t.origin(p)
	if o.Trend.Number > t.Trends.Final && !o.Trend.continues(p) {
		e.showTrend(t, &o.Trend)
	}
	if newest {
		current := o.Trend
		current.take(p, o.Side, &p.Furthest)
		e.showTrend(t, &current)
		e.limit(&t.Trends, current.Number)
	}
}

func (e *Engine) showTrend(t *tier, trend *trend) {
	if shown := e.entry(&t.Trends, trend.Number, trend.From); shown != nil && (shown.ID == 0 || !trend.drawnAs(shown)) {
		trend.draw(shown, t.On)
		e.announce(shown)
	}
}

// settle announces as final whatever rests only on the turns before this one.
func (e *Engine) settle(t *tier, final int32) {
	if t.Read = final; !e.bare {
		// A pivot is not final before it is closed, or before the one before it is.
		if p := &t.Readings.at(final - 1).Pivot; p.Number > t.Pivots.Final && (p.Closed || p.Number > t.Pivots.Final+1) {
			e.settlePivots(t)
		}
	}
	if len(t.Points) > 0 && t.Points[0].Turn < final {
		e.finishPoints(&t.Points, final)
		t.open = min(t.open, len(t.Points))
	}
}

func (e *Engine) settlePivots(t *tier) {
	r, rules := t.Readings.at(t.Read-1), &t.rules
	p := &r.Pivot
	whole := p.Closed && (!rules.joinZones && !rules.joinRanges || p.First < r.Segment.Start)
	pivots := p.Number - 1
	if whole {
		pivots++
	}
	if e.brief {
		e.finish(&t.Pivots, pivots)
	} else if pivots > t.Pivots.Final {
		e.finish(&t.Pivots, pivots)
		e.finish(&t.Upgrades, pivots)
		e.finish(&t.Expansions, pivots)
		if before := &t.origin(p).Trend; whole && !before.continues(p) {
			e.finish(&t.Trends, before.Number)
		} else {
			e.finish(&t.Trends, before.Number-1)
		}
	}
}
