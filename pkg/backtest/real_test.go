package backtest

import (
	"math"
	"testing"

	"github.com/chanlun-go/chanlun/internal/testutil"
	"github.com/chanlun-go/chanlun/pkg/data"
)

func realShares(t *testing.T, name string) (all []*data.Series) {
	options := data.DefaultOptions()
	options.Market = "cn-stock"
	for _, file := range noError(data.Open(testutil.Shared(t, name), data.Options{}))(t).Files() {
		all = append(all, noError(data.Load(file, options))(t))
	}
	return all
}

// At each reference price the shares and the cash are worth what the shares were, but for its rounding.
func TestRealExRightsDaysNeitherMakeNorLoseMoney(t *testing.T) {
	c := configOf(t, untaxed(`, "symbol": "", "lot": 1, "limit": "0"`)+`, "account": {"cash": 1e9, "size": "100%"}`)
	for _, s := range realShares(t, "data/universe") {
		r := reconciled(t, c, Feed{Series: s, Signals: []Signal{{Action: Buy}}})
		held, cash, transfers := r.Fills[0].Quantity.Float64(), 1e9-r.Open[0].Value.Float64(), r.Transfers
		for i := 2; i < s.Len(); i++ {
			before, paid := held*s.Close[i-1], 0.0
			if len(transfers) > 0 && transfers[0].Bar == i {
				held, paid, transfers = held+transfers[0].Quantity.Float64(), transfers[0].Cash.Float64(), transfers[1:]
			}
			if after := held*s.Close[i-1]*s.Factor[i-1]/s.Factor[i] + paid; math.Abs(after-before) > held*0.00501 {
				t.Errorf("%s: on %s, %v became %v", s.Symbol, s.FormatTime(s.Time[i]), before, after)
			}
			cash += paid
		}
		if got, want := r.FinalEquity.Float64(), cash+held*s.Close[s.Len()-1]; math.Abs(got-want) > 0.01 || r.ExRightsUnknown {
			t.Errorf("%s: equity %v, want %v", s.Symbol, got, want)
		}
	}
}

// 600074 was locked at its ST limit-down on 28 days in a row, from 2017-12-29 to 2018-02-07.
func TestARealRunOfLockedLimits(t *testing.T) {
	s := realShares(t, "data/bars/sh600074_1d_raw.csv")[0]
	first, _ := s.Search(noError(s.ParseTime("2017-12-29"))(t))
	feed := Feed{Series: s, Signals: []Signal{{Bar: int32(first - 3), Action: Buy}, {Bar: int32(first - 1), Action: Sell}}}
	known := `"market": {"preset": "cn-stock", "st": ` + quotedFile(t, "symbol,from,to\n600074,2017-12-29,\n") + `}`
	if r := reconciled(t, configOf(t, known), feed); r.Trades[0].ExitBar < first+28 || !r.ExRightsUnknown {
		t.Errorf("sold on %s", s.FormatTime(r.Trades[0].ExitTime))
	}
}
