package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// Input is what to verify. Only Spec is required.
type Input struct {
	Spec *spec.Spec
	// Source is the market, by default the one that the spec names. Series gives bars that are already in
	// memory instead: one series, or a portfolio.
	Source *data.Source
	Series []*data.Series
	// SkipBadFiles leaves out the files that cannot be used, as a stated risk. Without it they are an error
	// that wraps [ErrBadFiles].
	SkipBadFiles bool

	// Strategy replaces the spec's rules. It is called, from several goroutines, for every series
	// that is run: the real ones, their prefixes and their shuffles. Whatever it works out in advance
	// must come from that argument or its Others, where look-ahead is caught, and from no other bars.
	Strategy func(*data.Series) backtest.Strategy
	// Signals replaces the spec's rules with signals made elsewhere. It is called once for each series,
	// from several goroutines.
	Signals func(*data.Series) ([]backtest.Signal, error)
	// SignalsCausal vouches that each of Signals was seen on a prefix that ended at its bar.
	SignalsCausal bool
	// Name tells one Strategy, Spec.Manager or set of Signals from another in the ledger, and is required with one.
	Name string

	// Ledger counts the trials; ledger.Of gives the project's. Without one, only this run and
	// validation.trials are counted.
	Ledger Ledger
	// InSample keeps the run from the out-of-sample bars.
	InSample bool
	// Lang is "en" or "zh". By default it is the spec's.
	Lang string
	// Progress, if set, is told how far the run has got, from any goroutine. It may end early.
	Progress func(done, total int64)
}

// ErrBadFiles is wrapped by the error of a run that SkipBadFiles would let go on.
var ErrBadFiles = measure.ErrBadFiles

func (in *Input) check() error {
	switch {
	case in.Spec == nil:
		return msg.Errorf("there is no spec; start from spec.Load or spec.Preset")
	case in.Source != nil && len(in.Series) > 0:
		return msg.Errorf("both Source and Series are set; give one of them")
	case in.Strategy != nil && in.Signals != nil:
		return msg.Errorf("both Strategy and Signals are set; give one of them")
	case in.Ledger != nil && in.Name == "" && (in.Strategy != nil || in.Signals != nil || in.Spec.Manager != nil):
		return msg.Errorf("without a Name the ledger would count different strategies as one trial; give each a name of its own")
	case in.Strategy == nil && in.Spec.CheckOverriddenParams() != nil:
		return in.Spec.CheckOverriddenParams()
	case in.Signals != nil && in.Spec.CheckWithoutRules() != nil:
		return in.Spec.CheckWithoutRules()
	case in.Lang != "":
		return setting.OneOf("lang", in.Lang, []string{string(msg.English), string(msg.Chinese)})
	}
	return nil
}

// run is the state of one verification. Each step reads what earlier ones left, and adds to report.
type run struct {
	Input
	ctx      context.Context
	lang     msg.Lang
	report   *Report
	evidence Evidence

	setup   backtest.Setup
	basket  *measure.Basket
	around  *backtest.Surroundings       // nil unless the strategy reads them
	span    Span                         // of its bars, before any are withheld
	outside map[string][]backtest.Signal // from Input.Signals, by symbol
	symbols []symbolEvidence             // of the basket's, in their order
	feeds   []backtest.Feed
	record
	heldOut int // the first day out of sample
}

// Run backtests, checks and judges. An error means bad input; a bad result is a [Report].
func Run(ctx context.Context, in Input) (*Report, error) {
	return perform(ctx, in, (*run).testRandomEntries, (*run).findBreakEven, (*run).countTrials, (*run).estimate, (*run).testShuffles, (*run).checkReadsBars,
		(*run).varyCosts, (*run).varyDialect, (*run).varyStart, (*run).weighOutliers, (*run).stress)
}

// Check is the first part of [Run]: it backtests and checks the run. It counts no trial and tests nothing
// against chance, so its verdict is "insufficient" at best.
func Check(ctx context.Context, in Input) (*Report, error) {
	return perform(ctx, in, (*run).checkReadsBars)
}

func perform(ctx context.Context, in Input, tests ...func(*run) error) (*Report, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	in.Lang = cmp.Or(in.Lang, in.Spec.Lang, string(msg.English))
	r := &run{Input: in, ctx: ctx, lang: msg.Lang(in.Lang), evidence: untested(), report: &Report{
		Lang:       in.Lang,
		Statistics: Statistics{0, unknown, unknown, unknown, undefined, undefined, undefined},
		Chance:     Chance{undefined, NewTest(0, nil), NewTest(0, nil)},
		Costs:      Costs{Paid: undefined, BreakEven: undefined},
	}}
	for _, step := range slices.Concat([]func(*run) error{
		(*run).load, (*run).readSignals, (*run).withhold, (*run).surround, (*run).examineSymbols,
		(*run).runAccounts, (*run).measure, (*run).describeData, (*run).checkCausality, (*run).checkFills, (*run).checkAccount,
		(*run).describeInputs, (*run).checkTables, (*run).describeLadder, (*run).describeRepaints, (*run).tabulate,
	}, tests, []func(*run) error{
		(*run).checkTradable, (*run).describeTrading, (*run).describeSettings, (*run).listRecords, (*run).conclude,
	}) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := step(r); err != nil {
			return nil, in.Spec.Locate(err)
		}
	}
	return r.report, nil
}

// A stage is a stretch of the progress bar, in thousandths.
type stage struct{ from, to int64 }

var loading, examining, shuffling = stage{0, 40}, stage{40, 100}, stage{150, 990}

func (r *run) progress(s stage) func(done, total int64) {
	return func(done, total int64) {
		if r.Progress != nil && total > 0 {
			r.Progress(s.from+(s.to-s.from)*min(done, total)/total, 1000)
		}
	}
}

func (r *run) load() (err error) {
	strategy := r.Strategy
	if r.Signals != nil {
		strategy = func(*data.Series) backtest.Strategy { return nil } // never run; the spec need have no rules
	} else if err := r.Spec.RequireStructure(); err != nil {
		return err
	}
	if len(r.Series) > 0 {
		r.Source = data.Of(r.Series...)
	}
	if r.setup, err = r.Spec.Setup(strategy); err != nil {
		return err
	}
	if r.Source, err = r.Spec.Supply(r.Source, &r.setup, r.Strategy != nil); err != nil {
		return err
	}
	if r.basket, err = measure.Load(r.ctx, r.Source, measure.Loading{SkipBad: r.SkipBadFiles, Resident: measure.ResidentAlone(), Progress: r.progress(loading)}); err != nil {
		return err
	}
	if err := r.basket.Refer(r.setup); err != nil {
		return err
	}
	for i, ref := range r.basket.References {
		if s := ref.Series; s != r.setup.References[i].Series {
			r.report.Assume("common-span", msg.New("The bars of %s go beyond those that give the signals. Only those from %s on that lie within them were used, and the numbers of traded bars count from there.",
				s.Symbol, s.FormatTime(s.Time[0])))
		}
	}
	r.setup.References = r.basket.References
	r.span, err = SpanOf(r.basket.Symbols)
	return err
}

// withhold cuts off the out-of-sample bars of an in-sample run, before anything has seen them. The
// boundary is found on the traded bars, as it is in a whole run.
func (r *run) withhold() error {
	if !r.InSample {
		return nil
	}
	days := measure.NewDays(r.basket.Traded()...)
	heldOut, err := days.HeldOut(r.Spec.Validation.OutOfSample)
	if err != nil || heldOut == days.Len() {
		return err
	}
	if r.basket = r.basket.Before(days.Axis[days.Place(heldOut)]); r.basket == nil {
		return msg.Errorf("every bar is out of sample, so none is left for an in-sample run; move validation.out_of_sample later")
	}
	r.setup.References = r.basket.References
	return nil
}

// runAccounts takes the steps that each go through the feeds on one core. One symbol's go in turn: its
// ladder is then gone before the account's records exist, and adds nothing to the peak of memory.
func (r *run) runAccounts() error {
	steps := []func() error{r.climbLadder, r.trade, r.holdAll}
	if len(r.feeds) > 1 {
		return work.Each(r.ctx, len(steps), func(_, i int) error { return steps[i]() })
	}
	for _, step := range steps {
		if err := cmp.Or(step(), r.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) trade() (err error) {
	r.result, err = backtest.Run(r.setup.Config, r.basket.Reusing(r.feeds)...)
	return err
}

func (r *run) budget() measure.Budget {
	return measure.Budget{Bars: r.report.Data.Bars, Fills: len(r.result.Fills), Trials: 1, Asked: r.Spec.Validation.Permutations}
}

func (r *run) conclude() error {
	out, e := r.report, &r.evidence
	e.Chance, e.DeflatedSharpe, e.TimingSharpe = out.Chance.P, out.Statistics.Deflated, out.Statistics.TimingSharpe
	out.Conclusion, out.Detail.Evidence, out.Rules = e.Judge(out.Findings, r.Lang), *e, r.Spec.Rules()
	hideFolders(out)
	emptyNilSlices(out)
	return nil
}
