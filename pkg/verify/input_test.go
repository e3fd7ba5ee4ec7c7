package verify_test

import (
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

func TestSignalsWrittenAsLiteralsAreSeparateSetups(t *testing.T) {
	var signals []backtest.Signal
	for bar := int32(0); bar < 400; bar += 10 {
		signals = append(signals, backtest.Signal{Bar: bar, Action: backtest.Buy}, backtest.Signal{Bar: bar + 5, Action: backtest.Sell})
	}
	r := must(verify.Check(t.Context(), verify.Input{
		Spec: rules(), Series: []*data.Series{walk(1, "A")},
		Signals: func(*data.Series) ([]backtest.Signal, error) { return signals, nil },
	}))
	if r.Metrics.Trades != 40 || r.Metrics.Setups != 40 || signals[2].Setup != 0 {
		t.Errorf("%d trades made %d setups, and the caller's third signal has the setup %d", r.Metrics.Trades, r.Metrics.Setups, signals[2].Setup)
	}
}

func TestAnInputThatCouldMisleadIsRefused(t *testing.T) {
	strategy := func(*data.Series) backtest.Strategy { return nil }
	signals := func(*data.Series) ([]backtest.Signal, error) { return nil, nil }
	for want, in := range map[string]verify.Input{
		"give one of them": {Strategy: strategy, Signals: signals},
		"as one trial":     {Strategy: strategy, Ledger: &ledger{}},
		"zh-CN":            {Lang: "zh-CN"},
	} {
		in.Spec, in.Series = rules(), []*data.Series{walk(1, "A")}
		if _, err := verify.Run(t.Context(), in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAManagerInGoNeedsANameForTheLedger(t *testing.T) {
	s := rules()
	s.Manager = &backtest.Manager{Advise: func(*backtest.Holding) backtest.Advice { return backtest.Advice{} }}
	_, err := verify.Run(t.Context(), verify.Input{Spec: s, Series: []*data.Series{walk(1, "A")}, Ledger: &ledger{}})
	if err == nil || !strings.Contains(err.Error(), "as one trial") {
		t.Errorf("got %v, want a demand for a Name", err)
	}
}
