package bench

import (
	"strconv"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// BenchmarkVerdict times a whole verdict at its slowest: the synthetic bars have an edge planted in
// them, so the shuffles cannot stop early.
func BenchmarkVerdict(b *testing.B) {
	s, err := spec.Preset("lessons", "strategy.confirm=stroke", "strategy.enter_long=bottom", "strategy.exit_long=top",
		"account.size=100 units", "validation.out_of_sample=30%")
	if err != nil {
		b.Fatal(err)
	}
	for _, o := range []data.SynthOptions{
		{Bars: 5000, Trend: 0.005},
		{Bars: barCount, Period: data.Minute, Volatility: 0.0015, Trend: 0.0003, Reversion: 1e-4},
	} {
		b.Run(strconv.Itoa(o.Bars), func(b *testing.B) {
			series, err := data.Synth(o)
			for err == nil && b.Loop() {
				var r *verify.Report
				if r, err = verify.Run(b.Context(), verify.Input{Spec: s, Series: []*data.Series{series}}); err == nil {
					b.ReportMetric(float64(r.Chance.Shuffled.Draws), "shuffles")
				}
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
