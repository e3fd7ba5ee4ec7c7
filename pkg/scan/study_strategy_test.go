package scan

import (
	"testing"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

func TestAStudyFollowsAGoStrategysEntries(t *testing.T) {
	market := data.Of(
		quoted(t, "sh600001", "10 10", "10 10.5", "10.5 11", "11 11"),
		quoted(t, "sh600002", "10 10", "10 10", "10 9.6", "9.6 9.6"),
	)
	onFirstBar := func(*data.Series) backtest.Strategy {
		return backtest.StrategyFunc(func(p *backtest.Past) backtest.Decision {
			return backtest.Decision{EnterLong: backtest.When(p.Bar() == 0)}
		})
	}
	r := studied(t, StudyInput{Source: market, Strategy: onFirstBar, Name: "first bar", Horizons: []int{2}})
	if w := r.Rows[0]; w.Kind != KindRule || w.Count != 2 {
		t.Fatalf("got %+v", w)
	}
	near(t, "the mean", r.Rows[0].Mean, (0.10-0.04)/2)
}
