package report_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/report"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// Every renderer takes the same report. Save writes all of them into a folder.
func ExampleJSON() {
	s, err := spec.Preset("lessons", "strategy.enter_long=buy3", "strategy.exit_long=top")
	if err != nil {
		log.Fatal(err)
	}
	bars, err := data.Synth(data.SynthOptions{Bars: 300, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	r, err := verify.Run(context.Background(), verify.Input{Spec: s, Series: []*data.Series{bars}})
	if err != nil {
		log.Fatal(err)
	}
	var text bytes.Buffer
	if err := report.JSON(&text, r); err != nil {
		log.Fatal(err)
	}
	var document struct {
		Format  int
		Verdict verify.Verdict
	}
	if err := json.Unmarshal(text.Bytes(), &document); err != nil {
		log.Fatal(err)
	}
	fmt.Println(document.Format, document.Verdict)
	// Output: 1 insufficient
}
