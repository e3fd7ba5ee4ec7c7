package backtest

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// quotedFile writes a file and returns its path as a JSON string.
func quotedFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "periods.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return strconv.Quote(path)
}

// untaxed is an A-share market without the charges that would clutter a test of its other rules.
func untaxed(keys string) string {
	return `"market": {"preset": "cn-stock", "stamp_duty": "0", "transfer_fee": "0", "symbol": "600000.SH"` + keys + `}`
}

func TestAShareFees(t *testing.T) {
	const costs = shanghaiShare + ", " + usualBroker
	runWorked(t, []worked{
		{"today", scene{config: costs, bars: "10 10 10.5 11", signals: "0 buy, 2 sell"},
			"1 buy 1000@10 fee 5.1, 3 sell 1000@11 fee 10.61", "equity:1000984.29 !note:unconfirmed-tax !note:unconfirmed-commission note:st-unknown"},
		{"before the duty was halved", scene{config: costs, start: "2023-08-23", bars: "10 10 10", signals: "0 buy, 1 sell"}, "1 buy 1000@10 fee 5.1, 2 sell 1000@10 fee 15.1", ""},
		{"after", scene{config: costs, start: "2023-08-24", bars: "10 10 10", signals: "0 buy, 1 sell"}, "1 buy 1000@10 fee 5.1, 2 sell 1000@10 fee 10.1", ""},
		{"duty both ways, and a fee on par value", scene{config: costs, start: "2007-06-04", bars: "10 10", signals: "0 buy"}, "1 buy 1000@10 fee 35.5", "note:unconfirmed-tax"},
		{"a fund pays only commission", scene{config: `"market": {"preset": "cn-stock", "symbol": "510300"}, ` + usualBroker, bars: "4.123 4.123 4.123", signals: "0 buy, 1 sell"},
			"1 buy 1000@4.123 fee 5, 2 sell 1000@4.123 fee 5", "note:fund-type !note:st-unknown"},
		{"the table's commission", scene{config: shanghaiShare + `, "execution": {"commission": null, "min_commission": null}`, bars: "100 100", signals: "0 buy"},
			"1 buy 1000@100 fee 26", "note:unconfirmed-commission"},
		{"size allows for lots and fees", scene{config: costs + `, "account": {"cash": 10000, "size": "100%"}`, bars: "10 10", signals: "0 buy"}, "1 buy 900@10 fee 5.09", "!cut:no-cash"},
	})
}

func TestAShareRules(t *testing.T) {
	stock, limitUp := untaxed(""), "10 10 11/11/11/11 11.2"
	st := untaxed(`, "st": ` + quotedFile(t, "symbol,from,to\nsh600000,2026-01-01,\n"))
	runWorked(t, []worked{
		{"limit-up refuses a purchase", scene{config: stock, bars: limitUp, signals: "1 buy"}, "", "refused:limit-up"},
		{"and allows a sale", scene{config: stock, bars: limitUp, signals: "0 buy, 1 sell"}, "1 buy 1000@10, 2 sell 1000@11", ""},
		{"re-ordering, if asked for", scene{config: stock + `, "execution": {"reorder": 1}`, bars: limitUp, signals: "1 buy"}, "3 buy 1000@11.2", "refused:limit-up note:high-risk-reorder"},
		{"a 20% board", scene{config: untaxed(`, "symbol": "300750.SZ"`), bars: limitUp, signals: "1 buy"}, "2 buy 1000@11", ""},
		{"an exit waits out limit-down", scene{config: stock, bars: "10 10 10 9/9/9/9 8.1/8.1/8.1/8.1 7.9", signals: "0 buy, 2 sell"}, "1 buy 1000@10, 5 sell 1000@7.9", "delayed:limit-down"},
		{"so does a stop, even if the price recovers", scene{config: stock, bars: "10 10 9/9/9/9 9.8", signals: "0 buy stop=9.5"}, "1 buy 1000@10, 3 sell 1000@9.8", "exit:stop"},
		{"slippage stays within the limit", scene{config: stock + `, "execution": {"slippage": "5%"}`, bars: "10 10.9", signals: "0 buy"}, "1 buy 1000@11", ""},
		{"ST at 5%", scene{config: st, start: "2026-07-02", bars: "10 10.5/10.5/10.5/10.5", signals: "0 buy"}, "", "refused:limit-up !note:st-unknown"},
		{"ST at 10% from 2026-07-06", scene{config: st, start: "2026-07-03", bars: "10 10.5/10.5/10.5/10.5", signals: "0 buy"}, "1 buy 1000@10.5", ""},
		{"limit columns override the table", scene{config: stock, bars: "10 10.3/10.3/10.3/10.3", signals: "0 buy",
			columns: func(c *data.Columns) { c.LimitUp, c.LimitDown = []float64{11, 10.3}, []float64{9, 9.7} }}, "", "refused:limit-up"},
		{"a bar outside its band has no limits", scene{config: stock, bars: "10 11/12/11/12", signals: "0 buy"}, "1 buy 1000@11", "note:outside-band"},
		{"a new listing has none for five days", scene{config: untaxed(`, "listed": "2024-03-04"`), bars: "10 10 10 10 11/11/11/11 12.1/12.1/12.1/12.1", signals: "3 buy, 4 sell, 4 buy"},
			"4 buy 1000@11, 5 sell 1000@12.1", "refused:limit-up"},
		{"intraday limits come from the day before", scene{config: stock, times: hoursOf(4, 5), bars: "9.9 9.9 9.9 10 10.5 10.9 11/11/11/11 11/11/11/11", signals: "5 buy"}, "", "refused:limit-up"},
		{"T+1", scene{config: stock, times: hoursOf(4, 5), bars: "10 10 10.1 10.2 10.3 10.3 10.3 10.3", signals: "0 buy, 1 sell, 2 buy"},
			"1 buy 1000@10, 4 sell 1000@10.3", "delayed:t-plus-one refused:already-holding"},
		{"T+1 keeps a stop from applying", scene{config: stock, bars: "10 10/10/9.2/9.8 9.9", signals: "0 buy stop=9.5"}, "1 buy 1000@10", "note:stops-blocked"},
		{"a gold fund is T+0", scene{config: untaxed(`, "symbol": "518880.SH"`), times: hoursOf(4), bars: "10 10 10.1 10", signals: "0 buy, 1 sell"}, "1 buy 1000@10, 2 sell 1000@10.1", ""},
		{"no short sales", scene{config: stock, bars: "10 10", signals: "0 short"}, "", "refused:no-short-sales note:no-short-sales"},
		{"a suspension", scene{config: stock, bars: "10 10 10 10 9.5", signals: "0 buy, 1 buy, 2 sell", columns: func(c *data.Columns) {
			c.Suspended, c.Volume[3] = []bool{false, true, false, false, false}, 0
		}}, "2 buy 1000@10, 4 sell 1000@9.5", "refused:suspended delayed:no-volume"},
		{"STAR lots", scene{config: untaxed(`, "symbol": "688001"`) + `, "account": {"size": "2345 cash"}`, bars: "12 10 10", signals: "0 buy, 1 buy"}, "2 buy 234@10", "skipped:too-small note:too-small"},
		{"an unknown board is an assumption", scene{config: untaxed(`, "symbol": "prices"`), bars: limitUp, signals: "1 buy"}, "", "refused:limit-up note:board-assumed"},
		{"an index is a risk", scene{config: untaxed(`, "symbol": "000300.SH"`), bars: "10 10", signals: "0 buy"}, "1 buy 1000@10", "note:index-traded"},
		{"membership", scene{config: untaxed(`, "members": ` + quotedFile(t, "symbol,from,to\n600000.XSHG,20240305,20240305\n")), bars: "10 10 10", signals: "0 buy, 1 buy"},
			"2 buy 1000@10", "skipped:not-a-member"},
	})
}

func TestTradingAroundAStandingHolding(t *testing.T) {
	config := untaxed("") + `, "account": {"standing": "10 lots"}`
	runWorked(t, []worked{
		{"buy, then sell the older shares, once a day", scene{config: config, times: hoursOf(4, 5), bars: "10 10 10.2 10.1 10.3 10.3 10.3 10.3", signals: "0 buy, 1 sell, 2 buy, 3 sell"},
			"1 buy 1000@10, 2 sell 1000@10.2, 3 buy 1000@10.1, 4 sell 1000@10.3", "realised:400 equity:1000700 note:standing-holding"},
		{"sell, then buy back", scene{config: config, times: hoursOf(4), bars: "10 10.2 10 10.1", signals: "0 short, 1 cover, 2 short"},
			"1 short 1000@10.2, 2 cover 1000@10", "net:200 equity:1000300 refused:t-plus-one"},
	})
}

func TestFutures(t *testing.T) {
	const tableFees = `, "execution": {"commission": null}, "account": {"size": "1 lot"}`
	copper := `"market": {"preset": "cn-future", "symbol": "cu2403"}` + tableFees
	runWorked(t, []worked{
		{"closed on the day", scene{config: indexFuture + tableFees, times: hoursOf(4), bars: "4000 4000 3990 3990", signals: "0 short, 1 cover"},
			"1 short 1@4000 fee 27.6, 2 cover 1@3990 fee 275.31", "equity:1002697.09 note:unconfirmed-contract note:unconfirmed-commission !note:rolls-unmarked"},
		{"closed the next day", scene{config: indexFuture + tableFees, bars: "4000 4000 4000", signals: "0 buy, 1 sell"}, "1 buy 1@4000 fee 27.6, 2 sell 1@4000 fee 27.6", ""},
		{"Friday night and Monday are one day", scene{config: copper, times: []string{"2024-01-05 21:05", "2024-01-05 21:10", "2024-01-08 09:05"}, bars: "68000 68000 68000", signals: "0 buy, 1 sell"},
			"1 buy 1@68000 fee 17, 2 sell 1@68000 fee 34", ""},
		{"Monday and Monday night are two", scene{config: copper, times: []string{"2024-01-08 14:55", "2024-01-08 15:00", "2024-01-08 21:05"}, bars: "68000 68000 68000", signals: "0 buy, 1 sell"},
			"1 buy 1@68000 fee 17, 2 sell 1@68000 fee 17", ""},
		{"fees by the lot", scene{config: `"market": {"preset": "cn-future", "symbol": "m"}, "execution": {"commission": null}, "account": {"size": "3 lots"}`, bars: "3000 3000", signals: "0 buy"},
			"1 buy 3@3000 fee 4.5", "note:rolls-unmarked note:no-limits"},
		{"margin limits the lots", scene{config: indexFuture + `, "account": {"cash": 300000, "size": "5 lots"}`, bars: "4000 4000", signals: "0 buy"}, "1 buy 2@4000", "cut:no-cash"},
		// 174,000 + 300 × (p − 4,000) = 10% × 300 × p at p = 3,800.
		{"forced liquidation", scene{
			config: `"market": {"preset": "cn-future", "symbol": "IF2403", "maintenance": "10%"}, "account": {"cash": 174000, "size": "1 lot"}`,
			bars:   "4000 4000 3900/3900/3801/3850 3850/3850/3700/3750", signals: "0 buy"},
			"1 buy 1@4000, 3 sell 1@3800", "exit:liquidation note:liquidated equity:114000"},
		// Fees of 27.60 to open, 27.60 and 28.29 to roll, and a tick of 60 on each of the three.
		{"a roll costs fees and slippage, and its gap is no profit", scene{
			config: indexFuture + `, "execution": {"commission": null, "slippage": "1 tick"}, "account": {"size": "1 lot"}`, bars: "4000 4000 4100 4100", signals: "0 buy",
			columns: func(c *data.Columns) { c.Roll = []bool{false, false, true, false} }},
			"1 buy 1@4000.2 fee 27.6", "equity:999736.51 note:rolls-charged"},
	})
}

func TestCryptoAndUSStocks(t *testing.T) {
	hours := []string{"2024-03-04 06:00", "2024-03-04 07:00", "2024-03-04 08:00", "2024-03-04 09:00"}
	const perpetual = `"market": {"preset": "crypto-perp", "leverage": 10}, "account": {"cash": 10000, "size": "1 unit"}`
	rates := func(c *data.Columns) { c.Funding = []float64{0.0003, 0.0003, 0.0003, math.NaN()} }
	runWorked(t, []worked{
		{"the quantity step and the taker fee", scene{config: `"market": {"preset": "crypto-spot"}, "execution": {"commission": null}, "account": {"size": "1000 cash"}`, bars: "60000 60000", signals: "0 buy"},
			"1 buy 0.01665@60000 fee 0.999", "note:unconfirmed-filters"},
		{"the minimum notional", scene{config: `"market": {"preset": "crypto-spot"}, "account": {"size": "4 cash"}`, bars: "60000 60000", signals: "0 buy"}, "", "skipped:too-small"},
		{"a resting target pays the maker fee", scene{config: perpetual + `, "execution": {"commission": null}`, times: hours[:2], bars: "50000 50000/51500/50000/51000", signals: "0 buy target=51000"},
			"1 buy 1@50000 fee 25, 1 sell 1@51000 fee 10.2", ""},
		{"a long pays funding once, at the settlement", scene{config: perpetual, times: hours, bars: "50000 50000 50000 50000", signals: "0 buy", columns: rates}, "1 buy 1@50000", "equity:9985 !note:funding-assumed"},
		{"a short receives it", scene{config: perpetual, times: hours, bars: "50000 50000 50000 50000", signals: "0 short"}, "1 short 1@50000", "equity:10005 note:funding-assumed"},
		{"opened at the settlement, it pays none", scene{config: perpetual, times: hours, bars: "50000 50000 50000 50000", signals: "1 buy"}, "2 buy 1@50000", "equity:10000"},
		{"a gap beyond the margin ruins the account", scene{config: perpetual, bars: "50000 50000 30000", signals: "0 buy"}, "1 buy 1@50000, 2 sell 1@30000", "exit:liquidation note:ruined"},
		{"US shares, with a fee for each", scene{config: `"market": {"preset": "us-stock"}, "execution": {"commission": "0.005 per share"}`, bars: "100 100/130/100/130", signals: "0 buy target=120"},
			"1 buy 1000@100 fee 5, 1 sell 1000@120 fee 5", "note:us-costs"},
	})
}

func TestPeriodFiles(t *testing.T) {
	read := func(text string) (map[string]periods, error) {
		return readPeriods(noError(strconv.Unquote(quotedFile(t, text)))(t))
	}
	found := noError(read("\ufeffFrom,to,name,代码\n1970/1/3,19700104,x,600000.SH\n1970-02-01,,x,sh600000\n"))(t)
	same(t, "periods", found, map[string]periods{"sh600000": {{2, 3}, {31, math.MaxInt32}}})
	for text, want := range map[string]string{
		"symbol,from\n":                           "to",
		"symbol,from,to\n\n600000,soon,\n":        `periods.csv, line 3: "soon" is not a date`,
		"symbol,from,to\n1,2020-01-01,\n":         "leading zeros",
		"symbol,from,to\na,2021-01-01,20200101\n": "swap the dates",
	} {
		_, err := read(text)
		failsWith(t, err, want)
	}
}
