package sweep

import (
	"encoding/json"
	"testing"

	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// timed buys at each bottom, and notes for its Manager for how many bars to hold: params.n.
type timed struct{}

func (timed) Plan() backtest.Plan {
	plan := backtest.FullPlan()
	plan.Review = backtest.WhenNoted
	return plan
}

func (timed) OnBar(p *backtest.Past) backtest.Decision {
	return backtest.Decision{EnterLong: p.Fired(structure.Bottom), Notes: &backtest.Notes{Numbers: []float64{p.Param("n")}}}
}

func TestASweepsManagerTradesAsTheSameExitRuleDoes(t *testing.T) {
	bars := folder(t, three...)
	exiting := func(rule string) Input {
		return options(t, bars, []string{"params.n=3,9"}, "params.n=5", "strategy.exit_long="+rule, "validation.permutations=2")
	}
	inGo := exiting("top")
	inGo.Strategy = func(*data.Series) backtest.Strategy { return timed{} }
	inGo.Spec.Manager = &backtest.Manager{Advise: func(h *backtest.Holding) backtest.Advice {
		return backtest.Advice{Exit: float64(h.Bars) >= h.Notes.Number(0)}
	}}
	overRules := exiting("position.bars >= n")
	overRules.Spec.Manager = &backtest.Manager{Advise: func(h *backtest.Holding) backtest.Advice { return backtest.Advice{Exit: h.Bars >= 6} }}

	for name, c := range map[string]struct{ managed, ruled Input }{
		"with a strategy in Go":      {inGo, exiting("position.bars >= n")},
		"in place of the rules' own": {overRules, exiting("position.bars >= 6 + n - n")},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &elsewhere{dir: t.TempDir()}
			got, want := must(Run(work.WithQueue(t.Context(), cluster), c.managed)), must(Run(t.Context(), c.ruled))
			for i, trial := range want.Trials {
				if m := got.Trials[i].Metrics; m.Trades < 5 || m.Trades != trial.Metrics.Trades || m.FinalEquity != trial.Metrics.FinalEquity {
					t.Errorf("trial %d: %+v, and by the rule %+v", i, m, trial.Metrics)
				}
			}
			if got.Verdict == verify.Invalid || string(must(json.Marshal(got.Chance))) != string(must(json.Marshal(want.Chance))) {
				t.Errorf("%s, with %+v against chance, and by the rule %+v", got.Verdict, got.Chance, want.Chance)
			}
			if cluster.performed > 0 {
				t.Errorf("%d tasks went to workers that have no Manager", cluster.performed)
			}
		})
	}
}
