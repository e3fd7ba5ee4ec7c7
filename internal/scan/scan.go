// Package scan is the after-close routine: it records a spec's signals on every
// symbol, exactly as a backtest does, and keeps those of the latest bars.
package scan

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sort"
	"time"

	"github.com/chanlun-go/chanlun/internal/listing"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/rules"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/internal/trace"
	"github.com/chanlun-go/chanlun/internal/universe"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Options say what to scan for.
type Options struct {
	Since    string // the first time to list; empty for each symbol's latest bar
	Holdings []Holding
	Progress func(done, total int64)
}

// Result is what a scan found. Each list is in order of symbol, then of time.
type Result struct {
	universe.Outcome
	Since   string
	Latest  Moment // the newest bar of any symbol
	Signals []Row
	Notices []Row // about signals from before the listed bars
	Exits   []Row // that are due on the holdings

	Stale     []Stale
	Warnings  []Warning // about bars that were used all the same
	Unchecked []Problem // holdings of which nothing can be said
	Held      int       // the number of holdings
	Rates     map[Class]Rate
}

// Moment is a bar of some series.
type Moment struct {
	Bar  int
	Time sheet.Value
}

func (m Moment) String() string { return m.Time.Format(sheet.TimeType) }

func momentOf(s *data.Series, bar int32) Moment {
	return Moment{int(bar), sheet.Stamp(&s.Info, s.Time[bar])}
}

// Class is a kind of point on one level.
type Class struct {
	Level data.Period
	Kind  structure.Kind
}

// Rate counts, over all the symbols, the objects of a class that fired and whose fate is settled.
type Rate struct{ Settled, Withdrawn int }

// Share returns the part that was withdrawn, or NaN if none has settled.
func (r Rate) Share() float64 { return float64(r.Withdrawn) / float64(r.Settled) }

// Row is a signal with what has become of it. Its prices are in the terms of
// the symbol's latest bar, so they can be set beside a quote.
type Row struct {
	Symbol string
	Class
	Action           backtest.Action
	Seen, Drawn      Moment
	Fate             trace.Fate
	Failed           Moment // set if it was withdrawn or broken
	Reason           structure.Reason
	Close, VoidPrice float64
	Rank             float64
	Due              Moment // of an exit: when it became due
	Purpose          backtest.Purpose
}

// Stale is a symbol whose bars end before the others'.
type Stale struct {
	Symbol, File string
	Last         Moment
}

// Warning is a finding about one symbol's bars.
type Warning struct {
	Symbol, File string
	data.Finding
}

// found is what one symbol adds to the result.
type found struct {
	Stale
	closes, nextCloses int64 // when its last bar closed, and when another should

	signals, notices, exits []Row
	warnings                []Warning
	rates                   map[Class]Rate
	holdings                []int // those of Options.Holdings that it matched
	unchecked               []Problem
}

type scanner struct {
	Options
	spec     *spec.Spec
	strategy func() backtest.Strategy
	held     map[string][]int // see byCode
}

// Run scans the spec's data. Unreadable and stale files are named in the result while the rest finish.
func Run(ctx context.Context, s *spec.Spec, o Options) (*Result, error) {
	if rules.Source(s.Strategy.Expressions).Empty() {
		return nil, msg.Errorf("there are no rules to scan for; give strategy.enter_long in the spec, or add --set strategy.enter_long=buy")
	}
	if o.Since != "" {
		if _, err := sheet.Time(o.Since, time.UTC); err != nil {
			return nil, err
		}
	}
	strategy, err := s.NewStrategy()
	if err != nil {
		return nil, err
	}
	walk := universe.Walk{Options: s.DataOptions(), Levels: s.Levels}
	walk.Options.Progress = o.Progress
	r := &Result{Since: o.Since, Held: len(o.Holdings), Rates: map[Class]Rate{}}
	// A scan keeps so little that the collector would run after every few files. This is never touched.
	ballast := make([]byte, 48<<20)
	defer runtime.KeepAlive(ballast)
	var all []*found
	r.Outcome, err = universe.Each(ctx, walk, (&scanner{o, s, strategy, byCode(o.Holdings)}).symbol, func(f *found) error {
		for class, rate := range f.rates {
			r.Rates[class] = Rate{r.Rates[class].Settled + rate.Settled, r.Rates[class].Withdrawn + rate.Withdrawn}
		}
		f.rates, all = nil, append(all, f)
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.gather(all, o.Holdings)
	return r, nil
}

func (r *Result) gather(all []*found, holdings []Holding) {
	slices.SortStableFunc(all, func(a, b *found) int { return cmp.Compare(a.Symbol, b.Symbol) })
	newest := int64(math.MinInt64)
	for _, f := range all {
		if f.closes > newest {
			newest, r.Latest = f.closes, f.Last
		}
	}
	matches := make([][]string, len(holdings))
	for _, f := range all {
		stale := f.nextCloses <= newest
		if stale {
			r.Stale = append(r.Stale, f.Stale)
		}
		if !stale || r.Since != "" { // an old last bar's signal would pass for today's
			r.Signals, r.Notices = append(r.Signals, f.signals...), append(r.Notices, f.notices...)
		}
		r.Exits, r.Warnings, r.Unchecked = append(r.Exits, f.exits...), append(r.Warnings, f.warnings...), append(r.Unchecked, f.unchecked...)
		for _, i := range f.holdings {
			matches[i] = append(matches[i], f.Symbol)
		}
	}
	for i, symbols := range matches {
		if symbol := holdings[i].Symbol; len(symbols) == 0 {
			r.Unchecked = append(r.Unchecked, Problem{symbol, msg.Errorf("no bars of it were read")})
		} else if len(symbols) > 1 {
			r.Unchecked = append(r.Unchecked, Problem{symbol, msg.Errorf("it could be any of %s; add its exchange", msg.Join(symbols))})
		}
	}
}

func (c *scanner) symbol(s *data.Series) (*found, error) {
	h, err := trace.Record(s, c.spec.Recording(), c.strategy(), nil)
	if err != nil {
		return nil, err
	}
	n := s.Len()
	f := &found{
		Stale:  Stale{s.Symbol, s.File, momentOf(s, int32(n-1))},
		closes: s.Closes(s.Time[n-1]), nextCloses: s.Closes(s.Next(s.Time[n-1])),
		rates: rates(h),
	}
	for _, finding := range s.Findings {
		if finding.Severity != data.Note {
			f.warnings = append(f.warnings, Warning{s.Symbol, s.File, finding})
		}
	}
	first := n - 1
	if c.Since != "" {
		since, _ := sheet.Time(c.Since, s.Location) // Run has checked it
		first, _ = s.Search(since)
	}
	record := recorded{s, h}
	f.signals, f.notices = record.since(first)
	c.checkHoldings(f, record, first)
	return f, nil
}

func rates(h *trace.History) map[Class]Rate {
	var counts [structure.MaxLevels][structure.SellSame + 1]Rate
	for i := range h.Lives {
		if life := &h.Lives[i]; life.Fired >= 0 {
			rate := &counts[life.Level][life.Kind]
			if life.Fate == trace.Withdrawn {
				rate.Withdrawn++
			}
			if life.Fate == trace.Withdrawn || life.Final >= 0 {
				rate.Settled++
			}
		}
	}
	rates := map[Class]Rate{}
	for level, period := range h.Levels {
		for kind, rate := range counts[level] {
			if rate.Settled > 0 {
				rates[Class{period, structure.Kind(kind)}] = rate
			}
		}
	}
	return rates
}

// recorded is one symbol's bars and signals.
type recorded struct {
	series *data.Series
	*trace.History
}

// from returns the index of the first signal on or after a bar.
func (r recorded) from(bar int) int {
	return sort.Search(len(r.Signals), func(i int) bool { return int(r.Signals[i].Bar) >= bar })
}

// since returns the signals from a bar on, and the earlier ones that failed from it on.
func (r recorded) since(bar int) (signals, notices []Row) {
	start := r.from(bar)
	failed := map[uint64]bool{}
	for _, signal := range r.Signals[start:] {
		if signal.Action.IsNotice() {
			failed[signal.Ref] = true
		} else {
			signals = append(signals, r.row(signal))
		}
	}
	for i := 0; i < start && len(failed) > 0; i++ {
		if signal := r.Signals[i]; failed[signal.Ref] && !signal.Action.IsNotice() {
			notices = append(notices, r.row(signal))
		}
	}
	return signals, notices
}

func (r recorded) row(signal backtest.Signal) Row {
	s := r.series
	last := s.Bar(s.Len() - 1)
	row := Row{
		Symbol: s.Symbol, Class: Class{r.Levels[signal.Level], signal.Kind}, Action: signal.Action, Seen: momentOf(s, signal.Bar),
		Close: last.Close, VoidPrice: listing.Round(signal.VoidPrice/last.Factor, 12), Rank: signal.Rank,
	}
	if signal.Ref == 0 {
		return row
	}
	// Lives are in the order seen, and an object is seen after the bar it is drawn on.
	i := sort.Search(len(r.Lives), func(i int) bool { return r.Lives[i].Seen >= signal.ChartBar })
	for r.Lives[i].Ref != signal.Ref {
		i++
	}
	life := &r.Lives[i]
	row.Drawn, row.Fate, row.Reason = momentOf(s, life.ChartBar), life.Fate, life.Reason
	if life.Failed >= 0 {
		row.Failed = momentOf(s, life.Failed)
	}
	return row
}
