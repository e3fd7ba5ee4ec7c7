package structure

// upgradeLegs is the number of legs that raises a pivot one level (lesson 33).
const upgradeLegs = 9

// pivot is the newest pivot (中枢) of a tier as it stood after some turn.
type pivot struct {
	Number      int32 // counts from 1; 0 before the first
	First, Last int32 // turns
	Opened      int32 // the turn that completed its first three legs, or those it last absorbed
	To          int32 // the bar of Last
	Run         int32 // pivots that step the same way, this one included
	Closed      bool  // no more legs can extend it
	Left        bool  // a leg has lain wholly outside its zone
	Third       bool  // and that leg was a pull-back
	Joined      bool  // it has absorbed a later pivot
	Relation    Relation
	Zone, Outer band

	Furthest [2]extreme // of the turns after First
	Calm     [2]int32   // within it, as in effort

	// Exit is turn Last once it is closed, and the tier's first turn before any pivot.
	// Peaks are those of the legs since.
	Exit  mark
	Peaks peaks
}

// origin is what never changes about a pivot. It is kept apart so that it is not copied at every turn.
type origin struct {
	From     int32
	Side     side    // the direction of the leg that enters it
	Tip      float64 // of its first turn
	Entering move    // b: from the last turn of the pivot before to its own first
	Trend    trend   // up to the pivot before
	Previous outline
	Higher   nineLegs // valid while it has that many
}

// outline is what a pivot needs to know of the one before it.
type outline struct {
	Zone, Outer band
	First, From int32
	Run         int32
	Relation    Relation
	Side        side
}

// nineLegs is the pivot one level up that the first nine legs of a pivot make.
type nineLegs struct {
	Zone, Outer band
	To          int32
}

func (t *tier) origin(p *pivot) *origin { return t.Origins.at(p.Number) }

// readLeg takes the leg that ends at turn n into the newest pivot. It reports whether that leg is
// the first wholly outside the zone, and a pull-back.
func (p *pivot) readLeg(t *tier, recent *recentTurns, n int32, segment *segmentSoFar) (third bool) {
	now, d := recent.now(), t.dialect
	if d.measure == macdPeak {
		p.Peaks.join(&now.Peaks)
	}
	p.Furthest[now.Side&1].include(now)
	if p.Left || d.within && now.Side == segment.Side {
		return false
	}
	if now.Range.overlaps(&p.Zone, t.rules.overlap) {
		if !p.Closed {
			p.extend(t, recent, n)
		}
		return false
	}
	return p.leave(t, recent, n)
}

// leave takes in the first leg that lies wholly outside the zone, and reports whether it is a pull-back.
func (p *pivot) leave(t *tier, recent *recentTurns, n int32) bool {
	now := recent.now()
	p.Left, p.Third = true, now.Range.beyond(&p.Zone, now.Side.other(), t.rules.overlap)
	if !p.Closed {
		// The leg before this one left the zone. It is no member unless it is one of three that opened it.
		if p.Last == n-1 && p.Last > p.Opened {
			p.Last, p.To = n-2, recent.ago(2).Bar
			p.Outer = t.Readings.at(n - 2).Pivot.Outer
			p.relate(t)
		}
		p.shut(t, n)
	}
	return p.Third
}

func (x *extreme) include(t *turn) {
	if t.Tip > x.Tip {
		x.Bar, x.Tip = t.Bar, t.Tip
	}
}

// extend makes members of the legs up to turn n.
func (p *pivot) extend(t *tier, recent *recentTurns, n int32) {
	now := recent.now()
	if t.dialect.divergence.ZeroAxis {
		p.countCalm(t.Turns.at(p.Last), now)
	}
	p.Last, p.To = n, now.Bar
	if (n-p.First)&1 == 1 || p.Joined { // only odd legs set the outer range
		p.widen(t, recent, n)
	}
}

// widen takes the leg that ends at turn n into the outer range.
func (p *pivot) widen(t *tier, recent *recentTurns, n int32) {
	now := recent.now()
	p.Outer[down] = greater(p.Outer[down], now.Range[down])
	p.Outer[up] = greater(p.Outer[up], now.Range[up])
	if p.Relation != Expansion {
		p.relate(t)
	}
	if n-p.First == upgradeLegs && !p.Joined {
		t.origin(p).Higher.group(recent)
	}
}

func (p *pivot) countCalm(from, to *turn) {
	for s := range side(2) {
		p.Calm[s] += to.Total.Calm[s] - from.Total.Calm[s]
	}
}

// group takes the nine newest legs in threes. The zone is the overlap of the three ranges (lesson 54).
func (h *nineLegs) group(recent *recentTurns) {
	h.Zone, h.Outer, h.To = band{far, far}, recent.now().Range, recent.now().Bar
	for ago := 0; ago < upgradeLegs; ago += 3 {
		three := recent.ago(ago).Range
		three.widen(&recent.ago(ago + 1).Range)
		three.widen(&recent.ago(ago + 2).Range)
		h.Zone.narrow(&three)
		h.Outer.widen(&three)
	}
}

// shut closes the pivot as it stands, with turn n the newest.
func (p *pivot) shut(t *tier, n int32) {
	p.Closed = true
	p.Exit.set(t.Turns.at(p.Last))
	p.Peaks = peaks{}
	for i := p.Last + 1; t.dialect.measure == macdPeak && i <= n; i++ {
		p.Peaks.join(&t.Turns.at(i).Peaks)
	}
}

// mayOpen reports whether the three legs up to turn n are free of the newest pivot, and within one segment.
func (r *reading) mayOpen(n int32) bool {
	return r.Pivot.Closed && n-3 >= r.Pivot.Last && n-3 > r.Segment.Start
}

// open starts a pivot with the three legs up to turn n, if they overlap.
func (r *reading) open(t *tier, recent *recentTurns, n int32) {
	p, rules, a, c := &r.Pivot, &t.rules, recent.ago(2), recent.now()
	// Two pivots need a leg between them, unless they are one range cut in threes.
	adjoins := n-3 == p.Last
	if adjoins && rules.extension || t.dialect.within && c.Side == r.Segment.Side || !a.Range.overlaps(&c.Range, rules.overlap) {
		return
	}
	zone, outer := a.Range, a.Range
	zone.narrow(&c.Range)
	outer.widen(&c.Range)
	if adjoins && !zone.overlaps(&p.Zone, rules.overlap) {
		return
	}
	related := p.Number > 0 && p.First > r.Segment.Start
	if related && (rules.joinZones && zone.overlaps(&p.Zone, touching) || rules.joinRanges && outer.overlaps(&p.Outer, notTouching)) {
		p.Zone.widen(&zone)
		p.Outer.widen(&outer)
		p.Closed, p.Left, p.Third, p.Joined = false, false, false, true
	} else {
		r.succeed(t, recent, n)
		p.Zone, p.Outer = zone, outer
	}
	p.Last, p.Opened, p.To = n, n, c.Bar
	p.relate(t)
	if t.dialect.divergence.ZeroAxis {
		p.countCalm(recent.ago(3), c)
	}
	if !rules.extension {
		p.shut(t, n)
	}
}

// succeed replaces the newest pivot with one that starts three turns ago.
func (r *reading) succeed(t *tier, recent *recentTurns, n int32) {
	p, first, then := &r.Pivot, recent.ago(3), &t.Readings.at(n-3).Pivot
	pair := t.Origins.resume(p.Number + 1)
	old, o := &pair[0], &pair[1]
	o.From, o.Side, o.Tip = first.Bar, first.Side, first.Tip
	o.Trend = old.Trend
	last := &o.Previous
	last.First, last.From, last.Run, last.Relation, last.Side = p.First, old.From, p.Run, p.Relation, old.Side
	last.Zone = p.Zone
	last.Outer = p.Outer
	switch {
	case t.dialect.within:
		o.Entering = recent.leg(3).move(t.dialect)
	case then.Closed:
		o.Entering.span(&p.Exit, first, &then.Peaks, t.dialect)
	case n-3 > p.Last:
		o.Entering.span(&p.Exit, first, &first.Peaks, t.dialect)
	default:
		o.Entering = move{}
	}
	if p.Number > 0 {
		o.Trend.take(p, old.Side, &then.Furthest)
	}
	p.Number, p.First, p.Calm = p.Number+1, n-3, [2]int32{}
	p.Closed, p.Left, p.Third, p.Joined, p.Relation = false, false, false, false, NoRelation
	a, b, c := recent.ago(2), recent.ago(1), recent.now()
	p.Furthest[a.Side&1], p.Furthest[b.Side&1] = extreme{a.Bar, a.Tip}, extreme{b.Bar, b.Tip}
	p.Furthest[c.Side&1].include(c)
	r.Segment.Pivots++
}

// relations holds a pivot's relation, by whether it lies above the one before and whether below.
var relations = [2][2]Relation{{Expansion, Below}, {Above, Above}}

// relate compares the pivot with the one before. That can change until it is closed.
func (p *pivot) relate(t *tier) {
	previous, rules := &t.origin(p).Previous, &t.rules
	mine, theirs := &p.Outer, &previous.Outer
	if rules.sameLevel {
		mine, theirs = &p.Zone, &previous.Zone
	}
	if p.Number == 1 {
		p.Run = 1
		return
	}
	above, below := oneIf(mine.beyond(theirs, up, rules.overlap)), oneIf(mine.beyond(theirs, down, rules.overlap))
	p.Relation = relations[above&1][below&1]
	before := chooseInt(maskOf(p.Relation == previous.Relation), previous.Run, 1)
	p.Run = 1 + chooseInt(maskOf(p.Relation != Expansion), before, 0)
}

func (p *pivot) draw(e *Event, o *origin, on Tier) {
	e.Layer, e.On, e.Up, e.Relation = LayerPivot, on, o.Side == up, p.Relation
	e.From, e.To, e.Count = o.From, p.To, p.Last-p.First
	e.Low, e.High, e.ZD, e.ZG = p.Outer.low(), p.Outer.high(), p.Zone.low(), p.Zone.high()
}

func (p *pivot) drawnAs(e *Event) bool {
	return e.Count == p.Last-p.First && e.Relation == p.Relation && bandOf(e.Low, e.High) == p.Outer && bandOf(e.ZD, e.ZG) == p.Zone
}

// upgraded returns the pivot one level up that nine legs make.
func (o *origin) upgraded(on Tier, lower int32) *Event {
	h := &o.Higher
	return &Event{
		Layer: LayerPivot, On: on | Upgraded, Ref: lower, From: o.From, To: h.To, Count: upgradeLegs, Up: o.Side == up,
		Low: h.Outer.low(), High: h.Outer.high(), ZD: h.Zone.low(), ZG: h.Zone.high(),
	}
}

// expanded returns the pivot one level up that this and the one before make. Its zone is where their outer ranges meet.
func (p *pivot) expanded(o *origin, on Tier, lower int32) Event {
	previous, zone, outer := &o.Previous, p.Outer, p.Outer
	zone.narrow(&previous.Outer)
	outer.widen(&previous.Outer)
	return Event{
		Layer: LayerPivot, On: on | Upgraded, Ref: lower, From: previous.From, To: p.To, Count: p.Last - previous.First,
		Relation: Expansion, Up: previous.Side == up, Low: outer.low(), High: outer.high(), ZD: zone.low(), ZG: zone.high(),
	}
}
