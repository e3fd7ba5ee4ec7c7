package paper

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/scan"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// resident is how many bars of a survey may keep their prices in memory. The rest are read again if they
// are ordered. Tests lower it.
var resident int64 = 2_000_000

// survey is one reading of a market, with every chart drawn from its first bar as a backtest draws it.
// Nothing of it is stored, so no correction to the past can leave a chart out of date.
type survey struct {
	source  *data.Source
	setup   backtest.Setup
	feeds   []backtest.Feed // sorted by symbol; any may be lazy
	prints  []fingerprints  // of each feed
	rates   scan.Rates
	skipped []error
	whole   bool // it has the signals of all bars
}

// surveyor says what a survey must keep.
type surveyor struct {
	*Input
	since  int64           // signals and fingerprints are needed from this stamp on
	staked map[string]bool // and all the signals of these symbols
	live   bool            // the prices must suit an Account, which is stricter than a backtest
	kept   atomic.Int64    // bars
}

// surveyed is one symbol of a survey.
type surveyed struct {
	feed   backtest.Feed
	prints fingerprints
	rates  []scan.ClassRate
}

// surveyAll returns a survey with every signal.
func surveyAll(ctx context.Context, in Input, live bool) (*survey, error) {
	return (&surveyor{Input: &in, since: math.MinInt64, live: live}).survey(ctx, in.Source)
}

// survey reads a market, which by default is the spec's.
func (v *surveyor) survey(ctx context.Context, source *data.Source) (_ *survey, err error) {
	m := &survey{whole: v.since == math.MinInt64, rates: scan.Rates{}}
	if m.setup, err = v.Spec.Setup(v.Strategy); err != nil {
		return nil, err
	}
	if m.source, err = v.Spec.Supply(source, &m.setup, v.Strategy != nil); err != nil {
		return nil, err
	}
	parts, around := m.source.Parts(), spec.Surroundings(ctx, m.source, m.setup)
	found, outcomes := make([][]surveyed, len(parts)), make([]data.Outcome, len(parts))
	var done atomic.Int64
	err = work.Each(ctx, len(parts), func(_, i int) (err error) {
		outcomes[i], err = data.Map(ctx, parts[i], nil, func(s *data.Series) (surveyed, error) { return v.record(m.setup, around.Around(s)) }, func(one surveyed) error {
			found[i] = append(found[i], one)
			return nil
		})
		if len(parts) > 1 && len(found[i]) == 1 && outcomes[i].Failed == nil && !v.keeps(found[i][0].feed) {
			found[i][0].release(parts[i])
		}
		if v.Progress != nil {
			v.Progress(done.Add(1), int64(len(parts)))
		}
		return err
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, outcome := range outcomes {
		for _, failure := range outcome.Failed {
			m.skipped = append(m.skipped, failure.Err)
		}
	}
	all := slices.Concat(found...)
	switch {
	case len(all) == 0 && m.skipped == nil:
		return nil, msg.Errorf("there are no bars to trade")
	case len(all) == 0:
		return nil, v.Spec.Locate(m.skipped[0])
	case m.skipped != nil && !v.SkipBad:
		return nil, msg.Errorf("%w\nfiles that cannot be used: %d; nothing was traded, so mend them and run again, or leave them out with --skip-bad", v.Spec.Locate(m.skipped[0]), len(m.skipped))
	}
	slices.SortStableFunc(all, func(a, b surveyed) int { return cmp.Compare(a.feed.Series.Symbol, b.feed.Series.Symbol) })
	for _, one := range all {
		m.feeds, m.prints = append(m.feeds, one.feed), append(m.prints, one.prints)
		m.rates.Add(one.rates)
	}
	return m, nil
}

func (v *surveyor) record(setup backtest.Setup, s *data.Series) (surveyed, error) {
	check := backtest.CheckPrices
	if v.live {
		check = backtest.CheckLive
	}
	if err := check(s); err != nil {
		return surveyed{}, err
	}
	history, err := backtest.Trace(s, setup.Recording, setup.Strategy(s), nil)
	if err != nil {
		return surveyed{}, err
	}
	first, _ := s.Search(v.since) // a new journal needs those before its start too, for its expectation
	signals := history.Signals
	if first > 0 && !v.staked[s.Symbol] {
		signals = slices.Clone(signals[sort.Search(len(signals), func(i int) bool { return int(signals[i].Bar) >= first }):])
	}
	return surveyed{backtest.Feed{Series: s, Signals: signals}, fingerprint(s, first), scan.RatesOf(history)}, nil
}

// keeps reports whether a feed's prices are to stay in memory.
func (v *surveyor) keeps(f backtest.Feed) bool {
	enters := slices.ContainsFunc(f.Signals, func(s backtest.Signal) bool { return s.Action.IsEntry() })
	return v.staked[f.Series.Symbol] || enters && v.kept.Add(int64(f.Series.Len())) <= resident
}

// release lets go of the prices, which part will give again.
func (one *surveyed) release(part *data.Source) {
	file, sum := one.feed.Series.File, one.prints.whole()
	one.feed = one.feed.Lazy(func() (*data.Series, error) {
		again, err := part.Only(nil)
		if err == nil && fingerprint(again, again.Len()).whole() != sum {
			return nil, msg.Errorf("%s changed during the run; run it again", file)
		}
		return again, err
	})
	one.feed.Series.Time = slices.Clone(one.feed.Series.Time) // they may be one block with the prices
}

// runBacktest returns the backtest of some feeds, without its notes.
func runBacktest(c backtest.Config, feeds []backtest.Feed) (*backtest.Result, error) {
	runner, err := backtest.NewRunner(c)
	if err != nil {
		return nil, err
	}
	return runner.Trade(feeds...)
}

func (m *survey) find(symbol string) (at int, found bool) {
	return slices.BinarySearchFunc(m.feeds, symbol, func(f backtest.Feed, symbol string) int { return cmp.Compare(f.Series.Symbol, symbol) })
}

// fingerprints tell whether bars have changed: sums[k] covers a series' first from+k.
type fingerprints struct {
	from int
	sums []uint32
}

func fingerprint(s *data.Series, from int) fingerprints {
	p, sum := fingerprints{from, make([]uint32, 0, s.Len()-from+1)}, uint64(0)
	for i, t := range s.Time {
		if i >= from {
			p.sums = append(p.sums, uint32(sum))
		}
		for _, x := range [...]float64{float64(t), s.Open[i], s.High[i], s.Low[i], s.Close[i], s.Volume[i], s.FactorAt(i)} {
			sum = (sum ^ math.Float64bits(x)) * 0x9e3779b97f4a7c15
			sum ^= sum >> 32
		}
	}
	p.sums = append(p.sums, uint32(sum))
	return p
}

func (p fingerprints) whole() uint32 { return p.sums[len(p.sums)-1] }

// of returns the fingerprint of so many bars.
func (p fingerprints) of(bars int) uint32 { return p.sums[max(0, bars-p.from)] }

// barsThrough counts the bars that are stamped t or earlier.
func barsThrough(s *data.Series, t int64) int {
	return sort.Search(s.Len(), func(i int) bool { return s.Time[i] > t })
}

// firstTraded counts the bars that only draw the chart.
func firstTraded(s *data.Series) int {
	n, _ := s.Search(cmp.Or(s.TradeFrom, math.MinInt64))
	return n
}

func lastStamp(s *data.Series) int64 { return s.Time[s.Len()-1] }
