package sweep

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

func TestInputsAreAlikeInASweepAClusterAndABacktest(t *testing.T) {
	table, gauge := filepath.Join(t.TempDir(), "pe.csv"), filepath.Join(t.TempDir(), "gauge.csv")
	must(0, os.WriteFile(table, []byte("date,pe\n2010-02-01,5\n2010-10-01,50\n2011-01-01,5\n"), 0o666))
	must(0, data.WriteFile(gauge, must(data.Synth(data.SynthOptions{Bars: 700, Seed: 8}))))
	const rule = `strategy.enter_long=bottom and column("pe") < 10 and symbol("gauge").rsi(n) > 35 and days_listed > 30`
	for eachSymbol, rule := range map[bool]string{true: rule, false: rule + " and across.rank(close / close[n]) > 0"} {
		o := options(t, folder(t, three...), []string{"params.n=3,20"}, "params.n=5", rule, "data.tables=["+table+"]", "data.others=["+gauge+"]", "validation.permutations=2")
		o.EachSymbol = eachSymbol
		local := must(Run(t.Context(), o))
		if !bytes.Equal(encode(local), encode(must(Run(work.WithQueue(t.Context(), &elsewhere{dir: t.TempDir()}), o)))) || local.Verdict == verify.Invalid {
			t.Errorf("each symbol %v: the reports differ, or are %s", eachSymbol, local.Verdict)
		}
		for i, n := range []string{"3", "20"} {
			alone := must(verify.Check(t.Context(), verify.Input{Spec: must(o.Spec.With("params.n=" + n))}))
			if got := local.Trials[i].Metrics; got.Trades < 5 || !eachSymbol && got.FinalEquity != alone.Metrics.FinalEquity {
				t.Errorf("n=%s: %d trades end at %v, and as a backtest at %v", n, got.Trades, got.FinalEquity, alone.Metrics.FinalEquity)
			}
		}
	}
}

func TestASweepOfAParameterThatNothingReadsIsRefused(t *testing.T) {
	file, bars := filepath.Join(t.TempDir(), "f.txt"), folder(t, three...)
	must(0, os.WriteFile(file, []byte("N:=5; UP:C>MA(C,N);"), 0o666))
	for _, sets := range [][]string{{"params.n=5", "strategy.enter_long=close > ma(n)"}, {"strategy.formula=" + file, "strategy.enter_long=formula.up"}} {
		for name, refused := range map[string]bool{"m": true, "n": false} {
			_, err := Run(t.Context(), options(t, bars, []string{"params." + name + "=3,20"}, append(sets, "validation.permutations=0")...))
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "no rule names m") {
				t.Errorf("%s with %v: %v", name, sets, err)
			}
		}
	}
}

func TestAParameterNeedBeReadByOnlySomeTrials(t *testing.T) {
	// No close is below a low of its own window, so all the trials are alike and the first, which names neither, is chosen.
	vary := []string{"strategy.exit_long=top,top or close < lowest(n) - 1,top or close < lowest(m) - 1", "params.n=3,9"}
	r, err := Run(t.Context(), options(t, folder(t, three[0]), vary, "params.m=4", "validation.permutations=0"))
	if err != nil || len(r.Trials) != 6 || r.Chosen > 1 {
		t.Fatalf("%v: %+v", err, r)
	}
}
