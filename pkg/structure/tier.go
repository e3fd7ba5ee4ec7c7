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
	Price  float64
	Range  band
	Total  effort // the gauge's, at Bar
	Peaks  peaks  // of the leg
}

// leg is a stroke or segment, as the turns at its start and end.
type leg [2]turn

// recentTurns ends with the turn being read.
type recentTurns [lookBack + 1]turn

func (r *recentTurns) now() *turn          { return &r[lookBack] }
func (r *recentTurns) ago(turns int) *turn { return &r[lookBack-turns] }
func (r *recentTurns) leg(ago int) *leg {
	return (*leg)(r[lookBack-ago-1 : lookBack-ago+1 : lookBack-ago+1])
}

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

	Finders              window[finder]
	Found                window[turn] // the segment ends that the newest finder has settled
	Settled              int32        // of those, the ones announced as final
	ShownStart, ShownEnd int32        // the turns of the unsettled segment as announced
	Warned               int32        // the latest turn that a warning named
	Splits               []int32      // the turns whose Splits is set and not yet final

	Readings window[reading]
	Origins  window[origin] // by the number of their pivot
	Read     int32          // the readings before this are final

	ShownShape shape // of the newest pivot, as announced

	Pivots, Upgrades, Expansions, Trends ledger
	Points, Ends                         []livePoint // announced and not final, in order of turn

	lazy    bool    // the finder may put off reading the newest turn
	usual   bool    // the rules are those that readNewest is written for
	wake    float64 // the newest turn can move this far before the finder need read it
	open    int     // how many of the last Points a change to the newest turn can void or confirm
	trace   func(SegmentJudgement)
	dialect *dialect
	rules   pivotDialect
	found   findings // by the latest update
}

func (t *tier) recent(n int32) *recentTurns {
	from := int(uint32(n - t.Turns.Base - lookBack))
	return (*recentTurns)(t.Turns.Items[from : from+lookBack+1 : from+lookBack+1])
}

// newest is recent for the last turn.
func (t *tier) newest() *recentTurns {
	items := t.Turns.Items
	return (*recentTurns)(items[len(items)-lookBack-1 : len(items) : len(items)])
}

// update brings everything built on a tier up to date. Its turns from changed on are new or
// different, for the reason given, and those before fixed are final.
func (e *Engine) update(t *tier, changed, fixed int32, why Reason) {
	d := &e.dialect
	t.Fixed = fixed
	if !e.options.StrokesOnly {
		resume, final, settled, redrawn := changed, fixed, int32(0), false
		if d.divides(t.On) {
			if settled, redrawn = t.findSegments(changed); d.within {
				resume, final = t.markSplits(changed, settled)
			}
		}
		e.reread(t, resume)
		if len(t.Points)+len(t.found) > 0 {
			e.showPoints(t, resume, changed, why)
			t.countOpen()
		}
		if final > t.Read {
			e.settle(t, final)
		}
		if redrawn && t.On < d.top {
			e.showSegments(t, settled)
		}
	}
	if e.options.Ends {
		e.showEnds(t, changed, why)
	}
	if fixed >= t.Tidied+tidyEvery {
		e.tidy(t)
	}
}

// divides reports whether the legs of a tier are divided into segments.
func (d *dialect) divides(on Tier) bool { return on < d.top || d.within }

// tidyEvery is the number of turns between two sweeps for what can be forgotten.
const tidyEvery = 32

// tidy forgets what no change to the turns that are not final can call for again.
func (e *Engine) tidy(t *tier) {
	if t.Tidied = t.Fixed; e.options.StrokesOnly {
		t.Read = t.Fixed
	}
	keep := t.Read - 1
	if len(t.Finders.Items) > 0 {
		f := t.Finders.at(t.Fixed - 1)
		keep = f.oldest(keep)
		t.Found.forget(f.Settled - 1)
		t.Finders.forget(t.Fixed - 1)
	}
	t.Turns.forget(keep - lookBack)
	if t.Read > 0 && len(t.Readings.Items) > 0 {
		t.Origins.forget(t.Readings.at(t.Read-1).Pivot.Number - 1)
		t.Readings.forget(t.Read - readBack)
	}
	for _, l := range t.ledgers() {
		l.Shown.forget(l.Final - 2) // a point may rest on either of the last two pivots
	}
}
