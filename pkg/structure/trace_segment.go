package structure

// SegmentJudgement tells where the trial of one stroke end, P, as a segment's end stands.
// It is worded for a top, whose features are the falling strokes; a bottom's is the mirror.
type SegmentJudgement struct {
	Bar     int32 // the bar at whose close it became known
	Kind    Kind  // Top or Bottom
	At      int32 // P's bar
	Price   float64
	Outcome SegmentOutcome
	By      int32 // the bar of the stroke end that brought the outcome

	// Tested is false where P ends a segment by a rule that needs none of the fields below.
	Tested bool
	Before float64 // the high of the merged feature before P
	Floor  float64 // the low of the stroke that falls from P
	Low    float64 // the same, once later features have merged into it: the price that must be passed
	Gap    bool    // Floor is clear of Before, so a second feature sequence must show a fractal too
	Lesser bool    // P is not the segment's highest top
}

// SegmentOutcome is a step in the trial of a segment's end.
type SegmentOutcome uint8

// The steps.
const (
	AwaitsThird  SegmentOutcome = iota // P is a candidate, and no later feature has passed Low
	AwaitsSecond                       // one has, but there is a gap and no second fractal yet
	Cancelled                          // a later top has taken its place
	Settled                            // the segment ends at P
	Escaped                            // it ends at P, its best top, because price has left its start behind
)

func (o SegmentOutcome) String() string {
	return name(o, "awaits-third", "awaits-second", "cancelled", "settled", "escaped")
}

// judgement words the outcome for a top that reading turn n has brought about.
func (f *finder) judgement(t *tier, top int32, outcome SegmentOutcome, n int32) SegmentJudgement {
	p, test := t.Turns.at(top), &f.Test
	j := SegmentJudgement{Kind: p.Side.kind(Bottom), At: p.Bar, Price: p.Price, Outcome: outcome, By: t.Turns.at(n).Bar}
	if j.Tested = top == f.Candidate.Number && outcome != Escaped; j.Tested {
		j.Before, j.Floor, j.Low = f.Side.facing(test.Before), f.Side.facing(test.Floor), f.Side.facing(test.Low)
		j.Gap, j.Lesser = f.needsSecond(&t.dialect.segment), test.Lesser
	}
	return j
}

func (s stage) outcome() SegmentOutcome {
	if s == awaitingSecond {
		return AwaitsSecond
	}
	return AwaitsThird
}
