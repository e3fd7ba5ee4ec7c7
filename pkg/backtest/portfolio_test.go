package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

func portfolio(t *testing.T, config string, scenes ...scene) *Result {
	var feeds []Feed
	for _, s := range scenes {
		s.config = config
		feeds = append(feeds, s.feed(t))
	}
	return reconciled(t, configOf(t, config), feeds...)
}

func TestPortfolio(t *testing.T) {
	const oneSlot = `"account": {"cash": 10000, "size": "auto", "slots": 1}`
	a, b := scene{symbol: "a", bars: "10 10 11 12", signals: "0 buy"}, scene{symbol: "b", bars: "20 20 20 20", signals: "0 buy"}
	expect(t, portfolio(t, oneSlot, b, a), "a 1 buy 1000@10", "skipped:no-slot note:rank-ties note:survivorship")

	b.signals = "0 buy rank=1"
	expect(t, portfolio(t, oneSlot, a, b), "b 1 buy 500@20", "skipped:no-slot !note:rank-ties")
	expect(t, portfolio(t, `"account": {"cash": 15000}`, a, b), "b 1 buy 750@20", "cut:no-cash refused:no-cash")

	b.signals, a.signals = "0 buy, 1 sell", "1 buy"
	expect(t, portfolio(t, oneSlot, a, b), "b 1 buy 500@20, b 2 sell 500@20, a 2 buy 909@11", "equity:10909")

	b.bars, b.signals = "20 20/20/18/18", "0 buy"
	r := portfolio(t, `"account": {"cash": 10000, "size": "auto"}`, a, b)
	expect(t, r, "b 1 buy 250@20, a 2 buy 454@11", "equity:9954 note:data-ended-while-held")
	same(t, "equity", r.Equity, []float64{10000, 9500, 9500, 9954})
}

func TestSlotsGoToTheHighestRanksHoweverManyAreFree(t *testing.T) {
	const symbols = 30
	rng := rand.New(rand.NewPCG(1, 1))
	for slots := 1; slots < 2*mostPicked; slots++ {
		var scenes []scene
		byRank := make([][]string, 12) // the last is for no rank
		for i := range symbols {
			s, place := scene{symbol: fmt.Sprintf("s%02d", i), bars: "10 10", signals: "0 buy"}, rng.IntN(len(byRank))
			if place < len(byRank)-1 {
				s.signals += fmt.Sprint(" rank=", 5-place)
			}
			scenes, byRank[place] = append(scenes, s), append(byRank[place], s.symbol)
		}
		want := slices.Concat(byRank...)
		tie := "!note:rank-ties"
		if slices.ContainsFunc(byRank, func(equals []string) bool {
			return slices.Contains(equals, want[slots-1]) && slices.Contains(equals, want[slots])
		}) {
			tie = "note:rank-ties"
		}
		r := portfolio(t, fmt.Sprintf(`"account": {"cash": 10000, "size": "1 units", "slots": %d}`, slots), scenes...)
		expect(t, r, strings.Join(want[:slots], " 1 buy 1@10, ")+" 1 buy 1@10", tie)
		same(t, "entries with no slot", r.Funnel.Skipped, []Count{{NoSlot, symbols - slots}})
	}
}

func TestASymbolListedLaterChangesNoEarlierSize(t *testing.T) {
	early := scene{symbol: "a", bars: "10 10 10 10 10", signals: "0 buy, 1 sell, 3 buy"}
	expect(t, portfolio(t, `"account": {"cash": 10000, "size": "auto"}`, early, scene{symbol: "b", start: "2024-03-07", bars: "5 5"}),
		"a 1 buy 1000@10, a 2 sell 1000@10, a 4 buy 500@10", "")
}

func TestASlotIsNotFreeUntilItsExitFills(t *testing.T) {
	config := untaxed("") + `, "account": {"slots": 1}`
	locked := scene{symbol: "600000", bars: "10 10 9/9/9/9 9", signals: "0 buy, 1 sell"}
	expect(t, portfolio(t, config, locked, scene{symbol: "600001", bars: "5 5 5 5", signals: "1 buy"}),
		"600000 1 buy 1000@10, 600000 3 sell 1000@9", "refused:no-slot")
	locked.bars = "10 10"
	expect(t, portfolio(t, config, locked, scene{symbol: "600001", bars: "5 5 5 5", signals: "2 buy"}),
		"600000 1 buy 1000@10", "skipped:no-slot !refused:no-slot")
}

func TestAnEntryIsRefusedOnADayWithNoBar(t *testing.T) {
	halted := scene{symbol: "600000", times: []string{"2024-03-04", "2024-03-07", "2024-03-08"}, bars: "10 10 10", signals: "0 buy"}
	expect(t, portfolio(t, untaxed(""), halted, scene{symbol: "600001", bars: "5 5 5 5"}), "", "refused:suspended")
}

func TestRiskControls(t *testing.T) {
	rule := func(text string) string {
		return `"account": {"cash": 10000, "size": "100%"}, "risk": [{` + text + `}]`
	}
	runWorked(t, []worked{
		{"a drawdown flattens, and is then forgiven", scene{
			config: rule(`"trigger": "drawdown", "threshold": "10%", "action": "flatten", "recovery": "3 bars"`),
			bars:   "10 10 12 11 10.8 10 10 10 10 10", signals: "0 buy, 5 buy, 7 buy"},
			"1 buy 1000@10, 5 sell 1000@10, 8 buy 1000@10", "fired:4 recovered:7 skipped:risk-control exit:risk-control !fired:7"},
		{"a daily loss stops entries until the next day", scene{
			config: `"market": {"preset": "cn-etf", "t_plus_one": false}, ` + rule(`"trigger": "daily-loss", "threshold": "3%", "action": "stop-entries", "recovery": "1 day"`),
			times:  hoursOf(4, 5), bars: "10 10/10/9.6/9.6 9.6 9.6 9.6 9.6 9.6 9.6", signals: "0 buy, 1 sell, 2 buy, 4 buy"},
			"1 buy 1000@10, 2 sell 1000@9.6, 5 buy 1000@9.6", "fired:1 recovered:4"},
		{"a losing streak", scene{
			config: rule(`"trigger": "losing-streak", "threshold": "2 trades", "action": "stop-entries", "recovery": "never"`),
			bars:   "10 10 8 8 4 4 4", signals: "0 buy, 1 sell, 2 buy, 3 sell, 5 buy"},
			"1 buy 1000@10, 2 sell 1000@8, 3 buy 1000@8, 4 sell 1000@4", "fired:4 skipped:risk-control"},
		{"exposure is reduced", scene{
			config: rule(`"trigger": "exposure", "threshold": "80%", "action": "reduce", "keep": "60%", "recovery": "cleared"`), bars: "10 10 10 10", signals: "0 buy"},
			"1 buy 1000@10, 2 sell 400@10", "fired:1 recovered:2"},
		{"an extreme move halves new entries", scene{
			config: rule(`"trigger": "extreme-move", "threshold": "20%", "action": "reduce", "keep": "50%", "recovery": "5 bars"`), bars: "8 8 10 10 10", signals: "3 buy"},
			"4 buy 500@10", "fired:2"},
		{"repeated refusals", scene{
			config: untaxed("") + ", " + rule(`"trigger": "refusals", "threshold": "2 times", "action": "stop-entries", "recovery": "9 bars"`),
			bars:   "10 11/11/11/11 12.1/12.1/12.1/12.1 12", signals: "0 buy, 1 buy, 2 buy"}, "", "fired:2 skipped:risk-control"},
		{"a feed that skips a bar, but not lunch or the night", scene{
			config: untaxed("") + ", " + rule(`"trigger": "feed-gap", "threshold": "1 bar", "action": "stop-entries", "recovery": "1 bar"`),
			times:  append(hoursOf(4), "2024-03-05 10:30", "2024-03-05 14:00", "2024-03-05 15:00", "2024-03-06 10:30"), bars: "10 10 10 10 10 10 10 10", signals: "5 buy, 6 buy"},
			"7 buy 1000@10", "fired:5 recovered:6 !fired:2 !fired:4"},
	})
}

func TestStress(t *testing.T) {
	// Half of the equity is held at bar 1, and the price then falls by 30% within five days.
	s := scene{config: untaxed(`, "symbol": "300750"`) + `, "account": {"cash": 20000}`, bars: "10 10 9 8 7 7", signals: "0 buy, 1 sell"}
	r := s.run(t)
	want := map[string]float64{"locked-limits": (1 - 0.8*0.8*0.8) / 2, "overnight-gap": 0.05, "outage": 0.15}
	for _, got := range noError(r.Stress())(t) {
		if loss := want[got.ID]; math.Abs(got.Loss-loss) > 1e-12 || math.Abs(got.NetReturn-(0.95*(1-loss)-1)) > 1e-12 || got.Time != r.Time[1] {
			t.Errorf("got %+v, want a loss of %v", got, loss)
		}
	}
	intraday := scene{config: indexFuture + `, "account": {"size": "1 lot"}`, times: hoursOf(4), bars: "4000 4000 4000 4000", signals: "0 short, 1 cover"}
	if gap := noError(intraday.run(t).Stress())(t)[1]; gap.Loss != 0 || gap.Time != 0 {
		t.Errorf("nothing was held overnight, and got %+v", gap)
	}
}

func TestCarry(t *testing.T) {
	index := scene{config: untaxed(""), symbol: "index", bars: "3000 3000 3000 3000 3000", signals: "0 buy, 1 buy stop=2700 ref=1 drawn=1 price=2940, 2 sell, 4 buy"}.feed(t)
	fund := scene{config: untaxed(""), symbol: "fund", times: []string{"2024-03-05", "2024-03-07"}, bars: "3 3",
		columns: func(c *data.Columns) { c.Factor = []float64{2, 2} }}.feed(t).Series
	fund.Period = data.Day
	got := noError(carry(index, fund))(t).Signals
	// The first signal is too early and the last too late. The fund had no bar on the day of the sale.
	if len(got) != 2 || got[0].Bar != 0 || rounded(got[0].Stop) != 5.4 || rounded(got[0].ChartPrice) != 5.88 || got[1].Bar != 1 {
		t.Errorf("got %+v", got)
	}
	if _, err := carry(index, scene{start: "2020-01-06", bars: "3 3"}.feed(t).Series); err == nil {
		t.Error("series with no time in common were accepted")
	}
}

func TestARunnerSeesStampsThatChangedInPlace(t *testing.T) {
	week := func(symbol string, days ...string) Feed {
		return scene{symbol: symbol, times: days, period: data.Day, bars: "10 11 12 13", signals: "0 buy, 2 sell"}.feed(t)
	}
	a, b := week("a", "2024-03-04", "2024-03-05", "2024-03-07", "2024-03-08"), week("b", "2024-03-04", "2024-03-05", "2024-03-07", "2024-03-08")
	runner := noError(NewRunner(configOf(t, "")))(t)
	noError(runner.Rerun(a, b))(t)
	copy(b.Series.Time, week("b", "2024-03-04", "2024-03-06", "2024-03-07", "2024-03-08").Series.Time)
	got := noError(runner.Rerun(a, b))(t)
	same(t, "equity", got.Equity, []float64{1_000_000, 1_000_000, 1_000_000, 1_002_000, 1_004_000})
}
