// Package stats holds the statistics behind a verdict: performance ratios, the probabilistic and
// deflated Sharpe ratio, the stationary bootstrap, and tests for the best of many strategies.
//
// Returns are simple fractions for one period. A function that takes perYear gives a yearly figure;
// every other Sharpe ratio is for one period. A matrix is a slice of equally long columns, one for
// each strategy. A result that is undefined, for too few values or a zero denominator, is NaN.
// Random draws come from a seed, and no result depends on the number of cores.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Mean is the arithmetic mean.
func Mean(x []float64) float64 {
	if len(x) == 0 {
		return math.NaN()
	}
	return stat.Mean(x, nil)
}

// StdDev is the standard deviation with divisor n−1. It is exactly 0 for values that differ by
// rounding alone, which would otherwise give a Sharpe ratio in the trillions.
func StdDev(x []float64) float64 {
	if len(x) < 2 {
		return math.NaN()
	}
	mean, variance := stat.MeanVariance(x, nil)
	if variance <= 1e-20*mean*mean {
		return 0
	}
	return math.Sqrt(variance)
}

// Volatility is the yearly standard deviation.
func Volatility(returns []float64, perYear float64) float64 {
	return StdDev(returns) * math.Sqrt(perYear)
}

// Sharpe is the yearly mean return over its volatility, with no risk-free rate.
func Sharpe(returns []float64, perYear float64) float64 {
	return Ratio(Mean(returns), StdDev(returns)) * math.Sqrt(perYear)
}

// Sortino is like [Sharpe], but only losses count as risk.
func Sortino(returns []float64, perYear float64) float64 {
	var squares float64
	for _, r := range returns {
		if r < 0 {
			squares += r * r
		}
	}
	return Ratio(Mean(returns), math.Sqrt(squares/float64(len(returns)))) * math.Sqrt(perYear)
}

// Compound is the total return of consecutive returns.
func Compound(returns []float64) float64 {
	equity := 1.0
	for _, r := range returns {
		equity *= 1 + r
	}
	return equity - 1
}

// Curve is the equity after each of the returns, starting from 1.
func Curve(returns []float64) []float64 {
	curve, equity := make([]float64, len(returns)), 1.0
	for i, r := range returns {
		equity *= 1 + r
		curve[i] = equity
	}
	return curve
}

// MaxDrawdown is the largest fall from a peak, as a positive fraction. The starting capital counts
// as a peak.
func MaxDrawdown(start float64, equity []float64) float64 {
	if start <= 0 {
		return math.NaN()
	}
	peak, trough, worst := start, start, 0.0
	for _, e := range equity {
		if e > peak {
			peak, trough = e, e
		} else if e < trough {
			trough, worst = e, max(worst, 1-e/peak)
		}
	}
	return worst
}

// CAGR is the yearly rate that compounds to a total return. Losing more than everything has none.
func CAGR(total, years float64) float64 {
	if years <= 0 || total < -1 {
		return math.NaN()
	}
	return math.Pow(1+total, 1/years) - 1
}

// Calmar is the yearly return over the maximum drawdown.
func Calmar(cagr, maxDrawdown float64) float64 { return Ratio(cagr, maxDrawdown) }

// Ratio is a/b, and NaN rather than infinite when b is 0.
func Ratio(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}

// Quantile is the p-quantile of x, interpolated between neighbouring values. It ignores NaN and
// leaves x as it is.
func Quantile(x []float64, p float64) float64 {
	return QuantileInPlace(slices.DeleteFunc(slices.Clone(x), math.IsNaN), p)
}

// QuantileInPlace is [Quantile] for values that have no NaN, and that it may reorder.
func QuantileInPlace(values []float64, p float64) float64 {
	if len(values) == 0 || !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	whole, part := math.Modf(p * float64(len(values)-1))
	place(values, int(whole))
	below := values[int(whole)]
	if part == 0 {
		return below
	}
	return below + part*(slices.Min(values[int(whole)+1:])-below)
}

// place puts at k the value that sorting would, with none smaller after it. It is quickselect, and sorts what is
// left after so many rounds, so that no order of the values makes it slow.
func place(x []float64, k int) {
	for rounds := 40; len(x) > 32 && rounds > 0; rounds-- {
		pivot := x[len(x)/2]
		split := moveBelow(x, pivot)
		if split == 0 { // the pivot is the least, and may have many equals
			if split = moveBelow(x, math.Nextafter(pivot, math.Inf(1))); k < split {
				return
			}
		}
		if k < split {
			x = x[:split]
		} else {
			x, k = x[split:], k-split
		}
	}
	slices.Sort(x)
}

// moveBelow moves the values below a limit to the front, with no branch to mispredict, and counts them.
func moveBelow(x []float64, limit float64) (n int) {
	for i, value := range x {
		x[i], x[n] = x[n], value
		below := 0
		if value < limit {
			below = 1
		}
		n += below
	}
	return n
}

// Interval is a confidence interval.
type Interval struct{ Low, High float64 }

// Central is the interval that holds the middle share of x: 0.9 cuts 5% from each end.
func Central(x []float64, share float64) Interval {
	return Interval{Quantile(x, (1-share)/2), Quantile(x, (1+share)/2)}
}

// Wilson is the score interval for the win rate of n independent trades.
func Wilson(wins, n int, confidence float64) Interval {
	if n <= 0 || wins < 0 || wins > n {
		return Interval{math.NaN(), math.NaN()}
	}
	k, total, z := float64(wins), float64(n), NormalQuantile((1+confidence)/2)
	centre, reach := k+z*z/2, z*math.Sqrt(k*(total-k)/total+z*z/4)
	return Interval{max(0, (centre-reach)/(total+z*z)), min(1, (centre+reach)/(total+z*z))}
}

// PValue is the share of simulated statistics that reach the observed one, which is itself counted
// among them. An undefined simulation counts against the observation.
func PValue(observed float64, simulated []float64) float64 {
	if math.IsNaN(observed) || len(simulated) == 0 {
		return math.NaN()
	}
	reached := 1
	for _, s := range simulated {
		if s >= observed || math.IsNaN(s) {
			reached++
		}
	}
	return float64(reached) / float64(len(simulated)+1)
}
