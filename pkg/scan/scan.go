// Package scan runs a strategy over a market with no account in the way. [Run] is the after-close routine:
// it records the signals of every symbol, exactly as a backtest does, and keeps those of the latest bars.
// [Features] turns all of them into rows for machine learning, and [Study] measures what follows them.
package scan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/sheet"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Input is what to scan. Only Spec is required.
type Input struct {
	Spec *spec.Spec
	// Source is the market. By default it is the one that the spec names.
	Source *data.Source
	// Strategy replaces the spec's rules. It is called for each series, from several goroutines.
	Strategy func(*data.Series) backtest.Strategy

	Since    string // the first time to list; empty for each symbol's latest bar
	Holdings []Holding

	Lang     string // "en" or "zh"; by default the spec's
	Progress func(done, total int64)
}

// Result is what a scan found. Each list is in order of symbol, then of time. Its JSON is the command's.
type Result struct {
	Coverage
	Lang    string
	Since   string
	Latest  Moment // the newest bar of any symbol
	Signals []Row
	Notices []Row // about signals from before the listed bars
	Exits   []Row // that are due on the holdings
	Kept    []Kept
	Skipped []Skip

	Stale     []Stale
	Unchecked []Problem
	Held      int   // the number of holdings, each of which is in Exits, Kept or Unchecked
	Rates     Rates // of points, and of the ends of strokes if the strategy reads those

	Strategy         string  // the spec's [spec.Spec.Identity]
	Cash             float64 // of the account for which the entries are sized
	Slots, FreeSlots int     // its slots or 0, and those that the holdings leave once the exits have filled
}

// Moment is a bar of some series.
type Moment struct {
	Bar  int
	Time string
}

func (m Moment) String() string { return m.Time }

func momentOf(s *data.Series, bar int32) Moment {
	return Moment{int(bar), s.FormatTime(s.TimeOf(int(bar)))}
}

// Security is a symbol, with its name on the latest bar if that is known.
type Security struct{ Symbol, Name string }

// Label returns the two as people read them.
func (s Security) Label() string { return msg.Security(s.Symbol, s.Name) }

func securityOf(s *data.Series) Security {
	if s.Names == nil {
		return Security{s.Symbol, s.Name}
	}
	return Security{s.Symbol, nameAt(s, s.Len()-1)}
}

// nameAt returns the name that a security is known to have had at a bar, or "". That of another time will
// not do, since a name tells of special treatment and of delisting.
func nameAt(s *data.Series, bar int) string {
	info := s.Info
	info.Name = ""
	return info.NameOn(s.Time[bar])
}

// Row is a signal with what has become of it. Its prices are in the terms of
// the symbol's latest bar, so they can be set beside a quote.
type Row struct {
	Security
	Class
	Action           backtest.Action
	Seen, Drawn      Moment
	Fate             backtest.Fate
	Failed           Moment // set if it was withdrawn or broken
	Reason           structure.Reason
	Close, VoidPrice float64
	Rank             float64
	Due              Moment // of an exit: when it became due
	Purpose          backtest.Purpose
	Order            *Order // of an exit, and of an entry on the latest bar; otherwise nil
}

// Kept is a holding on which no exit is due, with the quotes at which one would be. NaN stands for none.
type Kept struct {
	Security
	Short               bool
	Close, Stop, Target float64
	ExRights            bool // the next bar is an ex-rights day, and Stop and Target are in its prices
}

// Skip is a signal that a backtest would not trade.
type Skip struct {
	Row
	Why backtest.Reason
}

// Problem says why nothing can be said of a holding, or of a symbol's signals.
type Problem struct {
	Security
	Err error
}

// Stale is a symbol whose bars end before the others'.
type Stale struct {
	Security
	File     string
	Last     Moment
	Delisted bool // and not merely suspended or out of date
}

// found is what one symbol adds to the result.
type found struct {
	Stale
	closes, nextCloses int64 // when its last bar closed, and when another should
	day, lastDay       int32 // that bar's trading day, and the security's last if it is known

	signals, notices []Row
	skipped          []Skip
	entries          []entry
	adds             []backtest.Signal
	doubt            error // why some of its signals are left out
	rates            []ClassRate
	holdings         map[int]answer // by index in Input.Holdings
}

type scanner struct {
	Input
	job
	held map[string][]int // indices of Holdings, by their symbols' codes
}

// Run scans a market. Unreadable and stale files are named in the result while the rest finish. If ctx
// ends, the result covers the symbols finished so far. The spec's data.to gives the scan of an earlier evening.
func Run(ctx context.Context, in Input) (*Result, error) {
	if in.Spec != nil && in.Strategy == nil && in.Spec.Strategy.Empty() {
		return nil, msg.Errorf("there are no rules to scan for; set strategy.enter_long, to buy for example")
	}
	if in.Since != "" {
		if _, err := sheet.Time(in.Since, time.UTC); err != nil {
			return nil, err
		}
	}
	j, err := newJob(in.Spec, in.Strategy)
	if err == nil && in.Strategy == nil {
		err = in.Spec.CheckOverriddenParams()
	}
	if err == nil {
		err = j.open(ctx, in.Source, nil)
	}
	if err != nil {
		return nil, err
	}
	c := &scanner{Input: in, job: j, held: map[string][]int{}}
	for i, h := range in.Holdings {
		code := market.SymbolCode(h.Symbol)
		c.held[code] = append(c.held[code], i)
	}
	r := &Result{Lang: cmp.Or(in.Lang, in.Spec.Lang), Since: in.Since, Held: len(in.Holdings), Rates: Rates{}, Strategy: in.Spec.Identity()}
	var all []*found
	r.Coverage, err = eachSymbol(ctx, j, in.Progress, c.symbol, func(f *found) error {
		r.Rates.Add(f.rates)
		f.rates, all = nil, append(all, f)
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.gather(all, in.Holdings, j.source)
	r.size(all, j.setup.Config)
	return r, nil
}

func (r *Result) gather(all []*found, holdings []Holding, source *data.Source) {
	slices.SortStableFunc(all, func(a, b *found) int { return cmp.Compare(a.Symbol, b.Symbol) })
	newest, today := int64(math.MinInt64), int32(0)
	for _, f := range all {
		if f.closes > newest {
			newest, today, r.Latest = f.closes, f.day, f.Last
		}
	}
	matches := make([][]*found, len(holdings))
	for _, f := range all {
		stale := f.nextCloses <= newest
		if f.Delisted = f.lastDay != 0 && f.lastDay <= today; stale {
			r.Stale = append(r.Stale, f.Stale)
			f.dropOrders()
		}
		told := false // of its doubt, through a holding
		for i, a := range f.holdings {
			if stale && f.Delisted {
				a.err = msg.Errorf("it has been delisted; its last bar is %v", f.Last)
			} else if stale && !a.Due && a.err == nil {
				a.err = msg.Errorf("its bars end at %v, before the others'; it is suspended, or its file is not up to date", f.Last)
			}
			a.name = f.Name
			matches[i], f.holdings[i], told = append(matches[i], f), a, told || a.err != nil
		}
		if !stale || r.Since != "" { // an old last bar's signal would pass for today's
			r.Signals, r.Notices, r.Skipped = append(r.Signals, f.signals...), append(r.Notices, f.notices...), append(r.Skipped, f.skipped...)
			if f.doubt != nil && !told {
				r.Unchecked = append(r.Unchecked, Problem{f.Security, f.doubt})
			}
		}
	}
	var unchecked []Problem
	for i, h := range holdings {
		switch a := r.answerFor(h, i, matches[i], source); {
		case a.err != nil:
			unchecked = append(unchecked, Problem{Security{h.Symbol, a.name}, a.err})
		case a.Due:
			r.Exits = append(r.Exits, a.exit)
		default:
			r.Kept = append(r.Kept, a.kept)
		}
	}
	r.Unchecked = append(unchecked, r.Unchecked...)
	slices.SortStableFunc(r.Exits, func(a, b Row) int { return cmp.Compare(a.Symbol, b.Symbol) })
	slices.SortStableFunc(r.Kept, func(a, b Kept) int { return cmp.Compare(a.Symbol, b.Symbol) })
}

// answerFor returns what became of holding number i, given the symbols that it could be.
func (r *Result) answerFor(h Holding, i int, matches []*found, source *data.Source) answer {
	if len(matches) == 1 {
		return matches[0].holdings[i]
	}
	if len(matches) > 1 {
		var symbols []string
		for _, f := range matches {
			symbols = append(symbols, f.Label())
		}
		return answer{err: msg.Errorf("it could be any of %s; add its exchange", msg.Join(symbols))}
	}
	for _, failure := range r.Failed {
		if market.SameSymbol(h.Symbol, market.SymbolFromName(failure.File)) {
			return answer{err: msg.Errorf("its file cannot be used: %w", failure.Err)}
		}
	}
	if other, err := source.Series(h.Symbol); err == nil && !r.Interrupted && source.Kind(other.Symbol) != market.Index {
		return answer{name: securityOf(other).Name, err: msg.Errorf("it is of the kind %s, which is not in the portfolio; scan it under a spec of its own, or add the kind to data.kinds", source.Kind(other.Symbol))}
	}
	return answer{err: msg.Errorf("no bars of it were read")}
}
