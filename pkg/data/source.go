package data

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// Source is a market: symbols whose bars are read when they are asked for, cleaned and adjusted. One
// file is the small case. It keeps no bars that it can read again, and is safe for concurrent use.
type Source struct {
	name     string // for messages
	parts    []part
	facts    *Facts
	files    []string
	contents *contents // in place of parts, where those are yet to be found
	findings []Finding
	stored   []Period // that a store holds, longest first

	opened Options
	reopen func(Options) (*Source, error) // nil if it cannot be read again
	whole  *Source                        // that it was made from, or nil
}

// progress counts files, or the bytes of a single one. It may be nil.
type progress = func(done, total int64)

// Files returns every file of bars at the path that was opened, whether or not it is used.
func (s *Source) Files() []string { return s.files }

// Facts returns the market's tables, which must not be changed. It is never nil.
func (s *Source) Facts() *Facts { return cmp.Or(s.facts, new(Facts)) }

// part is the least that a Source can read: one symbol, or all that its files turn out to hold.
type part struct {
	symbol string // as far as is known without reading
	file   string // to blame for a failure
	read   func(progress func(done, total int64)) ([]*Series, error)
}

// Of returns a Source of series that are already in memory.
func Of(series ...*Series) *Source {
	s := &Source{name: "the data"}
	for _, one := range slices.SortedStableFunc(slices.Values(series), bySymbol) {
		one.loan.Keep()
		s.parts = append(s.parts, part{one.Symbol, one.File, func(func(done, total int64)) ([]*Series, error) { return []*Series{one}, nil }})
	}
	return s
}

func bySymbol(a, b *Series) int { return strings.Compare(a.Symbol, b.Symbol) }

// Series returns the bars of one symbol, however it is spelt, and whether or not it is in the portfolio.
func (s *Source) Series(symbol string) (*Series, error) {
	all := s.list(nil)
	named := all
	if c := s.contents; c != nil {
		all, named = c.all, c.byCode[market.SymbolCode(symbol)]
	}
	named = slices.DeleteFunc(slices.Clone(named), func(p part) bool { return !market.SameSymbol(p.symbol, symbol) })
	if i := slices.IndexFunc(named, func(p part) bool { return market.Key(p.symbol) == market.Key(symbol) }); i >= 0 {
		named = named[i : i+1] // a bare 000001 is the bank, and not the index
	}
	if len(named) == 0 { // a file may hold more than its name says
		named = slices.DeleteFunc(slices.Clone(all), func(p part) bool { return market.IsStockCode(p.symbol) })
	}
	for _, p := range named {
		read, err := p.read(nil)
		if i := slices.IndexFunc(read, func(one *Series) bool { return market.SameSymbol(one.Symbol, symbol) }); i >= 0 {
			return read[i], nil
		} else if err != nil && market.SameSymbol(p.symbol, symbol) {
			return nil, err
		}
	}
	return nil, msg.Errorf("%s has no bars of %s", s.name, symbol)
}

// All returns every series of s, sorted by symbol, or the first failure. It holds them all in memory,
// as [Map] does not.
func (s *Source) All() (all []*Series, err error) {
	outcome, err := Map(context.Background(), s, nil, func(one *Series) (*Series, error) { return one, nil }, func(one *Series) error {
		all = append(all, one)
		return nil
	})
	slices.SortStableFunc(all, bySymbol)
	for _, failure := range outcome.Failed {
		if len(all) == 0 || !errors.Is(failure.Err, ErrNoBars) {
			return nil, failure.Err
		}
		first := *all[0]
		first.Findings, all[0] = slices.Clip(first.Findings), &first
		first.addFinding(KindMissing, Warning, msg.New("another symbol was left out: %v", failure.Err))
	}
	return all, err
}

// Only returns the bars of the one symbol that s holds. progress may be nil.
func (s *Source) Only(progress func(done, total int64)) (*Series, error) {
	var all []*Series
	parts := s.list(progress)
	for _, p := range parts {
		read, err := p.read(progress)
		if err != nil {
			return nil, err
		}
		if all = append(all, read...); len(all) > 1 {
			symbols := s.Symbols()
			if len(all) > len(symbols) {
				symbols = Of(all...).Symbols()
			}
			return nil, msg.Errorf("%s holds %d symbols (%s); choose one, as with --set market.symbol=%s", s.name, len(symbols), someSymbols(symbols, func(symbol string) string { return symbol }), symbols[0])
		}
	}
	if all == nil {
		return nil, msg.Errorf("there are no bars")
	}
	return all[0], nil
}

// Failure is a file that could not be used.
type Failure struct {
	File string
	Err  error
}

// Outcome says how far [Map] got.
type Outcome struct {
	Symbols     int // that were used
	Failed      []Failure
	Interrupted bool // the context ended, and only the files before that were used
}

// Map calls each for every symbol, on several cores, and then keep with each result, one at a time
// and in order. So memory is bounded by the cores and by what is kept, and not by the market.
//
// A file that cannot be read, or on which each fails, is noted and the rest go on. An error from keep
// stops all. progress, if not nil, counts symbols, or the bytes of a single file.
func Map[T any](ctx context.Context, s *Source, progress func(done, total int64), each func(*Series) (T, error), keep func(T) error) (Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var (
		outcome Outcome
		err     error
		done    int
		ofBytes func(done, total int64)
	)
	parts := s.list(progress)
	if len(parts) == 1 {
		progress, ofBytes = nil, progress
	}
	work.InOrder(ctx, len(parts), func(i int) func() {
		results, failed := mapPart(parts[i], ofBytes, each)
		return func() {
			outcome.Symbols, outcome.Failed, done = outcome.Symbols+len(results), append(outcome.Failed, failed...), done+1
			if progress != nil {
				progress(int64(done), int64(len(parts)))
			}
			for k := 0; k < len(results) && err == nil; k++ {
				if err = keep(results[k]); err != nil {
					stop()
				}
			}
		}
	})
	outcome.Interrupted = err == nil && done < len(parts)
	return outcome, err
}

func mapPart[T any](p part, progress func(done, total int64), each func(*Series) (T, error)) (results []T, failed []Failure) {
	all, err := p.read(progress)
	if fault, ok := errors.AsType[*decode.Error](err); ok {
		return nil, []Failure{{cmp.Or(fault.File, p.file), err}}
	} else if err != nil {
		return nil, []Failure{{p.file, err}}
	}
	for _, s := range all {
		if result, err := each(s); err != nil {
			failed = append(failed, Failure{s.File, err})
		} else {
			results = append(results, result)
		}
	}
	return results, failed
}

// Parts splits s into the least Sources that can be read alone, in the order of [Map].
func (s *Source) Parts() []*Source {
	var each []*Source
	for _, p := range s.list(nil) {
		each = append(each, &Source{name: s.name, parts: []part{p}, facts: s.facts})
	}
	return each
}

// Symbols returns the symbols in the order of [Map]. In a folder, a file that is named for a ticker goes by its name.
func (s *Source) Symbols() []string {
	var symbols []string
	for _, p := range s.list(nil) {
		symbols = append(symbols, p.symbol)
	}
	return symbols
}
