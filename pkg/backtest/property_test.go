package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

const propertySeeds = 240

// dice draws random settings, bars and signals.
type dice struct{ *rand.Rand }

func (d dice) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

// section writes a JSON section that has each of its keys about one time in three.
func (d dice) section(name string, always string, keys ...string) string {
	kept := []string{always}
	for _, key := range keys {
		if d.IntN(3) == 0 {
			kept = append(kept, key)
		}
	}
	return fmt.Sprintf("%q: {%s}", name, strings.Join(kept, ", "))
}

func (d dice) config(single bool) string {
	preset := d.oneOf("plain", "cn-stock", "cn-stock", "cn-etf", "cn-future", "crypto-spot", "crypto-perp", "us-stock")
	market, size, extra := `"tick": 0.01`, d.oneOf("100%", "40%", "1000 units", "2% risk", "auto"), `"adds": 2`
	switch preset {
	case "cn-future":
		market, size = `"multiplier": 10, "tick": 0.02, "margin": "10%", "limit": "6%"`, d.oneOf("900%", "100%", "30 lots")
	case "crypto-perp":
		market, size = `"leverage": 20, "tick": 0.01`, d.oneOf("1500%", "100%")
	case "cn-stock":
		if single && d.IntN(2) == 0 {
			extra = `"standing": "1500 units"`
		}
	}
	var risk []string
	for _, trigger := range []string{
		`"drawdown", "threshold": "6%"`, `"daily-loss", "threshold": "2%"`, `"losing-streak", "threshold": "2 times"`, `"exposure", "threshold": "60%"`,
		`"extreme-move", "threshold": "4%"`, `"refusals", "threshold": "1 time"`, `"feed-gap", "threshold": "1 bar"`,
	} {
		if d.IntN(8) == 0 {
			risk = append(risk, fmt.Sprintf(`{"trigger": %s, %s}`, trigger, d.oneOf(`"action": "flatten", "recovery": "7 bars"`,
				`"action": "stop-entries", "recovery": "2 days"`, `"action": "reduce", "keep": "50%", "recovery": "cleared"`)))
		}
	}
	return strings.Join([]string{
		fmt.Sprintf(`"market": {"preset": %q, %s}, "risk": [%s]`, preset, market, strings.Join(risk, ", ")),
		d.section("account", fmt.Sprintf(`"cash": 300000, "size": %q`, size), extra, `"slots": 2`),
		d.section("execution", `"commission": "0.03%", "min_commission": 5`, `"slippage": "`+d.oneOf("1 tick", "0.1%")+`"`,
			`"latency": "`+d.oneOf("1 bar", "3 bars", "20m", "3h")+`"`, `"volume_cap": "10%"`, `"impact": "1%"`, `"reorder": 2`,
			`"order": "`+d.oneOf("limit", "stop")+`", "offset": "0.4%"`, `"valid_for": "`+d.oneOf("4 bars", "1 day")+`"`),
		d.section("strategy", `"on_void": "`+d.oneOf("exit", "hold")+`"`, `"on_break": "exit"`, `"stop": "`+d.oneOf("3%", "void", "2 atr")+`"`,
			`"target": "3%"`, `"trailing_stop": "4%"`, `"time_stop": "`+d.oneOf("6 bars", "2 days")+`"`, `"exit_share": "50%"`, `"target_share": "40%"`),
	}, ", ")
}

// series returns synthetic bars with gaps, halts, thin volume and ex-rights days or rolls.
func (d dice) series(tb testing.TB, preset, symbol string, period data.Period) *data.Series {
	whole := noError(data.Synth(data.SynthOptions{
		Bars: 150 + d.IntN(150), Seed: d.Uint64(), Period: period, Market: preset, Symbol: symbol, Start: "2023-06-01", Price: 40, Volatility: 0.02, Clustering: 0.5,
	}))(tb)
	var c data.Columns
	factor := 1.0
	for i, stamp := range whole.Time {
		if d.IntN(25) == 0 {
			continue
		}
		changes := len(c.Time) > 0 && whole.TradingDay(stamp) != whole.TradingDay(c.Time[len(c.Time)-1]) && d.IntN(25) == 0
		var shares, dividend float64
		if changes {
			step := 1 + d.Float64()/2
			switch i % 4 { // an event whose parts are known, or else only its step
			case 0:
				shares, dividend = 1+math.Floor(20*(step-1))/20, 0.05
			case 1:
				step, shares, dividend = 1, 1, 0.004
			}
			factor *= step
		}
		c.Shares, c.Dividend = append(c.Shares, shares), append(c.Dividend, dividend)
		raw := func(column []float64) float64 { return max(0.01, math.Round(column[i]/factor*100)/100) }
		c.Time, c.Open, c.Close = append(c.Time, stamp), append(c.Open, raw(whole.Open)), append(c.Close, raw(whole.Close))
		c.High, c.Low, c.Factor = append(c.High, raw(whole.High)), append(c.Low, raw(whole.Low)), append(c.Factor, factor)
		c.Volume, c.Suspended = append(c.Volume, float64(d.IntN(20)*4000)), append(c.Suspended, d.IntN(30) == 0)
	}
	return noError(data.New(whole.Info, c))(tb)
}

func (d dice) signals(s *data.Series) (signals []Signal) {
	var ref uint64
	sparse := 3 + d.IntN(25)
	for i := range s.Time {
		price, rank := s.Close[i]*s.Factor[i], float64(d.IntN(3)*min(1, i/3))
		for _, action := range []Action{Withdrawn, Broken, Sell, Cover, Buy, Short} {
			if d.IntN(sparse) > 0 {
				continue
			}
			if !action.IsNotice() {
				ref++
			}
			signals = append(signals, Signal{
				Bar: int32(i), Action: action, Ref: ref, ChartBar: int32(max(0, i-2)), ChartPrice: price,
				VoidPrice: price * (0.95 + d.Float64()/10), ATR: price / 50, Rank: rank,
			})
		}
	}
	return signals
}

// forSeeds runs a property on random accounts of so many symbols.
func forSeeds(t *testing.T, symbols int, property func(t *testing.T, c Config, feeds []Feed, r *Result)) {
	t.Parallel()
	fills := 0
	for seed := range uint64(propertySeeds / symbols) {
		d := dice{rand.New(rand.NewPCG(seed, uint64(symbols)))}
		text := d.config(symbols == 1)
		c, period := configOf(t, text), []data.Period{data.Day, data.Hour, 15 * data.Minute}[d.IntN(3)]
		var feeds []Feed
		for _, symbol := range []string{"600000.SH", "300750.SZ", "688001.SH", "000002.SZ"}[:symbols] {
			s := d.series(t, c.Market.Preset, symbol, period)
			feeds = append(feeds, Feed{Series: s, Signals: d.signals(s)})
		}
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := reconciled(t, c, feeds...)
			fills += len(r.Fills)
			property(t, c, feeds, r)
		}) {
			t.Fatalf("under %s bars and %s", period, text)
		}
	}
	if fills < 5*propertySeeds {
		t.Errorf("only %d fills: too few to tell", fills)
	}
}

var exactly = []cmp.Option{
	cmp.Comparer(func(a, b exact.Decimal) bool { return a == b }), cmp.Comparer(func(a, b Control) bool { return a == b }),
	cmpopts.EquateNaNs(), cmpopts.EquateEmpty(),
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s (-want +got):\n%.1500s", what, cmp.Diff(want, got, exactly...))
	}
}

func TestNoFillBreaksARule(t *testing.T) {
	for _, symbols := range []int{1, 4} {
		t.Run(fmt.Sprint(symbols, " symbols"), func(t *testing.T) { forSeeds(t, symbols, obeysRules) })
	}
}

func obeysRules(t *testing.T, c Config, _ []Feed, r *Result) {
	chinese, spot := strings.HasPrefix(c.Market.Preset, "cn-") && c.Market.Preset != "cn-future", c.Market.Preset == "crypto-spot"
	cash, transfers := r.InitialCash, r.Transfers
	held, locked, lockedOn := map[int]exact.Decimal{}, map[int]exact.Decimal{}, map[int]int32{}
	for _, f := range r.Fills {
		for ; len(transfers) > 0 && transfers[0].Time <= f.Time; transfers = transfers[1:] {
			cash, held[transfers[0].Feed] = cash.Add(transfers[0].Cash), held[transfers[0].Feed].Add(transfers[0].Quantity)
		}
		s, order, quantity := r.Symbols[f.Feed].Series, r.Orders[f.Order-1], f.Quantity
		if day := s.TradingDay(f.Time); day != lockedOn[f.Feed] {
			locked[f.Feed], lockedOn[f.Feed] = exact.Decimal{}, day
		}
		if f.Action.buys() {
			locked[f.Feed] = locked[f.Feed].Add(quantity)
		} else {
			quantity = quantity.Neg()
		}
		cash, held[f.Feed] = cash.Sub(quantity.Mul(f.Price)).Sub(f.Fees), held[f.Feed].Add(quantity)
		holdings := 0
		for _, quantity := range held {
			holdings += quantity.Abs().Sign()
		}
		price, slack := f.Price.Float64(), f.Slippage.Float64()/f.Quantity.Float64()/r.Symbols[f.Feed].Multiplier.Float64()+0.021
		for rule, broken := range map[string]bool{
			"cash is negative":           (chinese || spot) && cash.Sign() < 0,
			"a short sale":               (chinese || spot) && held[f.Feed].Sign() < 0,
			"sold on the day":            chinese && held[f.Feed].Less(locked[f.Feed]),
			"an odd lot was bought":      chinese && r.Symbols[f.Feed].Board != "star" && f.Action == Buy && f.Quantity.Floor(exact.FromFloat(100)) != f.Quantity,
			"before its latency":         order.Purpose <= ForBreak && f.Bar <= order.Bar+int(c.Execution.Latency.in(bars)) && c.Execution.Reorder == 0,
			"on a halted bar":            c.Market.Preset != "plain" && (s.Suspended[f.Bar] || s.Volume[f.Bar] == 0),
			"over the volume cap":        !c.Execution.VolumeCap.IsZero() && f.Quantity.Float64() > s.Volume[f.Bar]/10,
			"off the tick":               f.Price.Floor(*c.Market.Tick) != f.Price,
			"outside its bar":            price > s.High[f.Bar]+slack || price < s.Low[f.Bar]-slack,
			"slippage in its favour":     f.Slippage.Sign() < 0,
			"more holdings than allowed": c.Sizing.Slots > 0 && holdings > c.Sizing.Slots,
		} {
			if broken {
				t.Fatalf("%s: %+v", rule, f)
			}
		}
	}
	same(t, "realised and unrealised", r.InitialCash.Add(r.Realised).Add(r.Unrealised).Big().Round(6), r.FinalEquity.Big().Round(6))
	pending := 0
	for _, o := range r.Orders {
		if !o.State.IsFinal() {
			pending++
		} else if o.State != Filled && o.Reason == NoReason {
			t.Fatalf("no reason: %+v", o)
		}
	}
	same(t, "pending orders", r.Funnel.Pending, pending)
}

// brokered takes an account through the bars of one time, with a Simulator as its broker. It is saved and
// restored at each stage.
func brokered(t *testing.T, a *Account, broker *Simulator, updates []Update, saves bool) (fills []Fill) {
	var waiting []Order
	note := func(done Activity) { fills, waiting = append(fills, done.Fills...), append(waiting, done.Orders...) }
	apply := func(reports []Report) {
		for _, report := range reports {
			note(noError(a.Apply(report))(t))
		}
	}
	send := func() {
		for ; len(waiting) > 0; waiting = waiting[1:] {
			switch o := waiting[0]; o.State {
			case Created:
				apply(noError(broker.Submit(o))(t))
			case Cancelling:
				apply(broker.Cancel(o.ID))
			}
		}
		if saves {
			restore(t, a)
		}
	}
	note(noError(a.Push(updates...))(t))
	send()
	apply(noError(broker.Push(updates...))(t))
	for send(); a.Stage() != BetweenBars; send() {
		note(a.Proceed())
	}
	return fills
}

func restore(t *testing.T, a *Account) {
	noError(0, a.UnmarshalJSON(noError(a.MarshalJSON())(t)))(t)
}

func infosOf(feeds []Feed) (infos []data.Info) {
	for _, f := range feeds {
		infos = append(infos, f.Series.Info)
	}
	return infos
}

func updatesAt(feeds []Feed, stamp int64) (updates []Update) {
	for _, f := range feeds {
		if i, found := f.Series.Search(stamp); found {
			from, _ := slices.BinarySearchFunc(f.Signals, i, func(s Signal, bar int) int { return int(s.Bar) - bar })
			updates = append(updates, Update{Symbol: f.Series.Symbol, Bar: f.Series.Bar(i), Signals: f.Signals[from:][:countOn(f.Signals[from:], i)]})
		}
	}
	return updates
}

func TestStreamingEqualsRun(t *testing.T) {
	for _, symbols := range []int{1, 4} {
		t.Run(fmt.Sprint(symbols, " symbols"), func(t *testing.T) { forSeeds(t, symbols, streamsAsItRuns) })
	}
}

func streamsAsItRuns(t *testing.T, c Config, feeds []Feed, r *Result) {
	infos := infosOf(feeds)
	alone, client, broker := noError(NewAccount(c, infos...))(t), noError(NewBrokeredAccount(c, infos...))(t), noError(NewSimulator(c, infos...))(t)
	var own, outside []Fill
	for k, stamp := range r.Time {
		updates := updatesAt(feeds, stamp)
		own, outside = append(own, noError(alone.Push(updates...))(t).Fills...), append(outside, brokered(t, client, broker, updates, k%47 == 40)...)
		if alone.engine.equity != r.Equity[k] {
			t.Fatalf("equity at stamp %d is %v, and Run has %v", k, alone.engine.equity, r.Equity[k])
		}
		if k%47 == 20 {
			restore(t, alone)
		}
	}
	same(t, "fills", own, r.Fills)
	same(t, "funnel", alone.Status().Funnel, r.Funnel)
	same(t, "firings", alone.engine.Tally.Firings, len(r.Firings))
	// A broker's answers come order by order, so the exits of one stamp may be numbered in another order.
	bySymbol := func(fills []Fill) []Fill {
		for i := 0; i < len(fills) && len(feeds) > 1; i++ {
			fills[i].Order = 0
		}
		return slices.SortedStableFunc(slices.Values(fills), func(a, b Fill) int { return a.Feed - b.Feed })
	}
	same(t, "fills through a broker", bySymbol(outside), bySymbol(own))
	same(t, "equity through a broker", client.Status().Equity, r.FinalEquity)
	for i, held := range broker.Status().Symbols {
		same(t, "the broker's holding", held.Holding, client.Status().Symbols[i].Holding)
	}
}

// An account that is rebuilt from its record, at any bar, goes on as the first one does.
func TestARecalledAccountCarriesOn(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, c Config, feeds []Feed, r *Result) {
		c.Risk = slices.DeleteFunc(c.Risk, func(c Control) bool { return c.Trigger == OnRefusals }) // its count is not on record
		feeds[0].Series.Dividend = nil                                                              // nor is the tax owed on them
		infos, cut := infosOf(feeds), 40+len(r.Fills)*7%90
		first, second := noError(NewAccount(c, infos...))(t), noError(NewAccount(c, infos...))(t)
		for k, stamp := range r.Time {
			u := updatesAt(feeds, stamp)[0]
			done := noError(first.Push(u))(t)
			if k <= cut {
				for i := range done.Transfers {
					done.Transfers[i].Slippage = exact.Decimal{}
				}
				noError(0, second.Recall(u, done, BetweenBars))(t)
			} else {
				same(t, fmt.Sprint("the fills of bar ", k, ", after ", cut), noError(second.Push(u))(t).Fills, done.Fills)
			}
			if k == cut {
				noError(0, second.Restate(first.Status()))(t)
				restore(t, second)
			}
		}
		same(t, "equity", second.Status().Equity, first.Status().Equity)
	})
}

func TestLaterBarsChangeNoEarlierFill(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, c Config, feeds []Feed, whole *Result) {
		cut := feeds[0].Series.Len() * 2 / 3
		early := slices.DeleteFunc(slices.Clone(feeds[0].Signals), func(s Signal) bool { return int(s.Bar) >= cut })
		r := reconciled(t, c, Feed{Series: feeds[0].Series.Slice(0, cut), Signals: early})
		same(t, "fills", r.Fills, slices.DeleteFunc(whole.Fills, func(f Fill) bool { return f.Bar >= cut }))
		same(t, "equity", r.Equity, whole.Equity[:cut])
	})
}

func TestOrderOfFeedsAndReuseChangeNothing(t *testing.T) {
	forSeeds(t, 4, func(t *testing.T, c Config, feeds []Feed, want *Result) {
		slices.Reverse(feeds)
		same(t, "fills", reconciled(t, c, feeds...).Fills, want.Fills)
		runner := noError(NewRunner(c))(t)
		noError(runner.Rerun(feeds[1]))(t)
		same(t, "equity of a rerun", noError(runner.Rerun(feeds...))(t).Equity, want.Equity)
		same(t, "the ladder's last step", noError(Ladder(c, feeds...))(t)[7].NetReturn, want.NetReturn())
	})
}

// A symbol that never signals takes a run through the portfolio's loop, and must change nothing.
func TestAPortfolioOfOneEqualsASingleRun(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, c Config, feeds []Feed, _ *Result) {
		c.Sizing.Standing, c.Sizing.Slots = Quantity{}, 1
		c.Risk = slices.DeleteFunc(c.Risk, func(c Control) bool { return c.Trigger == OnExtremeMove }) // it watches only what is held
		idle := *feeds[0].Series
		idle.Symbol = "idle"
		want, got := reconciled(t, c, feeds...), reconciled(t, c, feeds[0], Feed{Series: &idle})
		same(t, "fills", got.Fills, want.Fills)
		same(t, "equity", got.Equity, want.Equity)
		same(t, "ladder", noError(Ladder(c, feeds[0], Feed{Series: &idle}))(t), noError(Ladder(c, feeds...))(t))
	})
}

// The fast path must be told of each setting, or it is off for whoever uses it.
func TestTheFastPathIsOptIn(t *testing.T) {
	for text, want := range map[string]bool{
		shanghaiShare + `, "strategy": {"stop": "3%"}, "risk": [{"trigger": "drawdown", "threshold": "6%", "action": "flatten", "recovery": "2 days"}]`: true,
		`"risk": [{"trigger": "daily-loss", "threshold": "2%", "action": "flatten", "recovery": "2 days"}]`:                                             false,
	} {
		same(t, text, noError(newRunner(configOf(t, text)))(t).coasts, want)
	}
}
