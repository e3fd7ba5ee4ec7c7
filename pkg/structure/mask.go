package structure

import "math"

// Much of the engine's time goes on branches that no processor can predict, since they depend on
// prices. Where a test only selects a value, these helpers do it without one.

const signBit = math.MinInt64

func bitsOf(price float64) int64 { return int64(math.Float64bits(price)) }
func priceOf(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

// maskOf returns -1 for true and 0 for false.
func maskOf(condition bool) int64 { return -int64(oneIf(condition)) }

// choose returns a if mask is -1, and b if it is 0.
func choose(mask int64, a, b float64) float64 {
	return priceOf(bitsOf(b) ^ (bitsOf(a)^bitsOf(b))&mask)
}

// chooseInt is choose for bar and turn numbers.
func chooseInt(mask int64, a, b int32) int32 { return b ^ (a^b)&int32(mask) }

// greater is max at half the cost, since prices are never NaN.
func greater(a, b float64) float64 {
	bits, other := math.Float64bits(a), math.Float64bits(b)
	if b > a { // compiles to no branch
		bits = other
	}
	return math.Float64frombits(bits)
}

// oneIf lets conditions be joined with & and |, so that several cost one branch.
func oneIf(condition bool) uint8 {
	if condition { // compiles to no branch
		return 1
	}
	return 0
}
