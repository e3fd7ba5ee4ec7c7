package paper

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chanlun-go/chanlun/internal/database"
	"github.com/chanlun-go/chanlun/internal/testutil"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
)

var update = flag.Bool("update", false, "write the fixture of the journal format")

// withExRights takes a tenth off the prices every 70 bars, and says so in pre_close.
func withExRights(s *data.Series) *data.Series {
	for i := range s.Time {
		ratio := math.Pow(0.9, float64(i/70))
		for _, column := range [][]float64{s.Open, s.High, s.Low, s.Close, s.PreClose} {
			column[i] = math.Round(column[i]*ratio*100) / 100
		}
	}
	return s
}

func TestFillsEqualTheBacktests(t *testing.T) {
	stock := data.SynthOptions{Bars: 700, Seed: 3, Market: "cn-stock", Symbol: "600000.SH", Volatility: 0.035}
	minutes := data.SynthOptions{Bars: 900, Seed: 4, Market: "cn-stock", Symbol: "600000.SH", Period: 5 * data.Minute}
	onStock := "market.preset=cn-stock;market.symbol=600000.SH;data.adjusted=none;execution.slippage=1 tick;"
	both := "strategy.enter_short=top;strategy.exit_short=bottom;"
	for name, c := range map[string]struct {
		bars *data.Series
		sets string
	}{
		"ex-rights days and limits": {withExRights(must(data.Synth(stock))(t)), onStock + "execution.latency=2 bars;strategy.stop=4%;strategy.target=9%;strategy.target_share=50%"},
		"a standing holding":        {withExRights(must(data.Synth(stock))(t)), onStock + both + "account.standing=2000 units;account.size=1000 units"},
		"limit orders and a cap":    {must(data.Synth(stock))(t), onStock + "execution.order=limit;execution.offset=1%;execution.valid_for=4 bars;execution.volume_cap=0.2%"},
		"two levels and T+1": {must(data.Synth(minutes))(t), onStock + `levels=[5m, 30m];structure.unfinished_bar=provisional;execution.latency=20s;strategy.trailing_stop=2 atr;` +
			`strategy.enter_long=bottom and (level("30m").stroke.up or close > ma(10))`},
		"leverage and controls": {must(data.Synth(data.SynthOptions{Bars: 700, Seed: 5, Market: "crypto-perp", Period: data.Hour}))(t), both +
			"market.preset=crypto-perp;market.leverage=3;account.size=200%;risk=[{trigger: losing-streak, threshold: 2 times, action: flatten, recovery: 20 bars}]"},
	} {
		t.Run(name, func(t *testing.T) {
			s, lines := swings(t, strings.Split(c.sets, ";")...), csvLines(c.bars)
			want, result := backtestOf(t, s, lines)
			if len(want) < 15 {
				t.Fatalf("%d fills are too few to tell", len(want))
			}
			for _, config := range []Input{scratch(t, s), through(t, scratch(t, s), nil)} {
				var out string
				for i, cut := range []int{40, 211, 212, 500, len(lines)} {
					out += must(trade(t, config, lines[:cut], i%2 == 0))(t)
				}
				if diff := cmp.Diff(want, journalFills(t, config.Dir)); diff != "" {
					t.Errorf("through %v: %s", venue(config.Identity), diff)
				}
				if got := read(t, config.Dir).Status.Equity; got != result.FinalEquity {
					t.Errorf("the equity is %s, and the backtest's %s", got, result.FinalEquity)
				}
				for i, l := range linesOf(t, out, "") {
					if l.Seq != i+1 {
						t.Fatalf("line %d has seq %d", i+1, l.Seq)
					}
				}
			}
		})
	}
}

func TestRealBarsFillAsInTheBacktest(t *testing.T) {
	for file, sets := range map[string]string{
		"sz000001_1d_qfq_factor.csv": "market.preset=cn-stock;market.symbol=000001.SZ;data.adjusted=forward",
		"shfe_rb_5m.csv":             "market.preset=cn-future;market.symbol=rb;levels=[15m, 1d];strategy.enter_short=top;strategy.exit_short=bottom",
	} {
		text := must(os.ReadFile(testutil.Shared(t, "data/bars/"+file)))(t)
		c, lines := scratch(t, swings(t, strings.Split(sets, ";")...)), slices.Collect(strings.Lines(string(text)))
		must(trade(t, c, lines, false))(t)
		want, _ := backtestOf(t, c.Spec, lines)
		if diff := cmp.Diff(want, journalFills(t, c.Dir)); diff != "" || len(want) < 50 {
			t.Errorf("%s, %d fills: %s", file, len(want), diff)
		}
	}
}

func TestSizeAllowsForTheMinimumFee(t *testing.T) {
	c := scratch(t, swings(t, "strategy.enter_long=close > 0", "strategy.exit_long=close < 0", "account.cash=10000", "account.size=100%", "market.lot=100", "execution.min_commission=5"))
	out := must(trade(t, c, []string{"time,open,high,low,close,volume\n2024-01-02,10,10,10,10,1\n2024-01-03,10,10,10,10,1\n"}, false))(t)
	if got, want := journalFills(t, c.Dir), []string{"1 1buy900 10 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	var kinds []string
	for _, l := range linesOf(t, out, "") {
		kinds = append(kinds, strings.TrimSpace(l.Event+" "+l.State))
	}
	if want := []string{"start", "signal", "order created", "fill", "order filled", "signal"}; !slices.Equal(kinds, want) {
		t.Errorf("the lines are %q, want %q", kinds, want)
	}
}

func TestEarlierBarsOnlyDrawTheChart(t *testing.T) {
	c, lines := scratch(t, swings(t)), walk(t, 300)
	c.TradeFrom = lines[201][:10]
	out := must(trade(t, c, lines, false))(t)
	for _, l := range linesOf(t, out, EventSignal) {
		if (l.Withheld == "warm-up") != (l.Bar < 200) {
			t.Errorf("the signal of bar %d is withheld as %q", l.Bar, l.Withheld)
		}
	}
	if orders := linesOf(t, out, EventOrder); len(orders) == 0 || orders[0].Bar < 200 {
		t.Errorf("the orders are %v", orders)
	}
}

func TestRefusals(t *testing.T) {
	c, lines := scratch(t, swings(t)), walk(t, 60)
	must(trade(t, c, lines, false))(t)
	refused := func(change func(*Input)) error {
		other := c
		change(&other)
		_, err := trade(t, other, lines, false)
		return err
	}
	wantError(t, refused(func(c *Input) { c.Spec = swings(t, "strategy.stop=5%") }), `strategy.stop was "0" and is now "5%"`)
	wantError(t, refused(func(c *Input) { c.Spec = swings(t, "data.period=1w") }), "data.period was")
	wantError(t, refused(func(c *Input) { c.TradeFrom = "2010-02-01" }), "another time to trade from")
	wantError(t, refused(func(c *Input) { *c = through(t, *c, nil) }), "trades through the built-in fills")
	if err := refused(func(c *Input) { c.Spec = swings(t, "validation.seed=9", "data.source=other", "lang=zh") }); err != nil {
		t.Errorf("settings that change no order were refused: %v", err)
	}
	first := must(Open(c))(t)
	wantError(t, refused(func(*Input) {}), "another process is using")
	if !journal.InUse(c.Dir) || read(t, c.Dir).Status.Bars != 60 {
		t.Error("a journal in use must show it, and still be readable")
	}
	first.Abandon()
}

func alter(t *testing.T, dir, statement string) {
	db := must(database.Open(filepath.Join(dir, journal.FileName), "mode=rw"))(t)
	must(db.Exec(statement))(t)
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedJournalIsRefused(t *testing.T) {
	for statement, want := range map[string]string{
		"PRAGMA user_version = 4":                          "format 4",
		"PRAGMA application_id = 7":                        "another kind",
		"UPDATE bars SET fields = x'00' WHERE number = 30": "bar 30 cannot be read",
		"DELETE FROM bars WHERE number = 30":               "holds 59 of the 60 bars",
		"REPLACE INTO named VALUES ('desk', x'0102')":      "cannot be read",
		"REPLACE INTO named VALUES ('header', x'0102')":    "cannot be read",
	} {
		c := scratch(t, swings(t))
		must(trade(t, c, walk(t, 60), true))(t)
		alter(t, c.Dir, statement)
		_, err := Open(c)
		wantError(t, err, want)
	}
}

func TestARestartReadsNoBarBeforeItsSavedChart(t *testing.T) {
	c, lines := scratch(t, swings(t)), walk(t, saveChartEvery+200)
	must(trade(t, c, lines[:saveChartEvery+100], true))(t)
	alter(t, c.Dir, "UPDATE bars SET fields = x'00' WHERE number < 4096")
	must(trade(t, c, slices.Concat(lines[:1], lines[saveChartEvery+90:]), false))(t)
	if want, _ := backtestOf(t, c.Spec, lines); !slices.Equal(journalFills(t, c.Dir), want) {
		t.Error("the fills are not the backtest's")
	}
}

// The fixture has a saved chart, and bars after it. It is never rewritten once its format is released.
func writeFixture(t *testing.T) {
	const fixture = "testdata/v3"
	_ = os.RemoveAll(fixture)
	c, lines := Input{Spec: swings(t, "strategy.stop=3%"), Dir: fixture}, linesIn(t, "synthetic.csv")
	must(trade(t, c, lines[:60], false))(t)
	must(trade(t, c, lines[:80], true))(t)
	alter(t, fixture, `UPDATE named SET value = CAST(json_set(CAST(value AS TEXT), '$.folder', '') AS BLOB) WHERE name = 'header'; VACUUM`)
	must(0, os.Remove(fixture+"/lock"))(t)
}
