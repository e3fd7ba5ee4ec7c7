package market

import "math"

// LikelyParts splits a step from a close to the next reference price, whose parts are not known, into the
// shares that one became and the dividend on it. tick is the step to which the reference was rounded, or 0.
//
// Free shares are given by the ten, and the rest is cash. Cash beyond any usual yield is taken for the worth
// of a rights issue, and so is no dividend.
func LikelyParts(last, reference, tick float64) (shares, dividend float64) {
	const (
		highestYield = 0.08
		vendorNoise  = 2e-4 // in a ratio of two rounded factors
	)
	step := last / reference
	fits := func(shares float64) bool {
		slack := tick/2 + reference*1e-9
		if shares != 1 { // or it would hide a small dividend
			slack = max(slack, reference*vendorNoise)
		}
		return math.Abs(last/shares-reference) <= slack
	}
	switch whole, tenths, merged := math.Round(step), math.Round(10*step)/10, 1/math.Round(1/step); {
	case step < 1-highestYield && fits(merged):
		return merged, 0
	case fits(whole):
		return whole, 0
	case fits(tenths):
		return tenths, 0
	case step < 1-highestYield: // a fund is converted at any ratio
		return step, 0
	}
	shares = max(1, math.Floor(10*step)/10)
	if cash := last - float64(reference*shares); cash > 0 && cash <= highestYield*last {
		dividend = math.Round(cash*1e4) / 1e4
	}
	return shares, dividend
}
