package backtest

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file records a strategy's signals together with what is needed to judge them: what became
// of every point on the chart, and digests that show whether anything saw the future.

// History is one recording with all that a report needs to judge it.
type History struct {
	Signals []Signal
	// Lives holds every point on the legs of Recording.PointsOn and every stroke's
	// end, on every level, in the order they were seen, whether or not a rule used them.
	Lives []Life
	// Arrows holds, by Ref, the arrows of a formula that signals rest on. None is ever final.
	Arrows map[uint64]*Life
	// Stalls are the engines' warnings that a layer has waited unusually long.
	Stalls []structure.Event
	// Digests[i] sums up the events and signals of the first cuts[i] bars.
	Digests []uint64
	// Levels are the periods drawn, which Signal.Level and Life.Level index.
	Levels []data.Period

	places [structure.MaxLevels][2][]int32 // the biographer's, kept for their memory
	chunks int                             // that the bars were read in
}

// TracePoints is [Trace] with no cuts, and faster: its Lives have the ends of strokes only if the strategy reads those,
// it may have no Stalls, and its Refs are as under Recording.OwnRefs.
func TracePoints(s *data.Series, r Recording, st Strategy) (*History, error) {
	r.pointsOnly, r.OwnRefs = true, true
	return Trace(s, r, st, nil)
}

// TraceWithoutBreaks is [TracePoints] for a caller that does not ask whether a point broke. It may leave that out of
// the Lives, the signals, and the events that [View.FiredEvent] gives.
func TraceWithoutBreaks(s *data.Series, r Recording, st Strategy) (*History, error) {
	r.noBreaks = true
	return TracePoints(s, r, st)
}

// TraceLastBar is [TracePoints] for a caller that needs only the signals of the last bar, and the earlier ones that
// its notices are about. It may leave out any other, by not asking the strategy, which must therefore keep nothing
// from one bar to the next.
func TraceLastBar(s *data.Series, r Recording, st Strategy) (*History, error) {
	repaints := func(read FormulaRead) bool { return len(read.Ahead) > 0 }
	if slices.ContainsFunc(planOf(st).Formula, repaints) { // an arrow has no Life until a signal rests on it
		return TracePoints(s, r, st)
	}
	brief, last := r, int32(s.Len()-1)
	brief.askFrom = last
	h, err := TracePoints(s, brief, st)
	if err != nil || h.chunks == 1 || !slices.ContainsFunc(h.Lives, func(l Life) bool { return l.Failed == last && l.Fired >= 0 }) {
		return h, err
	}
	h.Release() // the bars that the notice is about had gone by
	return TracePoints(s, r, st)
}

// Trace is [backtest.Record], and in the same pass notes the life of every point and
// stroke end, the engines' warnings, and a digest of the first cuts[i] bars for
// each of the ascending cuts. A run on just those bars must give the same
// digest; if it does not, something has seen the future.
func Trace(s *data.Series, r Recording, st Strategy, cuts []int) (h *History, err error) {
	if !slices.IsSorted(cuts) {
		return nil, msg.Errorf("the cuts must be in ascending order")
	}
	h = spareHistories.Get().(*History)
	if h.Levels = r.Levels; len(r.Levels) == 0 {
		h.Levels = []data.Period{s.Period}
	}
	lives := biographer{tier: TierOf(r.PointsOn), confirm: r.Confirm, lives: slices.Grow(h.Lives, s.Len()/5), places: h.places}
	// The batches do not end at the cuts, so that reading ahead within one would show.
	events, signals := digest{cuts: cuts}, digest{cuts: cuts}
	r.OnEvents = func(batch []structure.Event) {
		h.chunks++
		for i := range batch {
			e := &batch[i]
			if e.Layer == structure.LayerStall && e.Bar >= 0 {
				h.Stalls = append(h.Stalls, *e)
			}
			lives.apply(e)
		}
		for i := 0; i < len(batch) && cuts != nil; i++ {
			events.event(&batch[i])
		}
	}
	if h.Signals, err = record(s, r, st, h.Signals); err != nil {
		return nil, err
	}
	for i := 0; i < len(h.Signals) && cuts != nil; i++ {
		signals.signal(&h.Signals[i])
	}
	events.reach(math.MaxInt)
	signals.reach(math.MaxInt)
	for i := range cuts {
		h.Digests = append(h.Digests, events.sums[i]^signals.sums[i]<<1)
	}
	h.Arrows = arrowLives(h.Signals)
	if h.Lives, h.places = lives.lives, lives.places; s.Earlier != nil {
		h.Lives = slices.DeleteFunc(h.Lives, func(l Life) bool { return l.isOver() })
	}
	return h, nil
}
