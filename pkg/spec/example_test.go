package spec_test

import (
	"fmt"
	"log"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

func Example() {
	const text = "We draw strokes by the new rule.\n" +
		"```chanlun\n" +
		"preset: lessons\n" +
		"structure: {stroke: {length: new}}\n" +
		"```\n"
	s, err := spec.Parse("ours.md", []byte(text), "structure.stroke.tie=last")
	if err != nil {
		log.Fatal(err)
	}
	for _, key := range []string{"length", "tie", "repair"} {
		rule := s.Rule("structure.stroke." + key)
		fmt.Println(rule.Key, rule.Value, rule.Origin)
	}
	_, err = s.With("execution.slipage=1 tick")
	fmt.Println(err)
	// Output:
	// structure.stroke.length new documented
	// structure.stroke.tie last flag
	// structure.stroke.repair true inherited
	// execution.slipage: unknown key; did you mean execution.slippage?
}

// A spec gives the settings of each stage, for running them by hand.
func ExampleSpec_NewStrategy() {
	s, err := spec.Preset("lessons", "strategy.enter_long=buy2 or buy3", "strategy.exit_long=top", "account.size=100 units")
	if err != nil {
		log.Fatal(err)
	}
	newStrategy, err := s.NewStrategy()
	if err != nil {
		log.Fatal(err)
	}
	bars, err := data.Synth(data.SynthOptions{Bars: 600, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	signals, err := backtest.Record(bars, s.Recording(), newStrategy())
	if err != nil {
		log.Fatal(err)
	}
	result, err := backtest.Run(s.Trading(), backtest.Feed{Series: bars, Signals: signals})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Fills[0].Action, result.Fills[0].Quantity)
	// Output: buy 100
}
