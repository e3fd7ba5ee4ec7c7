package scan

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// job is a market and the way from its bars to signals.
type job struct {
	spec   *spec.Spec
	source *data.Source
	setup  backtest.Setup
	inGo   bool // the strategy is not the spec's rules
	around *backtest.Surroundings
	clerks *sync.Pool
}

// newJob takes the strategy from the spec if it is nil. The job is then to be opened.
func newJob(s *spec.Spec, strategy func(*data.Series) backtest.Strategy) (j job, err error) {
	if s == nil {
		return j, msg.Errorf("there is no spec; start from spec.Load or spec.Preset")
	}
	j = job{spec: s, inGo: strategy != nil, clerks: new(sync.Pool)}
	if j.setup, err = s.Setup(strategy); err != nil {
		return j, err
	}
	if _, err := backtest.NewRunner(j.setup.Config); err != nil { // a bad table of members is not each symbol's fault
		return j, s.Locate(err)
	}
	return j, nil
}

// optionsOf returns how the bars on which orders fill were read.
func (j job) optionsOf(traded, drawn *data.Series) data.Options {
	if traded.File == drawn.File {
		return j.spec.DataOptions()
	}
	return j.spec.OptionsOfOther(traded.File)
}

// firstTraded returns the first bar of s from data.from on. Earlier ones only draw the chart.
func firstTraded(s *data.Series) (bar int) {
	if s.TradeFrom != 0 {
		bar, _ = s.Search(s.TradeFrom)
	}
	return bar
}

// Coverage says how much of the market was read.
type Coverage struct {
	data.Outcome
	Warnings []Warning // about bars that were used all the same
}

// Warning is a finding about one symbol's bars or, with no symbol, about the market.
type Warning struct {
	Security
	File string
	data.Finding
}

// eachSymbol is [data.Map] over a job's market. It is an error if no symbol can be used.
func eachSymbol[T any](ctx context.Context, j job, progress func(done, total int64), work func(*data.Series) (T, error), keep func(T) error) (c Coverage, err error) {
	type worked struct {
		result   T
		warnings []Warning
		closes   int64
	}
	kept, latest := 0, int64(0)
	c.Outcome, err = data.Map(ctx, j.source, progress, func(s *data.Series) (w worked, err error) {
		for _, finding := range s.Findings {
			if finding.Severity != data.Note {
				w.warnings = append(w.warnings, Warning{securityOf(s), s.File, finding})
			}
		}
		w.warnings, w.closes = append(w.warnings, j.lacks(s)...), s.Closes(s.Time[s.Len()-1])
		w.result, err = work(j.around.Around(s))
		return w, err
	}, func(w worked) error {
		kept, latest, c.Warnings = kept+1, max(latest, w.closes), append(c.Warnings, w.warnings...)
		if err := j.setup.CheckSymbols(kept); err != nil {
			return err
		}
		return keep(w.result)
	})
	c.Warnings = append(c.Warnings, j.lagging(latest)...)
	slices.SortStableFunc(c.Warnings, func(a, b Warning) int { return cmp.Compare(a.Symbol, b.Symbol) })
	for _, finding := range j.source.Findings() {
		said := func(w Warning) bool { return w.Detail.String() == finding.Detail.String() }
		if finding.Severity != data.Note && !slices.ContainsFunc(c.Warnings, said) {
			c.Warnings = slices.Insert(c.Warnings, 0, Warning{File: j.spec.Data.Path, Finding: finding})
		}
	}
	switch {
	case err != nil || c.Symbols > 0:
	case c.Interrupted:
		err = ctx.Err()
	case len(c.Failed) == 0:
		err = msg.Errorf("there are no bars")
	case len(c.Failed) == 1:
		err = c.Failed[0].Err
	default:
		err = msg.Errorf("none of the %d files could be used; the first: %w", len(c.Failed), c.Failed[0].Err)
	}
	return c, j.spec.Locate(err)
}
