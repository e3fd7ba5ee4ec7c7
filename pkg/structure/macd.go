package structure

// MACD is the indicator as TongDaXin computes it: each average starts at its first input, and the
// histogram is twice DIF less DEA. It is a plain value, which can be copied and stored.
type MACD struct {
	Weights    [3]float64 // of the newest value in the fast, slow and signal averages
	Fast, Slow float64
	DEA        float64
	Started    bool
}

// NewMACD returns the indicator before its first bar.
func NewMACD(p MACDPeriods) MACD {
	weight := func(period int) float64 { return 2 / (float64(period) + 1) }
	return MACD{Weights: [3]float64{weight(p.Fast), weight(p.Slow), weight(p.Signal)}}
}

// Push adds a bar's close.
func (m *MACD) Push(price float64) {
	if !m.Started {
		m.Fast, m.Slow, m.Started = price, price, true
	}
	m.Fast = smooth(m.Fast, price, m.Weights[0])
	m.Slow = smooth(m.Slow, price, m.Weights[1])
	m.DEA = smooth(m.DEA, m.Fast-m.Slow, m.Weights[2])
}

// DIF returns the fast average less the slow one.
func (m *MACD) DIF() float64 { return m.Fast - m.Slow }

// Histogram returns the height of the newest MACD bar.
func (m *MACD) Histogram() float64 { return 2 * (m.DIF() - m.DEA) }

// smooth is one step of an exponential average. The conversion forbids a fused multiply-add,
// which would give other last digits on some processors.
func smooth(average, value, weight float64) float64 {
	return average + float64(weight*(value-average))
}
