// Package sweep tries a grid of settings, and judges the procedure of choosing the best of them.
//
// One account trades a symbol or a portfolio, or else each symbol has its own. All the heavy work
// is tasks, each a pure function of one account's bars and a group of
// trials, so the same code runs on local goroutines and on a cluster:
//
//	grid × accounts ─▶ tasks on real bars ─▶ daily tracks ─▶ choice, walk-forward, PBO, deflated Sharpe
//	                └▶ tasks on shuffled bars ─▶ the same choice, made where there is nothing to find
//
// Results are added up in the order of their tasks, so they do not depend on who did them or when.
package sweep

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/task"
)

// DefaultFolds is the number of walk-forward test periods.
const DefaultFolds = 6

// Input says what to sweep. Only Spec is required.
type Input struct {
	Spec *spec.Spec
	// Axes are the keys to vary. With none, the spec is judged as it stands, as a backtest judges it.
	Axes []Axis
	// Source, SkipBadFiles, Strategy, Name, Ledger, InSample and Lang are as in [verify.Input].
	Source       *data.Source
	SkipBadFiles bool
	Strategy     func(*data.Series) backtest.Strategy
	Name         string
	Ledger       verify.Ledger
	InSample     bool
	Lang         string

	// EachSymbol gives every symbol an account of its own, instead of one shared portfolio.
	EachSymbol bool
	Folds      int // by default DefaultFolds
	// Dir, if set, keeps finished tasks until the sweep is complete, so that an interrupted one resumes.
	// It is not used with a Strategy or Spec.Manager, whose code may have changed in between.
	Dir string

	// Progress, if set, is called as each stage begins. Note is told what concerns this run rather than its result.
	Progress func(stage string) (update func(done, total int64), finish func())
	Note     func(string)
}

func (in *Input) check() error {
	switch {
	case in.Spec == nil:
		return msg.Errorf("there is no spec; start from spec.Load or spec.Preset")
	case in.Folds < 0:
		return msg.Errorf("Folds is %d; give 1 or more", in.Folds)
	case in.Ledger != nil && in.Name == "" && (in.Strategy != nil || in.Spec.Manager != nil):
		return msg.Errorf("without a Name the ledger would count different strategies as one trial; give each a name of its own")
	case in.Lang != "":
		return setting.OneOf("lang", in.Lang, []string{string(msg.English), string(msg.Chinese)})
	}
	return nil
}

// run is the state of one sweep. Each step reads what earlier ones left, and adds to report.
type run struct {
	Input
	ctx    context.Context
	lang   msg.Lang
	keeper *work.Keeper
	report *Report

	grid      []*candidate
	catalogue *task.Catalogue
	datasets  []*dataset
	clock     *work.Input // nil where there is one account

	info        data.Info     // for printing times
	days        *measure.Days // of all accounts together
	heldOut     int           // the first of them out of sample
	heldOutTime int64

	tracks    []track
	scores    []measure.Score
	benchmark []float64 // daily returns; nil to compare each trial with holding what it trades
	evidence  verify.Evidence
}

// Run sweeps and judges. An error means bad input; a bad result is a [Report].
func Run(ctx context.Context, in Input) (*Report, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	in.Folds, in.Lang = cmp.Or(in.Folds, DefaultFolds), cmp.Or(in.Lang, in.Spec.Lang, string(msg.English))
	r := &run{Input: in, ctx: ctx, lang: msg.Lang(in.Lang), catalogue: task.NewCatalogue(), keeper: &work.Keeper{Queue: work.QueueOf(ctx), Dir: in.Dir}}
	r.report = &Report{Lang: in.Lang, Axes: append([]Axis{}, in.Axes...)}
	if in.Strategy != nil || in.Spec.Manager != nil { // which can be neither sent nor named in a task
		r.keeper = &work.Keeper{}
	}
	if r.keeper.Queue == nil {
		r.keeper.Queue = r.catalogue.Local(in.Strategy, in.Spec.Manager)
	}
	defer r.noteKeeping()
	for _, step := range []func() error{
		r.layOut, r.load, r.split, r.runTrials, r.tabulate, r.countTrials, r.walkForward, r.weighSelection,
		r.survey, r.testBenchmark, r.checkChosen, r.estimate, r.testChance,
	} {
		if err := cmp.Or(step(), ctx.Err()); err != nil {
			return nil, r.Spec.Locate(err)
		}
	}
	r.report.Conclusion = r.evidence.Judge(r.report.Findings, r.Lang)
	r.report.Word(r.Lang, r.Spec.Inputs()...)
	r.keeper.Forget()
	return r.report, nil
}

// NewPerformer returns the function with which a cluster's worker does the tasks of sweeps and backtests.
func NewPerformer(fetch func(ctx context.Context, hash string) (path string, err error)) func(ctx context.Context, body []byte) (result []byte, err error) {
	return task.Worker(fetch)
}

func (r *run) progress(stage msg.Text) (update func(done, total int64), finish func()) {
	if r.Progress == nil {
		return func(int64, int64) {}, func() {}
	}
	return r.Progress(r.lang.Of(stage))
}

func (r *run) noteKeeping() {
	switch {
	case r.Note == nil || r.keeper.Dir == "":
	case r.keeper.Unkept != nil:
		r.Note(r.lang.Sprintf("Finished work could not be kept on disk, so an interrupted sweep starts again: %v", r.keeper.Unkept))
	case r.ctx.Err() != nil:
		r.Note(r.lang.Sprintf("Finished work is kept; run the same command to resume."))
	case r.keeper.Resumed > 0:
		r.Note(r.lang.Sprintf("Resumed: %d finished tasks were kept from an earlier run.", r.keeper.Resumed))
	}
}

func (r *run) layOut() (err error) {
	var skipped []error
	if r.grid, skipped, err = layOut(r.Spec, r.Axes); len(skipped) > 0 {
		r.report.Risk("trials-skipped", msg.New("%d {combination of the values is|combinations of the values are} not valid together and were not run. The first is %v", len(skipped), skipped[0]))
	}
	if err != nil || r.Strategy != nil {
		return err
	}
	var others []*spec.Spec
	for _, c := range r.grid[1:] {
		others = append(others, c.spec)
	}
	return r.grid[0].spec.CheckOverriddenParams(others...)
}

// load reads the bars once for each way of reading them that the grid has.
func (r *run) load() error {
	update, finish := r.progress(msg.New("Loading"))
	defer finish()
	byKey := map[string]*dataset{}
	for i, c := range r.grid {
		key, err := datasetKey(c.spec)
		if err := cmp.Or(err, c.spec.RequireStructure()); err != nil {
			return err
		}
		if byKey[key] == nil {
			if byKey[key], err = r.loadDataset(c.spec, update); err != nil {
				return err
			}
			if byKey[key].span, err = verify.SpanOf(byKey[key].whole.Symbols); err != nil {
				return err
			}
			r.datasets = append(r.datasets, byKey[key])
		}
		byKey[key].trials = append(byKey[key].trials, i)
	}
	r.info = r.datasets[0].whole.Symbols[0].Series.Info
	for _, d := range r.datasets {
		for _, other := range d.whole.Drawn() {
			if other.Period != r.info.Period {
				return msg.Errorf("%s has %v bars and %s has %v; a sweep takes bars of one period, so vary levels instead", r.info.File, r.info.Period, other.File, other.Period)
			}
		}
	}
	return nil
}

// split fixes the sweep's days, and the one time from which every account is out of sample. An in-sample
// sweep's later bars are cut off here, before any task has seen them.
func (r *run) split() (err error) {
	clock := r.clockOfAll()
	r.days, r.heldOutTime = measure.NewDays(clock), math.MaxInt64
	if r.heldOut, err = r.days.HeldOut(r.Spec.Validation.OutOfSample); err != nil {
		return err
	}
	if r.heldOut < r.days.Len() {
		r.heldOutTime = r.days.Axis[r.days.Place(r.heldOut)]
		r.report.Data.HeldOutFrom = r.info.FormatTime(r.heldOutTime)
		for _, d := range r.datasets {
			if before := d.whole.Before(r.heldOutTime); before == nil {
				return msg.Errorf("every bar is out of sample, so none is left to choose on; move validation.out_of_sample later")
			} else if r.InSample {
				d.whole = before
			}
		}
		clock = r.clockOfAll()
		r.days = measure.NewDays(clock)
	}
	r.report.Data.From, r.report.Data.To = r.info.FormatTime(r.days.Axis[0]), r.info.FormatTime(r.days.Time[r.days.Len()-1])
	for _, d := range r.datasets {
		if err := r.divide(d); err != nil {
			return err
		}
	}
	if len(r.datasets) == 1 && len(r.datasets[0].accounts) == 1 {
		return nil
	}
	added, err := r.catalogue.AddBaskets(r.ctx, &measure.Basket{Symbols: []backtest.Feed{{Series: clock}}})
	r.clock = added[0]
	return err
}

// clockOfAll returns a series that has a bar wherever any account trades one, and no other meaning.
func (r *run) clockOfAll() *data.Series {
	var traded []*data.Series
	for _, d := range r.datasets {
		traded = append(traded, d.whole.Traded()...)
	}
	clock := &data.Series{Info: traded[0].Info, Columns: data.Columns{Time: measure.Axis(traded)}}
	for _, s := range traded {
		clock.TradeFrom = min(clock.TradeFrom, s.TradeFrom)
	}
	return clock
}

func (r *run) datasetOf(trial int) *dataset {
	return r.datasets[slices.IndexFunc(r.datasets, func(d *dataset) bool {
		_, found := slices.BinarySearch(d.trials, trial)
		return found
	})]
}

func (d *dataset) infos() (infos []data.Info) {
	for _, s := range d.whole.Drawn() {
		infos = append(infos, s.Info)
	}
	return infos
}
