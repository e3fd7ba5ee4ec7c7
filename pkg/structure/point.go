package structure

// reading is the pivots, trends and points of a tier as they stood after some turn. It depends on
// that turn and earlier ones only, so when a turn changes, reading resumes from the turn before.
//
// The rules for points are written for buys, at the end of a falling leg. A turn's Tip faces
// outward, so "below" is "greater", and the same code serves sells.
type reading struct {
	Pivot   pivot
	Chains  [2]chain
	Segment segmentSoFar
}

// readBack is how many of the readings before it a reading may look at.
const readBack = 3

// segmentSoFar is the segment that holds the newest leg, where pivots are built within segments.
type segmentSoFar struct {
	Start  int32
	Side   side
	Pivots int32
	// Behind is the last pivot of the segment before, until a pull-back has stayed clear of it.
	Behind     int32
	BehindZone band
}

// chain follows one side from a first-class point through the second class and its look-alikes.
type chain struct {
	Tip      float64 // of the first point
	Height   float64 // of the leg that rose from it
	Second   band    // the range of the second point's leg
	Next     Kind    // Buy2, Buy2s, or NoKind if the chain is broken
	Intact   bool    // there was a first point, and no turn has passed it; kept for third_needs_first
	Narrowed bool    // Second has been cut to its overlap with the first look-alike
}

// finding is a point that a reading has found.
type finding struct {
	turn  int32
	kind  Kind
	pivot int32 // its number, or 0
	zone  band
	comparison
}

// findings must have room for mostFindings more before a turn is read.
type findings []finding

// mostFindings is the most that one turn can bring: one of each class, a second of the third, and one on the same level.
const mostFindings = 5

// add notes a point at turn n, which rests on no pivot.
func (list *findings) add(n int32, kind Kind, c comparison) *finding {
	at := len(*list)
	*list = (*list)[:at+1]
	f := &(*list)[at]
	*f = finding{turn: n, kind: kind, comparison: c}
	return f
}

func (f *finding) restOn(pivot int32, zone *band) {
	f.pivot = pivot
	f.zone = *zone
}

// start makes r the reading of a tier's first turn.
func (r *reading) start(t *tier) {
	first := t.Turns.at(0)
	*r = reading{Pivot: pivot{Closed: true, Left: true}, Segment: segmentSoFar{Side: first.Side.other()}}
	r.Pivot.Exit.set(first)
	t.Origins.cut(0)
	*t.Origins.add() = origin{Trend: trend{To: first.Bar, End: first.Price}}
}

// read makes the second of a pair the reading after turn n, from the first, and adds the points at
// that turn to the tier's findings.
func (t *tier) read(pair *[2]reading, recent *recentTurns, n int32) {
	r, p, now, d := &pair[1], &pair[1].Pivot, recent.now(), t.dialect
	// Parts this small are copied without a loop.
	*p = pair[0].Pivot
	r.Chains = pair[0].Chains
	r.Segment = pair[0].Segment

	isFirst := now.Tip >= recent.ago(2).Tip && n > 2 && r.firstClass(t, recent, n)
	chain := &r.Chains[now.Side&1]
	if d.point.ThirdNeedsFirst && now.Tip > chain.Tip {
		chain.Intact = false
	}
	if chain.Next != NoKind || !d.point.SecondNeedsFirst {
		chain.secondClass(t, recent, n)
	}
	if p.readLeg(t, recent, n, &r.Segment) && (!d.point.ThirdNeedsFirst || chain.Intact && (!d.firstAtSegmentEnd || r.Segment.Pivots == 1)) {
		t.found.add(n, now.Side.kind(Buy3), comparison{}).restOn(p.Number, &p.Zone)
		r.Segment.Behind = 0
	}
	if r.mayOpen(n) {
		r.open(t, recent, n)
	}
	if r.Segment.Behind != 0 {
		r.thirdBehind(t, now, n)
	}
	if t.rules.sameLevel && n > 2 {
		t.sameLevelPoint(recent, n)
	}
	if isFirst {
		chain.Next, chain.Tip, chain.Intact = Buy2, now.Tip, true
	}
	if now.Splits {
		r.split(t, now, n, isFirst)
	}
}

// firstClass judges a low that is no higher than the one before, and reports whether it ends a
// trend or consolidation divergence. The leg that falls to it has not been read yet.
func (r *reading) firstClass(t *tier, recent *recentTurns, n int32) bool {
	now, p, d := recent.now(), &r.Pivot, t.dialect
	if d.firstAtSegmentEnd && (!now.Splits || int(r.Segment.Pivots) < d.point.FirstPivots) ||
		!d.firstAtSegmentEnd && now.Tip == recent.ago(2).Tip {
		return false
	}
	if (d.firstAtSegmentEnd || p.steps(now.Side, d.point.FirstPivots)) && p.isLeftBy(t, now, n) && p.diverges(t, recent, n) {
		return true
	}
	if d.firstAtSegmentEnd && p.Last == n-1 {
		return false // the segment's last leg left a pivot, and was judged against the leg that entered it
	}
	c, weakens := recent.weakens(d)
	if weakens {
		t.found.add(n, now.Side.kind(Buy1p), c)
	}
	return weakens
}

// diverges judges the move that leaves p and ends at turn n against the one that entered it.
func (p *pivot) diverges(t *tier, recent *recentTurns, n int32) bool {
	now, leaving := recent.now(), move{}
	if tallest := p.Peaks; p.Closed {
		tallest.join(&now.Peaks)
		leaving.span(&p.Exit, now, &tallest, t.dialect)
	} else {
		leaving = recent.leg(0).move(t.dialect)
	}
	c, ok := weaker(&leaving, &t.origin(p).Entering, p.Calm[now.Side&1], now.Side, t.dialect)
	if ok {
		t.found.add(n, now.Side.kind(Buy1), c).restOn(p.Number, &p.Zone)
	}
	return ok
}

// weakens compares the newest leg with the one two before.
func (r *recentTurns) weakens(d *dialect) (comparison, bool) {
	s := r.now().Side
	if d.byArea {
		return d.lesserArea(r.leg(0).area(s), r.leg(2).area(s))
	}
	later, between, earlier := r.leg(0).move(d), r.leg(1), r.leg(2).move(d)
	return weaker(&later, &earlier, between[1].Total.Calm[s&1]-between[0].Total.Calm[s&1], s, d)
}

// steps reports whether p is the last of at least this many pivots that step in direction s.
func (p *pivot) steps(s side, least int) bool {
	return int(p.Run) >= least && (least == 1 || (p.Relation == Above) == (s == up))
}

// isLeftBy reports whether a leg that makes a new low does so below p and every turn since p began.
func (p *pivot) isLeftBy(t *tier, now *turn, n int32) bool {
	s, d := now.Side, t.dialect
	switch {
	case p.Number == 0, d.divergence.NeedsThird && !p.Third:
		return false
	case d.firstAtSegmentEnd:
		return p.Last == n-1 && now.Tip >= p.Outer[s&1] && now.Tip > p.Zone[s&1]
	}
	return now.Tip > p.Furthest[s&1].Tip && (t.origin(p).Side != s || now.Tip > t.origin(p).Tip)
}

// secondClass judges turn n as the next link in the chain.
func (c *chain) secondClass(t *tier, recent *recentTurns, n int32) {
	now, top, d := recent.now(), recent.ago(1), t.dialect
	if c.Next == NoKind && !d.firstAtSegmentEnd && n > 3 && recent.ago(2).Tip > recent.ago(4).Tip {
		c.Next, c.Tip, c.Intact = Buy2, recent.ago(2).Tip, false // a new low stands in for the first point
	}
	if c.Next == NoKind {
		return
	}
	kind := c.Next
	fresh := maskOf(kind == Buy2) // the second point sets what its look-alikes are measured by
	c.Height = choose(fresh, top.Tip+c.Tip, c.Height)
	c.Second[down], c.Second[up] = choose(fresh, now.Range[down], c.Second[down]), choose(fresh, now.Range[up], c.Second[up])
	// The depth is measured from the top of the first rise, so that a limit of 1 means "above the first point".
	depth := c.Height + (now.Tip - c.Tip)
	holds := now.Tip-c.Tip < (d.point.Retracement-1)*c.Height
	if !holds || oneIf(kind == Buy2s)&^oneIf(now.Range.overlaps(&c.Second, t.rules.overlap)) != 0 {
		c.Next = NoKind
		return
	}
	if c.Next = Buy2s; d.firstAtSegmentEnd {
		if kind == Buy2s && !c.Narrowed {
			c.Second.narrow(&now.Range)
		}
		c.Narrowed = kind == Buy2s
	}
	t.found.add(n, now.Side.kind(kind), comparison{depth, c.Height})
}

// thirdBehind finds the first pull-back of a segment that stays clear of the last pivot of the segment before.
func (r *reading) thirdBehind(t *tier, now *turn, n int32) {
	segment := &r.Segment
	switch {
	case now.Side == segment.Side:
	case segment.Pivots > 1 || segment.Pivots == 1 && r.Pivot.Closed:
		segment.Behind = 0
	case now.Range.beyond(&segment.BehindZone, segment.Side, t.rules.overlap):
		if !t.dialect.point.ThirdNeedsFirst || r.Chains[now.Side&1].Intact {
			t.found.add(n, now.Side.kind(Buy3), comparison{}).restOn(segment.Behind, &segment.BehindZone)
		}
		segment.Behind = 0
	}
}

// sameLevelPoint compares leg n with the one two before, as lessons 38 and 39 do: it is a buy if
// it makes no new low, or makes one more weakly.
func (t *tier) sameLevelPoint(recent *recentTurns, n int32) {
	now, before := recent.now(), recent.ago(2)
	c, diverges := recent.weakens(t.dialect)
	if now.Tip <= before.Tip || diverges {
		t.found.add(n, now.Side.kind(BuySame), c)
	}
}

// split ends the segment at turn n, and with it the newest pivot.
func (r *reading) split(t *tier, now *turn, n int32, isPoint bool) {
	p, d := &r.Pivot, t.dialect
	next := segmentSoFar{Start: n, Side: now.Side.other()}
	if r.Segment.Pivots > 0 {
		next.Behind, next.BehindZone = p.Number, p.Zone
		if !p.Closed {
			p.shut(t, n)
		}
		p.Left = true
	}
	r.Segment = next
	if d.firstAtSegmentEnd {
		r.Chains[now.Side.other()&1] = chain{}
		if !isPoint {
			r.Chains[now.Side&1] = chain{}
			if !d.point.SecondNeedsFirst {
				r.Chains[now.Side&1] = chain{Next: Buy2, Tip: now.Tip}
			}
		}
	}
}
