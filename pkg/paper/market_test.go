package paper

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/broker"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

const marketDays = 200

// stocks is a synthetic market. Each has ex-rights days; some list late, are suspended or are delisted.
type stocks struct {
	all  []*data.Series
	days []int64
}

func newStocks(t *testing.T, seed uint64) stocks {
	var m stocks
	for k := range 9 {
		symbol := fmt.Sprintf("60000%d.SH", k)
		whole := withExRights(must(data.Synth(data.SynthOptions{Bars: marketDays, Seed: seed*100 + uint64(k), Market: "cn-stock", Symbol: symbol, Volatility: 0.035}))(t))
		var c data.Columns
		for i := range whole.Time {
			absent := k == 0 && i < 40 || k == 2 && i >= 50 && i < 125 || k == 3 && i%23 > 19 || k == 4 && i > 110 || k == 5 && i > 150
			if b := whole.Bar(i); !absent {
				if n := c.Len(); n > 0 && c.Time[n-1] != whole.Time[i-1] {
					b.PreClose = c.Close[n-1]
				}
				c.Append(&b)
			}
		}
		s := must(data.Adjust(must(data.New(whole.Info, c))(t), data.Options{Market: "cn-stock", Symbol: symbol, Adjusted: data.Unadjusted}))(t)
		if k == 4 || k == 5 {
			s.Delisted = s.TradingDay(whole.Time[110+45*(k-4)])
		}
		s.Name = fmt.Sprint("合成", k)
		m.all, m.days = append(m.all, s), whole.Time
	}
	return m
}

// through returns the market as it was on a day, but for the symbols that lag on an earlier one.
func (m stocks) through(day int, lagging map[int]int) *data.Source {
	var known []*data.Series
	for k, s := range m.all {
		own, lags := lagging[k]
		if !lags {
			own = day
		}
		if n := barsThrough(s, m.days[own]); n > 0 {
			known = append(known, s.Slice(0, n))
		}
	}
	return data.Of(known...)
}

func (m stocks) whole() *data.Source { return m.through(marketDays-1, nil) }

func (m stocks) date(day int) string { return m.all[0].FormatTime(m.days[day]) }

// lines returns the market as one feed, in the order of time.
func (m stocks) lines() []string {
	var lines []string
	for _, s := range m.all {
		for _, line := range csvLines(s)[1:] {
			lines = append(lines, strings.TrimSuffix(line, "\n")+","+s.Symbol+"\n")
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:10], b[:10]) })
	return append([]string{"time,open,high,low,close,volume,pre_close,symbol\n"}, lines...)
}

func portfolio(t *testing.T, sets string) *spec.Spec {
	return swings(t, strings.Split("market.preset=cn-stock;data.adjusted=none;account.size=30%;account.slots=3;execution.slippage=1 tick;"+sets, ";")...)
}

func ledgerOfBacktest(t *testing.T, s *spec.Spec, source *data.Source) (ledger []string, r *backtest.Result) {
	setup := must(s.Setup(nil))(t)
	source = must(s.Supply(source, &setup, false))(t)
	around := spec.Surroundings(t.Context(), source, setup)
	var feeds []backtest.Feed
	for _, series := range must(source.All())(t) {
		feeds = append(feeds, backtest.Feed{Series: series, Signals: must(setup.Record(around.Around(series)))(t)})
	}
	r = must(backtest.Run(setup.Config, feeds...))(t)
	for _, f := range r.Fills {
		series := r.Symbols[f.Feed].Series
		ledger = append(ledger, fmt.Sprintln(series.FormatTime(f.Time), series.Symbol, f.Action.Side(), f.Quantity, f.Price, f.Fees, f.Purpose))
	}
	return ledger, r
}

func ledgerOf(fills []Fill) (ledger []string) {
	for _, f := range fills {
		ledger = append(ledger, fmt.Sprintln(f.Time, f.Symbol, f.Side, f.Quantity, f.Price, f.Fees, f.Purpose))
	}
	return ledger
}

func wantBacktest(t *testing.T, r *Report, s *spec.Spec, source *data.Source) *backtest.Result {
	t.Helper()
	want, result := ledgerOfBacktest(t, s, source)
	got := ledgerOf(r.Fills)
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			t.Fatalf("from fill %d on, got %q, want %q", i, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
	if len(want) < 10 || r.Equity != result.FinalEquity || len(r.Positions) != len(result.Open) {
		t.Fatalf("%d fills leave %s and %d positions, want %s and %d", len(want), r.Equity, len(r.Positions), result.FinalEquity, len(result.Open))
	}
	return result
}

// evening runs paper once, and returns the warnings too.
func evening(t *testing.T, in Input, source *data.Source) (r *Report, warnings string) {
	t.Helper()
	in.Source, in.Warn = source, func(text string) { warnings += text + "\n" }
	r = must(Run(t.Context(), in))(t)
	return r, warnings
}

const holdsAll = "strategy.enter_long=close > 0;strategy.exit_long=close < 0;account.slots=9;account.size=10%"

func TestAPortfolioFillsAsInTheBacktestHoweverItsDaysAreSplit(t *testing.T) {
	seen := map[string]bool{}
	for i, sets := range []string{
		"strategy.stop=5%;strategy.on_void=exit",
		"execution.latency=2 bars;strategy.target=6%;strategy.target_share=50%;strategy.trailing_stop=2 atr;account.adds=1",
		"execution.order=limit;execution.offset=1%;execution.valid_for=4 bars;execution.volume_cap=0.2%",
		"strategy.stop=2%;risk=[{trigger: losing-streak, threshold: 3 times, action: flatten, recovery: 5 bars}]",
		holdsAll,
	} {
		m, s := newStocks(t, uint64(i)), portfolio(t, sets)
		for _, in := range []Input{scratch(t, s), through(t, scratch(t, s), nil)} {
			random := rand.New(rand.NewPCG(uint64(i), 1))
			for day := 3; day < marketDays; day += random.IntN(4) * random.IntN(16) {
				if r, warnings := evening(t, in, m.through(day, nil)); r.LastTime != m.date(day) || warnings != "" {
					t.Fatalf("%s: on %s it stopped at %s: %s", sets, m.date(day), r.LastTime, warnings)
				}
			}
			r, _ := evening(t, in, m.whole())
			result := wantBacktest(t, r, s, m.whole())
			seen["ex-rights"] = seen["ex-rights"] || slices.ContainsFunc(result.Transfers, func(x backtest.Transfer) bool { return x.Kind == backtest.ExRights })
			seen["delisting"] = seen["delisting"] || result.Stranded.Delisted > 1
			compared := must(Reconcile(t.Context(), ReconcileInput{Journal: read(t, in.Dir), Source: m.whole()}))(t)
			if compared.Identical < 10 || compared.Identical != len(compared.Orders) {
				t.Errorf("%s: the reconciliation is %+v", sets, compared.Tally)
			}
			marks := must(decodeAll[Mark](read(t, in.Dir).journal, EventMark))(t)
			if len(marks) != marketDays || math.Abs(marks[150].Equity-result.Equity[150]) > 0.005 {
				t.Errorf("%s: %d marks", sets, len(marks))
			}
		}
	}
	if !seen["ex-rights"] || !seen["delisting"] {
		t.Errorf("the holdings met only %v", seen)
	}
}

func TestTheOrdersAreThoseOfTheNextOpen(t *testing.T) {
	m, s := newStocks(t, 1), portfolio(t, "strategy.stop=5%;execution.slippage=0")
	_, result := ledgerOfBacktest(t, s, m.whole())
	fill := result.Fills[slices.IndexFunc(result.Fills, func(f backtest.Fill) bool { return f.Action == backtest.Buy && f.Time > m.days[80] })]
	series, in := m.all[fill.Feed], scratch(t, s)
	day := slices.Index(m.days, fill.Time)
	r, _ := evening(t, in, m.through(day-1, nil))
	o := r.Orders[slices.IndexFunc(r.Orders, func(o NextOrder) bool { return o.Symbol == series.Symbol })]
	closing := series.Close[fill.Bar-1]
	cents := func(x float64, round func(float64) float64) float64 { return round(x*100+1e-6) / 100 }
	if o.Name != series.Name || o.Side != "buy" || o.Quantity != result.Orders[fill.Order-1].Quantity || o.Why != "bottom" || o.Close != closing ||
		o.LimitUp != cents(closing*1.1, math.Round) || o.LimitDown != cents(closing*0.9, math.Round) || o.Stop != cents(closing*0.95, math.Floor) || !(*o.Withdrawn > 0 && *o.Withdrawn < 1) {
		t.Errorf("after a close of %v, the order is %+v", closing, o)
	}
	r, _ = evening(t, in, m.through(day, nil))
	p := r.Positions[slices.IndexFunc(r.Positions, func(p Position) bool { return p.Symbol == series.Symbol })]
	if p.Quantity != fill.Quantity || p.EntryTime != m.date(day) || p.Stop != cents(fill.FloatPrice()*0.95, math.Floor) || p.Close != series.Close[fill.Bar] {
		t.Errorf("after %+v, the position is %+v", fill, p)
	}
}

func TestFromStartsTheAccountOnADay(t *testing.T) {
	m := newStocks(t, 2)
	for _, sets := range []string{"strategy.stop=5%", "account.slots=0;account.size=auto"} {
		in := scratch(t, portfolio(t, sets))
		in.Source, in.TradeFrom = m.through(119, nil), m.date(120)
		_, err := Run(t.Context(), in)
		wantError(t, err, "before the time to trade from")
		evening(t, in, m.through(120, nil))
		in.TradeFrom = ""
		r, _ := evening(t, in, m.whole())
		wantBacktest(t, r, portfolio(t, sets+";data.from="+m.date(120)), m.whole())
	}
}

func TestAHalfUpdatedMarketWaits(t *testing.T) {
	m, s := newStocks(t, 3), portfolio(t, "strategy.stop=5%")
	half := map[int]int{0: 130, 1: 130, 6: 130, 7: 130}
	for _, in := range []Input{scratch(t, s), through(t, scratch(t, s), nil)} {
		evening(t, in, m.through(128, nil))
		if r, warnings := evening(t, in, m.through(140, half)); r.LastTime != m.date(130) || r.Waiting != m.date(131) || !strings.Contains(warnings, "4 of 8 symbols") {
			t.Errorf("it stopped at %s: %s", r.LastTime, warnings)
		}
		if r, _ := evening(t, in, data.Of(must(m.through(140, nil).All())(t)[5:]...)); r.LastTime != m.date(130) {
			t.Errorf("with half of the files gone, it went on to %s", r.LastTime)
		}
		in.Now = func() time.Time { return time.UnixMilli(m.all[0].Closes(m.days[140]) - 1) }
		if r, _ := evening(t, in, m.through(140, nil)); r.LastTime != m.date(139) {
			t.Errorf("before the close, it went on to %s", r.LastTime)
		}
		in.Now = nil
		r, _ := evening(t, in, m.whole())
		wantBacktest(t, r, s, m.whole())
	}
	in := scratch(t, s)
	in.AsIs = true
	if r, _ := evening(t, in, m.through(140, half)); r.LastTime != m.date(140) {
		t.Errorf("taken as it is, it stopped at %s", r.LastTime)
	}
}

func TestBarsThatCameLateAreTradedAgain(t *testing.T) {
	m, s := newStocks(t, 4), portfolio(t, "strategy.stop=5%;account.slots=8;account.size=12%")
	in := scratch(t, s)
	evening(t, in, m.through(60, nil))
	wrong, _ := evening(t, in, m.through(100, map[int]int{7: 70}))
	if right, _ := ledgerOfBacktest(t, s, m.through(100, nil)); wrong.LastTime != m.date(100) || slices.Equal(ledgerOf(wrong.Fills), right) {
		t.Fatal("the late symbol changed nothing")
	}
	r, warnings := evening(t, in, m.whole())
	if wantBacktest(t, r, s, m.whole()); !strings.Contains(warnings, "600007.SH, came after") {
		t.Error(warnings)
	}
	if _, warnings := evening(t, in, m.whole()); warnings != "" {
		t.Error(warnings)
	}
}

// revised returns the market with a copy of each series changed.
func (m stocks) revised(change func(*data.Series)) stocks {
	m.all = slices.Clone(m.all)
	for k, s := range m.all {
		s = new(*s)
		for _, column := range []*[]float64{&s.Open, &s.High, &s.Low, &s.Close, &s.Factor, &s.Dividend, &s.Shares} {
			*column = slices.Clone(*column)
		}
		change(s)
		m.all[k] = s
	}
	return m
}

func TestACorrectionChangesNoTradeAndNoHolding(t *testing.T) {
	m, s := newStocks(t, 5), portfolio(t, holdsAll+";strategy.time_stop=30 bars")
	for name, change := range map[string]func(*data.Series){
		"a price": func(s *data.Series) { s.High[5] += 0.01 },
		"an old ex-rights day": func(s *data.Series) {
			for i := 10; i < s.Len(); i++ {
				s.Factor[i] *= 2
			}
		},
		"fewer bars": func(s *data.Series) { *s = *s.Slice(3, s.Len()) },
	} {
		for _, in := range []Input{scratch(t, s), through(t, scratch(t, s), nil)} {
			evening(t, in, m.through(130, nil))
			r, warnings := evening(t, in, m.revised(change).whole())
			if wantBacktest(t, r, s, m.whole()); !strings.Contains(warnings, "the past bars of 9 symbols") {
				t.Errorf("%s: %s", name, warnings)
			}
		}
	}

	in := scratch(t, s)
	before, _ := evening(t, in, m.through(130, nil))
	in.Source = m.revised(func(s *data.Series) {
		for i := range s.Time {
			s.Open[i], s.High[i], s.Low[i], s.Close[i] = s.Open[i]/2, s.High[i]/2, s.Low[i]/2, s.Close[i]/2
		}
	}).whole()
	_, err := Run(t.Context(), in)
	if wantError(t, err, "adjusted forward"); read(t, in.Dir).Status.Equity != before.Equity {
		t.Error("a refusal changed the account")
	}
}

func TestAnExRightsDayThatIsKnownLateIsStillPaid(t *testing.T) {
	m, s := newStocks(t, 5), portfolio(t, holdsAll)
	unaware := m.revised(func(s *data.Series) {
		for i := barsThrough(s, m.days[139]); i < s.Len(); i++ {
			if s.Factor[i] = s.Factor[i-1]; s.Shares != nil {
				s.Shares[i] = 0
			}
			if s.Dividend != nil {
				s.Dividend[i] = 0
			}
		}
	})
	in, brokered := scratch(t, s), through(t, scratch(t, s), nil)
	var reports []*Report
	for _, in := range []Input{in, brokered} {
		evening(t, in, unaware.through(140, nil))
		r, _ := evening(t, in, m.whole())
		reports = append(reports, r)
	}
	wantBacktest(t, reports[0], s, m.whole())
	for i, p := range reports[0].Positions {
		if got := reports[1].Positions[i]; got.Quantity != p.Quantity {
			t.Errorf("through a gateway, %s are held of %s, want %s", got.Quantity, p.Symbol, p.Quantity)
		}
	}
}

func TestAHoldingThatLeavesTheDataIsSuspended(t *testing.T) {
	m, s := newStocks(t, 6), portfolio(t, holdsAll+";strategy.time_stop=30 bars")
	in := scratch(t, s)
	evening(t, in, m.through(165, nil))
	r, warnings := evening(t, in, data.Of(m.all[:8]...))
	if wantBacktest(t, r, s, m.through(marketDays-1, map[int]int{8: 165})); !strings.Contains(warnings, "600008.SH is no longer in the data") {
		t.Error(warnings)
	}
	in.Source = data.Of(must(data.Synth(data.SynthOptions{Bars: 300, Symbol: "OTHER"}))(t))
	_, err := Run(t.Context(), in)
	wantError(t, err, "none of the symbols")
}

func TestAFeedOfManySymbolsIsAPortfolio(t *testing.T) {
	m := newStocks(t, 7)
	solo := slices.DeleteFunc(m.lines(), func(line string) bool { return line < m.date(30) && !strings.HasSuffix(line, "600001.SH\n") })
	for name, c := range map[string]struct {
		lines    []string
		sets     string
		brokered bool
	}{
		"built in":            {m.lines(), "strategy.stop=5%", false},
		"through a gateway":   {m.lines(), "strategy.stop=5%", true},
		"one symbol at first": {solo, holdsAll + ";strategy.time_stop=7 bars", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := portfolio(t, c.sets)
			in, feed := scratch(t, s), func(lines []string) *strings.Reader { return strings.NewReader(strings.Join(lines, "")) }
			cuts := []int{20, 403, 404, 900, len(c.lines)}
			if c.brokered { // it cannot trade a day again, so each is whole or far from it
				in, cuts = through(t, in, nil), []int{slices.IndexFunc(c.lines[1:], func(line string) bool { return line > m.date(90) }) + 3, len(c.lines)}
			}
			var r *Report
			for _, cut := range cuts {
				in.Feed.Reader = feed(c.lines[:cut])
				r = must(Run(t.Context(), in))(t)
			}
			wantBacktest(t, r, s, must(data.FromReader(feed(c.lines), "bars", s.DataOptions()))(t))
			if compared := must(Reconcile(t.Context(), ReconcileInput{Journal: read(t, in.Dir)}))(t); compared.Identical != len(r.Fills) {
				t.Errorf("the reconciliation is %+v", compared.Tally)
			}
			in.Feed.Reader = feed([]string{c.lines[0], m.date(100) + ",5,5,5,5,1,5,600001.SH\n"})
			_, err := Run(t.Context(), in)
			wantError(t, err, "the past has changed")
		})
	}
}

func TestAMarketThatIsReadAgainForEachOrderFillsTheSame(t *testing.T) {
	defer func(was int64) { resident = was }(resident)
	resident = 0
	m, folder := newStocks(t, 8), t.TempDir()
	s := portfolio(t, "strategy.stop=5%;data.path="+folder)
	in := scratch(t, s)
	in.Spec = must(s.With("data.to=" + m.date(90)))(t)
	var r *Report
	for _, day := range []int{90, 91, marketDays - 1} {
		for _, series := range must(m.through(day, nil).All())(t) {
			must(0, os.WriteFile(filepath.Join(folder, series.Symbol+".csv"), []byte(strings.Join(csvLines(series), "")), 0o600))(t)
		}
		r, in.Spec = must(Run(t.Context(), in))(t), s
	}
	wantBacktest(t, r, s, nil)
	if own := must(Reconcile(t.Context(), ReconcileInput{Journal: read(t, in.Dir)}))(t); own.Identical != len(r.Fills) {
		t.Errorf("up to %s, the reconciliation is %+v", own.To, own.Tally)
	}

	var table bytes.Buffer
	table.WriteString("date,symbol,side,quantity,price,fees\n")
	for i, f := range r.Fills {
		if i != 5 {
			fmt.Fprintf(&table, "%s,%s,%s,%s,%s,%s\n", f.Time, f.Symbol[:6], f.Side, f.Quantity, f.Price, f.Fees)
		}
	}
	file := filepath.Join(t.TempDir(), "fills.csv")
	must(0, os.WriteFile(file, table.Bytes(), 0o600))(t)
	compared := must(Reconcile(t.Context(), ReconcileInput{Spec: s, Fills: file, From: m.date(0)}))(t)
	if at := slices.IndexFunc(compared.Orders, func(o PairedOrder) bool { return o.Outcome == missed }); compared.Missed != 1 || compared.Identical != len(r.Fills)-1 || compared.Orders[at].Symbol != r.Fills[5].Symbol {
		t.Errorf("without one fill, the reconciliation is %+v", compared.Tally)
	}

	must(0, os.WriteFile(filepath.Join(folder, "600001.SH.csv"), []byte("time,open,high,low,close\n2024-01-02,1,"), 0o600))(t)
	_, err := Run(t.Context(), in)
	wantError(t, err, "--skip-bad")
}

func TestAPortfolioSurvivesADrill(t *testing.T) {
	m := newStocks(t, 9)
	r := mustDrill(t, DrillInput{Spec: portfolio(t, holdsAll+";strategy.stop=4%"), Source: m.through(160, nil), Last: 60, Runs: 4})
	if !r.Passed || r.Restarts < 5 || r.Facts[0].ID != "equals-backtest" {
		t.Errorf("got %+v and %+v", r.Failures, r.Findings)
	}
}

// surplus is a simulator that also holds something of its own.
type surplus struct{ *broker.Simulator }

func (b surplus) Holdings(ctx context.Context, session string) (broker.Holdings, error) {
	held, err := b.Simulator.Holdings(ctx, session)
	if err == nil {
		held.Positions["600519.SH"] = exact.FromInt(100)
	}
	return held, err
}

func TestAPortfolioHaltsOnASymbolThatDiffers(t *testing.T) {
	m, s := newStocks(t, 1), portfolio(t, "strategy.stop=5%")
	gateway := broker.NewSimulator(s)
	in := through(t, scratch(t, s), gateway)
	evening(t, in, m.through(80, nil))
	in.Broker, in.Source = surplus{gateway}, m.whole()
	_, err := Run(t.Context(), in)
	wantError(t, err, "600519.SH: the broker holds 100 where the journal expects 0")
	must(Clear(in.Dir, true))(t)
	r, _ := evening(t, in, m.whole())
	wantBacktest(t, r, s, m.whole())
}
