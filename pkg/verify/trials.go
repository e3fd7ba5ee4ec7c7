package verify

import (
	"context"
	"path/filepath"

	"github.com/chanlun-go/chanlun/internal/figure"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/snapshot"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// NewTrial describes running s on series, without a result. name tells apart strategies that are
// not the spec's own rules, and is otherwise empty.
func NewTrial(s *spec.Spec, series []data.Info, name string) Trial {
	t := Trial{Settings: map[string]string{}, Symbols: series[0].Symbol, NetReturn: undefined, Sharpe: undefined}
	for _, rule := range s.Rules() {
		if spec.DefinesStrategy(rule.Key) && rule.Value != "" {
			t.Settings[rule.Key] = rule.Value
		}
	}
	// These are not the strategy, but whoever shops among them is searching all the same.
	others := map[string]string{"name": name, "data.period": series[0].Period.String()}
	for _, key := range []string{
		"validation.seed", "validation.out_of_sample", "account.size", "account.slots", "account.adds", "account.standing",
		"execution.order", "execution.offset", "execution.valid_for", "execution.reorder",
	} {
		others[key] = s.Rule(key).Value
	}
	for key, file := range map[string]string{"market.trade_on": s.Market.TradeOn, "market.members": s.Market.Members} {
		if file != "" {
			others[key] = filepath.Base(file) // the same wherever the command is run
		}
	}
	symbols := make([]string, len(series))
	for i, one := range series {
		symbols[i] = one.Symbol
	}
	if len(series) > 1 {
		t.Symbols = symbols[0] + "…" + symbols[len(symbols)-1] + " ×" + figure.Count(len(symbols))
	}
	for key, value := range others {
		if value != "" {
			t.Settings[key] = value
		}
	}
	t.ID = snapshot.Fingerprint([]string{s.Identity(), snapshot.Fingerprint(others), snapshot.Fingerprint(symbols)})
	return t
}

func (r *run) countTrials() error {
	infos := make([]data.Info, len(r.drawn))
	for i, s := range r.drawn {
		infos[i] = s.Info
	}
	trial, m := NewTrial(r.Spec, infos, r.Name), r.report.Metrics
	trial.SawHeldOut, trial.Trades, trial.NetReturn, trial.Sharpe = r.report.OutOfSample != nil, m.Trades, m.NetReturn, m.TimingSharpe
	tally := r.report.CountTrials(r.ctx, r.Ledger, r.Spec.Validation.Trials, r.Lang, trial)
	r.report.TrialsCounted, r.report.HeldOutLooks, r.evidence.Trials = tally.Trials, tally.Looks, tally.Trials
	return nil
}

// CountTrials records trials in ledger, which may be nil, and adds the findings that go with the
// count. The totals returned include the trials made elsewhere.
func (f *Findings) CountTrials(ctx context.Context, ledger Ledger, elsewhere int, lang string, trials ...Trial) Tally {
	distinct, looked := map[string]bool{}, map[string]bool{}
	for _, t := range trials {
		if distinct[t.ID] = true; t.SawHeldOut {
			looked[t.ID] = true
		}
	}
	tally, out := Tally{len(distinct), len(looked)}, notes{f, msg.Lang(lang)}
	if ledger == nil {
		out.risk("no-ledger", "No trial ledger was kept, so earlier attempts are not counted. State how many there were in validation.trials.")
	} else if recorded, err := ledger.Record(ctx, trials...); err != nil {
		tally = Tally{max(tally.Trials, recorded.Trials), max(tally.Looks, recorded.Looks)}
		out.risk("ledger-unusable", "The trial ledger could not be used, so trials may be undercounted, and the deflated Sharpe too high: %v", err)
	} else {
		tally = recorded
		out.assume("trials", "Nothing was tried beyond the trials counted: %d in the ledger, this run included, and %d stated in validation.trials.", tally.Trials, elsewhere)
	}
	if tally.Looks > len(looked) && len(looked) > 0 {
		out.risk("held-out-reused", "%d trials have now been run on out-of-sample bars, so that part is no longer unseen. Iterate with --in-sample, and confirm on new bars or in paper trading.", tally.Looks)
	}
	tally.Trials += elsewhere
	return tally
}
