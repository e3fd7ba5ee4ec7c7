package scan

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// quoted loads a bar for each weekday from 8 January 2024, given as "open close". "-" is a day with none. A bar
// reaches 0.1 beyond both, unless "locked" follows. One with "!" has the volume that the rule flagged asks for.
func quoted(t *testing.T, symbol string, days ...string) *data.Series {
	t.Helper()
	text := "date,open,high,low,close,volume\n"
	for i, day := range days {
		if words := strings.Fields(day); day != "-" {
			open, _ := strconv.ParseFloat(words[0], 64)
			last, _ := strconv.ParseFloat(words[1], 64)
			reach := map[bool]float64{false: 0.1}[strings.Contains(day, "locked")]
			price := func(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }
			text += strings.Join([]string{
				time.Date(2024, 1, 8+i+i/5*2, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), price(open), price(max(open, last) + reach), price(min(open, last) - reach), price(last),
				map[bool]string{false: "100000000", true: "200000000"}[strings.Contains(day, "!")],
			}, ",") + "\n"
		}
	}
	s, err := data.Load(write(t, t.TempDir()+"/"+symbol+".csv", text), data.Options{Market: "cn-stock"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const flagged = "volume > 150000000"

func studied(t *testing.T, in StudyInput, sets ...string) *StudyResult {
	t.Helper()
	in.Spec = specFor(t, "", append([]string{"market.preset=cn-stock", "execution.latency=0 bars"}, sets...)...)
	r, err := Study(t.Context(), in)
	if err != nil || r.Failed != nil {
		t.Fatal(err, r)
	}
	return r
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAStudyFollowsWhatCouldBeHad(t *testing.T) {
	market := data.Of(
		quoted(t, "sh600001", "10 10 !", "10 10.5", "10.5 11", "11 11 !", "11 11"), // +10%; the second's horizon is past the end
		quoted(t, "sh600002", "10 10 !", "10 9.2"),                                 // dies, at -8%
		quoted(t, "sh600003", "10 10 !", "10 10", "-", "-", "9.5 9.5"),             // resumes, at -5%
		quoted(t, "sh600004", "10 10 !", "11 11 locked", "12 12", "12 12", "12 12"),
		quoted(t, "sh600005", "10 10 !", "-", "10 10.9", "11 11", "11 11"),
		quoted(t, "sh600006", "10 10 !", "10 10", "5 5", "5 5", "5 5"), // an unknown ex-rights day
		quoted(t, "sh600007", "10 10", "10 10", "10 10.7", "10.7 10.7", "10.7 10.7"),
	)
	r := studied(t, StudyInput{Source: market, Rule: flagged, Horizons: []int{2}})
	w := r.Rows[0]
	if w.Kind != KindRule || w.Count != 3 || !math.IsNaN(w.Low) || w.StandsOut() {
		t.Fatalf("got %+v", w)
	}
	near(t, "mean", w.Mean, (0.10-0.08-0.05)/3)
	near(t, "excess", w.Excess, -0.01-(0.10-0.08-0.05+0.07)/4)
	near(t, "median", w.Median, -0.05)
	near(t, "wins", w.WinRate, 1.0/3)
	near(t, "best", w.Best, (0.11+0.01+0.01)/3)
	near(t, "worst", w.Worst, (-0.01-0.09-0.06)/3)
	text, _ := json.Marshal(r)
	for _, want := range []string{`"low":null`, "2 of them had no entry", "1 signal is left out", "no-dead-stocks"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s in %s", want, text)
		}
	}
}

func TestOneSymbolIsComparedWithItself(t *testing.T) {
	s := quoted(t, "sh600001", "10 10 !", "10 10.5", "10 9.8", "10 10 !", "10 9.5")
	in := StudyInput{Source: data.Of(s), Rule: flagged, Horizons: []int{2}}
	w := studied(t, in).Rows[0]
	near(t, "excess", w.Excess, -0.02-(-0.02+0-0.05)/3)
	s.Delisted = january(12)
	near(t, "with its last loss", studied(t, in).Rows[0].Mean, (-0.02-0.05)/2)
}

func TestOnlyMembersAreStudiedAndComparedWith(t *testing.T) {
	market := data.Of(quoted(t, "sh600001", "10 10 !", "10 10.4"), quoted(t, "sh600002", "10 10", "10 10.2"), quoted(t, "sh600003", "10 10 !", "10 9.1"))
	members := write(t, t.TempDir()+"/members.csv", "symbol,from,to\nsh600001,2020-01-01,\nsh600002,2020-01-01,\n")
	w := studied(t, StudyInput{Source: market, Rule: flagged, Horizons: []int{1}}, "market.members="+spec.Quote(members)).Rows[0]
	near(t, "excess", w.Excess, 0.04-0.03)
}

// wild returns a synthetic share that often opens at a limit.
func wild(t *testing.T, period data.Period, volatility float64) *data.Series {
	s, err := data.Synth(data.SynthOptions{Bars: 1500, Seed: 4, Market: "cn-stock", Symbol: "sh600001", Period: period, Volatility: volatility, Reversion: 0.01})
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range s.Open {
		s.Open[i] = [...]float64{s.Open[i], s.High[i], s.Low[i]}[rng.IntN(3)]
	}
	return s
}

func TestEveryEntryIsTheAccounts(t *testing.T) {
	for _, s := range []*data.Series{wild(t, data.Day, 0.06), wild(t, 30*data.Minute, 0.03)} {
		for _, latency := range []string{"0 bars", "2 bars", "90s"} {
			c := specFor(t, "", "market.preset=cn-stock", "execution.latency="+latency).Trading()
			terms, _ := termsOf(c, s)
			runner, _ := entryRunner(c)
			o, refused := &observed{Series: s}, 0
			if err := o.enter(c, &clerk{terms: terms}); err != nil {
				t.Fatal(err)
			}
			for bar := 20; bar < s.Len(); bar++ {
				for side, action := range []backtest.Action{backtest.Buy, backtest.Short} {
					want, _ := tryEntry(runner, s, backtest.NewSignal(s, bar, action))
					if got := o.entry(uint8(side), bar); got.Bar != want.Bar || got.Refused != want.Refused || math.Abs(got.Price-want.Price) > 1e-6 {
						t.Fatalf("%v, %s, bar %d: got %v, want %v", s.Period, latency, bar, got, want)
					}
					if want.Refused != backtest.NoReason {
						refused++
					}
				}
			}
			if refused < 10 && latency != "90s" {
				t.Errorf("only %d orders were refused", refused)
			}
		}
	}
}

func TestAStudyAgreesWithTheLabels(t *testing.T) {
	s := wild(t, data.Day, 0.04)
	features, labels := featuresOf(t, FeatureInput{Spec: specFor(t, "", "market.preset=cn-stock", "execution.latency=0 bars"), Source: data.Of(s), Horizons: []int{5}, Extra: []string{"above=close>ma(20)"}})
	returns, charts := map[string]*sum{}, map[string]*sum{}
	add := func(sums map[string]*sum, row map[string]string, x float64) {
		for _, key := range []string{row["kind"] + " all", row["kind"] + " " + row["above"]} {
			if sums[key] == nil {
				sums[key] = new(sum)
			}
			sums[key].add(x)
		}
	}
	for i, row := range features {
		if x, err := strconv.ParseFloat(labels[i]["return_5"], 64); err == nil {
			add(returns, row, x)
		}
		seen, _ := strconv.Atoi(row["bar"])
		lag, _ := strconv.Atoi(row["lag"])
		if price, _ := strconv.ParseFloat(row["void_price"], 64); labels[i]["withdrawn"] != "true" && seen-lag+5 < s.Len() {
			add(charts, row, s.Close[seen-lag+5]/price-1)
		}
	}
	rows := studied(t, StudyInput{Source: data.Of(s), Horizons: []int{5}, By: "close > ma(20)"}).Rows
	for _, w := range rows {
		if key := w.Kind + " " + w.Group; w.Count > 0 {
			near(t, key, float64(w.Count), float64(returns[key].count))
			near(t, key, w.Mean, returns[key].mean())
			if w.ChartCount > 0 {
				near(t, key+" on the chart", w.ChartMean, charts[key].mean())
			}
		}
	}
	if len(rows) < 18 {
		t.Errorf("only %d rows", len(rows))
	}
	rule := studied(t, StudyInput{Source: data.Of(s), Horizons: []int{5}, Rule: "buy2"}).Rows[0]
	near(t, "a rule", rule.Mean, returns["buy2 all"].mean())
	near(t, "a rule on the chart", rule.ChartMean, charts["buy2 all"].mean())
}

type looks []string

func (l *looks) RecordLook(_ context.Context, _ *spec.Spec, _ []data.Info, name string) (int, error) {
	*l = append(*l, name)
	return len(*l), nil
}

func TestAnInSampleStudySeesNothingLater(t *testing.T) {
	s, told := wild(t, data.Day, 0.02), new(looks)
	rowsOf := func(r *StudyResult) string {
		var text strings.Builder
		if err := r.WriteCSV(&text); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	want := rowsOf(studied(t, StudyInput{Source: data.Of(s.Slice(0, 1050)), Ledger: told}, "validation.out_of_sample=none"))
	for _, split := range []string{"30%", s.FormatTime(s.Time[1050])} {
		if got := rowsOf(studied(t, StudyInput{Source: data.Of(s), InSample: true, Ledger: told}, "validation.out_of_sample="+split)); got != want || len(*told) > 0 {
			t.Errorf("at %s, after the looks %v:\n got %s\nwant %s", split, *told, got, want)
		}
	}
	if r := studied(t, StudyInput{Source: data.Of(s), Rule: "buy3", By: "year", Ledger: told}, "validation.out_of_sample=30%"); r.Looks != 1 || (*told)[0] != "study buy3 [1 5 20] by year" {
		t.Errorf("the looks are %v", *told)
	}
}
