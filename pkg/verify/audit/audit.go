// Package audit tests another program's signals for look-ahead, by running it on prefixes of the bars.
// [RunFormula] does the same for a TongDaXin formula, over a whole market.
//
// A program that uses only the past prints, for the first k bars, exactly those of its final signals
// that are dated within them. Any other output is repainting (重绘): a signal vanished, moved, was
// given another stop or target, or was backdated, that is, printed only some bars after its date.
// Bars count from 0, so the run on k bars shows what was known at the close of bar k−1.
package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

const (
	// MinRuns covers the runs on all the bars, and one on each of a few prefixes.
	MinRuns = 10
	// DefaultRuns is the budget of an audit without a spec.
	DefaultRuns = 500
	// SpecRuns is the budget of one with a spec, whose backtest needs every prefix.
	SpecRuns = 10_000

	// wholeRuns are made on all the bars: once for the final signals, again, and on shuffled bars.
	wholeRuns = 3
)

// Input is what to audit: a Command or Signals, on the one symbol of Source or of Spec.
type Input struct {
	// Spec, if set, has the signals backtested as they were seen live, under its costs and market.
	Spec *spec.Spec
	// Source holds the bars. By default they are those that the spec names.
	Source *data.Source

	Command Command
	// Signals is audited in this process. It is called on many prefixes, from several goroutines, and must
	// not change them. Of each signal, only its bar, action, stop and target count: see [backtest.NewSignal].
	Signals func(*data.Series) ([]backtest.Signal, error)
	// Name tells Signals from other strategies in the report and the ledger, and is required with it.
	Name string
	// Ledger counts the backtest as a trial.
	Ledger verify.Ledger

	Runs    int           // the budget; 0 for the default
	Timeout time.Duration // of one run of Command; 0 for a minute
	WarmUp  int           // the program is given no fewer bars than this

	Lang     string // "en" or "zh"; by default the spec's
	Progress func(done, total int64)

	series    *data.Series
	unchecked []string // see [Guest.Others]
}

// Run audits a program. An error means that it could not be audited; repainting is a [Report].
func Run(ctx context.Context, in Input) (_ *Report, err error) {
	switch {
	case (in.Signals == nil) == (in.Command.words == nil):
		return nil, msg.Errorf("give either a Command or Signals")
	case in.Signals != nil && in.Name == "":
		return nil, msg.Errorf("without a Name the ledger would count different strategies as one trial; give each a name of its own")
	case in.Runs != 0 && in.Runs < MinRuns:
		return nil, msg.Errorf("%d runs are too few; give %d or more", in.Runs, MinRuns)
	case in.Source == nil && in.Spec == nil:
		return nil, msg.Errorf("there are no bars")
	case in.Spec != nil:
		if in.Source, err = in.Spec.Source(in.Source); err != nil {
			return nil, err
		}
		in.Lang = cmp.Or(in.Lang, in.Spec.Lang)
	}
	if in.series, err = in.Source.Only(nil); err != nil {
		return nil, err
	}
	in.Lang, in.Timeout = cmp.Or(in.Lang, string(msg.English)), cmp.Or(in.Timeout, time.Minute)
	if in.Signals != nil {
		return run(ctx, in, in.function)
	}
	in.Name = "" // a command goes by its own, which changes with its script
	dir, err := os.MkdirTemp("", "chanlun-audit-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	return run(ctx, in, func(s *data.Series) runner { return newProgram(in, dir, s).signals })
}

// run audits whatever on gives for a series.
func run(ctx context.Context, o Input, on func(*data.Series) runner) (*Report, error) {
	n := o.series.Len()
	if o.firstTraded() == n {
		return nil, setting.Invalid("data.from", "the bars end before it, at %s", o.series.FormatTime(o.series.Time[n-1]))
	}
	if o.WarmUp >= n || n < 2 {
		return nil, msg.Errorf("the data has %d {bar|bars}, which leaves no shorter prefix to run; use more bars, or a shorter warm-up", n)
	}
	r := &replay{runner: on(o.series), shortest: max(o.WarmUp, o.firstTraded(), 1), bars: n}
	budget, done := min(o.budget()-wholeRuns, n-r.shortest), int64(0)
	r.progress = func() {
		if done++; o.Progress != nil {
			o.Progress(done, int64(budget))
		}
	}
	if err := r.runWhole(ctx); err != nil {
		return nil, err
	}
	if err := r.explore(ctx, budget); err != nil {
		return nil, err
	}
	prefixes, err := r.answered()
	if err != nil {
		return nil, err
	}
	found := findings{Input: o, replay: r, history: r.compare(), warmedUp: prefixes[0], complete: len(prefixes) == n-prefixes[0]+1}
	if found.reading, err = r.readsPrices(ctx, o.series, on); err != nil {
		return nil, err
	}
	report := found.report()
	if o.Spec != nil && found.complete {
		err = found.backtest(ctx, report)
	}
	return report, err
}

// firstTraded returns the first bar from data.from on. The program is given the earlier ones too.
func (o Input) firstTraded() (bar int) {
	if o.series.TradeFrom != 0 {
		bar, _ = o.series.Search(o.series.TradeFrom)
	}
	return bar
}

func (o Input) budget() int {
	switch {
	case o.Runs > 0:
		return o.Runs
	case o.Spec != nil && o.series.Len()-o.firstTraded() <= SpecRuns:
		return o.series.Len() + wholeRuns
	}
	return DefaultRuns
}

// runWhole gets the final signals, twice: differences between runs mean nothing unless it repeats.
func (r *replay) runWhole(ctx context.Context) (err error) {
	if r.final, err = r.runner(ctx, r.bars); err != nil {
		return failedOn(r.bars, err)
	}
	again, err := r.runner(ctx, r.bars)
	if err != nil {
		return failedOn(r.bars, err)
	}
	if !maps.EqualFunc(r.final, again, levels.equal) {
		return msg.Errorf("the program gave different signals on two runs with the same bars, so runs cannot be compared; fix its random seed, and let it keep nothing between runs")
	}
	return nil
}

// reading says whether the signals come from the prices in the file. A list of answers cut off at
// the file's last date would pass every prefix.
type reading struct {
	shown bool
	fault error // why the check did not run
}

func (r *replay) readsPrices(ctx context.Context, s *data.Series, on func(*data.Series) runner) (reading, error) {
	other, err := on(shuffled(s))(ctx, r.bars)
	if _, crashed := errors.AsType[crash](err); crashed {
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = exit // the program's own words stay out of a report
		}
		return reading{fault: err}, nil
	} else if err != nil {
		return reading{}, failedOn(r.bars, err)
	}
	shared := 0
	for p := range r.final {
		if _, found := other[p]; found {
			shared++
		}
	}
	// Signals on most bars coincide by chance, so those must be the very same to be suspect.
	sparse := len(r.final)*4 < r.bars && len(other)*4 < r.bars
	same := shared == len(r.final) && shared == len(other) || sparse && shared*4 > len(r.final)*3
	return reading{shown: !same}, nil
}

// backtest trades the signals as they were seen, and puts the verdict and its findings in report.
func (f findings) backtest(ctx context.Context, report *Report) (err error) {
	report.Backtest, err = verify.Run(ctx, verify.Input{
		Spec: f.Spec, Series: []*data.Series{f.series}, Name: cmp.Or(f.Name, f.Command.identity()), Ledger: f.Ledger, Lang: f.Lang,
		Signals:       func(*data.Series) ([]backtest.Signal, error) { return report.Live, nil },
		SignalsCausal: f.reading.shown && f.unchecked == nil,
	})
	if err != nil {
		return err
	}
	report.Verdict = conclude(&report.Findings, report.Backtest)
	return nil
}

// conclude gives an audit and its backtest the same findings, the audit's first, and returns the verdict.
func conclude(own *finding.Findings, traded *verify.Report) verify.Verdict {
	own.Append(traded.Findings)
	traded.Findings = *own
	return traded.Verdict
}
