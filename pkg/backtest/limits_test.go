package backtest

import (
	"math"
	"slices"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

func TestABarOfOnePriceAtAPossibleLimitIsLocked(t *testing.T) {
	const up5 = "10 10.5/10.5/10.5/10.5"
	notST := func(c *data.Columns) { c.ST = []bool{false, false} }
	future := `"market": {"preset": "cn-future", "symbol": "IF1509", "limit": "10%"}, "account": {"size": "1 units"}`
	afternoon := []string{"2015-08-21 15:00", "2015-08-24 14:50", "2015-08-24 14:55"}
	settled := func(price float64) func(*data.Columns) {
		return func(c *data.Columns) { c.PreSettle = []float64{math.NaN(), price, price} }
	}
	runWorked(t, []worked{
		{"5% up, and ST unknown", scene{config: shanghaiShare, bars: up5, signals: "0 buy"}, "", "refused:limit-up"},
		{"5% up, and known not to be ST", scene{config: shanghaiShare, bars: up5, signals: "0 buy", columns: notST}, "1 buy 1000@10.5 fee 0.11", ""},
		{"5% down", scene{config: shanghaiShare, bars: "10 10 9.5/9.5/9.5/9.5 9.4", signals: "0 buy, 1 sell"}, "1 buy 1000@10 fee 0.1, 3 sell 1000@9.4 fee 4.79", ""},
		{"buying into a fall", scene{config: shanghaiShare, bars: "10 9.5/9.5/9.5/9.5", signals: "0 buy"}, "1 buy 1000@9.5 fee 0.1", ""},
		{"3% up is no limit", scene{config: shanghaiShare, bars: "10 10.3/10.3/10.3/10.3", signals: "0 buy"}, "1 buy 1000@10.3 fee 0.1", ""},
		{"a first day's 44%", scene{config: shanghaiShare, bars: "10 14.4/14.4/14.4/14.4", signals: "0 buy"}, "", "refused:limit-up"},
		// 3480.2 less 10% is 3132.2, and the last close less 10% is 3102.2.
		{"a future, from its settlement", scene{config: future, times: afternoon, bars: "3446.8/3447/3446/3446.8 3140/3141/3133/3134 3132.2/3133/3132.2/3133", signals: "1 short", columns: settled(3480.2)},
			"", "refused:limit-down"},
		{"a future with no settlement", scene{config: future, times: afternoon, bars: "3446.8/3447/3446/3446.8 3140/3141/3133/3134 3132.2/3132.2/3132.2/3132.2", signals: "1 short"},
			"", "refused:limit-down"},
		{"a quiet bar short of the settlement's limit", scene{config: future, times: afternoon, bars: "3446.8/3447/3446/3446.8 3140/3141/3133/3134 3132.2/3132.2/3132.2/3132.2", signals: "1 short", columns: settled(3400)},
			"2 short 1@3132.2", ""},
	})
}

func TestNoOrderFillsMoreThanItsBarTraded(t *testing.T) {
	thin := func(c *data.Columns) { c.Volume = []float64{600, 1000, 600, 600} }
	runWorked(t, []worked{
		{"an entry is cut", scene{config: shanghaiShare, bars: "10 10 10 10", signals: "1 buy", columns: thin}, "2 buy 600@10 fee 0.06", "cut:volume-cap note:whole-volume"},
		{"an exit goes on", scene{config: shanghaiShare, bars: "10 10 10 10", signals: "0 buy, 1 sell", columns: thin}, "1 buy 1000@10 fee 0.1, 2 sell 600@10 fee 3.06, 3 sell 400@10 fee 2.04", ""},
		{"the plain market has no rules", scene{bars: "10 10 10 10", signals: "1 buy", columns: thin}, "2 buy 1000@10", ""},
	})
}

func TestAdjustedPricesAreNotRoundedToTheTick(t *testing.T) {
	runWorked(t, []worked{{"a share", scene{config: `"market": {"preset": "us-stock"}`, bars: "0.4963 0.4963 0.5059", signals: "0 buy, 1 sell"}, "1 buy 1000@0.4963, 2 sell 1000@0.5059", ""}})
}

func TestDividendsAreTaxedAtTheSale(t *testing.T) {
	// 1000 shares get 0.5 each.
	for _, c := range []struct {
		bought, paid, sold, tax string
	}{
		{"2024-03-08", "2024-03-11", "2024-04-08", "100"},
		{"2024-03-08", "2024-03-11", "2024-04-09", "50"},
		{"2024-03-11", "2024-03-12", "2025-03-11", "50"},
		{"2024-03-11", "2024-03-12", "2025-03-12", "0"},
		{"2014-03-11", "2014-03-12", "2016-03-14", "25"},
		{"2010-03-11", "2010-03-12", "2010-03-15", "50"},
	} {
		r := scene{config: shanghaiShare, times: []string{"2010-01-04", c.bought, c.paid, c.sold}, bars: "10 10 9.5 9.5", signals: "0 buy, 2 sell", columns: func(c *data.Columns) {
			c.Factor, c.Dividend = []float64{1, 1, 10 / 9.5, 10 / 9.5}, []float64{0, 0, 0.5, 0}
		}, period: data.Day}.run(t)
		tax := "0"
		if i := slices.IndexFunc(r.Transfers, func(t Transfer) bool { return t.Kind == DividendTax && t.Bar == 3 }); i >= 0 {
			tax = r.Transfers[i].Fees.String()
		}
		if tax != c.tax {
			t.Errorf("%v: the tax was %s", c, tax)
		}
	}
}

func TestFundingIsChargedWhenTheFileSays(t *testing.T) {
	nan := math.NaN()
	var times []string
	for _, hour := range []string{"00", "01", "02", "03", "04", "05", "06", "07", "08", "09"} {
		times = append(times, "2025-03-03 "+hour+":00")
	}
	for want, rates := range map[string][]float64{ // on a position of 100,000
		"200": {.001, nan, nan, nan, .001, nan, nan, nan, .001, nan},
		"300": {nan, nan, .002, nan, nan, nan, .001, nan, nan, nan},
		"400": {.001, 0, 0, 0, .003, 0, 0, 0, .001, 0},
		"500": {.001, .001, .001, .001, .002, .002, .002, .002, .003, .003},
		"100": slices.Repeat([]float64{.001}, 10),
	} {
		r := scene{config: `"market": {"preset": "crypto-perp"}`, times: times, bars: "100 100 100 100 100 100 100 100 100 100", signals: "0 buy", columns: func(c *data.Columns) { c.Funding = rates }}.run(t)
		if got := r.Fees.String(); got != want {
			t.Errorf("%v cost %s, not %s", rates, got, want)
		}
	}
}

func TestTinyPricesKeepTheirDigits(t *testing.T) {
	r := scene{
		config:  `"market": {"preset": "crypto-spot"}, "account": {"cash": 1000, "size": "4000000000 units"}, "execution": {"slippage": "0.1%"}`,
		bars:    "2.5e-9/2.6e-9/2.4e-9/2.5e-9 2.5e-9/2.6e-9/2.4e-9/2.5e-9 2.6e-9/2.7e-9/2.5e-9/2.6e-9 2.6e-9/2.7e-9/2.5e-9/2.61e-9",
		signals: "0 buy, 1 sell, 2 buy", columns: func(c *data.Columns) { c.Volume = slices.Repeat([]float64{1e16}, 4) },
	}.run(t)
	// 10.01 paid, 10.3896 received, 10.4104 paid, and 10.44 held.
	if r.FinalEquity.String() != "1000.4092" || r.Fills[0].WholePrice().String() != "0.0000000025025" || math.Abs(r.Trades[0].ExitPrice/2.5974e-9-1) > 1e-12 {
		t.Errorf("equity %s, from %+v", r.FinalEquity, r.Fills)
	}
}

func TestEveryDayBeyondItsLimitsIsFound(t *testing.T) {
	// The limit is 10%, and 5% on bars 5 to 8. Bar 10 is an ex-rights day, on which the reference is 5.
	s := scene{
		config: shanghaiShare,
		bars: "10 10/11/10/10 10/11.02/10/10 10 10/10/8.98/10 10/10.5/9.5/10 10/10.52/10/10 10 10/10/9.48/10 10/10.52/9.48/10 " +
			"5 5 4.4 4.4 4.4/4.86/4.4/4.4",
		columns: func(c *data.Columns) {
			for i := range c.Time {
				c.ST, c.Factor = append(c.ST, i >= 5 && i <= 8), append(c.Factor, float64(1+i/10))
			}
		},
	}
	r := noError(NewRunner(configOf(t, s.config)))(t)
	noError(r.Trade(s.feed(t)))(t)
	same(t, "breaches", r.runner.books[0].breaches(), []breach{{2, false}, {4, false}, {6, false}, {8, false}, {12, true}, {14, false}})
}
