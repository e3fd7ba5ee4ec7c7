package spec_test

import (
	"fmt"
	"log"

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
