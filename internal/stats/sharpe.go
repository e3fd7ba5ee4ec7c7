package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const eulerGamma = 0.5772156649015329

// NormalQuantile is the inverse of the standard normal distribution function.
func NormalQuantile(p float64) float64 {
	if !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	return distuv.UnitNormal.Quantile(p)
}

// Moments describe a track record, for Bailey and López de Prado's tests of its Sharpe ratio.
// The tests take returns to be serially independent.
type Moments struct {
	N        int     // periods
	Sharpe   float64 // for one period
	Skew     float64
	Kurtosis float64 // 3 for a normal distribution
}

// MomentsOf describes returns.
func MomentsOf(returns []float64) Moments {
	m := Moments{N: len(returns), Sharpe: Sharpe(returns, 1), Skew: math.NaN(), Kurtosis: math.NaN()}
	if math.IsNaN(m.Sharpe) {
		return m
	}
	mean := Mean(returns)
	variance := stat.MomentAbout(2, returns, mean, nil)
	m.Skew = stat.MomentAbout(3, returns, mean, nil) / math.Pow(variance, 1.5)
	m.Kurtosis = stat.MomentAbout(4, returns, mean, nil) / (variance * variance)
	return m
}

// variance is n−1 times the sampling variance of the Sharpe ratio.
func (m Moments) variance() float64 {
	if v := 1 - m.Skew*m.Sharpe + (m.Kurtosis-1)*m.Sharpe*m.Sharpe/4; v > 0 {
		return v
	}
	return math.NaN()
}

// PSR is the probabilistic Sharpe ratio: the confidence that the true ratio is above hurdle.
func (m Moments) PSR(hurdle float64) float64 {
	if m.N < 2 {
		return math.NaN()
	}
	return distuv.UnitNormal.CDF((m.Sharpe - hurdle) * math.Sqrt(float64(m.N-1)/m.variance()))
}

// MinTRL is the minimum track record length: the periods needed for PSR(hurdle) to reach
// confidence. It is +Inf when the Sharpe ratio is not above the hurdle.
func (m Moments) MinTRL(hurdle, confidence float64) float64 {
	if m.Sharpe <= hurdle {
		return math.Inf(1)
	}
	z := NormalQuantile(confidence) / (m.Sharpe - hurdle)
	return 1 + m.variance()*z*z
}

// DSR is the deflated Sharpe ratio: the confidence that the true ratio is above what the luckiest of
// so many trials would show. variance is that of the trials' Sharpe ratios; with no edge it is 1/N.
func (m Moments) DSR(trials int, variance float64) float64 {
	return m.PSR(math.Sqrt(variance) * ExpectedMax(trials))
}

// ExpectedMax approximates the expected maximum of n standard normal values. It is 0 for one.
func ExpectedMax(n int) float64 {
	if n <= 1 {
		return 0
	}
	share := 1 / float64(n)
	return (1-eulerGamma)*NormalQuantile(1-share) + eulerGamma*NormalQuantile(1-share/math.E)
}
