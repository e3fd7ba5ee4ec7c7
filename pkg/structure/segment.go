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
	Start    int32 // the turn at which the segment starts
	Origin   turn  // a copy of it, which outlives the window of turns
	Earliest int32 // the first top that may be a candidate

	Whole    stretch // the segment up to the newest turn
	Last     stretch // and up to the newest top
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

// stretch is a run of legs with its true range.
type stretch struct {
	Range band
	Move  move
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
	Gap     bool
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
	switch {
	case s.Length == 0 || high > s.High && low > s.Low:
		s.open(high, low, false)
	case high < s.High && low < s.Low:
		s.open(high, low, true)
	case s.Falling && !rising:
		s.High, s.Low = lesser(s.High, high), lesser(s.Low, low)
	default:
		s.High, s.Low = greater(s.High, high), greater(s.Low, low)
	}
}

func (s *sequence) open(high, low float64, falling bool) {
	s.Before, s.High, s.Low, s.Falling = s.High, high, low, falling
	s.Length++
}

// begin starts a segment at a turn.
func (f *finder) begin(start int32, origin *turn, earliest int32) {
	*f = finder{Settled: f.Settled, Side: origin.Side.other(), Start: start, Origin: *origin, Earliest: earliest}
}

// read takes in turn number n. Where that ends a segment, it reads the turns since that end again,
// as the next segment's.
func (f *finder) read(t *tier, n int32, d *dialect) {
	if n == 0 {
		f.begin(0, t.Turns.at(0), 3)
		return
	}
	for i := n; i <= n; i++ {
		if f.step(t, i, d) {
			i = f.Start
		}
	}
}

// step takes in one turn, and reports whether another segment has begun.
func (f *finder) step(t *tier, n int32, d *dialect) bool {
	now := t.Turns.at(n)
	if n == f.Start+1 {
		f.Whole = stretch{now.Range, now.Move}
		f.High, f.Summit = now.Tip, n
	} else {
		f.Whole.Range.widen(&now.Range)
		f.Whole.Move.extend(&now.Move, d)
	}
	if now.Side == f.Side {
		return f.top(t, n, d)
	}
	return f.bottom(t, n, d)
}

// top takes in a rising leg.
func (f *finder) top(t *tier, n int32, d *dialect) bool {
	now, r := t.Turns.at(n), &d.segment
	if f.Stage != searching {
		if f.secondFractal(t, n, r) && f.Stage == awaitingSecond {
			return f.settleCase2(t, n, d)
		}
		if now.Tip > f.Candidate.Tip || r.tieLast && now.Tip == f.Candidate.Tip {
			f.cancel(now.Tip >= f.High)
		}
	}
	if now.Tip > f.High {
		f.High, f.Summit = now.Tip, n
	}
	if n >= f.Start+3 && (f.Best.Number == 0 || now.Tip > f.Best.Tip) {
		f.Best, f.Trough = peak{n, now.Bar, now.Tip, f.Whole}, 0
	}
	f.Last = f.Whole
	if f.Sunk++; now.Tip >= -f.Origin.Tip {
		f.Sunk = 0
	}
	return false
}

func (f *finder) cancel(keepDrawn bool) {
	f.Stage = searching
	if !keepDrawn {
		f.Candidate.Number = 0
	}
}

// bottom takes in a falling leg, which is a feature.
func (f *finder) bottom(t *tier, n int32, d *dialect) bool {
	r := &d.segment
	high, low := t.Turns.at(n-1).Tip, -t.Turns.at(n).Tip
	if f.Best.Number > 0 && n >= f.Best.Number+3 && (f.Trough == 0 || low < -t.Turns.at(f.Trough).Tip) {
		f.Trough = n
	}
	switch {
	case f.Stage == searching && f.Sunk >= 2: // only now, since the second top could have risen until this leg formed
		return f.escape(t, d)
	case f.Stage == searching && n-1 >= f.Earliest && f.isCandidate(t, n-1, r):
		f.propose(t, n-1, r)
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

func (f *finder) isCandidate(t *tier, n int32, r *segmentDialect) bool {
	top := t.Turns.at(n).Tip
	switch {
	case top >= f.High:
		return true
	case top <= -f.Origin.Tip:
		return false
	case r.lesserFractal:
		before := t.Turns.at(n - 2).Tip
		return top > before || top == before && t.Turns.at(n+1).Tip > t.Turns.at(n-1).Tip
	}
	return r.lesserUndercut && t.Turns.at(n+1).Tip > t.Turns.at(n-1).Tip
}

// propose makes top n the candidate P, with the leg that falls from it as E2.
func (f *finder) propose(t *tier, n int32, r *segmentDialect) {
	top, low := t.Turns.at(n), -t.Turns.at(n+1).Tip
	f.Stage, f.Candidate = awaitingThird, peak{n, top.Bar, top.Tip, f.Last}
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
func (f *finder) secondFractal(t *tier, n int32, r *segmentDialect) bool {
	test, s := &f.Test, &f.Test.Second
	high, low := t.Turns.at(n-1).Tip, -t.Turns.at(n).Tip
	if s.Length == 0 {
		s.open(high, low, false)
		return false
	}
	wasRising, oldHigh := !s.Falling && s.Length > 1, s.High
	if r.secondBoundary && high > s.High && low <= s.Low {
		s.open(high, low, false)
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
		end := peak{Number: next, Bar: t.Turns.at(next).Bar, Tip: t.Turns.at(next).Tip, Leg: t.stretch(f.Start, next, d)}
		f.settle(t, &end, n, d)
	}
	return true
}

// escape ends the wait of a segment that price has left behind: taken literally, the rules would
// look for its end for ever.
func (f *finder) escape(t *tier, d *dialect) bool {
	if f.Settled > 0 {
		return f.settle(t, &f.Best, 0, d)
	}
	f.begin(f.Summit, t.Turns.at(f.Summit), f.Summit+3)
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
	f.begin(end.Number, t.Turns.at(end.Number), max(end.Number+3, confirming))
	return true
}

// firstTurn returns the start of the first segment, as a turn of the tier above.
func (f *finder) firstTurn() turn {
	return turn{Bar: f.Origin.Bar, Below: f.Start, Side: f.Origin.Side, Tip: f.Origin.Tip}
}

// turnAt fills in the end of the segment, as a turn of the tier above.
func (f *finder) turnAt(t *turn, end *peak, d *dialect) {
	*t = turn{Bar: end.Bar, Below: end.Number, Side: f.Side, Tip: end.Tip, Range: end.Leg.Range, Move: end.Leg.Move}
	if d.segment.rangeOfEnds {
		t.Range[f.Side&1], t.Range[f.Side.other()&1] = greater(end.Tip, -f.Origin.Tip), greater(f.Origin.Tip, -end.Tip)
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
