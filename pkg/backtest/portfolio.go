package backtest

import (
	"slices"

	"github.com/chanlun-go/chanlun/pkg/bar"
)

// schedule is a portfolio's signals in the order of time. Most are exits and notices about symbols that are
// not held, so unless cuesAll is set only the entries get a cue.
type schedule struct {
	cuesAll     bool
	keepsStamps bool // see [Runner.KeepStamps]

	timeline []int64
	merged   []stamps // that it was made of
	cues     []cue
	starts   []int32 // cues[starts[k]:starts[k+1]] are known at timeline[k]
	exits    []int32 // the number at each stamp that have no cue

	noted   []cue   // feed after feed
	moments []int32 // of each of those
	due     []cue   // scratch
}

// stamps tells one feed's list of stamps from any other, without reading it.
type stamps struct {
	list        *int64
	count       int
	first, last int64
}

func stampsOf(f Feed) stamps {
	times := f.Series.Time
	return stamps{&times[0], len(times), times[0], times[len(times)-1]}
}

// begin merges the feeds' stamps, unless they are known to be those of the last time.
func (s *schedule) begin(feeds []Feed) {
	if !s.keepsStamps || !slices.EqualFunc(s.merged, feeds, func(last stamps, f Feed) bool { return last == stampsOf(f) }) {
		s.timeline, s.merged = nil, s.merged[:0]
		for _, f := range feeds {
			s.timeline, s.merged = bar.UnionOf(s.timeline, f.Series.Time), append(s.merged, stampsOf(f))
		}
	}
	s.starts, s.exits, s.noted, s.moments = resize(s.starts, len(s.timeline)+2), resize(s.exits, len(s.timeline)), s.noted[:0], s.moments[:0]
	clear(s.starts)
	clear(s.exits)
}

// note takes the signals of the next feed.
func (s *schedule) note(feed int, f *Feed) {
	times := f.Series.Time
	missed, _ := slices.BinarySearch(s.timeline, times[0]) // the stamps so far at which the symbol had no bar
	unbroken := s.timeline[missed+len(times)-1] == times[len(times)-1]
	for i := range f.Signals {
		signal := &f.Signals[i]
		if signal.Action == Noted || signal.Action.IsNotice() && !s.cuesAll { // a book finds its own
			continue
		}
		bar := int(signal.Bar)
		if !unbroken && s.timeline[bar+missed] != times[bar] {
			more, _ := slices.BinarySearch(s.timeline[bar+missed:], times[bar])
			missed += more
		}
		if k := bar + missed; s.cuesAll || signal.Action.IsEntry() {
			s.noted, s.moments = append(roomy(s.noted), cue{signal.Rank, int32(feed), int32(i), signal.Action}), append(s.moments, int32(k))
			s.starts[k+2]++
		} else {
			s.exits[k]++
		}
	}
}

// arrange sorts the cues by stamp, then feed.
func (s *schedule) arrange() {
	for k := 1; k < len(s.starts); k++ {
		s.starts[k] += s.starts[k-1]
	}
	if n := len(s.noted); n > cap(s.cues) { // with room, since one shuffle has nearly as many as the next
		s.cues = make([]cue, n, n+n/16)
	}
	s.cues = s.cues[:len(s.noted)]
	for i, k := range s.moments {
		s.cues[s.starts[k+1]] = s.noted[i]
		s.starts[k+1]++
	}
}

// cuesAt returns the cues of a stamp, with the exits and notices of the active books, and counts the other exits.
func (r *runner) cuesAt(k int) []cue {
	due, unheard := r.due[:0], int(r.exits[k])
	for _, b := range r.active {
		bar, signals := b.Bar+1, b.signals
		if times := b.source.Series.Time; bar == len(times) || times[bar] != r.timeline[k] {
			continue
		}
		for b.passed < len(signals) && int(signals[b.passed].Bar) < bar {
			b.passed++
		}
		for i := b.passed; i < len(signals) && int(signals[i].Bar) == bar; i++ {
			if action := signals[i].Action; action != Noted && !action.IsEntry() {
				if due = append(due, cue{feed: int32(b.feed), index: int32(i), action: action}); !action.IsNotice() {
					unheard--
				}
			}
		}
	}
	r.Tally.Signals += unheard
	r.Tally.Skipped[NothingToClose] += unheard
	slices.SortFunc(due, byRank) // they have none, so by feed
	due = append(due, r.cues[r.starts[k]:r.starts[k+1]]...)
	r.due = due
	return due
}

// tradeMany runs a portfolio. Only the symbols that are held or ordered are visited on each bar.
// The first early stamps only draw the chart.
func (r *runner) tradeMany(early int) error {
	listings := make([]int64, len(r.feeds))
	for i, f := range r.feeds {
		listings[i] = f.Series.Time[0]
	}
	slices.Sort(listings)
	for k := early; k < len(r.timeline); k++ {
		stamp := r.timeline[k]
		for r.Listed < len(listings) && listings[r.Listed] <= stamp {
			r.Listed++
		}
		if err := r.step(stamp, r.cuesAt(k)); err != nil {
			return err
		}
		r.record(k - early)
	}
	return nil
}
