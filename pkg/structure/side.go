package structure

import "math"

// side indexes what is kept once for falling legs and bottoms, and once for rising legs and tops.
// Indexes are written s&1 where that spares a bounds check.
type side uint8

const (
	down side = iota
	up
)

var signOf = [2]float64{down: -1, up: 1}

func sideOf(rising bool) side {
	if rising {
		return up
	}
	return down
}

func (s side) other() side { return s ^ 1 }

// facing returns price with the sign that makes "further in direction s" mean "greater". Rules are
// written once, for one direction, on such prices. It is its own inverse.
func (s side) facing(price float64) float64 { return float64(price * signOf[s&1]) }

// kind returns buy for the end of a falling leg, and its twin for the end of a rising one.
func (s side) kind(buy Kind) Kind { return buy + Kind(s) }

// band is a range of prices, as its two edges facing outward: minus its low, and its high.
type band [2]float64

func bandOf(low, high float64) band { return band{-low, high} }

func (b *band) low() float64  { return -b[down] }
func (b *band) high() float64 { return b[up] }

func (b *band) widen(o *band)  { b[down], b[up] = greater(b[down], o[down]), greater(b[up], o[up]) }
func (b *band) narrow(o *band) { b[down], b[up] = min(b[down], o[down]), min(b[up], o[up]) }

// passes reports whether both of b's edges lie further in direction s than o's.
func (b *band) passes(o *band, s side) bool {
	return b[s&1] > o[s&1] && b[s.other()&1] < o[s.other()&1]
}

// overlap is the least that two bands must have in common to overlap.
type overlap float64

const (
	touching    overlap = 0
	notTouching overlap = math.SmallestNonzeroFloat64
)

// beyond reports whether b lies wholly past o in direction s.
func (b *band) beyond(o *band, s side, least overlap) bool {
	return b[s.other()&1]+o[s&1] < float64(least)
}

func (b *band) overlaps(o *band, least overlap) bool {
	return min(b[down]+o[up], b[up]+o[down]) >= float64(least)
}

// extreme is the furthest turn on one side.
type extreme struct {
	Bar int32
	Tip float64
}
