package scan

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

func write(t *testing.T, file, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// barsEnding returns daily bars, half a unit either side of each price, whose last is on a day of January 2024.
func barsEnding(day int, mids ...float64) string {
	text := "time,open,high,low,close,volume\n"
	for i, mid := range mids {
		text += fmt.Sprintf("2024-01-%02d,%v,%v,%v,%[2]v,1000000\n", day-len(mids)+1+i, mid, mid+0.5, mid-0.5)
	}
	return text
}

func specFor(t *testing.T, dir string, sets ...string) *spec.Spec {
	t.Helper()
	s, err := spec.Preset("lessons", append([]string{"data.path=" + spec.Quote(dir), "strategy.enter_long=bottom", "strategy.exit_long=top"}, sets...)...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func scanned(t *testing.T, s *spec.Spec, o Input) *Result {
	t.Helper()
	o.Spec = s
	r, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantRows(t *testing.T, what string, rows []Row, want ...string) {
	t.Helper()
	var got []string
	for _, w := range rows {
		line := fmt.Sprintf("%s %s %s %v %s %v", w.Symbol, w.Action, w.Kind, w.Seen, w.Fate, w.VoidPrice)
		if w.Due != (Moment{}) {
			line = fmt.Sprintf("%s %s %s %v", w.Symbol, w.Action, w.Purpose, w.Due)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", what, diff)
	}
}

func folder(t *testing.T) string {
	dir := t.TempDir()
	write(t, dir+"/new.csv", barsEnding(20, 19, 20, 18, 16, 14, 12, 13))
	write(t, dir+"/gone.csv", barsEnding(20, 19, 20, 18, 16, 14, 12, 13, 10))
	write(t, dir+"/peak.csv", barsEnding(20, 19, 20, 18, 16, 14, 12, 13, 15, 17, 19, 18))
	write(t, dir+"/old.csv", barsEnding(18, 19, 20, 18, 16, 14, 12, 13))
	write(t, dir+"/broken.csv", "no bars here\n")
	return dir
}

func TestTheLatestBarAndSince(t *testing.T) {
	s := specFor(t, folder(t))
	r := scanned(t, s, Input{})
	wantRows(t, "signals", r.Signals, "new buy bottom 2024-01-20 open 11.5", "peak sell top 2024-01-20 open 19.5")
	wantRows(t, "notices", r.Notices, "gone buy bottom 2024-01-19 withdrawn 11.5")
	if len(r.Stale) != 1 || r.Stale[0].Symbol != "old" || len(r.Failed) != 1 || filepath.Base(r.Failed[0].File) != "broken.csv" || r.Symbols != 4 {
		t.Errorf("got %+v", r)
	}
	if rate := r.Rates[Class{Level: data.Day, Kind: structure.Bottom}]; rate != (Rate{Settled: 1, Withdrawn: 1}) {
		t.Errorf("bottoms: %+v", rate)
	}
	r = scanned(t, s, Input{Since: "2024-01-18"})
	wantRows(t, "since", r.Signals, "gone buy bottom 2024-01-19 withdrawn 11.5", "new buy bottom 2024-01-20 open 11.5",
		"old buy bottom 2024-01-18 open 11.5", "peak sell top 2024-01-20 open 19.5")
	wantRows(t, "notices since", r.Notices)
}

func TestTheVoidPriceIsInTodaysPrices(t *testing.T) {
	text := "time,open,high,low,close,volume,adj_factor\n"
	for i, mid := range []float64{19, 20, 18, 16, 14, 12} {
		text += fmt.Sprintf("2024-01-%02d,%v,%v,%v,%[2]v,1,1\n", i+1, mid, mid+0.5, mid-0.5)
	}
	file := write(t, t.TempDir()+"/split.csv", text+"2024-01-07,6.5,6.75,6.25,6.5,1,2\n")
	wantRows(t, "signals", scanned(t, specFor(t, file, "data.adjusted=none"), Input{}).Signals, "split buy bottom 2024-01-07 open 5.75")
}

func TestExitsThatAreDue(t *testing.T) {
	dir := folder(t)
	for _, c := range []struct {
		holding, set string
		want         []string
	}{
		{"peak,,,,", "", []string{"peak sell signal 2024-01-20"}},
		{"peak,short,,,", "", nil},
		{"gone,,,,", "", []string{"gone sell withdrawn 2024-01-20"}},
		{"gone,,,,", "strategy.on_void=hold", nil},
		{"new,,,,12.5", "", []string{"new sell stop 2024-01-20"}},
		{"new,,,,12.4", "", nil},
		{"new,short,,,13.2", "", []string{"new cover stop 2024-01-20"}},
		{"new,,2024-01-16,,", "strategy.stop=20%", []string{"new sell stop 2024-01-18"}}, // 14.4, from the open at 18
		{"new,,2024-01-16,15,", "strategy.stop=20%", []string{"new sell stop 2024-01-19"}},
		{"new,,2024-01-16,,5", "strategy.stop=20%", nil},
		{"peak,,2024-01-17,,", "strategy.time_stop=2 bars", []string{"peak sell time-stop 2024-01-18"}},
	} {
		holdings, err := ReadHoldings(write(t, t.TempDir()+"/held.csv", "symbol,side,time,price,stop\n"+c.holding))
		if err != nil {
			t.Fatal(err)
		}
		r := scanned(t, specFor(t, dir, strings.FieldsFunc(c.set, func(r rune) bool { return r == ';' })...), Input{Holdings: holdings})
		if wantRows(t, c.holding+" "+c.set, r.Exits, c.want...); len(r.Unchecked) > 0 {
			t.Errorf("%s: %v", c.holding, r.Unchecked)
		}
	}
	r := scanned(t, specFor(t, dir), Input{Holdings: []Holding{{Symbol: "absent"}, {Symbol: "old", Time: "2024-01-20"}, {Symbol: "new", Time: "2020-01-01"}}})
	if len(r.Unchecked) != 3 {
		t.Errorf("unchecked: %v", r.Unchecked)
	}
}

func TestAScanSeesWhatABacktestSaw(t *testing.T) {
	dir := t.TempDir()
	bars, err := data.Synth(data.SynthOptions{Bars: 900, Seed: 4, Symbol: "walk"})
	if err != nil {
		t.Fatal(err)
	}
	s := specFor(t, dir, "levels=[1d, 1w]", `strategy.enter_long=buy and not level("1w").stroke.up`, "strategy.exit_long=sell")
	strategy, _ := s.NewStrategy()
	signals, _ := backtest.Record(bars, s.Recording(), strategy())
	compared := 0
	for _, want := range signals {
		if want.Action.IsNotice() {
			continue
		}
		// One symbol in two files, as when a vendor gives a file for each month.
		for name, part := range map[string]*data.Series{"walk-2010-01.csv": bars.Slice(0, 9), "walk-2010-02.csv": bars.Slice(9, int(want.Bar)+1)} {
			if err := data.WriteFile(filepath.Join(dir, name), part); err != nil {
				t.Fatal(err)
			}
		}
		got := scanned(t, s, Input{}).Signals
		if compared++; len(got) != 1 || got[0].Kind != want.Kind || got[0].Action != want.Action || got[0].VoidPrice != want.VoidPrice {
			t.Fatalf("on bar %d got %+v, want %+v", want.Bar, got, want)
		}
	}
	if compared < 10 {
		t.Errorf("only %d signals", compared)
	}
}

// With Since, every bar's signals are recorded. Without it they are only if the last bar's need them.
func TestTheLastBarAloneGivesWhatTheWholeHistoryDoes(t *testing.T) {
	var market []*data.Series
	for seed := range uint64(150) {
		bars, err := data.Synth(data.SynthOptions{Bars: 10_100, Seed: seed, Symbol: fmt.Sprint("walk", seed), Reversion: 1e-3})
		if err != nil {
			t.Fatal(err)
		}
		market = append(market, bars.Slice(int(min(seed%3, 1))*9700, bars.Len())) // a third are too long for one chunk
	}
	formula := spec.Quote(write(t, filepath.Join(t.TempDir(), "f.txt"), "UP:CROSS(C,EMA(C,9));\nLOW5:LLV(L,5);\nTURN:BACKSET(C>REF(C,1),2)=0;\n"))
	for _, sets := range [][]string{
		{"strategy.enter_long=buy", "strategy.exit_long=sell", "strategy.rank=ma(close * volume, 20)"},
		{"strategy.confirm=stroke"},
		{"strategy.formula=" + formula, "strategy.enter_long=bottom or formula.UP", "strategy.rank=formula.LOW5"},
		{"strategy.formula=" + formula, "strategy.enter_long=formula.TURN"},
		{"levels=[1d, 1w]", `strategy.enter_long=level("1w").bottom or bottom and stroke.low[2] < close`},
		{"strategy.enter_long=bottom or across.rank(close / close[5]) > 0.9 and ema(high - low, 9) > 0"},
	} {
		s := specFor(t, "", sets...)
		got := scanned(t, s, Input{Source: data.Of(market...)})
		want := scanned(t, s, Input{Source: data.Of(market...), Since: got.Latest.Time})
		if len(want.Signals) == 0 || len(want.Notices) == 0 {
			t.Errorf("%v: %d signals and %d notices show too little", sets, len(want.Signals), len(want.Notices))
		}
		got.Since = want.Since
		a, _ := json.Marshal(got)
		if b, err := json.Marshal(want); err != nil || !bytes.Equal(a, b) {
			t.Errorf("%v: got %s\nwant %s, %v", sets, a, b, err)
		}
	}
}

func TestAnInterruptedScanKeepsWhatItFinished(t *testing.T) {
	dir := t.TempDir()
	const files = 400
	for i := range files {
		write(t, fmt.Sprintf("%s/s%03d.csv", dir, i), barsEnding(20, 19, 20, 18, 16, 14, 12, 13))
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r, err := Run(ctx, Input{Spec: specFor(t, dir), Progress: func(int64, int64) { cancel() }})
	if err != nil || !r.Interrupted || r.Symbols == 0 || r.Symbols == files || len(r.Signals) != r.Symbols {
		t.Errorf("got %v, %+v", err, r.Outcome)
	}
}
