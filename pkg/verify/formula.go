package verify

import (
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/formula"
	"github.com/chanlun-go/chanlun/pkg/verify/internal/measure"
)

// This file has what a strategy that reads a TongDaXin formula adds to a run. The final chart of a formula
// may have arrows that were never shown in time, so the ladder's first step needs signals of its own.

// formulaOutputs returns those that the spec's rules read.
func (r *run) formulaOutputs() []*formula.Output {
	if r.Signals != nil || r.Strategy != nil {
		return nil
	}
	return measure.FormulaOutputs(r.setup)
}

// ladder is [backtest.Ladder] of the real feeds.
func (r *run) ladder() ([]backtest.Step, error) {
	steps, err := backtest.Ladder(r.setup.Config, r.basket.Reusing(r.feeds)...)
	outputs, feeds := r.formulaOutputs(), slices.Clone(r.feeds)
	if err != nil || outputs == nil {
		return steps, err
	}
	if slices.ContainsFunc(outputs, measure.IsRedrawn) {
		err = r.eachSymbol(r.basket.Symbols, func(i int, s *data.Series) error {
			signals, err := r.setup.RecordFinalChart(r.around.Around(s))
			if err == nil {
				feeds[i], err = measure.Feed(r.setup, r.basket.Symbols[i], s, slices.Clone(signals))
			}
			return err
		})
	}
	if err == nil {
		steps[0], err = backtest.ChartStep(r.setup.Config, r.basket.Reusing(feeds)...)
	}
	return steps, err
}

// describeFormula says where the formula looks ahead, and what came of it.
func (r *run) describeFormula() {
	var uses []msg.Text
	var named []formula.Use
	for _, o := range r.formulaOutputs() {
		for _, use := range o.Ahead {
			if len(named) < 8 && !slices.Contains(named, use) {
				named, uses = append(named, use), append(uses, msg.New("%s on line %d", use.Function, use.Line))
			}
		}
	}
	if uses == nil {
		return
	}
	signals, withdrawn := 0, 0
	for i := range r.symbols {
		arrows := map[uint64]bool{}
		for k := range r.symbols[i].signals {
			if s := &r.symbols[i].signals[k]; s.OnArrow() && s.Action == backtest.Withdrawn {
				withdrawn++
			} else if s.OnArrow() {
				arrows[s.Ref] = true
			}
		}
		signals += len(arrows)
	}
	r.report.Fact("formula-looks-ahead", msg.New("The formula reads later bars (%s), and was traded only on what it showed at each close. Of the %s arrows behind its signals, %s later vanished.",
		msg.Join(uses), finding.Count(signals), finding.Count(withdrawn)))
	if r.report.Hindsight[0].Trades > 0 && r.report.Metrics.Trades == 0 {
		r.report.Risk("formula-backdated", msg.New("The final chart has trades and the real run has none. If the arrows are drawn on earlier bars, write appeared.NAME for formula.NAME, to act on each when it appears."))
	}
}
