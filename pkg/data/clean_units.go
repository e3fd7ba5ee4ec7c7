package data

import (
	"maps"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// units is how many shares are in one of a file's volume, and how many yuan in one of its amount.
type units struct{ shares, yuan float64 }

var sharesAndYuan = units{1, 1}

// countInShares turns the table's lots into shares, and its thousands of yuan into yuan.
func (c *cleaner) countInShares() {
	u, _ := unitsOf(c.table, c.series.Info, c.options)
	u.apply(c.table)
	if u.shares != 1 {
		c.series.addFinding(KindLayout, Note, msg.New("the volume counts lots, and was multiplied by %v", u.shares))
	}
	if u.yuan != 1 {
		c.series.addFinding(KindLayout, Note, msg.New("the amount does not count single yuan, and was multiplied by %v", u.yuan))
	}
}

// countAlike brings files of one symbol to shares and yuan before they are joined, if their headings differ.
func countAlike(pieces []*decode.Table, o Options) error {
	if !slices.ContainsFunc(pieces, func(t *decode.Table) bool { return t.Units != pieces[0].Units }) {
		return nil
	}
	for _, t := range pieces {
		if _, err := newCleaner(t, o); err != nil {
			return err
		}
		t.Units = decode.Units{Shares: true, Money: true}
	}
	return nil
}

func (u units) apply(t *decode.Table) {
	t.Scale(decode.Volume, u.shares)
	t.Scale(decode.Amount, u.yuan)
}

// unitsOf finds the units of a table, and reports whether it had anything to go by. Only Chinese securities
// are counted in lots: a future's volume stays in contracts, though its amount includes the multiplier.
func unitsOf(t *decode.Table, info Info, o Options) (u units, settled bool) {
	calendar, security, said := info.Calendar, market.KindOf(info.Symbol), t.Units
	listed := calendar.IsAShare() || calendar.Market() == "plain" && security != "" && security != market.Future
	perhaps := calendar.Market() == "plain" && security == "" && !said.Contracts && (said.Lots || said.LotsByHabit)
	if !listed && !perhaps || security == market.Repo || t.Synthetic || o.UnitsAsWritten {
		return sharesAndYuan, true
	}
	traded := sampleTrades(make([]trade, 0, tradeSample), t, 0, t.Len())
	if security == market.Index {
		u = indexUnits(traded, said)
	} else {
		u = securityUnits(t, traded, security == market.Bond, listed, o.AdjustmentOf(info))
	}
	if exchange, _ := market.Split(market.Key(info.Symbol)); u == sharesAndYuan && len(traded) == 0 && !said.Shares &&
		security == market.Stock && (exchange == "sh" || exchange == "sz") && tooThinForShares(t) {
		u.shares = 100
	}
	return u, len(traded) > 0 || u != sharesAndYuan
}

// securityUnits lets amount ÷ volume choose among the units that vendors use. Where adjustment has taken the
// prices away from it, or there is no amount, the headings choose.
func securityUnits(t *decode.Table, traded []trade, bond, listed bool, adjusted Adjustment) units {
	said, lot, thousands := t.Units, 100.0, 1e3
	if bond {
		lot, thousands = 10, 1e4 // Tushare counts a bond's amount in 万元
	}
	likely := sharesAndYuan
	if said.Lots || !said.Shares && (said.LotsByHabit || !bond && countsHundredths(t.Values[decode.Volume])) {
		likely.shares = lot
	}
	if said.ThousandsByHabit && !said.Money {
		likely.yuan = thousands
	}
	possible := slices.DeleteFunc([]units{likely, {likely.shares, thousands}, sharesAndYuan, {lot, 1}, {lot, thousands}, {lot, 1e4}, {1, 1e4}}, func(u units) bool {
		return said.Shares && u.shares != 1 || said.Money && u.yuan != 1
	})
	if likely != sharesAndYuan { // a factor near 10 or 100 could pass for other units, so only raw prices overrule the headings
		if likely.fits(traded) {
			return likely
		}
		for i := range traded {
			traded[i].toRaw = [3]float64{1, 1, 1}
		}
	}
	for _, u := range possible {
		if u.fits(traded) {
			return u
		}
	}
	const end = 10 // bars; adjusted prices are raw at the start or the finish
	first, last := sampleTrades(nil, t, 0, min(end, t.Len())), sampleTrades(nil, t, max(0, t.Len()-end), t.Len())
	for _, u := range possible {
		if (u == likely || u.yuan == 1 && likely.yuan == 1) && (u.fits(first) || u.fits(last)) {
			return u
		}
	}
	if len(traded) == 0 || said.Shares {
		return likely
	}
	ratio := medianOf(traded, func(b trade) float64 { return b.mean / b.high })
	mean := medianOf(traded, func(b trade) float64 { return b.mean })
	switch {
	case !listed && ratio > 1 && units{math.Round(ratio/5) * 5, 1}.fits(traded): // the multiplier of a future
		return sharesAndYuan
	case likely == sharesAndYuan && adjusted == BackwardAdjusted && ratio > 1.5: // raw prices are never above such prices
		return units{lot, 1}
	case likely == sharesAndYuan && !bond && (mean > 3000 || mean > 150 && ratio > 8):
		// No share has cost 3,000 yuan, and hardly one over 150 has since been adjusted to an eighth of that.
		return units{lot, 1}
	}
	return likely
}

// indexUnits goes by the mean price of the members, which says nothing of the index but is a few yuan or tens of yuan.
func indexUnits(traded []trade, said decode.Units) units {
	u := sharesAndYuan
	if said.ThousandsByHabit && !said.Money {
		u.yuan = 1e3
	}
	lots := said.Lots || said.LotsByHabit
	if len(traded) > 0 && !said.Lots {
		mean := u.yuan * medianOf(traded, func(b trade) float64 { return b.mean })
		lots = mean > 300 && mean < 9000 // at 10,000, TongDaXin's minutes hold the amount in 万元 for a volume
	}
	if lots && !said.Shares {
		u.shares = 100
	}
	return u
}

// trade is a bar's amount ÷ volume and its range.
type trade struct {
	mean, low, high float64
	// toRaw holds what the prices must be multiplied by if they are raw, if they include the bar's adj_factor,
	// and if they include it as a share of the latest.
	toRaw [3]float64
}

const tradeSample = 64

// sampleTrades appends to traded some of the rows from from up to to that have an amount and a volume.
func sampleTrades(traded []trade, t *decode.Table, from, to int) []trade {
	v := &t.Values
	low, high, slack := v[decode.Low], v[decode.High], 0.005
	if low == nil { // a tick's totals may be the day's
		low, high, slack = v[decode.Price], v[decode.Price], 0.1
	}
	if low == nil || v[decode.Volume] == nil || v[decode.Amount] == nil {
		return nil
	}
	latest, latestTime := 1.0, int64(decode.NoTime)
	for i, factor := range v[decode.AdjFactor] {
		if factor > 0 && t.Time[i] > latestTime {
			latest, latestTime = factor, t.Time[i]
		}
	}
	for i := from; i < to; i++ {
		if mean := v[decode.Amount][i] / v[decode.Volume][i]; mean > 0 && isFinite(mean) && low[i] > 0 && high[i] >= low[i] {
			factor := at(v[decode.AdjFactor], i, 1)
			traded = append(traded, trade{mean, low[i] * (1 - slack), high[i] * (1 + slack), [3]float64{1, 1 / factor, latest / factor}})
			i += (to - from) / tradeSample
		}
	}
	return traded
}

// fits reports whether, in these units, most bars traded at a mean price within their range.
func (u units) fits(traded []trade) bool {
	for way := range len(trade{}.toRaw) {
		within := 0
		for _, b := range traded {
			if mean := b.mean * u.yuan / u.shares / b.toRaw[way]; b.low <= mean && mean <= b.high {
				within++
			}
		}
		if within*3 > len(traded)*2 {
			return true
		}
	}
	return false
}

func medianOf(traded []trade, value func(trade) float64) float64 {
	values := make([]float64, len(traded))
	for i, b := range traded {
		values[i] = value(b)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// tooThinForShares reports whether, in shares, the last year of a Shanghai or Shenzhen stock would have
// turned over less than a million yuan on most days. Of 3,988 stocks from 2015 to 2021, the thinnest year
// of any had 2.2 million; before 2007 such years were common. Volumes that are mostly whole hundreds are shares.
func tooThinForShares(t *decode.Table) bool {
	const leastTurnover, leastDays, since = 1e6, 100, 13514 // 2007-01-01
	volumes, closes := t.Values[decode.Volume], t.Values[decode.Close]
	if t.Len() < leastDays || volumes == nil || closes == nil {
		return false
	}
	byDay, round, rows := map[int64]float64{}, 0, 0
	first := max(since, slices.Max(t.Time)/zone.Day-365) * zone.Day
	for i, stamp := range t.Time {
		if stamp < first || !(volumes[i]*closes[i] > 0) {
			continue
		}
		byDay[stamp/zone.Day] += volumes[i] * closes[i]
		if rows++; math.Mod(volumes[i], 100) == 0 {
			round++
		}
	}
	return len(byDay) >= leastDays && round*10 < rows && median(slices.Collect(maps.Values(byDay))) < leastTurnover
}

// countsHundredths reports whether volumes have fractions, and none finer than a hundredth. Shares are whole,
// so those are lots.
func countsHundredths(volumes []float64) (found bool) {
	for i := 0; i < len(volumes); i += 1 + len(volumes)/256 {
		if volumes[i] == float64(int64(volumes[i])) {
			continue
		}
		if math.Abs(volumes[i]*100-math.Round(volumes[i]*100)) > 1e-4 {
			return false
		}
		found = found || volumes[i]-math.Floor(volumes[i]) > 0
	}
	return found
}
