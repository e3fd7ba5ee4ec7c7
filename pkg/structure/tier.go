package structure

// lookBack is how many turns before the one it is reading a rule may look at. A tier starts with that many blank ones.
const lookBack = upgradeLegs

// turn is the end of a leg, which is a stroke or a segment, with what the layers above need to know of that leg.
type turn struct {
	Bar    int32
	Leg    int32 // the leg's ID
	Below  int32 // its number in the tier below
	Side   side
	Splits bool    // a segment of these legs ends here, at least for now; kept only for pivots within segments
	Tip    float64 // its price, facing outward
	Range  band
	Move   move
}

func (t *turn) price() float64 { return t.Side.facing(t.Tip) }

// recentTurns ends with the turn being read.
type recentTurns [lookBack + 1]turn

func (r *recentTurns) now() *turn          { return &r[lookBack] }
func (r *recentTurns) ago(turns int) *turn { return &r[lookBack-turns] }

// tier holds the legs of one size and everything built on them.
//
// Each layer above the legs is a fold over the turns, with its state kept after every turn that is
// not final. When turns change, the folds resume from the last unchanged one, and what they now
// show is compared with what has been announced.
type tier struct {
	On     Tier
	Turns  window[turn]
	Fixed  int32 // the turns before this are final
	Tidied int32 // what Fixed was at the last tidy

	Finders window[finder]
	Found   window[turn] // the segment ends that the newest finder has settled
	Warned  int32        // the latest turn that a warning named
	Splits  []int32      // the turns whose Splits is set and not yet final

	Readings window[reading]
	Origins  window[origin] // by the number of their pivot
	Read     int32          // the readings before this are final

	// Clock issues the stamps by which a fold marks a change, so that most updates compare nothing else.
	Clock                                              uint32
	SegmentStamp, PivotStamp, UpgradeStamp, TrendStamp uint32 // of what has been announced

	Pivots, Upgrades, Expansions, Trends ledger
	Points, Ends                         []livePoint // announced and not final, in order of turn
	Exposed                              band        // the price that voids those on the newest turn
}

func (t *tier) tick() uint32 {
	t.Clock++
	return t.Clock
}

func (t *tier) recent(n int32) *recentTurns {
	return (*recentTurns)(t.Turns.Items[n-t.Turns.Base-lookBack:])
}

// update brings everything built on a tier up to date. Its turns from changed on are new or
// different, for the reason given, and those before fixed are final.
func (e *Engine) update(on Tier, changed, fixed int32, why Reason) {
	t, d := &e.state.Tiers[on], &e.dialect
	t.Fixed = fixed
	resume, final, settled := changed, fixed, int32(0)
	divides := !e.options.StrokesOnly && (on < d.top || d.within)
	if divides {
		settled = t.findSegments(changed, d)
		if d.within {
			resume, final = t.markSplits(changed, settled)
		}
	}
	e.found = e.found[:0]
	if !e.options.StrokesOnly {
		e.reread(t, resume)
	}
	e.showPoints(t, resume, changed, why)
	if final > t.Read {
		e.settle(t, final)
	}
	if e.options.Ends {
		e.finishPoints(&t.Ends, fixed)
	}
	t.expose()
	if divides && on < d.top && len(t.Finders.Items) > 0 {
		f := t.Finders.last()
		if f.Stamp != t.SegmentStamp || settled > e.state.Tiers[on+1].Fixed {
			e.showSegments(t, f, settled)
		} else if t.Turns.end()-f.Start > segmentStall {
			e.warnOfNoSegment(t, f)
		}
	} else if divides && on < d.top {
		e.showSegments(t, &finder{}, 0)
	}
	if fixed >= t.Tidied+tidyEvery {
		t.tidy(final, divides)
	}
}

// tidyEvery is the number of turns between two sweeps for what can be forgotten.
const tidyEvery = 16

// tidy forgets what no change to the turns that are not final can call for again.
func (t *tier) tidy(final int32, divides bool) {
	t.Tidied = t.Fixed
	keep := min(t.Fixed, final) - 1
	if divides {
		f := t.Finders.at(t.Fixed - 1)
		keep = f.oldest(keep)
		t.Found.forget(f.Settled - 1)
		t.Finders.forget(t.Fixed - 1)
	}
	t.Turns.forget(keep - lookBack)
	if final > 0 && len(t.Readings.Items) > 0 {
		t.Origins.forget(t.Readings.at(final-1).Pivot.Number - 1)
		t.Readings.forget(final - 1)
	}
	for _, l := range t.ledgers() {
		l.Shown.forget(l.Final - 2) // a point may rest on either of the last two pivots
	}
}

// findSegments runs the finder over the changed turns. It returns how many segment ends are final.
func (t *tier) findSegments(changed int32, d *dialect) (settled int32) {
	t.Finders.cut(changed)
	for n := changed; n < t.Turns.end(); n++ {
		f := t.Finders.add()
		if n > 0 {
			*f = *t.Finders.at(n - 1)
		} else {
			f.Settled = 0
		}
		f.read(t, n, d)
	}
	if t.Turns.end() == 0 {
		return 0
	}
	t.Found.cut(t.Finders.last().Settled)
	if t.On == OnStroke {
		// The first stroke end that is not final can only move outward, which undoes no verdict.
		return t.Finders.at(t.Fixed).Settled
	}
	if t.Fixed == 0 {
		return 0
	}
	return t.Finders.at(t.Fixed - 1).Settled
}

// markSplits flags the turns at which segments end, taking the unsettled segment to end at its
// extreme so far, and likewise the one after it. It returns the first turn whose reading is out of
// date, and the first whose reading is not final.
func (t *tier) markSplits(changed, settled int32) (resume, final int32) {
	var buffer [8]int32
	splits := buffer[:0]
	for n := t.Found.Base; n < t.Found.end(); n++ {
		if below := t.Found.at(n).Below; below >= t.Read && below > 0 {
			splits = append(splits, below)
		}
	}
	if t.Turns.end() > 0 {
		splits = t.Finders.at(t.Turns.end() - 1).guesses(splits)
	}
	resume = changed
	for i := range max(len(splits), len(t.Splits)) {
		if i < len(splits) && (i >= len(t.Splits) || splits[i] != t.Splits[i]) {
			resume = min(resume, splits[i])
		}
		if i < len(t.Splits) && (i >= len(splits) || splits[i] != t.Splits[i]) {
			resume = min(resume, t.Splits[i])
		}
	}
	for _, n := range t.Splits {
		if n < changed {
			t.Turns.at(n).Splits = false
		}
	}
	if settled > 0 {
		final = t.Found.at(settled-1).Below + 1
	}
	t.Splits = t.Splits[:0]
	for _, n := range splits {
		t.Turns.at(n).Splits = true
		if n >= final {
			t.Splits = append(t.Splits, n)
		}
	}
	return resume, final
}

// guesses appends the turns at which the unsettled segments are taken to start and end.
func (f *finder) guesses(turns []int32) []int32 {
	if f.Settled == 0 && f.Start > 0 {
		turns = append(turns, f.Start)
	}
	switch {
	case f.Stage != searching && f.Candidate.Number != f.Best.Number:
		return append(turns, f.Candidate.Number)
	case f.Trough > 0:
		return append(turns, f.Best.Number, f.Trough)
	case f.Best.Number > 0:
		return append(turns, f.Best.Number)
	}
	return turns
}

// showSegments announces how the segments of t's legs have changed, and updates the tier they form.
func (e *Engine) showSegments(t *tier, f *finder, settled int32) {
	above, count := &e.state.Tiers[t.On+1], t.Found.end()
	t.SegmentStamp = f.Stamp
	if f.Candidate.Number > 0 {
		if count == 0 {
			*t.Found.add() = f.firstTurn()
		}
		f.turnAt(t.Found.add(), &f.Candidate, &e.dialect)
	}
	changed := above.Fixed
	for changed < min(t.Found.end(), above.Turns.end()) && t.Found.at(changed).same(above.Turns.at(changed)) {
		changed++
	}
	if changed < max(t.Found.end(), above.Turns.end()) || settled > above.Fixed {
		why := e.replaceSegments(above, &t.Found, changed)
		for n := max(above.Fixed, 1); n < settled; n++ {
			e.emitSegment(above, n, Final)
		}
		e.update(above.On, changed, settled, why)
	}
	t.Found.cut(count)
}

func (t *turn) same(o *turn) bool {
	return t.Bar == o.Bar && t.Below == o.Below && t.Range == o.Range && t.Move.Effort.Force == o.Move.Effort.Force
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
	for n := changed; n < want.end(); n++ {
		if n < kept {
			id := t.Turns.at(n).Leg
			*t.Turns.at(n) = *want.at(n)
			t.Turns.at(n).Leg = id
			e.emitSegment(t, n, Moved)
		} else if *t.Turns.add() = *want.at(n); n > 0 {
			t.Turns.at(n).Leg = e.newID(LayerSegment)
			e.emitSegment(t, n, Formed)
		}
	}
	return why
}

func (e *Engine) emitSegment(t *tier, n int32, what Type) *Event {
	from, to := t.Turns.at(n-1), t.Turns.at(n)
	event := e.next()
	event.setLeg(t.On, from, to)
	event.Layer, event.Type, event.ID, event.Count = LayerSegment, what, to.Leg, to.Below-from.Below
	return event
}

func (e *Event) setLeg(on Tier, from, to *turn) {
	e.On, e.Up = on, to.Side == up
	e.From, e.To, e.FromPrice, e.Price = from.Bar, to.Bar, from.price(), to.price()
	e.Low, e.High = to.Range.low(), to.Range.high()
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
		From: blocking.Bar, To: e.now, Price: f.Side.facing(blocking.Tip), Count: newest - blocking.Number,
	}, Formed)
}
