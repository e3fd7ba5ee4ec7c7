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
	MACD  macd
	Total effort
	Close float64    // of the bar before
	Swing [2]float64 // the furthest DIF has been on each side since it last crossed zero
}

func (g *gauge) push(b *Bar, d *dialect) {
	if !g.MACD.Started {
		g.Close = b.Close
	}
	g.MACD.push(b.Close)
	force := &g.Total.Force
	switch d.measure {
	case macdArea:
		force[down], force[up] = addArea(force[down], force[up], g.MACD.dif()-g.MACD.DEA)
	case difSlope:
		force[down], force[up] = -g.MACD.dif(), g.MACD.dif()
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
		dif, dea := s.facing(g.MACD.dif()), s.facing(g.MACD.DEA)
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

func (p *peaks) join(o *peaks) { p[down], p[up] = greater(p[down], o[down]), greater(p[up], o[up]) }

// mark is a turn as the start of a move.
type mark struct {
	Total effort
	Price float64
	Bar   int32
}

func (m *mark) set(t *turn) {
	m.Total = t.Total
	m.Price, m.Bar = t.Price, t.Bar
}

// move is a run of legs, from the bar after its start to its end.
type move struct {
	Effort effort
	Rise   float64 // the change in price
	Bars   int32
}

// span makes m the move from a mark to a turn, with these peaks between them.
func (m *move) span(from *mark, to *turn, tallest *peaks, d *dialect) {
	start, end := &from.Total, &to.Total
	m.Effort.Force[down], m.Effort.Force[up] = end.Force[down]-start.Force[down], end.Force[up]-start.Force[up]
	m.Effort.Calm[down], m.Effort.Calm[up] = end.Calm[down]-start.Calm[down], end.Calm[up]-start.Calm[up]
	m.Effort.Volume, m.Rise, m.Bars = end.Volume-start.Volume, to.Price-from.Price, to.Bar-from.Bar
	if d.measure == macdPeak {
		m.Effort.Force = *tallest
	}
}

// move returns the leg as a move.
func (l *leg) move(d *dialect) (m move) {
	var start mark
	start.set(&l[0])
	m.span(&start, &l[1], &l[1].Peaks, d)
	return m
}

// area returns MACD's area over the leg, on one side of zero.
func (l *leg) area(s side) float64 { return l[1].Total.Force[s&1] - l[0].Total.Force[s&1] }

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

func (d *dialect) lesserArea(later, earlier float64) (comparison, bool) {
	return comparison{later, earlier}, later <= d.divergence.Ratio*earlier && earlier > 0
}

// weaker reports whether the later move diverges from the earlier. calm is the number of bars
// between them on which MACD was back at the zero axis.
func weaker(later, earlier *move, calm int32, s side, d *dialect) (comparison, bool) {
	if d.byArea {
		return d.lesserArea(later.Effort.Force[s&1], earlier.Effort.Force[s&1])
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
