package structure

// upgradeLegs is the number of legs that raises a pivot one level (lesson 33).
const upgradeLegs = 9

// pivot is the newest pivot (中枢) of a tier as it stood after some turn.
type pivot struct {
	Number      int32 // counts from 1; 0 before the first
	First, Last int32 // turns
	From, To    int32 // their bars
	Zone, Outer band
	Side        side // the direction of the leg that enters it
	Closed      bool // no more legs can extend it
	Left        bool // a leg has lain wholly outside its zone
	Third       bool // and that leg made a third-class point
	Joined      bool // it has absorbed a later pivot
	Relation    Relation
	Run         int32 // pivots that step the same way, this one included

	// What it was before its newest leg, which is no member if the next one stays outside.
	EarlierTo    int32
	EarlierOuter band

	Higher band // the zone one level up, once it has nine legs
	Group  band // the range of the group of three legs now being filled

	Previous outline // of the pivot before

	Entering move       // b: from the last turn of the pivot before to First
	Leaving  move       // c: from Last to the newest turn, once closed
	Calm     [2]int32   // within it, as in effort
	Reach    [2]extreme // of the turns after First, up to three turns ago
	Origin   float64    // the tip of First
}

// outline is what a pivot needs to know of the one before it.
type outline struct {
	Zone, Outer band
	First, From int32
	Run         int32
	Relation    Relation
	Side        side
}

// extreme is the furthest turn on one side. Bar is 0 for none, since no turn is on the first bar.
type extreme struct {
	Bar int32
	Tip float64
}

func (x *extreme) include(t *turn) {
	if x.Bar == 0 || t.Tip > x.Tip {
		*x = extreme{t.Bar, t.Tip}
	}
}

// readPivot takes the leg that ends at turn n into the newest pivot, or opens another with it.
// It reports whether that leg is the first wholly outside the zone, on the side it came from.
func (r *reading) readPivot(t *tier, n int32, d *dialect) (third bool) {
	p, rules, now := &r.Pivot, &d.pivots[t.On], t.Turns.at(n)
	counts := !d.within || now.Side != r.Segment.Side
	if n > 3 {
		lagging := t.Turns.at(n - 3)
		if p.Number > 0 {
			p.Reach[lagging.Side&1].include(lagging)
		}
		if n-3 > p.Last && p.Closed {
			r.Approach.extend(&lagging.Move, d)
		}
	}
	if p.Closed {
		p.Leaving.extend(&now.Move, d)
	}
	if p.Number > 0 && !p.Left && counts {
		if !now.Range.overlaps(&p.Zone, rules.touching) {
			third = now.Range.beyond(&p.Zone, now.Side.other(), rules.touching)
			p.Left, p.Third = true, third
			p.close(t, n, d)
		} else if !p.Closed {
			p.extend(t, n, d)
		}
	}
	if counts && (p.Number == 0 || p.Closed) && n-3 >= r.nextFirst() {
		p.relate(rules)
		r.open(t, n, d)
	}
	p.relate(rules)
	return third
}

// nextFirst returns the earliest turn at which another pivot may start.
func (r *reading) nextFirst() int32 {
	return max(r.Pivot.Last, r.Segment.Start+1)
}

func (p *pivot) extend(t *tier, n int32, d *dialect) {
	p.EarlierTo, p.EarlierOuter = p.To, p.Outer
	for p.Last < n {
		p.admit(t.Turns.at(p.Last+1), d.divergence.ZeroAxis)
	}
}

// admit makes the leg that ends at this turn a member.
func (p *pivot) admit(end *turn, countCalm bool) {
	p.Last, p.To = p.Last+1, end.Bar
	legs := p.Last - p.First
	if legs&1 == 1 {
		p.Outer.widen(&end.Range)
	}
	if countCalm {
		p.Calm[down] += end.Move.Effort.Calm[down]
		p.Calm[up] += end.Move.Effort.Calm[up]
	}
	if legs > upgradeLegs {
		return
	}
	// The zone one level up is the overlap of the first three groups of three legs (lesson 54).
	if legs%3 == 1 {
		p.Group = end.Range
	} else {
		p.Group.widen(&end.Range)
	}
	switch legs {
	case 3:
		p.Higher = p.Group
	case 6, upgradeLegs:
		p.Higher.narrow(&p.Group)
	}
}

// close ends the pivot because leg n lies outside it. The leg before that left the zone, and is
// no member unless it is one of the first three.
func (p *pivot) close(t *tier, n int32, d *dialect) {
	if p.Closed {
		return
	}
	if p.Last == n-1 && p.Last-p.First > 3 && p.EarlierTo != 0 {
		p.Last, p.To, p.Outer = p.Last-1, p.EarlierTo, p.EarlierOuter
	}
	p.shut(t, n, d)
}

// shut closes the pivot as it stands, with turn n the newest.
func (p *pivot) shut(t *tier, n int32, d *dialect) {
	p.Closed, p.Leaving = true, move{}
	for i := p.Last + 1; i <= n; i++ {
		p.Leaving.extend(&t.Turns.at(i).Move, d)
	}
}

// open starts a pivot with the three legs up to turn n, if they overlap.
func (r *reading) open(t *tier, n int32, d *dialect) {
	old, rules := &r.Pivot, &d.pivots[t.On]
	first, a, b, c := t.Turns.at(n-3), t.Turns.at(n-2), t.Turns.at(n-1), t.Turns.at(n)
	if !a.Range.overlaps(&c.Range, rules.touching) {
		return
	}
	zone, outer := a.Range, a.Range
	zone.narrow(&c.Range)
	outer.widen(&c.Range)
	related := old.Number > 0 && (!d.within || old.First > r.Segment.Start)
	if n-3 == old.Last && (rules.extension || !zone.overlaps(&old.Zone, rules.touching)) {
		return // two pivots need a leg between them, unless they are one range cut in threes
	}
	if related && (rules.joinZones && zone.overlaps(&old.Zone, true) || rules.joinRanges && outer.overlaps(&old.Outer, false)) {
		old.Zone.widen(&zone)
		old.Outer.widen(&outer)
		old.Last, old.To, old.EarlierTo = n, c.Bar, 0
		old.Closed, old.Left, old.Third, old.Joined = false, false, false, true
		r.Approach = move{}
		return
	}
	if old.Number > 0 {
		r.Trend = r.Trend.with(old, &old.Reach)
	}
	p := old
	*p = pivot{
		Number: old.Number + 1, First: n - 3, Last: n - 3, From: first.Bar, Zone: zone, Outer: outer,
		Side: first.Side, Entering: r.Approach, Origin: first.Tip,
		Previous: outline{old.Zone, old.Outer, old.First, old.From, old.Run, old.Relation, old.Side},
	}
	if d.within {
		p.Entering = first.Move
	}
	r.Approach = move{}
	r.Segment.Pivots++
	for _, end := range [...]*turn{a, b, c} {
		p.admit(end, d.divergence.ZeroAxis)
	}
	if !rules.extension {
		p.shut(t, n, d)
	}
}

// relate compares the pivot with the one before. That can change until it is closed.
func (p *pivot) relate(rules *pivotDialect) {
	mine, theirs := &p.Outer, &p.Previous.Outer
	if rules.sameLevel {
		mine, theirs = &p.Zone, &p.Previous.Zone
	}
	p.Run = 2
	switch {
	case p.Number < 2:
		p.Run = 1
	case mine.beyond(theirs, up, rules.touching):
		p.Relation = Above
	case mine.beyond(theirs, down, rules.touching):
		p.Relation = Below
	default:
		p.Relation, p.Run = Expansion, 1
	}
	if p.Run == 2 && p.Relation == p.Previous.Relation {
		p.Run = p.Previous.Run + 1
	}
}

func (p *pivot) event(on Tier) Event {
	return Event{
		Layer: LayerPivot, On: on, From: p.From, To: p.To, Count: p.Last - p.First, Up: p.Side == up, Relation: p.Relation,
		Low: p.Outer.low(), High: p.Outer.high(), ZD: p.Zone.low(), ZG: p.Zone.high(),
	}
}

// upgraded returns the pivot one level up that nine legs make.
func (p *pivot) upgraded(on Tier) Event {
	event := p.event(on | Upgraded)
	event.Relation, event.ZD, event.ZG = NoRelation, p.Higher.low(), p.Higher.high()
	return event
}

// expanded returns the pivot one level up that this and the one before make. Its zone is where their outer ranges meet.
func (p *pivot) expanded(on Tier) Event {
	zone, outer := p.Outer, p.Outer
	zone.narrow(&p.Previous.Outer)
	outer.widen(&p.Previous.Outer)
	return Event{
		Layer: LayerPivot, On: on | Upgraded, From: p.Previous.From, To: p.To, Count: p.Last - p.Previous.First, Relation: Expansion,
		Up: p.Previous.Side == up, Low: outer.low(), High: outer.high(), ZD: zone.low(), ZG: zone.high(),
	}
}
