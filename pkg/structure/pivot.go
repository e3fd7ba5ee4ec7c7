package structure

import "math"

// upgradeLegs is the number of legs that raises a pivot one level (lesson 33).
const upgradeLegs = 9

// pivot is the newest pivot (中枢) of a tier as it stood after some turn.
type pivot struct {
	Number      int32 // counts from 1; 0 before the first
	First, Last int32 // turns
	Opened      int32 // the turn that completed its first three legs, or those it last absorbed
	To          int32 // the bar of Last
	Zone, Outer band
	Closed      bool // no more legs can extend it
	Left        bool // a leg has lain wholly outside its zone
	Third       bool // and that leg was a pull-back
	Joined      bool // it has absorbed a later pivot
	Relation    Relation
	Run         int32 // pivots that step the same way, this one included

	Stamp uint32 // changes with anything that is drawn, other than how far it and its trend reach

	// EarlierOuter is Outer before the newest leg, which is no member if the next one stays outside.
	EarlierOuter band

	Leaving  move       // c: from Last to the newest turn, once closed
	Calm     [2]int32   // within it, as in effort
	Furthest [2]extreme // of the turns after First
	Reach    [2]extreme // the same up to three turns ago, where the next pivot would start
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
func (r *reading) readLeg(t *tier, recent *recentTurns, n int32, d *dialect) (third bool) {
	p, now, lagging := &r.Pivot, recent.now(), recent.ago(3)
	if p.Number == 0 {
		r.Approach.extend(&lagging.Move, d)
		return false
	}
	p.Reach[lagging.Side&1].include(lagging)
	p.Furthest[now.Side&1].include(now)
	if p.Closed {
		p.Leaving.extend(&now.Move, d)
		if n-3 > p.Last {
			r.Approach.extend(&lagging.Move, d)
		}
	}
	if p.Left || d.within && now.Side == r.Segment.Side {
		return false
	}
	rules := &d.pivots[t.On]
	if now.Range.overlaps(&p.Zone, rules.touching) {
		if !p.Closed {
			p.extend(t, recent, n, d)
		}
		return false
	}
	p.Left, p.Third = true, now.Range.beyond(&p.Zone, now.Side.other(), rules.touching)
	if !p.Closed {
		// The leg before this one left the zone. It is no member unless it is one of three that opened it.
		if p.Last == n-1 && p.Last > p.Opened {
			p.Last, p.To, p.Outer = n-2, recent.ago(2).Bar, p.EarlierOuter
			p.relate(t, rules)
		}
		p.shut(t, n, d)
	}
	return p.Third
}

func (x *extreme) include(t *turn) {
	further := maskOf(t.Tip > x.Tip)
	x.Bar, x.Tip = chooseInt(further, t.Bar, x.Bar), choose(further, t.Tip, x.Tip)
}

// extend makes members of the legs up to turn n.
func (p *pivot) extend(t *tier, recent *recentTurns, n int32, d *dialect) {
	now := recent.now()
	if d.divergence.ZeroAxis {
		p.countCalm(t, p.Last, n)
	}
	p.Last, p.To, p.EarlierOuter = n, now.Bar, p.Outer
	legs := n - p.First
	counts := -int64(legs&1) | maskOf(p.Joined) // only odd legs set the outer range
	p.Outer[down] = choose(counts&maskOf(now.Range[down] > p.Outer[down]), now.Range[down], p.Outer[down])
	p.Outer[up] = choose(counts&maskOf(now.Range[up] > p.Outer[up]), now.Range[up], p.Outer[up])
	if p.Relation != Expansion {
		p.relate(t, &d.pivots[t.On])
	}
	if legs == upgradeLegs && !p.Joined {
		t.origin(p).Higher.group(recent)
		p.Stamp = t.tick()
	}
}

func (p *pivot) countCalm(t *tier, from, to int32) {
	for n := from + 1; n <= to; n++ {
		calm := t.Turns.at(n).Move.Effort.Calm
		p.Calm[down], p.Calm[up] = p.Calm[down]+calm[down], p.Calm[up]+calm[up]
	}
}

// group takes the nine newest legs in threes. The zone is the overlap of the three ranges (lesson 54).
func (h *nineLegs) group(recent *recentTurns) {
	h.Zone, h.Outer, h.To = unlimited, recent.now().Range, recent.now().Bar
	for ago := 0; ago < upgradeLegs; ago += 3 {
		three := recent.ago(ago).Range
		three.widen(&recent.ago(ago + 1).Range)
		three.widen(&recent.ago(ago + 2).Range)
		h.Zone.narrow(&three)
		h.Outer.widen(&three)
	}
}

// shut closes the pivot as it stands, with turn n the newest.
func (p *pivot) shut(t *tier, n int32, d *dialect) {
	p.Closed, p.Leaving, p.Stamp = true, move{}, t.tick()
	for i := p.Last + 1; i <= n; i++ {
		p.Leaving.extend(&t.Turns.at(i).Move, d)
	}
}

// open starts a pivot with the three legs up to turn n, if they overlap and are free.
func (r *reading) open(t *tier, recent *recentTurns, n int32, d *dialect) {
	p, rules, a, c := &r.Pivot, &d.pivots[t.On], recent.ago(2), recent.now()
	if n-3 < max(p.Last, r.Segment.Start+1) || d.within && c.Side == r.Segment.Side || !a.Range.overlaps(&c.Range, rules.touching) {
		return
	}
	zone, outer := a.Range, a.Range
	zone.narrow(&c.Range)
	outer.widen(&c.Range)
	if n-3 == p.Last && (rules.extension || !zone.overlaps(&p.Zone, rules.touching)) {
		return // two pivots need a leg between them, unless they are one range cut in threes
	}
	related := p.Number > 0 && p.First > r.Segment.Start
	if related && (rules.joinZones && zone.overlaps(&p.Zone, true) || rules.joinRanges && outer.overlaps(&p.Outer, false)) {
		p.Zone.widen(&zone)
		p.Outer.widen(&outer)
		p.Closed, p.Left, p.Third, p.Joined = false, false, false, true
	} else {
		r.succeed(t, recent, n, d)
		p.Zone, p.Outer = zone, outer
	}
	p.Last, p.Opened, p.To, p.Stamp, r.Approach = n, n, c.Bar, t.tick(), move{}
	p.relate(t, rules)
	if d.divergence.ZeroAxis {
		p.countCalm(t, n-3, n)
	}
	if !rules.extension {
		p.shut(t, n, d)
	}
}

// succeed replaces the newest pivot with one that starts three turns ago.
func (r *reading) succeed(t *tier, recent *recentTurns, n int32, d *dialect) {
	p, first := &r.Pivot, recent.ago(3)
	t.Origins.cut(p.Number + 1)
	o := t.Origins.add()
	old := t.origin(p)
	o.From, o.Side, o.Tip, o.Entering, o.Trend = first.Bar, first.Side, first.Tip, r.Approach, old.Trend
	o.Previous = outline{p.Zone, p.Outer, p.First, old.From, p.Run, p.Relation, old.Side}
	if d.within {
		o.Entering = first.Move
	}
	if p.Number > 0 {
		o.Trend.take(p, old.Side, &p.Reach)
	}
	none := [2]extreme{{Tip: -math.MaxFloat64}, {Tip: -math.MaxFloat64}}
	*p = pivot{Number: p.Number + 1, First: n - 3, Furthest: none, Reach: none}
	for ago := 2; ago >= 0; ago-- {
		p.Furthest[recent.ago(ago).Side&1].include(recent.ago(ago))
	}
	r.Segment.Pivots++
}

// relate compares the pivot with the one before. That can change until it is closed.
func (p *pivot) relate(t *tier, rules *pivotDialect) {
	previous, was := &t.origin(p).Previous, p.Relation
	mine, theirs := &p.Outer, &previous.Outer
	if rules.sameLevel {
		mine, theirs = &p.Zone, &previous.Zone
	}
	switch {
	case p.Number == 1:
		p.Run = 1
	case mine.beyond(theirs, up, rules.touching):
		p.Relation, p.Run = Above, 2
	case mine.beyond(theirs, down, rules.touching):
		p.Relation, p.Run = Below, 2
	default:
		p.Relation, p.Run = Expansion, 1
	}
	if p.Run == 2 && p.Relation == previous.Relation {
		p.Run = previous.Run + 1
	}
	if p.Relation != was {
		p.Stamp = t.tick()
	}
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
