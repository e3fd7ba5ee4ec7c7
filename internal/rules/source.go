// Package rules compiles the expressions of a spec's strategy section into a
// backtest.Strategy.
package rules

import "github.com/chanlun-go/chanlun/pkg/backtest"

// Source is the part of a spec's strategy section that decides when to signal.
// An empty rule is never true.
type Source struct {
	PointsOn   backtest.PointsOn `json:"points_on" choices:"stroke,segment"`
	Confirm    backtest.Confirm  `json:"confirm" choices:"fractal,stroke,final"`
	EnterLong  string            `json:"enter_long"`
	ExitLong   string            `json:"exit_long"`
	EnterShort string            `json:"enter_short"`
	ExitShort  string            `json:"exit_short"`
	// Rank is a number; when a portfolio's entries compete, the highest goes first.
	Rank string `json:"rank"`
}

// DefaultSource returns a source with no rules that acts on stroke points when first seen.
func DefaultSource() Source {
	return Source{PointsOn: backtest.OnStroke, Confirm: backtest.ConfirmFractal}
}
