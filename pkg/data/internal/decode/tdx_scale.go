package decode

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/market"
)

var tdxCode = regexp.MustCompile(`^(sh|sz|bj)\d{6}$`)

// scalePrices turns integer prices into yuan. The file does not say how many decimals they have, but
// amount ÷ volume does, up to whether the volume counts shares or lots; the code settles the rest.
func (d *tdxDecoder) scalePrices() {
	code := strings.ToLower(market.SymbolFromName(d.File))
	usual := func() float64 { return slices.Sorted(slices.Values(d.Values[Close]))[d.Len()/2] }
	scale, sure := 100.0, true
	switch security, measured := market.KindOf(code), d.measuredScale(); {
	case security == market.Index:
	case security == market.Repo: // a rate of a few percent, which the amount says nothing of
		if scale, sure = 1e4, false; usual() < 5000 {
			scale = 1e3
		}
	case security == market.Bond && measured >= 10 && measured <= 1e4:
		// The volume counts lots of ten, unless that would take five decimals or put the bond at half its face value.
		if scale = measured * 10; scale > 1e4 || scale > 100 && usual()/scale < 55 {
			scale, sure = measured, measured == 1e4
		}
	case security == market.Bond: // it is most often between 55 and 550
		scale, sure = min(1e4, math.Pow(10, math.Floor(math.Log10(max(5500, usual())/55)))), false
	case measured == 100 || measured == 1000 || measured == 10000:
		scale = measured
		d.restoreLargeVolumes(scale)
	case measured == 10 || security == market.Fund || strings.HasPrefix(code, "sh900"): // 10 is thousandths, with the volume in lots
		scale, sure = 1000, measured == 10
	default:
		sure = tdxCode.MatchString(code)
	}
	if !sure {
		d.Notes = append(d.Notes, msg.New("the file does not say how many decimals its prices have; they were divided by %v, which gives a last close of %v",
			scale, d.Values[Close][d.Len()-1]/scale))
	}
	for _, column := range d.Values[Open : Close+1] {
		literal.NewDivisor(scale).DivideAll(column)
	}
}

// restoreLargeVolumes mends the days whose volume would not fit in its word, and so counts lots.
func (d *tdxDecoder) restoreLargeVolumes(scale float64) {
	if float64(math.Float32frombits(d.largestAmount))*scale < float64(d.leastClose)*(math.MaxInt32/2) && d.largestAmount < 1<<31 {
		return
	}
	amounts, closes := d.Values[Amount], d.Values[Close]
	for i, volume := range d.Values[Volume] {
		if amounts[i]*scale < closes[i]*(math.MaxInt32/2) {
			continue
		}
		if shares := amounts[i] * scale / closes[i]; shares > math.MaxInt32*0.9 && math.Abs(shares/volume-100) < 20 {
			d.Values[Volume][i] *= 100
		}
	}
}

// measuredScale returns the power of ten by which nearly every close exceeds amount ÷ volume, or 0.
func (t *Table) measuredScale() float64 {
	const enough = 64 // rows, spread evenly
	ratios := make([]float64, 0, enough+1)
	for i := 0; i < len(t.Values[Amount]); i = max(i+1, (len(ratios)*t.Len()+enough-1)/enough) {
		if ratio := t.Values[Close][i] * t.Values[Volume][i] / t.Values[Amount][i]; ratio > 0 && !math.IsInf(ratio, 0) {
			ratios = append(ratios, ratio)
		}
	}
	for _, ratio := range ratios { // the first nearly always has it
		scale, below, above := math.Pow(10, math.Round(math.Log10(ratio))), 0, 0
		for _, other := range ratios {
			if other < 0.95*scale {
				below++
			} else if other > 1.05*scale {
				above++
			}
		}
		if n := len(ratios); below <= n/4 && above < n-n*3/4 { // so the middle half lies near it
			return scale
		}
	}
	return 0
}
