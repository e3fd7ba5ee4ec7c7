package market

import "testing"

func TestLikelyParts(t *testing.T) {
	for name, c := range map[string]struct{ last, reference, tick, shares, dividend float64 }{
		"a dividend":                     {10, 9.5, 0.01, 1, 0.5},
		"one of a tick, on a dear share": {200, 199.99, 0.01, 1, 0.01},
		"three for ten, rounded down":    {10, 7.69, 0.01, 1.3, 0},
		"three for ten, rounded up":      {10.02, 7.71, 0.01, 1.3, 0},
		"three and two yuan for ten":     {15.47, 11.75, 0.01, 1.3, 0.195},
		"a split of a cheap share":       {3.04, 0.30, 0.01, 10, 0},
		"a split by a rounded factor":    {100, 100 / 1.9999, 0, 2, 0},
		"too much cash for a dividend":   {10, 9.15, 0.01, 1, 0},
		"three into one":                 {1, 3, 0.001, 1.0 / 3, 0},
		"a fund's conversion":            {1, 3.2, 0.001, 0.3125, 0},
		"a small rise is no merger":      {10, 10.05, 0.01, 1, 0},
		"a fund's dividend is cash, too": {4, 3.928, 0.001, 1, 0.072},
	} {
		if shares, dividend := LikelyParts(c.last, c.reference, c.tick); shares != c.shares || dividend != c.dividend {
			t.Errorf("%s: got %v shares and %v in cash", name, shares, dividend)
		}
	}
}
