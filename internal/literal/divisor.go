package literal

import (
	"math"

	"github.com/chanlun-go/chanlun/internal/vector"
)

// Divisor divides whole numbers below 2^32 by one up to a million, such as a power of ten. It gives what the
// operator does, with multiplications, which are quicker.
type Divisor struct{ head, rest float64 } // of the reciprocal

// NewDivisor returns the Divisor by a whole number.
func NewDivisor(by float64) Divisor {
	// The head keeps 21 bits, so that its product is exact. What the rest adds is then far nearer to the truth
	// than any such quotient lies to a point at which rounding would go the other way.
	head := math.Float64frombits(math.Float64bits(1/by) &^ (1<<32 - 1))
	return Divisor{head, (1 - head*by) / by}
}

// Divide returns a whole number's quotient.
func (d Divisor) Divide(whole float64) float64 { return whole*d.head + whole*d.rest }

// DivideAll replaces whole numbers with their quotients.
func (d Divisor) DivideAll(wholes []float64) { vector.SumOfProducts(wholes, d.head, d.rest) }
