package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/data"
)

const oneSlotOfTwo = `"account": {"cash": 20000, "size": "1000 units", "slots": 1}`

func noteOf(r *Result, id string) string {
	for _, f := range append(r.Findings.Risks, r.Findings.Assumptions...) {
		if f.ID == id {
			return f.Text
		}
	}
	return ""
}

func TestADelistedHoldingIsClosedAtItsLastPrice(t *testing.T) {
	dead := scene{symbol: "a", bars: "10 10 8/8/4/4", signals: "0 buy"}.feed(t)
	live := scene{symbol: "b", bars: "5 5 5 5 5 6 6", signals: "1 buy, 2 buy, 4 buy"}.feed(t)
	dead.Series.Name, dead.Series.Delisted = "退市海润", dead.Series.TradingDay(dead.Series.Time[2])
	r := reconciled(t, configOf(t, oneSlotOfTwo), dead, live)
	expect(t, r, "a 1 buy 1000@10, a 2 sell 1000@4, b 3 buy 1000@5", "equity:15000 exit:delisted skipped:no-slot !note:data-ended-while-held")
	// Losing the 4,000 would have left 10,000 of 14,000, and so five sevenths of the final 15,000.
	if s := r.Stranded; s.Delisted != 1 || s.Value.String() != "4000" || math.Abs(s.NetReturn-(15000.0*5/7/20000-1)) > 1e-12 {
		t.Errorf("got %+v", s)
	}
	if note := noteOf(r, "stranded"); !strings.Contains(note, "a 退市海润") || !strings.Contains(note, "-46.4%") {
		t.Errorf("the note is %q", note)
	}
	expect(t, reconciled(t, configOf(t, ""), dead), "1 buy 1000@10, 2 sell 1000@4", "exit:delisted")

	// It is struck off two days after its last trade, and keeps its slot until then.
	dead.Series.Delisted = live.Series.TradingDay(live.Series.Time[4])
	r = reconciled(t, configOf(t, oneSlotOfTwo), dead, live)
	expect(t, r, "a 1 buy 1000@10, a 2 sell 1000@4, b 5 buy 1000@6", "equity:14000")
	same(t, "the time of the sale", r.Fills[1].Time, live.Series.Time[4])
}

func TestADormantHoldingGivesUpItsSlotAndNotItsMoney(t *testing.T) {
	live := scene{symbol: "b", bars: strings.Repeat("15 ", 70), signals: "60 buy, 61 buy"}.feed(t)
	silent := scene{symbol: "a", bars: "10 10", signals: "0 buy"}.feed(t) // bar 61 is its 60th day without one
	r := reconciled(t, configOf(t, oneSlotOfTwo), silent, live)
	expect(t, r, "a 1 buy 1000@10, b 62 buy 666@15", "skipped:no-slot cut:no-cash equity:20000 note:stranded !note:data-ended-while-held")
	same(t, "stranded", fmt.Sprint(r.Stranded), "{0 1 10000 -0.5}")

	// Two slots share the 10,000 that is not stuck.
	expect(t, reconciled(t, configOf(t, `"account": {"cash": 20000, "size": "auto", "slots": 2}`), silent, Feed{Series: live.Series, Signals: live.Signals[1:]}),
		"a 1 buy 1000@10, b 62 buy 333@15", "!cut:no-cash")

	// It resumes, is sold by its signal, and takes a slot again until then.
	c := configOf(t, `"account": {"cash": 20000, "size": "100 units", "slots": 1}`)
	live.Signals = signalsOf(t, "61 buy, 62 sell, 65 buy, 66 buy")
	whole := scene{symbol: "a", bars: strings.Repeat("10 ", 65) + "7 7 7", signals: "0 buy, 66 sell"}
	marked := whole
	marked.columns = func(c *data.Columns) {
		c.Suspended = make([]bool, c.Len())
		for i := 2; i < 65; i++ {
			c.Suspended[i] = true
		}
	}
	r = reconciled(t, c, marked.feed(t), live)
	expect(t, r, "a 1 buy 100@10, b 62 buy 100@15, b 63 sell 100@15, a 67 sell 100@7, b 67 buy 100@15", "skipped:no-slot !note:stranded")
	gapped := scene{symbol: "a", bars: "10 10 7 7 7", signals: "0 buy, 3 sell"}
	for _, i := range []int{0, 1, 65, 66, 67} {
		gapped.times = append(gapped.times, live.Series.FormatTime(live.Series.Time[i]))
	}
	gapped.period = data.Day
	expect(t, reconciled(t, c, gapped.feed(t), live), "a 1 buy 100@10, b 62 buy 100@15, b 63 sell 100@15, a 4 sell 100@7, b 67 buy 100@15", "skipped:no-slot")
}

func TestANewListingHasItsOwnLimitsInAPortfolio(t *testing.T) {
	c := configOf(t, `"market": {"preset": "cn-stock", "transfer_fee": "0"}`)
	other := scene{symbol: "600000.SH", bars: strings.Repeat("10 ", 8)}.feed(t)
	// ChiNext has no limit for five days, and 20% from the sixth.
	for want, s := range map[string]scene{
		"301001.SZ 4 buy 1000@12": {bars: "10 10 10 10 12/12/12/12", signals: "3 buy"},
		"":                        {bars: "10 10 10 10 10 12/12/12/12", signals: "4 buy"},
	} {
		s.symbol = "301001.SZ"
		fresh := s.feed(t)
		fresh.Series.Listed = fresh.Series.TradingDay(fresh.Series.Time[0])
		expect(t, reconciled(t, c, fresh, other), want, "")
	}
	// A main-board share has 5% on the days of special treatment, and only on those.
	st := scene{symbol: "600001.SH", bars: "10 10.5/10.6/10.4/10.5 10/10/10/10 10.5/10.5/10.4/10.5", signals: "2 buy",
		columns: func(c *data.Columns) { c.ST = []bool{false, false, true, true} }}
	expect(t, reconciled(t, c, st.feed(t), other), "", "refused:limit-up")
	st.signals = "0 buy"
	expect(t, reconciled(t, c, st.feed(t), other), "600001.SH 1 buy 1000@10.5", "")
}

func TestNothingIsTradedBeforeTradeFrom(t *testing.T) {
	s := scene{symbol: "a", bars: "20 20 10 10 11 12", signals: "0 buy ref=1 price=20, 1 buy, 3 buy ref=2 drawn=1 price=9",
		columns: func(c *data.Columns) { c.Factor = []float64{1, 1, 2, 2, 2, 2} }}
	f, idle := s.feed(t), scene{symbol: "b", bars: "1 1 1 1 1 1"}.feed(t)
	f.Series.TradeFrom, idle.Series.TradeFrom = f.Series.Time[2], f.Series.Time[2]
	for want, feeds := range map[string][]Feed{"4 buy 1000@11": {f}, "a 4 buy 1000@11": {f, idle}} {
		r := reconciled(t, configOf(t, ""), feeds...)
		expect(t, r, want, "")
		same(t, "times", r.Time, f.Series.Time[2:])
		same(t, "equity", r.Equity, []float64{1e6, 1e6, 1e6, 1001000})
		same(t, "signals", r.Funnel.Signals, 1)
	}
	// The standing holding begins after that day's split, at its open of 10.
	r := reconciled(t, configOf(t, `"account": {"standing": "500 units"}`), Feed{Series: f.Series})
	same(t, "equity with a standing holding", r.Equity, []float64{1e6, 1e6, 1000500, 1001000})

	f.Series.TradeFrom = f.Series.Time[5] + 1
	failsWith(t, errorOf(Run(DefaultConfig(), f)), "no bars to trade")
}

// Listings, delistings, long silences and a late start leave a stream equal to the batch.
func TestAStreamKnowsTheMarketsFactsToo(t *testing.T) {
	for _, symbols := range []int{1, 4} {
		t.Run(fmt.Sprint(symbols, " symbols"), func(t *testing.T) {
			forSeeds(t, symbols, func(t *testing.T, c Config, feeds []Feed, plain *Result) {
				d := dice{rand.New(rand.NewPCG(uint64(len(plain.Fills)), 1))}
				from := feeds[0].Series.Time[d.IntN(12)]
				var times []int64
				for i, f := range feeds {
					s := f.Series.Slice(0, f.Series.Len()-d.IntN(2)*d.IntN(110))
					s.TradeFrom, s.Listed = from, s.TradingDay(s.Time[0])
					if d.IntN(2) == 0 {
						s.Delisted = s.TradingDay(s.Time[s.Len()-1]) + int32(d.IntN(9)-3)
					}
					for len(f.Signals) > 0 && int(f.Signals[len(f.Signals)-1].Bar) >= s.Len() {
						f.Signals = f.Signals[:len(f.Signals)-1]
					}
					feeds[i], times = Feed{Series: s, Signals: f.Signals}, bar.UnionOf(times, s.Time)
				}
				r, a := reconciled(t, c, feeds...), noError(NewAccount(c, infosOf(feeds)...))(t)
				var fills []Fill
				for k, stamp := range times {
					if fills = append(fills, noError(a.Push(updatesAt(feeds, stamp)...))(t).Fills...); k%90 == 89 {
						restore(t, a)
					}
				}
				same(t, "fills", fills, r.Fills)
				same(t, "equity", a.Status().Equity, r.FinalEquity)
				same(t, "funnel", a.Status().Funnel, r.Funnel)
			})
		})
	}
}
