package structure

import "math"

// measure is a way to say how strong a move is.
type measure uint8

const (
	macdArea measure = iota
	macdPeak
	difSlope
	deaSlope
	amplitude
	priceSlope
	volatility
	volume
	amount
	noMeasure
)

var measures = map[string]measure{
	"macd-area": macdArea, "macd-peak": macdPeak, "dif-slope": difSlope, "dea-slope": deaSlope, "amplitude": amplitude,
	"slope": priceSlope, "volatility": volatility, "volume": volume, "amount": amount, "none": noMeasure,
}

// effort is what the divergence rules need to know about a run of bars. The gauge keeps one for all
// bars so far, and a leg's is the difference between those at its two ends.
type effort struct {
	Force  [2]float64 // the measure's total, for a falling move and for a rising one
	Volume float64
	Calm   [2]int32 // bars on which MACD had come back to the zero axis, from below and from above
}

// gauge turns bars into effort.
type gauge struct {
	MACD  MACD
	Total effort
	Close float64    // of the bar before
	Swing [2]float64 // the furthest DIF has been on each side since it last crossed zero
}

func (g *gauge) push(b *Bar, d *dialect) {
	if !g.MACD.Started {
		g.Close = b.Close
	}
	g.MACD.Push(b.Close)
	force := &g.Total.Force
	switch d.measure {
	case macdArea:
		force[down], force[up] = addArea(force[down], force[up], g.MACD.DIF()-g.MACD.DEA)
	case difSlope:
		force[down], force[up] = -g.MACD.DIF(), g.MACD.DIF()
	case deaSlope:
		force[down], force[up] = -g.MACD.DEA, g.MACD.DEA
	case volatility:
		g.add(max(b.High, g.Close) - min(b.Low, g.Close))
		g.Close = b.Close
	case volume:
		g.add(b.Volume)
	case amount:
		g.add(b.Amount)
	default: // the others need no running total
	}
	if d.divergence.Volume && b.Volume > 0 {
		g.Total.Volume += b.Volume
	}
	if d.divergence.ZeroAxis {
		g.noteCalm(d.divergence.ZeroBand)
	}
}

// addArea adds a histogram bar, which is twice half, to the area of its own sign.
func addArea(below, above, half float64) (float64, float64) {
	size := math.Abs(half)
	return below + (size - half), above + (size + half)
}

func (g *gauge) add(value float64) {
	if value > 0 { // a missing value is NaN, which would spoil every later total
		g.Total.Force[down] += value
		g.Total.Force[up] += value
	}
}

// noteCalm counts the bar if DIF and DEA are both back within share of DIF's swing from zero.
func (g *gauge) noteCalm(share float64) {
	for s := range side(2) {
		dif, dea := s.facing(g.MACD.DIF()), s.facing(g.MACD.DEA)
		if dif > 0 {
			g.Swing[s] = max(g.Swing[s], dif)
		}
		if max(dif, dea) <= share*g.Swing[s] {
			g.Total.Calm[s]++
		}
		if max(dif, dea) <= 0 {
			g.Swing[s] = 0
		}
	}
}

// peaks are the tallest histogram bars below and above zero in a run of bars. Unlike a total, they
// cannot be had by subtraction, so each layer joins them as it goes.
type peaks [2]float64

func (p *peaks) join(o *peaks) { p[down], p[up] = max(p[down], o[down]), max(p[up], o[up]) }

// move is a run of legs, from the bar after its start to its end.
type move struct {
	Effort effort
	Rise   float64 // the change in price
	Bars   int32
}

func (m *move) extend(next *move, d *dialect) {
	if !d.byArea {
		m.extendFully(next, d)
		return
	}
	m.Effort.Force[down] += next.Effort.Force[down]
	m.Effort.Force[up] += next.Effort.Force[up]
}

func (m *move) extendFully(next *move, d *dialect) {
	if d.measure == macdPeak {
		(*peaks)(&m.Effort.Force).join((*peaks)(&next.Effort.Force))
	} else {
		m.Effort.Force[down] += next.Effort.Force[down]
		m.Effort.Force[up] += next.Effort.Force[up]
	}
	m.Effort.Volume += next.Effort.Volume
	m.Effort.Calm[down] += next.Effort.Calm[down]
	m.Effort.Calm[up] += next.Effort.Calm[up]
	m.Rise += next.Rise
	m.Bars += next.Bars
}

// strength returns how strong m is as a move in direction s.
func (m *move) strength(s side, d *dialect) float64 {
	force := m.Effort.Force[s&1]
	switch {
	case m.Bars == 0:
		return force
	case d.measure == difSlope, d.measure == deaSlope:
		return force / float64(m.Bars)
	case d.measure == amplitude, d.measure == noMeasure:
		return s.facing(m.Rise)
	case d.measure == priceSlope:
		return s.facing(m.Rise) / float64(m.Bars)
	case d.measure == volatility && force > 0:
		return s.facing(m.Rise) / (force / float64(m.Bars))
	}
	return force
}

// comparison is the two numbers behind a point.
type comparison struct{ strength, against float64 }

// weaker reports whether the later move diverges from the earlier. calm is the number of bars
// between them on which MACD was back at the zero axis.
func weaker(later, earlier *move, calm int32, s side, d *dialect) (comparison, bool) {
	if d.byArea {
		c := comparison{later.Effort.Force[s&1], earlier.Effort.Force[s&1]}
		return c, c.against > 0 && c.strength <= d.divergence.Ratio*c.against
	}
	c := comparison{later.strength(s, d), earlier.strength(s, d)}
	const slack = 1 + 1e-9 // so that a ratio met exactly in ticks is met at every price level
	r := &d.divergence
	switch {
	case d.measure != noMeasure && (c.against <= 0 || c.strength > r.Ratio*c.against*slack),
		r.Volume && (earlier.Effort.Volume <= 0 || later.Effort.Volume > r.VolumeRatio*earlier.Effort.Volume*slack),
		r.ZeroAxis && calm == 0:
		return c, false
	}
	return c, true
}
