package structure

// segmentStall is the number of legs in an unsettled segment that earns a warning.
const segmentStall = 60

// finder looks for the end of one segment (线段) by its feature sequence, a turn at a time.
//
// It is written for a rising segment, whose features are its falling legs. Prices face the
// segment's direction, so the same code serves a falling one.
type finder struct {
	Settled  int32 // turns handed to the tier above; 0 until the first segment has ended
	Side     side
	Start    int32   // the turn at which the segment starts
	Origin   extreme // its bar and price, which outlive the window of turns
	Earliest int32   // the first top that may be a candidate

	Whole    stretch // the segment up to its newest top
	Features sequence
	High     float64 // the highest top so far
	Summit   int32   // its turn
	Best     peak    // the highest top at least three legs in
	Trough   int32   // the lowest bottom at least three legs after Best, or 0
	Sunk     int32   // successive tops below the start

	Stage     stage
	Candidate peak // P; it stays drawn after a higher top cancels it, until that top is a candidate
	Test      test
}

// peak is a top at which the segment might end. Number is 0 for none.
type peak struct {
	Number int32
	Bar    int32
	Tip    float64
	Leg    stretch // the segment, were it to end here
}

func (p *peak) set(n int32, top *turn, whole *stretch) {
	p.Number, p.Bar, p.Tip, p.Leg = n, top.Bar, top.Tip, *whole
}

// stretch is a run of legs with its true range.
type stretch struct {
	Range band
	Move  move
}

func (s *stretch) extend(leg *turn, d *dialect) {
	s.Range.widen(&leg.Range)
	s.Move.extend(&leg.Move, d)
}

type stage uint8

const (
	searching      stage = iota
	awaitingThird        // E2 exists; no later feature has gone below it
	awaitingSecond       // case 2: the fractal is complete, and the second sequence must show one too
)

// test is the evidence gathered for a pending candidate.
type test struct {
	Before  float64 // the high of E1
	Low     float64 // of E2, with what has merged into it
	Floor   float64 // of E2 before merging
	Lesser  bool
	Third   int32 // the turn at which E3 ends
	Second  sequence
	Fractal int32 // the turn at the second sequence's leading extreme
	Gapped  bool  // that element stands clear of the one before
}

// sequence is the newest element of a feature sequence merged by inclusion.
type sequence struct {
	High, Low float64
	Before    float64 // the high of the element before
	Length    int32
	Falling   bool
}

// add merges a feature in. If rising is set, nested features merge upward whatever came before.
func (s *sequence) add(high, low float64, rising bool) {
	if s.Length == 0 {
		s.open(high, low)
		return
	}
	higher, raised := maskOf(high > s.High), maskOf(low > s.Low)
	above, below := higher&raised, maskOf(high < s.High)&maskOf(low < s.Low)
	falling := maskOf(s.Falling)&^above | below
	takesLesser := falling&^maskOf(rising) | below
	s.Before, s.Length, s.Falling = choose(above|below, s.High, s.Before), s.Length-int32(above|below), falling != 0
	s.High, s.Low = choose(higher^takesLesser, high, s.High), choose(raised^takesLesser, low, s.Low)
}

// open starts a rising element.
func (s *sequence) open(high, low float64) {
	s.Before, s.High, s.Low, s.Falling = s.High, high, low, false
	s.Length++
}

// begin starts a segment at a turn.
func (f *finder) begin(t *tier, start, earliest int32) {
	origin := t.Turns.at(start)
	*f = finder{Settled: f.Settled, Side: origin.Side.other(), Start: start, Earliest: earliest}
	f.Origin = extreme{origin.Bar, origin.Tip}
}

// read takes in turn number n. Where that ends a segment, it reads the turns since that end again,
// as the next segment's. top and bottom report whether another segment has begun.
func (f *finder) read(t *tier, n int32, d *dialect) {
	for i := n; i <= n; i++ {
		recent := t.recent(i)
		isTop := recent.now().Side == f.Side
		if isTop && f.top(t, recent, i, d) || !isTop && f.bottom(t, recent, i, d) {
			i = f.Start
		}
	}
}

// unmoved reports that the next turn would change nothing that is drawn. Reading the newest turn is
// then put off, since it will more often move than stay.
func (f *finder) unmoved(next *turn) bool {
	if next.Side == f.Side {
		return f.Stage == searching || f.Stage == awaitingThird && (next.Tip < f.Candidate.Tip || next.Tip >= f.High)
	}
	return f.Stage == awaitingSecond || f.Stage == awaitingThird && -next.Tip >= f.Test.Low
}

// top takes in a rising leg.
func (f *finder) top(t *tier, recent *recentTurns, n int32, d *dialect) bool {
	now, bottom, r := recent.now(), recent.ago(1), &d.segment
	if n == f.Start+1 {
		f.Whole, f.High, f.Summit = stretch{now.Range, now.Move}, now.Tip, n
	} else {
		f.Whole.extend(bottom, d)
		f.Whole.extend(now, d)
	}
	if f.Stage != searching {
		if (r.gapMerged || f.needsSecond(r)) && f.Test.secondFractal(bottom.Tip, -now.Tip, n, r) && f.Stage == awaitingSecond {
			return f.settleCase2(t, n, d)
		}
		if now.Tip > f.Candidate.Tip || r.tieLast && now.Tip == f.Candidate.Tip {
			if f.Stage == awaitingSecond && r.retryBlocked && f.retry(t, n, d) {
				return true
			}
			if f.Stage = searching; now.Tip < f.High {
				f.Candidate.Number = 0
			}
		}
	}
	highest := maskOf(now.Tip > f.High)
	f.High, f.Summit = choose(highest, now.Tip, f.High), chooseInt(highest, n, f.Summit)
	if n >= f.Start+3 && (f.Best.Number == 0 || now.Tip > f.Best.Tip) {
		f.Best.set(n, now, &f.Whole)
		f.Trough = 0
	}
	f.Sunk = chooseInt(maskOf(now.Tip < -f.Origin.Tip), f.Sunk+1, 0)
	return false
}

// bottom takes in a falling leg, which is a feature.
func (f *finder) bottom(t *tier, recent *recentTurns, n int32, d *dialect) bool {
	r := &d.segment
	high, low := recent.ago(1).Tip, -recent.now().Tip
	if d.within && f.Best.Number > 0 && n >= f.Best.Number+3 && (f.Trough == 0 || low < -t.Turns.at(f.Trough).Tip) {
		f.Trough = n
	}
	switch {
	case f.Stage == searching && f.Sunk >= 2: // only now, since the second top could have risen until this leg formed
		return f.escape(t, d)
	case f.Stage == searching && n-1 >= f.Earliest && f.isCandidate(recent, r):
		f.propose(recent.ago(1), n-1, low, r)
	case f.Stage != awaitingThird:
	case low >= f.Test.Low:
		f.Test.Low = low
	case r.reboundGoesOn && low >= f.Test.Floor:
		// The feature passes only the merged E2, and the rule wants the first leg's own end passed.
	case f.needsSecond(r):
		f.Stage, f.Test.Third = awaitingSecond, n
	default:
		return f.settle(t, &f.Candidate, n, d)
	}
	f.Features.add(high, low, r.mergeRising)
	return false
}

// isCandidate judges the top from which the newest leg falls.
func (f *finder) isCandidate(recent *recentTurns, r *segmentDialect) bool {
	top, undercuts := recent.ago(1).Tip, recent.now().Tip > recent.ago(2).Tip
	switch {
	case top >= f.High:
		return true
	case top <= -f.Origin.Tip:
		return false
	case r.lesserFractal:
		return top > recent.ago(3).Tip || top == recent.ago(3).Tip && undercuts
	}
	return r.lesserUndercut && undercuts
}

// propose makes top n the candidate P, with the leg that falls from it to low as E2.
func (f *finder) propose(top *turn, n int32, low float64, r *segmentDialect) {
	f.Stage = awaitingThird
	f.Candidate.set(n, top, &f.Whole)
	f.Test = test{Before: f.Features.High, Low: low, Floor: low, Lesser: top.Tip < f.High && !r.lesserFractal}
	if r.mergeBoundary && low <= f.Features.Low && f.Features.Length > 1 {
		f.Test.Before, f.Test.Low, f.Test.Floor = f.Features.Before, f.Features.Low, f.Features.Low
	}
}

// needsSecond reports whether this is case 2: a gap (缺口) lies between E1 and E2.
func (f *finder) needsSecond(r *segmentDialect) bool {
	low := f.Test.Floor
	if r.gapMerged {
		low = f.Test.Low
	}
	return !r.gapIgnored && !f.Test.Lesser && f.Test.Before < low
}

// secondFractal adds a rising leg to the second sequence, and reports whether that completes a
// fractal. The sequence belongs to the falling segment, so its prices face down.
func (test *test) secondFractal(high, low float64, n int32, r *segmentDialect) bool {
	s := &test.Second
	if s.Length == 0 {
		s.open(high, low)
		return false
	}
	wasRising, oldHigh := !s.Falling && s.Length > 1, s.High
	if r.secondBoundary && high > s.High && low <= s.Low {
		s.open(high, low)
	} else {
		s.add(high, low, false)
	}
	if !s.Falling && s.High > oldHigh {
		test.Fractal, test.Gapped = n-1, s.Before < low
	}
	return wasRising && s.Falling && (!r.secondWaits || !test.Gapped)
}

func (f *finder) settleCase2(t *tier, n int32, d *dialect) bool {
	next := f.Test.Fractal
	f.settle(t, &f.Candidate, f.Test.Third, d)
	if d.segment.secondEndsBoth {
		f.settleAt(t, next, n, f.Start, stretch{Range: t.Turns.at(next).Range}, d)
	}
	return true
}

// retry tries the lesser tops that a case 2 had blocked until top n cancelled it, and settles the first that holds.
func (f *finder) retry(t *tier, n int32, d *dialect) bool {
	var pending int32
	var floor float64 // the low that E3 must pass, facing down
	for top := f.Test.Third - 1; top < n; top += 2 {
		recent := t.recent(top + 1)
		high, low := recent.ago(1).Tip, recent.now().Tip
		switch {
		case pending == 0 || high > t.Turns.at(pending).Tip:
			if pending, floor = 0, low; high < f.High && f.isCandidate(recent, &d.segment) {
				pending = top
			}
		case low > floor:
			return f.settleAt(t, pending, top+1, f.Candidate.Number, f.Candidate.Leg, d)
		case !d.segment.reboundGoesOn:
			floor = low
		}
	}
	return false
}

// settleAt ends the segment at a top that was never its candidate. whole is the segment up to turn from.
func (f *finder) settleAt(t *tier, top, confirming, from int32, whole stretch, d *dialect) bool {
	for i := from + 1; i <= top; i++ {
		whole.extend(t.Turns.at(i), d)
	}
	var end peak
	end.set(top, t.Turns.at(top), &whole)
	return f.settle(t, &end, confirming, d)
}

// escape ends the wait of a segment that price has left behind: taken literally, the rules would
// look for its end for ever.
func (f *finder) escape(t *tier, d *dialect) bool {
	if f.Settled > 0 {
		return f.settle(t, &f.Best, 0, d)
	}
	f.begin(t, f.Summit, f.Summit+3)
	return true
}

// settle ends the segment at a top and begins the next. confirming is the turn at which E3 ends.
func (f *finder) settle(t *tier, end *peak, confirming int32, d *dialect) bool {
	t.Found.cut(f.Settled)
	if f.Settled == 0 {
		*t.Found.add() = f.firstTurn()
	}
	f.turnAt(t.Found.add(), end, d)
	f.Settled = t.Found.end()
	if d.segment.nextEndAny {
		confirming = 0
	}
	f.begin(t, end.Number, max(end.Number+3, confirming))
	return true
}

// firstTurn returns the start of the first segment, as a turn of the tier above.
func (f *finder) firstTurn() turn {
	return turn{Bar: f.Origin.Bar, Below: f.Start, Side: f.Side.other(), Tip: f.Origin.Tip}
}

// turnAt fills in the end of the segment, as a turn of the tier above.
func (f *finder) turnAt(t *turn, end *peak, d *dialect) {
	t.Bar, t.Leg, t.Below, t.Side, t.Splits = end.Bar, 0, end.Number, f.Side, false
	t.Tip, t.Range, t.Move = end.Tip, end.Leg.Range, end.Leg.Move
	if d.segment.rangeOfEnds {
		t.Range[f.Side&1], t.Range[f.Side.other()&1] = max(end.Tip, -f.Origin.Tip), max(f.Origin.Tip, -end.Tip)
	}
}

// oldest returns the first turn that the finder may read again.
func (f *finder) oldest(newest int32) int32 {
	if f.Best.Number == 0 {
		return f.Start
	}
	oldest := min(newest, f.Best.Number)
	if f.Settled == 0 {
		oldest = min(oldest, f.Summit)
	}
	if f.Stage != searching {
		oldest = min(oldest, f.Candidate.Number)
	}
	return oldest
}
