package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
	"github.com/chanlun-go/chanlun/pkg/report"
	"github.com/chanlun-go/chanlun/pkg/verify"
	"github.com/chanlun-go/chanlun/pkg/verify/ledger"
)

type backtestFlags struct {
	signals                 string
	require                 requirement
	inSample, skipBad, full bool
	cluster                 clusterFlags
}

func newBacktestCommand(a *app) *cobra.Command {
	var f backtestFlags
	cmd := &cobra.Command{
		Use:   "backtest",
		Short: a.tr("Trade a spec on what was known at each bar, and judge the result"),
		Example: "  chanlun backtest --spec docs/chanlun-spec.md\n" +
			"  chanlun backtest --data 600000.csv --set execution.slippage=5bp --out report",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.backtest(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.signals, "signals", "", a.tr("trade the signals in this CSV `FILE` instead of the spec's rules"))
	a.requireFlag(cmd, &f.require)
	flags.BoolVar(&f.inSample, "in-sample", false, a.tr("keep the out-of-sample bars from the run"))
	flags.BoolVar(&f.skipBad, "skip-bad", false, a.tr("leave out files that cannot be used, instead of failing"))
	flags.BoolVar(&f.full, "full", false, a.tr("also print the long lists and the appendix of tables"))
	a.clusterFlags(cmd, &f.cluster, a.tr("have the workers of the NATS cluster at `URL` run the shuffles"))
	a.outFlag(cmd, a.tr("write the report, its chart and its tables into `DIR`"))
	return cmd
}

func (a *app) backtest(ctx context.Context, f backtestFlags) error {
	s, err := a.requireSpec()
	if err != nil {
		return err
	}
	ctx, leave, err := a.useCluster(ctx, f.cluster)
	if err != nil {
		return err
	}
	defer leave()
	progress, finish := a.progress(a.tr("verifying"))
	in := verify.Input{
		Spec: s, SkipBadFiles: f.skipBad, InSample: f.inSample, Ledger: ledger.Of(s), Lang: string(a.lang), Progress: progress,
	}
	var loaded sync.Map // the symbols whose signals were read
	if f.signals != "" {
		file, err := backtest.ReadSignals(f.signals)
		if err != nil {
			return err
		}
		in.Name = filepath.Base(f.signals)
		in.Signals = func(s *data.Series) ([]backtest.Signal, error) {
			loaded.Store(s.Symbol, true)
			return file.For(s)
		}
	}
	r, err := verify.Run(ctx, in)
	finish()
	if err != nil {
		return offerSkipping(err)
	}
	a.tellRepairs(r.Detail.Drawn)
	a.tellMisfits(r)
	if f.signals != "" {
		if err := a.tellStrangers(f.signals, &loaded); err != nil {
			return err
		}
	}
	page := report.Of(r)
	if f.full {
		page.Unfold()
	}
	if err := a.present(page); err != nil {
		return err
	}
	if !a.json && !f.full && a.out == "" {
		a.printf("Add --full for the whole report, or --out DIR for that, the trades and a chart.")
	}
	return f.require.check(r.Verdict)
}

// offerSkipping names the flag that would let a run go on without its bad files.
func offerSkipping(err error) error {
	if errors.Is(err, verify.ErrBadFiles) {
		return msg.Errorf("%w with --skip-bad", err)
	}
	return err
}

// tellMisfits warns of the risks that mean that the spec was written for other bars, which a reader should
// know before any figure.
func (a *app) tellMisfits(r *verify.Report) {
	for _, risk := range r.Risks {
		switch risk.ID {
		case "data-" + data.KindZone, "data-" + data.KindLabel, "data-" + data.KindOutsideHours:
			a.warn("some bars do not fit the hours of %s, by whose rules they were traded; see the risks, and if they are of another market, set market.preset or use \"chanlun init --market\"", r.Data.Market)
		case "crowded-entries":
			a.warn("%s", risk.Text)
		}
	}
}

// tellStrangers warns of the symbols in a signals file that have no bars, whose rows were left out.
func (a *app) tellStrangers(file string, loaded *sync.Map) error {
	byCode := map[string][]string{}
	for own := range loaded.Range {
		name, _ := own.(string)
		code := market.SymbolCode(name)
		byCode[code] = append(byCode[code], name)
	}
	var strangers []string
	signals, err := backtest.ReadSignals(file)
	if err != nil {
		return err
	}
	for _, symbol := range signals.Symbols() {
		if !slices.ContainsFunc(byCode[market.SymbolCode(symbol)], func(own string) bool { return market.SameSymbol(symbol, own) }) {
			strangers = append(strangers, symbol)
		}
	}
	if len(strangers) > 0 {
		a.warn("%s names %d {symbol|symbols} that the data lacks, such as %q; their rows were left out", file, len(strangers), strangers[0])
	}
	return nil
}

// tellRepairs repeats on standard error, where a script's log keeps them, the repairs that the report lists.
func (a *app) tellRepairs(series []*data.Series) {
	const told = 3
	repaired := 0
	for _, s := range series {
		repairs := slices.DeleteFunc(slices.Clone(s.Findings), func(f data.Finding) bool { return f.Severity == data.Note })
		if len(repairs) == 0 {
			continue
		}
		if repaired++; repaired <= told {
			a.tellFindings(s, repairs, false)
		}
	}
	if repaired > told {
		a.warn("%d more {symbol has|symbols have} repaired or suspect rows; \"chanlun data check\" lists them", repaired-told)
	}
}
