package spec

import (
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// FuzzParse reads a document, and also yaml as a block and as an override. It trades each spec that it gets.
func FuzzParse(f *testing.F) {
	const trading = "preset: lessons\nstrategy: {enter_long: bottom, exit_long: top, enter_short: top, exit_short: bottom}\n"
	f.Add(block(everyShape), "structure.stroke: {tie: last}")
	f.Add("> ~~~chanlun inferred\n> data: &a {source: x}\n> market: *a\n", "risk: [{}]")
	f.Add("\xff\xfe`\x00", "sweep.levels: [5m]")
	s, err := Parse("", []byte(block(trading)))
	if err != nil {
		f.Fatal(err)
	}
	for _, rule := range s.Rules() {
		f.Add("", rule.Key+": "+rule.Value)
	}
	for line := range strings.Lines(everyShape) {
		f.Add("", line)
	}
	f.Add("", "account: {size: 2% risk, adds: 2, standing: 300 units}\nstrategy.stop: 2 atr\nexecution: {order: limit, offset: 1%, impact: 9bp, volume_cap: 5%}")
	f.Add("", "market: {preset: crypto-perp, leverage: 20, tick: 0.01, multiplier: 0.1}\naccount.size: 900%")
	bars, err := data.Synth(data.SynthOptions{Bars: 200, Period: 30 * data.Minute, Volatility: 0.01})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, yaml string) {
		if strings.Contains(text+yaml, "/") {
			t.Skip("a preset could name any file on this machine")
		}
		use := func(s *Spec, err error) {
			if err == nil {
				sameAfterText(t, s)
				trade(t, s, bars)
			} else if err.Error() == "" {
				t.Error("an error with no message")
			}
		}
		use(Parse("", []byte(text)))
		use(Parse("", []byte(block(trading)+block(yaml))))
		use(s.With(strings.Replace(yaml, ": ", "=", 1)))
	})
}

// trade may be refused, since the spec has not seen the bars. If it is not, the account must add up.
func trade(t *testing.T, s *Spec, bars *data.Series) {
	strategy, err := s.NewStrategy()
	if err != nil {
		return
	}
	signals, err := backtest.Record(bars, s.Recording(), strategy())
	if err != nil {
		return
	}
	if r, err := backtest.Run(s.Trading(), backtest.Feed{Series: bars, Signals: signals}); err == nil {
		if err := r.Reconcile(); err != nil {
			t.Error(err)
		}
	}
}
