package structure

const (
	// segmentStall is the number of legs in an unsettled segment that earns a warning.
	segmentStall = 60
	// longestWait is the number of legs after which a top is given up as a segment's end. The legs
	// since that top must be kept, so without it an endless range would take endless memory.
	longestWait = 1024
)

// finder looks for the end of one segment (线段) by its feature sequence, a turn at a time.
//
// It is written for a rising segment, whose features are its falling legs. Prices face the
// segment's direction, so the same code serves a falling one.
type finder struct {
	Settled  int32 // turns handed to the tier above; 0 until the first segment has ended
	Start    int32 // the turn at which the segment starts
	Earliest int32 // the first top that may be a candidate
	Summit   int32 // the turn of High
	Trough   int32 // the lowest bottom at least three legs after Best, or 0
	Sunk     int32 // successive tops below the start
	Side     side
	Stage    stage
	// Pending says that the newest turn has given its verdict and has still to be read. No outward
	// move of that turn can change the verdict, so it can move at no cost.
	Pending bool

	Low       float64 // the price at Start
	High      float64 // the highest top so far
	Whole     stretch // the segment up to its newest top
	Features  sequence
	Best      peak // the highest top at least three legs in
	Candidate peak // P; it stays drawn after a higher top cancels it, until that top is a candidate
	Test      test
	Origin    mark // the start of the first segment, which outlives the window of turns
}

// peak is a top at which the segment might end. Number is 0 for none.
type peak struct {
	Number int32
	Tip    float64
	Leg    stretch // the segment, were it to end here
}

func (p *peak) set(n int32, top *turn, whole *stretch) {
	p.Number, p.Tip = n, top.Tip
	p.Leg = *whole
}

// stretch is a run of legs with its true range.
type stretch struct {
	Range band
	Peaks peaks
}

type stage uint8

const (
	searching      stage = iota
	awaitingThird        // E2 exists; no later feature has gone below it
	awaitingSecond       // case 2: the fractal is complete, and the second sequence must show one too
)

// begin starts a segment at a turn.
func (f *finder) begin(t *tier, start, earliest int32) {
	origin := t.Turns.at(start)
	f.Start, f.Earliest, f.Side, f.Low = start, earliest, origin.Side.other(), -origin.Tip
	f.Summit, f.Trough, f.Sunk, f.Stage, f.Best.Number, f.Candidate.Number = 0, 0, 0, searching, 0, 0
	f.Features = sequence{}
	if f.Settled == 0 {
		f.Origin.set(origin)
	}
}

// proposes reports whether bottom n makes a candidate of the top before it, for a finder that is searching.
func (f *finder) proposes(recent *recentTurns, n int32, r *segmentDialect) bool {
	return f.Sunk < 2 && n > f.Earliest && f.isCandidate(recent, r)
}

// top takes in a rising leg.
func (f *finder) top(t *tier, recent *recentTurns, n int32) bool {
	now, bottom, d, r := recent.now(), recent.ago(1), t.dialect, &t.dialect.segment
	if n == f.Start+1 {
		f.Whole.Range = now.Range
		f.Whole.Peaks = now.Peaks
		f.High, f.Summit = now.Tip, n
	} else {
		whole := &f.Whole.Range
		if t.On != OnStroke { // a stroke's range lies within those of its two neighbours
			whole.widen(&bottom.Range)
		}
		whole[down], whole[up] = greater(whole[down], now.Range[down]), greater(whole[up], now.Range[up])
		if d.measure == macdPeak {
			f.Whole.Peaks.join(&bottom.Peaks)
			f.Whole.Peaks.join(&now.Peaks)
		}
	}
	if f.Stage != searching {
		if (r.gapMerged || f.needsSecond(r)) && f.Test.secondFractal(bottom.Tip, -now.Tip, n, r) && f.Stage == awaitingSecond {
			return f.settleCase2(t, n)
		}
		if now.Tip > f.Candidate.Tip || r.tieLast && now.Tip == f.Candidate.Tip {
			if t.trace != nil {
				t.trace(f.judgement(t, f.Candidate.Number, Cancelled, n))
			}
			if f.Stage == awaitingSecond && r.retryBlocked && f.retry(t, n) {
				return true
			}
			if f.Stage = searching; now.Tip < f.High {
				f.Candidate.Number = 0
			}
		}
	}
	if n-f.Start > longestWait && n-f.oldest(n) > longestWait && now.Tip > f.Low {
		f.giveUp(t, n)
	}
	if now.Tip > f.High {
		f.High, f.Summit = now.Tip, n
	}
	if n >= f.Start+3 && (f.Best.Number == 0 || now.Tip > f.Best.Tip) {
		f.Best.set(n, now, &f.Whole)
		f.Trough = 0
	}
	f.Sunk = chooseInt(maskOf(now.Tip < f.Low), f.Sunk+1, 0)
	return false
}

// giveUp forgets the tops before turn n, which takes their place.
func (f *finder) giveUp(t *tier, n int32) {
	if t.trace != nil && f.Stage != searching {
		t.trace(f.judgement(t, f.Candidate.Number, Cancelled, n))
	}
	f.Stage, f.Candidate.Number, f.Best.Number, f.High = searching, 0, 0, noTip
}

// bottom takes in a falling leg, which is a feature.
func (f *finder) bottom(t *tier, recent *recentTurns, n int32) bool {
	r := &t.dialect.segment
	high, low := recent.ago(1).Tip, -recent.now().Tip
	if t.dialect.within && f.Best.Number > 0 && n >= f.Best.Number+3 && (f.Trough == 0 || low < -t.Turns.at(f.Trough).Tip) {
		f.Trough = n
	}
	switch {
	case f.Stage == searching && f.Sunk >= 2: // only now, since the second top could have risen until this leg formed
		return f.escape(t, n)
	case f.Stage == searching && f.proposes(recent, n, r):
		f.propose(recent.ago(1), n-1, low, r)
	case f.Stage != awaitingThird:
	case low >= f.Test.Low:
		f.Test.Low = low
	case r.reboundGoesOn && low >= f.Test.Floor:
		// The feature passes only the merged E2, and the rule wants the first leg's own end passed.
	case f.needsSecond(r):
		f.Stage, f.Test.Third = awaitingSecond, n
	default:
		return f.settle(t, &f.Candidate, n, Settled, n)
	}
	if t.trace != nil && f.Stage != searching {
		t.trace(f.judgement(t, f.Candidate.Number, f.Stage.outcome(), n))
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
	case top <= f.Low:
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
	f.Test = test{}
	f.Test.Before, f.Test.Low, f.Test.Floor, f.Test.Lesser = f.Features.High, low, low, top.Tip < f.High && !r.lesserFractal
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

// oldest returns the first turn that the finder may read again.
func (f *finder) oldest(newest int32) int32 {
	if f.Best.Number == 0 {
		return f.Start
	}
	oldest := min(newest, f.Best.Number)
	if f.Settled == 0 {
		oldest = min(oldest, f.Summit)
	}
	if f.Candidate.Number > 0 {
		oldest = min(oldest, f.Candidate.Number)
	}
	return oldest
}
