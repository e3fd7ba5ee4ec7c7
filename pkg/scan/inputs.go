package scan

import (
	"context"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// open finds the job's market, by default the spec's, with all that its strategy and some further expressions read.
func (j *job) open(ctx context.Context, given *data.Source, further backtest.Inputs) (err error) {
	j.setup.Inputs = slices.Concat(j.setup.Inputs, further)
	if j.source, err = j.spec.Supply(given, &j.setup, j.inGo); err == nil {
		j.around = spec.Surroundings(ctx, j.source, j.setup)
	}
	return err
}

// lacks returns a warning for each column or fact that the job reads and s does not fully have.
func (j job) lacks(s *data.Series) (warnings []Warning) {
	for on, in := range j.setup.Inputs.All() {
		if err := in.Doubt(s, j.spec.Market); on == "" && err != nil {
			warnings = append(warnings, Warning{securityOf(s), s.File, data.Finding{Kind: data.KindMissing, Severity: data.Warning, Count: 1, Detail: msg.New("%v", err)}})
		}
	}
	return warnings
}

// lagging returns a warning for each other symbol that should have had a further bar by the market's latest close.
// Unlike a backtest it allows no days of grace, since the newest signals rest on that very bar.
func (j job) lagging(latest int64) (warnings []Warning) {
	for _, ref := range j.setup.References {
		if detail, ended := ref.EndedBy(latest); ended {
			warnings = append(warnings, Warning{File: ref.Series.File, Finding: data.Finding{Kind: data.KindMarket, Severity: data.Warning, Count: 1, Detail: detail}})
		}
	}
	return warnings
}
