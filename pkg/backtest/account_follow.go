package backtest

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file takes an Account through whole feeds, as Run does, but one stamp at a time and from wherever
// it was saved. Only the symbols that are held or ordered are visited, and only those are saved.

// course is the feeds that an Account follows.
type course struct {
	runner
	next     int      // in the timeline
	listings []int64  // the first stamp of each symbol that counts as listed, in order
	signals  []Signal // all those of an account of one symbol
}

// Follow gives a new account a feed for each of its symbols, in place of [Account.Push]. saved is nil, or
// what an account with the same settings saved on earlier bars of these feeds.
//
// Those bars may have been corrected since, and what was traded on them stands. If a symbol's Factor on
// its latest bar is no longer the saved one, the difference is an ex-rights step on its next bar, unless
// [Account.Amend] settles it first. A feed needs no signal from before the saved stamp, unless its symbol is
// held or ordered. After an error the account must not be used.
func (a *Account) Follow(saved []byte, feeds ...Feed) error {
	e, c := a.engine, &course{runner: runner{engine: a.engine, schedule: schedule{cuesAll: true}}}
	if err := c.take(feeds); err != nil {
		return err
	}
	if err := c.openBooks(withRules, changes); err != nil {
		return err
	}
	e.delists = e.delists && !a.leavesDelisted
	signals := make([][]Signal, len(e.books))
	for i, b := range e.books {
		signals[i] = b.signals
		if times := b.series.Time; times[len(times)-1] >= e.from {
			c.listings = append(c.listings, times[0])
		}
	}
	slices.Sort(c.listings)
	if saved != nil {
		if err := a.restore(saved); err != nil {
			return err
		}
	}
	for i, b := range e.books {
		if b.signals = signals[i]; b.active && b.Bar >= 0 {
			if err := e.wake(b); err != nil {
				return err
			}
			b.realign(e.Stamp)
		}
	}
	if c.next, _ = slices.BinarySearch(c.timeline, e.from); e.Stamp != 0 {
		c.next = max(c.next, sort.Search(len(c.timeline), func(k int) bool { return c.timeline[k] > e.Stamp }))
	}
	c.signals, a.course = e.books[0].signals, c
	c.arrive()
	return nil
}

// Upcoming returns the next stamp of the feeds that the account follows, if there is one.
func (a *Account) Upcoming() (stamp int64, ok bool) {
	if c := a.course; c != nil && c.next < len(c.timeline) {
		return c.timeline[c.next], true
	}
	return 0, false
}

// Step is [Account.Push] for the bars of the Upcoming stamp. After an error the account must not be used.
func (a *Account) Step() (Activity, error) {
	e, c := a.engine, a.course
	stamp, ok := a.Upcoming()
	if a.stage != BetweenBars {
		return Activity{}, msg.Errorf("the last bar was begun and not ended")
	} else if !ok {
		return Activity{}, msg.Errorf("there are no bars to trade")
	}
	e.log.clear()
	e.Stamp, c.next = stamp, c.next+1
	for _, b := range e.active {
		if i, found := b.series.Search(stamp); found {
			b.resume(i)
		}
	}
	if c.arrive(); e.isSingle() {
		b := e.books[0]
		if err := e.setAside(b, b.Bar, b.Now.Open); err != nil {
			return Activity{}, err
		}
	}
	return a.begin()
}

// arrive tells the engine what the stamp that it is at has brought.
func (c *course) arrive() {
	c.Listed = sort.Search(len(c.listings), func(i int) bool { return c.listings[i] > c.Stamp })
	if b := c.books[0]; c.isSingle() {
		b.signals = signalsOn(c.signals, b.Bar)
	}
}

// due returns the cues of the stamp that the engine is at.
func (c *course) due() []cue {
	if k := c.next - 1; k >= 0 && c.timeline[k] == c.Stamp {
		return c.cues[c.starts[k]:c.starts[k+1]]
	}
	return nil
}

func signalsOn(signals []Signal, bar int) []Signal {
	signals = signals[sort.Search(len(signals), func(i int) bool { return int(signals[i].Bar) >= bar }):]
	return signals[:countOn(signals, bar)]
}

// resume is seek for a book whose latest bar may have been saved with another Factor than the series has.
func (b *book) resume(i int) {
	was, started := b.Now, b.Bar >= 0
	if b.seek(i); started && b.Previous.Factor != was.Factor {
		if b.Now.Shares != 0 { // it covers only the bar's own part of the step
			missed, _ := market.LikelyParts(was.Close, was.Close*was.Factor/b.Previous.Factor, b.tick)
			b.Now.Shares, b.Now.Dividend = b.Now.Shares*missed, b.Now.Dividend*missed
		}
		b.Previous.Close, b.Previous.Factor = was.Close, was.Factor
	}
}

// realign gives a restored book the numbers that its series now has for its bars and for the objects
// behind its signals, which a correction to the past may have moved. Bars up to stamp have been passed.
func (b *book) realign(stamp int64) {
	s := b.series
	number := func(t int64) int {
		n, _ := s.Search(t + 1)
		return n - 1
	}
	if h := &b.Held; h.isOpen() {
		by := number(h.EntryTime) - h.EntryBar
		h.EntryBar += by
		b.findAgain(&h.Signal, by)
	}
	if b.Standing.Standing {
		b.Standing.EntryBar = number(b.Standing.EntryTime)
	}
	for i := range b.Tickets {
		t := &b.Tickets[i]
		by := number(t.Time) - t.Bar
		t.Bar, t.Due, t.FirstBar = t.Bar+by, t.Due+by, t.FirstBar+by
		b.findAgain(&t.Signal, by)
	}
	b.Bar = max(0, number(stamp))
	b.unscanned = b.Bar + 1
	if bar := s.Bar(b.Bar); bar.Time == b.Now.Time { // these are not saved
		b.Now.Amount, b.Now.PreClose, b.Now.Dividend, b.Now.Shares = bar.Amount, bar.PreClose, bar.Dividend, bar.Shares
	}
}

// findAgain moves a saved signal by so many bars. It rests on no object if the chart no longer gives it.
func (b *book) findAgain(s *Signal, by int) {
	s.Bar, s.Setup, s.ChartBar = s.Bar+int32(by), s.Setup+int32(by), s.ChartBar+int32(by)
	if s.Ref == 0 {
		return
	}
	s.Ref = 0
	for _, now := range signalsOn(b.signals, int(s.Bar)) {
		if now.Action == s.Action && now.Kind == s.Kind && now.Level == s.Level {
			s.Ref = now.Ref
		}
	}
}

// Stamps returns every stamp at which one of the feeds has a bar, in order.
func Stamps(feeds []Feed) (stamps []int64) {
	for _, f := range feeds {
		stamps = bar.UnionOf(stamps, f.Series.Time)
	}
	return stamps
}

// CheckLive is [CheckPrices] for an [Account], whose prices may go to a broker, with eight decimals.
func CheckLive(s *data.Series) error {
	low, _ := vector.Extremes(s.Low, s.High, math.MaxFloat64, 0)
	if err := CheckPrices(s); err != nil || low >= tinyPrice {
		return err
	}
	return msg.Errorf("%s: %w", cmp.Or(s.File, s.Symbol), checkBar(low, maxPrice, 1, 0, tinyPrice))
}
