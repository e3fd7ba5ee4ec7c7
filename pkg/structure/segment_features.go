package structure

// test is the evidence gathered for a pending candidate.
type test struct {
	Before  float64 // the high of E1
	Low     float64 // of E2, with what has merged into it
	Floor   float64 // of E2 before merging
	Lesser  bool
	Third   int32 // the turn at which E3 ends
	Second  sequence
	Fractal int32 // the turn at the second sequence's leading extreme
	Gapped  bool  // that element stands clear of the one before
}

// sequence is the newest element of a feature sequence merged by inclusion.
type sequence struct {
	High, Low float64
	Before    float64 // the high of the element before
	Length    int32
	Falling   bool
}

// add merges a feature in. If rising is set, nested features merge upward whatever came before.
func (s *sequence) add(high, low float64, rising bool) {
	switch {
	case s.Length == 0 || high > s.High && low > s.Low:
		s.open(high, low)
	case high < s.High && low < s.Low:
		s.open(high, low)
		s.Falling = true
	case s.Falling && !rising:
		s.High, s.Low = min(s.High, high), min(s.Low, low)
	default:
		s.High, s.Low = greater(s.High, high), greater(s.Low, low)
	}
}

// open starts a rising element.
func (s *sequence) open(high, low float64) {
	s.Before, s.High, s.Low, s.Falling = s.High, high, low, false
	s.Length++
}

// secondFractal adds a rising leg to the second sequence, and reports whether that completes a
// fractal. The sequence belongs to the falling segment, so its prices face down.
func (test *test) secondFractal(high, low float64, n int32, r *segmentDialect) bool {
	s := &test.Second
	if s.Length == 0 {
		s.open(high, low)
		return false
	}
	wasRising, oldHigh := !s.Falling && s.Length > 1, s.High
	if r.secondBoundary && high > s.High && low <= s.Low {
		s.open(high, low)
	} else {
		s.add(high, low, false)
	}
	if !s.Falling && s.High > oldHigh {
		test.Fractal, test.Gapped = n-1, s.Before < low
	}
	return wasRising && s.Falling && (!r.secondWaits || !test.Gapped)
}
