// Package indicator computes the technical indicators whose value depends on
// all earlier bars, one bar at a time, with TongDaXin's formulas and seeds.
// Those that depend only on a window of bars, such as a moving average, need
// no state and are computed where they are read.
package indicator

import (
	"math"
	"slices"
)

// Name says which line a State computes.
type Name string

// The lines. The comments give the meaning of their periods.
const (
	EMA  Name = "ema"  // length
	RSI  Name = "rsi"  // length
	ATR  Name = "atr"  // length
	DIF  Name = "dif"  // MACD's fast, slow and signal lengths
	DEA  Name = "dea"  // as DIF
	MACD Name = "macd" // as DIF; the histogram, 2 × (DIF − DEA)
	K    Name = "k"    // KDJ's window and two smoothing lengths
	D    Name = "d"    // as K
	J    Name = "j"    // as K
)

// Valid reports whether name is a known line and has the periods it needs.
func Valid(name Name, periods [3]int) bool {
	switch name {
	case EMA, RSI, ATR:
		return periods[0] > 0
	case DIF, DEA, MACD, K, D, J:
		return slices.Min(periods[:]) > 0
	}
	return false
}

// State is one line part-way through a series. It is a plain value: a copy can
// be stepped on an unfinished bar and thrown away.
type State struct {
	Name    Name
	Periods [3]int
	Count   int        // bars seen
	Average [3]float64 // the running averages, whose meaning depends on Name
}

// Reach is the number of bars, the current one included, that Step reads.
func (s *State) Reach() int {
	if s.Name == K || s.Name == D || s.Name == J {
		return s.Periods[0]
	}
	return 2
}

// Step appends to dst the line's value at each bar from len(dst) on. A value
// is NaN until the line has seen as many bars as its length; MACD and KDJ are
// given from the first bar, as charting programs draw them.
func (s *State) Step(dst, high, low, closes []float64) []float64 {
	from := len(dst)
	dst = slices.Grow(dst, len(closes)-from)[:len(closes)]
	switch s.Name {
	case EMA:
		s.ema(dst, closes, from)
	case RSI:
		s.rsi(dst, closes, from)
	case ATR:
		s.atr(dst, high, low, closes, from)
	case DIF, DEA, MACD:
		s.macd(dst, closes, from)
	case K, D, J:
		s.kdj(dst, high, low, closes, from)
	}
	return dst
}

// toward moves an average by weight toward value. The conversion keeps
// processors with fused multiply-add from rounding differently.
func toward(average, value, weight float64) float64 {
	return average + float64(weight*(value-average))
}

// warm counts a bar, and hides value until need bars have been counted.
func (s *State) warm(value float64, need int) float64 {
	if s.Count++; s.Count < need {
		return math.NaN()
	}
	return value
}

func (s *State) ema(dst, closes []float64, from int) {
	weight := 2 / float64(s.Periods[0]+1)
	for i := from; i < len(dst); i++ {
		if s.Count == 0 {
			s.Average[0] = closes[i]
		}
		s.Average[0] = toward(s.Average[0], closes[i], weight)
		dst[i] = s.warm(s.Average[0], s.Periods[0])
	}
}

func (s *State) rsi(dst, closes []float64, from int) {
	gain, move := &s.Average[0], &s.Average[1]
	for i := from; i < len(dst); i++ {
		if s.Count > 0 {
			weight := 1 / float64(s.Periods[0])
			if s.Count == 1 {
				weight = 1
			}
			change := closes[i] - closes[i-1]
			*gain, *move = toward(*gain, max(change, 0), weight), toward(*move, math.Abs(change), weight)
		}
		dst[i] = s.warm(share(*gain, *move), s.Periods[0]+1)
	}
}

// share is part of whole in percent, and the neutral 50 when prices stand still.
func share(part, whole float64) float64 {
	if whole == 0 {
		return 50
	}
	return 100 * part / whole
}

// atr is Wilder's: the mean of the first true ranges, then smoothed by 1/length.
func (s *State) atr(dst, high, low, closes []float64, from int) {
	average, length := s.Average[0], s.Periods[0]
	for i := from; i < len(dst); i++ {
		top, bottom := high[i], low[i]
		if s.Count > 0 {
			top, bottom = max(top, closes[i-1]), min(bottom, closes[i-1])
		}
		average = toward(average, top-bottom, 1/float64(min(s.Count+1, length)))
		dst[i] = s.warm(average, length)
	}
	s.Average[0] = average
}

func (s *State) macd(dst, closes []float64, from int) {
	fast, slow, dea := &s.Average[0], &s.Average[1], &s.Average[2]
	var weights [3]float64
	for i, length := range s.Periods {
		weights[i] = 2 / float64(length+1)
	}
	line := slices.Index([]Name{DIF, DEA, MACD}, s.Name)
	for i := from; i < len(dst); i++ {
		if s.Count == 0 {
			*fast, *slow = closes[i], closes[i]
		}
		*fast, *slow = toward(*fast, closes[i], weights[0]), toward(*slow, closes[i], weights[1])
		dif := *fast - *slow
		*dea = toward(*dea, dif, weights[2])
		dst[i] = s.warm([3]float64{dif, *dea, 2 * (dif - *dea)}[line], 0)
	}
}

func (s *State) kdj(dst, high, low, closes []float64, from int) {
	k, d := &s.Average[0], &s.Average[1]
	line := slices.Index([]Name{K, D, J}, s.Name)
	for i := from; i < len(dst); i++ {
		first := max(0, i+1-s.Periods[0])
		top, bottom := slices.Max(high[first:i+1]), slices.Min(low[first:i+1])
		rsv := share(closes[i]-bottom, top-bottom)
		if s.Count == 0 {
			*k, *d = rsv, rsv
		}
		*k = toward(*k, rsv, 1/float64(s.Periods[1]))
		*d = toward(*d, *k, 1/float64(s.Periods[2]))
		dst[i] = s.warm([3]float64{*k, *d, float64(3**k) - 2**d}[line], 0)
	}
}
