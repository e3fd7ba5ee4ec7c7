package scan

import (
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file counts how often each class of point is withdrawn after it has fired.

// Class is a kind of point on one level.
type Class struct {
	Level data.Period
	Kind  structure.Kind
	Arrow bool // it rests on a formula's arrow, and has no Kind
}

// Rate counts, over all the symbols, the objects of a class that fired and whose fate is settled.
type Rate struct{ Settled, Withdrawn int }

// Share returns the part that was withdrawn, or NaN if none has settled.
func (r Rate) Share() float64 { return float64(r.Withdrawn) / float64(r.Settled) }

// Rates are those of a market.
type Rates map[Class]Rate

// Add takes in one symbol's.
func (r Rates) Add(symbol []ClassRate) {
	for _, one := range symbol {
		sum := r[one.Class]
		r[one.Class] = Rate{sum.Settled + one.Settled, sum.Withdrawn + one.Withdrawn}
	}
}

// ClassRate is one symbol's part of a rate.
type ClassRate struct {
	Class
	Rate
}

// RatesOf counts one symbol's objects of each class.
func RatesOf(h *backtest.History) []ClassRate {
	var counts [structure.MaxLevels][structure.SellSame + 1]Rate
	for i := range h.Lives {
		life := &h.Lives[i]
		rate, fired, withdrawn := &counts[life.Level][life.Kind], count(life.Fired >= 0), count(life.Fate == backtest.FateWithdrawn)
		rate.Withdrawn += fired & withdrawn
		rate.Settled += fired & (withdrawn | count(life.Final >= 0))
	}
	const usualClasses = 10
	rates, arrows := make([]ClassRate, 0, usualClasses), Rate{Settled: len(h.Arrows)} // no arrow is ever final, so all count
	for _, arrow := range h.Arrows {
		arrows.Withdrawn += count(arrow.Fate == backtest.FateWithdrawn)
	}
	if arrows.Settled > 0 {
		rates = append(rates, ClassRate{Class{Level: h.Levels[0], Arrow: true}, arrows})
	}
	for level, period := range h.Levels {
		for kind, rate := range counts[level] {
			if rate.Settled > 0 {
				rates = append(rates, ClassRate{Class{Level: period, Kind: structure.Kind(kind)}, rate})
			}
		}
	}
	return rates
}
