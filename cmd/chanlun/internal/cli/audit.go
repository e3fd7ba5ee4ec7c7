package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/report"
	"github.com/chanlun-go/chanlun/pkg/verify/audit"
	"github.com/chanlun-go/chanlun/pkg/verify/ledger"
)

type auditFlags struct {
	audit.Input
	line    string
	formula string
	workers int
	require requirement
}

func newAuditCommand(a *app) *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: a.tr("Test a TongDaXin formula, or another program, for repainting and look-ahead"),
		Long: a.tr("Run another program on prefixes of the bars, and report signals that vanish, move or are backdated.\n\n" +
			"{} in the command is a CSV of the first bars. The program prints CSV with the columns time and action.\n" +
			"With --spec its signals are then backtested as they were seen. The exit code is 3 if it repaints."),
		Example: "  chanlun audit --data 600000.csv --cmd 'python signals.py {}'\n  chanlun audit --data new_tdx --formula zigzag.txt",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.formula != "" {
				return a.auditFormula(cmd.Context(), cmd, f)
			}
			return a.audit(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.line, "cmd", "", a.tr("the `COMMAND` that prints signals for the bars in {}; it is run without a shell"))
	flags.StringVar(&f.formula, "formula", "", a.tr("audit the TongDaXin formula in `FILE` instead, on every symbol"))
	flags.IntVar(&f.Runs, "runs", 0, a.tr("run it at most `N` times (default: 500, or with --spec every prefix of up to 10,000 bars)"))
	flags.DurationVar(&f.Timeout, "timeout", time.Minute, a.tr("wait this `DURATION` for each run"))
	flags.IntVar(&f.WarmUp, "warm-up", 0, a.tr("give it no fewer than `N` bars"))
	a.requireFlag(cmd, &f.require)
	a.workersFlag(cmd, &f.workers)
	a.outFlag(cmd, a.tr("write the report and its tables into `DIR`"))
	return cmd
}

func (a *app) audit(ctx context.Context, f auditFlags) error {
	o, err := a.auditInput(f)
	if err == nil {
		err = a.checkOut()
	}
	if err != nil {
		return err
	}
	var finish func()
	o.Progress, finish = a.progress(a.tr("auditing"))
	r, err := audit.Run(ctx, o)
	if finish(); err != nil {
		return err
	}
	if err := a.present(report.Of(r)); err != nil {
		return err
	}
	if r.Repaints {
		return gatef("the program repaints")
	}
	return f.require.check(r.Verdict)
}

func (a *app) auditInput(f auditFlags) (o audit.Input, err error) {
	o = f.Input
	if a.handover.part != guestPart {
		o.Command, err = audit.ParseCommand(f.line)
	}
	switch {
	case err != nil:
		return o, usageError{err}
	case o.Runs != 0 && o.Runs < audit.MinRuns:
		return o, usagef("--runs is %d; give %d or more", o.Runs, audit.MinRuns)
	case o.Timeout <= 0 || o.WarmUp < 0:
		return o, usagef("--timeout must be above zero, and --warm-up not below it")
	case f.require != "" && a.specFile == "":
		return o, usagef("--require needs --spec, without which there is no verdict")
	}
	if err := limitWorkers(f.workers); err != nil {
		return o, err
	}
	s, err := a.givenSpec()
	if err != nil {
		return o, err
	}
	if s.Data.Path == "" && a.specFile == "" {
		return o, msg.Errorf("no bars are named; give --data FILE, or --spec FILE to use a spec's bars and backtest the signals too")
	}
	bars, err := a.loadOne(s)
	if err != nil {
		return o, err
	}
	if o.Source, o.Lang = data.Of(bars), string(a.lang); a.specFile != "" {
		o.Spec, o.Ledger = s, ledger.Of(s)
	}
	if a.handover.part == guestPart {
		return a.invite(o, bars)
	}
	return o, nil
}
