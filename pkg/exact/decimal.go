package exact

import (
	"math"
	"math/bits"
)

// maxPlaces is the number of decimal places that a Decimal keeps.
const maxPlaces = 8

const one = 100_000_000

var powersOfTen = [...]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// Decimal is a number with eight decimal places and up to thirty digits before the point. Equal
// numbers compare equal with ==, and the zero value is 0. In JSON it is a number.
type Decimal struct {
	hi int64 // with lo, a 128-bit count of hundred-millionths
	lo uint64
}

func fromUnits(n int64) Decimal { return Decimal{n >> 63, uint64(n)} }

// FromInt returns n.
func FromInt(n int) Decimal { return fromUnits(int64(n)).times(one, 1) }

// FromFloat returns the Decimal nearest to f, which must be finite and below 1e30.
func FromFloat(f float64) Decimal {
	units := float64(f * one)
	if math.Abs(units) < 1<<62 {
		return fromUnits(int64(math.RoundToEven(units)))
	}
	hi, fraction := math.Modf(math.Abs(units) / (1 << 64))
	d := Decimal{int64(hi), uint64(fraction * (1 << 64))}
	if f < 0 {
		return d.Neg()
	}
	return d
}

// Float64 returns d as a float.
func (d Decimal) Float64() float64 {
	if d.hi == int64(d.lo)>>63 {
		return float64(int64(d.lo)) / one
	}
	return (float64(float64(d.hi)*(1<<64)) + float64(d.lo)) / one
}

// Add returns d + e.
func (d Decimal) Add(e Decimal) Decimal {
	lo, carry := bits.Add64(d.lo, e.lo, 0)
	return Decimal{d.hi + e.hi + int64(carry), lo}
}

// Sub returns d − e.
func (d Decimal) Sub(e Decimal) Decimal {
	lo, borrow := bits.Sub64(d.lo, e.lo, 0)
	return Decimal{d.hi - e.hi - int64(borrow), lo}
}

// Neg returns −d.
func (d Decimal) Neg() Decimal { return Decimal{}.Sub(d) }

// Abs returns the magnitude of d.
func (d Decimal) Abs() Decimal {
	if d.hi < 0 {
		return d.Neg()
	}
	return d
}

// IsZero reports whether d is 0.
func (d Decimal) IsZero() bool { return d == Decimal{} }

// Sign returns −1, 0 or 1.
func (d Decimal) Sign() int {
	switch {
	case d.hi < 0:
		return -1
	case d.IsZero():
		return 0
	}
	return 1
}

// Less reports whether d < e.
func (d Decimal) Less(e Decimal) bool { return d.hi < e.hi || d.hi == e.hi && d.lo < e.lo }

// Min returns the lesser of a and b.
func Min(a, b Decimal) Decimal {
	if b.Less(a) {
		return b
	}
	return a
}

// Max returns the greater of a and b.
func Max(a, b Decimal) Decimal {
	if a.Less(b) {
		return b
	}
	return a
}

// Mul returns d × factor, rounded half away from zero.
func (d Decimal) Mul(factor Decimal) Decimal { return d.MulRound(factor, maxPlaces) }

// MulRound is Mul rounded, once, to the given number of decimal places, from 0 to 8.
func (d Decimal) MulRound(factor Decimal, places int) Decimal {
	if factor.hi < 0 {
		d, factor = d.Neg(), factor.Neg()
	}
	if factor.hi != 0 {
		return d.mulLarge(factor, places)
	}
	dropped := powersOfTen[maxPlaces-places]
	product := d.times(factor.lo, one*dropped)
	if dropped == 1 {
		return product
	}
	return product.times(dropped, 1)
}

// mulLarge is MulRound for a factor beyond 1.8e11, which no price or rate is.
func (d Decimal) mulLarge(factor Decimal, places int) Decimal {
	return fromBig(d.Big().Mul(factor.Big()).Round(int32(places)))
}

// times returns d × numerator ÷ denominator, rounded half away from zero.
func (d Decimal) times(numerator, denominator uint64) Decimal {
	size := d.Abs()
	middle, low := bits.Mul64(size.lo, numerator)
	var top, carry uint64
	if size.hi != 0 {
		var cross uint64
		top, cross = bits.Mul64(uint64(size.hi), numerator)
		middle, carry = bits.Add64(middle, cross, 0)
		top += carry
	}
	if denominator != 1 {
		low, carry = bits.Add64(low, denominator/2, 0)
		middle, carry = bits.Add64(middle, 0, carry)
		rest := middle
		if top += carry; top != 0 || middle >= denominator {
			middle, rest = bits.Div64(top%denominator, middle, denominator) // out of range, it wraps
		} else {
			middle = 0
		}
		low, _ = bits.Div64(rest, low, denominator)
	}
	product := Decimal{int64(middle), low}
	if d.hi < 0 {
		return product.Neg()
	}
	return product
}

// Floor returns the greatest multiple of step that is not above d. A step of 0 changes nothing.
func (d Decimal) Floor(step Decimal) Decimal {
	switch {
	case step.hi != 0:
		return d.floorLarge(step.Abs())
	case step.lo == 0:
		return d
	case d.hi == 0:
		return Decimal{0, d.lo - d.lo%step.lo}
	}
	size := d.Abs()
	rest := bits.Rem64(uint64(size.hi), size.lo, step.lo)
	if d.hi < 0 && rest != 0 {
		rest = step.lo - rest
	}
	return d.Sub(Decimal{0, rest})
}

// floorLarge is Floor for a step of any size above zero.
func (d Decimal) floorLarge(step Decimal) Decimal {
	rest := fromBig(d.Big().Mod(step.Big()))
	if rest.hi < 0 {
		rest = rest.Add(step)
	}
	return d.Sub(rest)
}

// Ceil returns the least multiple of step that is not below d. A step of 0 changes nothing.
func (d Decimal) Ceil(step Decimal) Decimal {
	if step.IsZero() {
		return d
	}
	return d.Add(step.Abs().Sub(Decimal{lo: 1})).Floor(step)
}

// Nearest returns the multiple of step nearest to d, the greater of two that are as near.
func (d Decimal) Nearest(step Decimal) Decimal {
	size := step.Abs()
	return d.Add(Decimal{size.hi >> 1, uint64(size.hi)<<63 | size.lo>>1}).Floor(step)
}
