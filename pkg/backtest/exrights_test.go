package backtest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// withActions runs a scene of one Chinese symbol on rows of date, dividend, bonus, rights and their price.
func (s scene) withActions(t *testing.T, rows string) *Result {
	t.Helper()
	c, feed := configOf(t, s.config), s.feed(t)
	file := noError(strconv.Unquote(quotedFile(t, "date,dividend,bonus,rights,rights_price\n"+rows)))(t)
	feed.Series.Symbol = c.Market.Symbol
	feed.Series = noError(data.Adjust(feed.Series, data.Options{Market: c.Market.Preset, Actions: file}))(t)
	return reconciled(t, c, feed)
}

func transfersText(r *Result) string {
	var lines []string
	for _, t := range r.Transfers {
		if t.Kind != StandingHolding {
			lines = append(lines, fmt.Sprint(t.Kind, " ", t.Quantity, " ", t.Cash.Sub(t.Fees)))
		}
	}
	return strings.Join(lines, ", ")
}

// Bar 2 is on 2024-03-06. A sale within the month is taxed a fifth of the dividend.
func TestAnExRightsDayGivesWhatARealAccountGets(t *testing.T) {
	stock, short, inAndOut := untaxed(""), untaxed(`, "short": true`), "0 buy, 2 sell"
	for _, c := range []struct {
		worked
		actions, transfers string
	}{
		{worked{"a dividend", scene{config: stock + `, "account": {"size": "1900 shares"}`, bars: "10 10 9.5 9.5", signals: inAndOut},
			"1 buy 1900@10, 3 sell 1900@9.5", "net:-190 note:ex-rights-paid"}, "2024-03-06,0.5,,,", "ex-rights 0 950, dividend-tax 0 -190"},
		// 10 ÷ 1.3 is 7.6923, so the factor alone would give 1,300.39 shares; 10.02 ÷ 1.3 is 7.7077, and 1,299.61.
		{worked{"three for ten, rounded down", scene{config: stock, bars: "10 10 7.69 7.69", signals: inAndOut},
			"1 buy 1000@10, 3 sell 1300@7.69", "net:-3"}, "2024-03-06,,0.3,,", "ex-rights 300 0"},
		{worked{"three for ten, rounded up", scene{config: stock, bars: "10.02 10.02 7.71 7.71", signals: inAndOut},
			"1 buy 1000@10.02, 3 sell 1300@7.71", "net:3"}, "2024-03-06,,0.3,,", "ex-rights 300 0"},
		// 1,300 × 11.75 + 200 − 40 − 15,470.
		{worked{"both, under a waiting exit", scene{config: stock, bars: "15.47 15.47 11.75", signals: "0 buy, 1 sell"},
			"1 buy 1000@15.47, 2 sell 1300@11.75", "net:-35"}, "2024-03-06,0.2,0.3,,", "ex-rights 300 200, dividend-tax 0 -40"},
		// 1,449.9 shares, and 0.9 × 6.90 for the fraction.
		{worked{"a fraction of a share", scene{config: stock, bars: "10 10 6.9 6.9", signals: inAndOut},
			"1 buy 1000@10, 3 sell 1449@6.9", "net:4.31"}, "2024-03-06,,0.4499,,", "ex-rights 449 6.21"},
		// (10 + 0.3 × 4) ÷ 1.3 is 8.62.
		{worked{"rights", scene{config: stock, bars: "10 10 8.62 8.62", signals: inAndOut},
			"1 buy 1000@10, 3 sell 1000@8.62", "net:0"}, "2024-03-06,,,0.3,4", "ex-rights 0 1380"},
		// (10 − 0.2 + 0.3 × 4) ÷ 1.4 is 7.86, and 10,000 − 1,100 × 7.86 is 1,354. Only the 200 is taxed.
		{worked{"all three", scene{config: stock, bars: "10 10 7.86 7.86", signals: inAndOut},
			"1 buy 1000@10, 3 sell 1100@7.86", "net:-40"}, "2024-03-06,0.2,0.1,0.3,4", "ex-rights 100 1354, dividend-tax 0 -40"},
		// 100 on 1,000 shares, then 300 on 1,500. The references are 6.60 and 5.33.
		{worked{"two in a suspension", scene{config: stock, period: data.Day, times: []string{"2024-03-04", "2024-03-05", "2024-03-20", "2024-03-21"}, bars: "10 10 5.33 5.33", signals: inAndOut},
			"1 buy 1000@10, 3 sell 1800@5.33", "net:-86"}, "2024-03-08,0.1,0.5,,\n2024-03-15,0.2,0.2,,", "ex-rights 800 400, dividend-tax 0 -80"},
		{worked{"a dividend too small to move the price", scene{config: stock, bars: "10 10 10 10 10", signals: "0 buy, 3 sell"},
			"1 buy 1000@10, 4 sell 1000@10", "net:3.2"}, "2024-03-06,0.004,,,", "ex-rights 0 4, dividend-tax 0 -0.8"},
		{worked{"bought on the day", scene{config: stock, bars: "10 10 9.5 9.5", signals: "1 buy, 2 sell"},
			"2 buy 1000@9.5, 3 sell 1000@9.5", "net:0"}, "2024-03-06,0.5,,,", ""},
		{worked{"a short owes both", scene{config: short, bars: "10.2 10.2 8 8", signals: "0 short, 2 cover"},
			"1 short 1000@10.2, 3 cover 1250@8", "net:0"}, "2024-03-06,0.2,0.25,,", "ex-rights -250 -200"},
		// 2,000 standing and 1,000 traded, of which only the second is sold.
		{worked{"a standing holding", scene{config: stock + `, "account": {"standing": "20 lots"}`, bars: "10.2 10.2 8 8", signals: inAndOut},
			"1 buy 1000@10.2, 3 sell 1250@8", "net:0 equity:1000000"}, "2024-03-06,0.2,0.25,,", "ex-rights 750 600"},
		{worked{"a fund is not taxed", scene{config: untaxed(`, "symbol": "510300.SH"`), bars: "4 4 3.928 3.928", signals: inAndOut},
			"1 buy 1000@4, 3 sell 1000@3.928", "net:0"}, "2024-03-06,0.072,,,", "ex-rights 0 72"},
		{worked{"four units into one", scene{config: untaxed(`, "symbol": "510300.SH"`), bars: "1 1 4 4", signals: inAndOut},
			"1 buy 1000@1, 3 sell 250@4", "net:0"}, "2024-03-06,,-0.75,,", "ex-rights -750 0"},
		// The stop becomes 9.6 × 0.95, which the ex-rights price does not reach.
		{worked{"a stop keeps its place on the chart", scene{config: stock, bars: "10 10 9.5 9.3/9.3/9/9.1", signals: "0 buy stop=9.6"},
			"1 buy 1000@10, 3 sell 1000@9.12", "exit:stop net:-480"}, "2024-03-06,0.5,,,", "ex-rights 0 500, dividend-tax 0 -100"},
		{worked{"half is half of what is held", scene{config: stock + `, "strategy": {"exit_share": "50%"}`, bars: "12 12 10", signals: "0 buy, 1 sell"},
			"1 buy 1000@12, 2 sell 600@10", "equity:1000000"}, "2024-03-06,,0.2,,", "ex-rights 200 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := c.withActions(t, c.actions+"\n")
			expect(t, r, c.fills, c.facts)
			same(t, "transfers", transfersText(r), c.transfers)
		})
	}
}

func TestAFactorAloneIsSplitIntoSharesAndCash(t *testing.T) {
	factors := func(values ...float64) func(*data.Columns) { return func(c *data.Columns) { c.Factor = values } }
	runWorked(t, []worked{
		{"a bonus issue under a pending exit, with a stop", scene{config: untaxed(""), bars: "20 20 20 10", signals: "0 buy stop=18, 2 sell", columns: factors(1, 1, 1, 2)},
			"1 buy 1000@20, 3 sell 2000@10", "equity:1000000 exit:signal !note:outside-band"},
		{"the stop moves with the price", scene{config: untaxed(""), bars: "20 20 10 9.5/9.5/9.1/9.2", signals: "0 buy stop=18.6", columns: factors(1, 1, 2, 2)},
			"1 buy 1000@20, 3 sell 2000@9.3", ""},
		{"three for ten", scene{config: untaxed(""), bars: "10.02 10.02 7.71", signals: "0 buy, 1 sell", columns: factors(1, 1, 10.02/7.71)},
			"1 buy 1000@10.02, 2 sell 1300@7.71", "net:3"},
		{"a dividend", scene{config: untaxed(""), bars: "10 10 9.7 9.7", signals: "0 buy, 2 sell", columns: factors(1, 1, 10/9.7, 10/9.7)},
			"1 buy 1000@10, 3 sell 1000@9.7", "net:0 note:ex-rights-paid"},
		{"a short pays it", scene{bars: "10 10 9.7 9.7", signals: "0 short, 2 cover", columns: factors(1, 1, 10/9.7, 10/9.7)}, "1 short 1000@10, 3 cover 1000@9.7", "net:0"},
	})
}

// The books of these accounts balance, so only the bars can show what is wrong.
func TestReconcileHoldsExRightsDaysToTheBars(t *testing.T) {
	for name, spoil := range map[string]func(*data.Series){
		"other shares":         func(s *data.Series) { s.Shares[2] = 1.2 },
		"another dividend":     func(s *data.Series) { s.Dividend[2] = 0.21 },
		"a day that is unpaid": func(s *data.Series) { s.Shares[3], s.Dividend[3], s.Factor[3] = 1, 0.1, s.Factor[2]*11.75/11.65 },
	} {
		r := scene{config: untaxed(""), bars: "15.47 15.47 11.75 11.75", signals: "0 buy"}.withActions(t, "2024-03-06,0.2,0.3,,\n")
		same(t, "the position's profit", r.Open[0].Net, exact.FromInt(5))
		if spoil(r.Symbols[0].Series); r.Reconcile() == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
