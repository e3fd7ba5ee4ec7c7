package structure

// noFinder is the finder of a tier without turns. It is never written to.
var noFinder finder

// showSegments announces how the segments of t's legs have changed, and updates the tier they form.
func (e *Engine) showSegments(t *tier, settled int32) {
	above, count, f := &e.state.Tiers[t.On+1], t.Found.end(), &noFinder
	if len(t.Finders.Items) > 0 {
		if f = t.Finders.last(); t.Finders.end()-f.Start > segmentStall {
			e.warnOfNoSegment(t, f)
		}
	}
	t.ShownStart, t.ShownEnd, t.Settled = f.Start, f.Candidate.Number, settled
	if f.Candidate.Number > 0 {
		if count == 0 {
			f.firstTurn(t.Found.add())
		}
		f.turnAt(t.Found.add(), t, &f.Candidate)
	}
	changed := above.Fixed
	for changed < min(t.Found.end(), above.Turns.end()) && t.Found.at(changed).same(above.Turns.at(changed)) {
		changed++
	}
	if was, newest := above.Turns.end(), t.Found.end()-1; changed < max(newest+1, was) || settled > above.Fixed {
		why := e.replaceSegments(above, &t.Found, changed)
		for n := max(above.Fixed, 1); n < settled; n++ {
			e.emitSegment(above, n, Final)
		}
		if e.shortCuts && changed == newest && was <= newest+1 && newest > 0 {
			e.updateNewest(above, newest, settled, why)
		} else {
			e.update(above, changed, settled, why)
		}
	}
	t.Found.cut(count)
}

func (t *turn) same(o *turn) bool {
	return t.Bar == o.Bar && t.Below == o.Below && t.Range[down] == o.Range[down] && t.Range[up] == o.Range[up]
}

// replaceSegments makes t's turns from changed on those of want. A segment moves if it keeps its start.
func (e *Engine) replaceSegments(t *tier, want *window[turn], changed int32) (why Reason) {
	why, kept := Redrawn, changed
	if changed > 0 && changed < min(want.end(), t.Turns.end()) {
		why, kept = EndMoved, changed+1
	}
	for n := t.Turns.end() - 1; n >= max(kept, 1); n-- {
		e.emitSegment(t, n, Void).Reason = Redrawn
	}
	t.Turns.cut(kept)
	if kept > changed {
		end := t.Turns.last()
		id := end.Leg
		*end = *want.at(changed)
		end.Leg = id
		e.emitSegment(t, changed, Moved)
	}
	for n := kept; n < want.end(); n++ {
		end := t.Turns.add()
		if *end = *want.at(n); n > 0 {
			end.Leg = e.newID(LayerSegment)
			e.emitSegment(t, n, Formed)
		}
	}
	return why
}

func (e *Engine) emitSegment(t *tier, n int32, what EventType) *Event {
	segment := t.recent(n).leg(0)
	event := e.next()
	event.drawLeg(LayerSegment, what, segment)
	event.On, event.Count = t.On, segment[1].Below-segment[0].Below
	return event
}

func (e *Engine) warnOfNoSegment(t *tier, f *finder) {
	newest := t.Turns.end() - 1
	blocking := &f.Best
	if f.Stage != searching {
		blocking = &f.Candidate
	}
	if blocking.Number == 0 || newest-blocking.Number < segmentStall || t.Warned == blocking.Number {
		return
	}
	t.Warned = blocking.Number
	e.emit(&Event{
		Layer: LayerStall, ID: e.newID(LayerStall), Reason: NoSegment, On: t.On + 1,
		From: t.Turns.at(blocking.Number).Bar, To: e.now, Price: f.Side.facing(blocking.Tip), Count: newest - blocking.Number,
	}, Formed)
}
