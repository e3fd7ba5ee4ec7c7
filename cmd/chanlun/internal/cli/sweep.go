package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/report"
	"github.com/chanlun-go/chanlun/pkg/verify/ledger"
	"github.com/chanlun-go/chanlun/pkg/verify/sweep"
)

type sweepFlags struct {
	sweep.Input
	vary    []string
	workers int
	cluster clusterFlags
	require requirement
}

func newSweepCommand(a *app) *cobra.Command {
	var f sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: a.tr("Try a grid of settings, and judge choosing the best of them"),
		Example: "  chanlun sweep --vary structure.stroke.length=old,new --vary strategy.confirm=fractal,stroke\n" +
			"  chanlun sweep --vary strategy.stop=2..10:2% --data bars/ --each-symbol --cluster nats://127.0.0.1:4222",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.sweep(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.vary, "vary", nil, a.tr("a key and its values, as `KEY=A,B` or KEY=FROM..TO:STEP; may be repeated (default: the spec's sweep section)"))
	flags.IntVar(&f.Folds, "folds", sweep.DefaultFolds, a.tr("walk forward over `N` test periods"))
	flags.BoolVar(&f.EachSymbol, "each-symbol", false, a.tr("give each symbol its own account, so that they need not fit in memory together"))
	flags.BoolVar(&f.InSample, "in-sample", false, a.tr("keep the out-of-sample bars from the run"))
	flags.BoolVar(&f.SkipBadFiles, "skip-bad", false, a.tr("leave out files that cannot be used, instead of failing"))
	a.requireFlag(cmd, &f.require)
	a.clusterFlags(cmd, &f.cluster, a.tr("have the workers of the NATS cluster at `URL` do the work"))
	a.workersFlag(cmd, &f.workers)
	a.outFlag(cmd, a.tr("write the report and its tables into `DIR`"))
	return cmd
}

func (a *app) sweep(ctx context.Context, f sweepFlags) error {
	o, err := a.sweepOptions(f)
	if err == nil {
		err = a.checkOut("trials.csv")
	}
	if err != nil {
		return err
	}
	ctx, leave, err := a.useCluster(ctx, f.cluster)
	if err != nil {
		return err
	}
	defer leave()
	r, err := sweep.Run(ctx, o)
	if err != nil {
		return offerSkipping(err)
	}
	if err := a.present(report.Of(r)); err != nil {
		return err
	}
	return f.require.check(r.Verdict)
}

func (a *app) sweepOptions(f sweepFlags) (o sweep.Input, err error) {
	if o = f.Input; o.Folds < 1 {
		return o, usagef("--folds is %d; give 1 or more", o.Folds)
	}
	if err := limitWorkers(f.workers); err != nil {
		return o, err
	}
	for _, text := range f.vary {
		axis, err := sweep.ParseAxis(text)
		if err != nil {
			return o, usageError{err}
		}
		o.Axes = append(o.Axes, axis)
	}
	if o.Spec, err = a.requireSpec(); err != nil {
		return o, err
	}
	if o.Axes == nil {
		o.Axes = sweep.AxesOf(o.Spec)
	}
	if o.Axes == nil && f.cluster.URL == "" && !o.EachSymbol {
		return o, usagef("there is nothing to vary; give --vary KEY=A,B, or a sweep section in the spec")
	}
	o.Ledger, o.Dir, o.Lang = ledger.Of(o.Spec), filepath.Join(o.Spec.StateDir(), "unfinished"), string(a.lang)
	o.Note = func(text string) { a.note(msg.New("%s", text)) }
	o.Progress = a.progress
	return o, nil
}
