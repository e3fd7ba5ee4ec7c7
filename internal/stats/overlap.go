package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Cosines estimates the error of a sum whose terms share periods, and overlap the periods that follow.
//
// The residuals of each period are added up, which allows for any dependence within it, and are projected
// on slow cosine waves. A wave that is much longer than the overlap gathers as much noise as the sum does,
// so each projection is one more draw of that noise.
type Cosines struct {
	periods   int
	residuals []float64 // projected on waves 0 to n
	terms     []float64 // their counts, on waves 0 to 2n
}

// NewCosines returns an empty sum over so many periods, whose terms each last for overlap of them.
func NewCosines(periods, overlap int) *Cosines {
	const (
		leastOverlap = 5 // markets have some memory of their own
		mostWaves    = 100
	)
	waves := min(periods/3/max(overlap, leastOverlap), mostWaves) // the shortest is six overlaps long
	return &Cosines{periods, make([]float64, waves+1), make([]float64, 2*waves+1)}
}

// Add enters each period's terms: how many there are, and the sum of their distances from the mean of all.
func (c *Cosines) Add(of func(period int) (terms int, residual float64)) {
	// Each wave waits for the one before, so two periods are taken at a time.
	var first wave
	for period := range c.periods {
		terms, residual := of(period)
		if terms == 0 {
			continue
		}
		w := wave{math.Cos(math.Pi * (float64(period) + 0.5) / float64(c.periods)), float64(terms), residual}
		if first.terms == 0 {
			first = w
		} else {
			c.addTwo(first, w)
			first = wave{}
		}
	}
	c.addTwo(first, wave{})
}

// wave is one period's terms, with the height of the slowest wave there.
type wave struct{ step, terms, residual float64 }

func (c *Cosines) addTwo(a, b wave) {
	atA, beforeA, atB, beforeB, terms, residuals := 1.0, a.step, 1.0, b.step, c.terms, c.residuals
	for j := range terms {
		if terms[j] = terms[j] + a.terms*atA + b.terms*atB; j < len(residuals) {
			residuals[j] = residuals[j] + a.residual*atA + b.residual*atB
		}
		atA, beforeA, atB, beforeB = 2*a.step*atA-beforeA, atA, 2*b.step*atB-beforeB, atB
	}
}

// Subtract makes c the difference between its own mean and that of other, which has the same periods and overlap.
func (c *Cosines) Subtract(other *Cosines) {
	for j, residual := range other.residuals {
		c.residuals[j] -= residual * c.terms[0] / other.terms[0]
	}
}

// Test returns the interval around the mean of the terms, and its two-sided p-value against zero. Both are
// NaN where the terms are too few or too close together to show their own noise.
func (c *Cosines) Test(mean, confidence float64) (Interval, float64) {
	// Terms that bunch in time make the waves alike. Their covariance under independent terms gives the
	// scale of the estimate, and Satterthwaite's degrees of freedom.
	var squares, trace, norm float64
	count := c.terms[0]
	for j := 1; j < len(c.residuals); j++ {
		squares += c.residuals[j] * c.residuals[j]
		for k := 1; k <= j; k++ {
			shared := (c.terms[j-k]+c.terms[j+k])/2/count - c.terms[j]*c.terms[k]/count/count
			if k < j {
				norm += 2 * shared * shared
			} else {
				trace, norm = trace+shared, norm+shared*shared
			}
		}
	}
	const leastFreedom = 2
	t := distuv.StudentsT{Sigma: math.Sqrt(squares/trace) / count, Nu: trace * trace / norm}
	if !(trace > 1e-6 && t.Nu >= leastFreedom && t.Sigma > 1e-12) {
		return Interval{math.NaN(), math.NaN()}, math.NaN()
	}
	half := t.Quantile((1 + confidence) / 2)
	return Interval{mean - half, mean + half}, 2 * t.Survival(math.Abs(mean))
}

// Holm returns p-values that allow for all of them having been looked at: the chance that any true
// hypothesis gets one below a level is at most that level. NaN is no test, and stays.
func Holm(p []float64) []float64 {
	var order []int
	for i := range p {
		if !math.IsNaN(p[i]) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := slices.Clone(p), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(len(order)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
