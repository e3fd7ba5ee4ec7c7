package structure

// macd is the indicator as TongDaXin computes it: each average starts at its first input, and the
// histogram is twice DIF less DEA.
type macd struct {
	Weights    [3]float64 // of the newest value in the fast, slow and signal averages
	Fast, Slow float64
	DEA        float64
	Started    bool
}

func newMACD(p MACDPeriods) macd {
	weight := func(period int) float64 { return 2 / (float64(period) + 1) }
	return macd{Weights: [3]float64{weight(p.Fast), weight(p.Slow), weight(p.Signal)}}
}

func (m *macd) push(price float64) {
	if !m.Started {
		m.Fast, m.Slow, m.Started = price, price, true
	}
	m.Fast = smooth(m.Fast, price, m.Weights[0])
	m.Slow = smooth(m.Slow, price, m.Weights[1])
	m.DEA = smooth(m.DEA, m.Fast-m.Slow, m.Weights[2])
}

func (m *macd) dif() float64 { return m.Fast - m.Slow }

func (m *macd) histogram() float64 { return 2 * (m.dif() - m.DEA) }

// smooth is one step of an exponential average. The conversion forbids a fused multiply-add,
// which would give other last digits on some processors.
func smooth(average, value, weight float64) float64 {
	return average + float64(weight*(value-average))
}
