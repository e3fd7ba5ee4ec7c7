package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// A spec's own rules, verified on a synthetic random walk. With Series left out, the spec's data.path is read.
func ExampleRun() {
	s, err := spec.Preset("lessons", "strategy.enter_long=bottom", "strategy.exit_long=top",
		"execution.commission=0.1%", "validation.out_of_sample=30%")
	if err != nil {
		log.Fatal(err)
	}
	bars, err := data.Synth(data.SynthOptions{Bars: 5000, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	r, err := verify.Run(context.Background(), verify.Input{Spec: s, Series: []*data.Series{bars}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict)
	fmt.Printf("%d trades, against chance p is %.1f\n", r.Metrics.Trades, r.Chance.P)
	// Output:
	// no-edge
	// 319 trades, against chance p is 0.7
}

// A strategy that works out its signals in advance, and lets tomorrow's close slip in.
func ExampleRun_lookAhead() {
	s, err := spec.Preset("lessons")
	if err != nil {
		log.Fatal(err)
	}
	bars, err := data.Synth(data.SynthOptions{Bars: 500})
	if err != nil {
		log.Fatal(err)
	}
	peek := func(s *data.Series) backtest.Strategy {
		return backtest.StrategyFunc(func(p *backtest.Past) backtest.Decision {
			today, tomorrow := s.Close[p.Bar()], s.Close[min(p.Bar()+1, s.Len()-1)]
			return backtest.Decision{EnterLong: backtest.When(tomorrow > today), ExitLong: backtest.When(tomorrow < today)}
		})
	}
	r, err := verify.Run(context.Background(), verify.Input{Spec: s, Series: []*data.Series{bars}, Strategy: peek})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict)
	// Output: invalid
}
