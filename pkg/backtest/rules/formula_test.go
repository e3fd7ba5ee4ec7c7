package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/formula"
)

const turns = `Z:=ZIG(3,N);
	买:50*(Z>REF(Z,1) AND REF(Z,1)<REF(Z,2));
	早:BACKSET(C>REF(C,1)*1.2,3) AND C<16;
	底:BACKSET(LLVBARS(L,5)=2,3);
	贵:MA(C,3)>16;`

func withFormula(t *testing.T, src Source, n float64, levels ...data.Period) backtest.Setup {
	t.Helper()
	r := backtest.DefaultRecording()
	r.Formula, r.Levels = &formula.Source{Name: "f.txt", Text: turns}, levels
	r.Params = map[string]float64{"n": n}
	fresh, err := Compile(src, r)
	if err != nil {
		t.Fatal(err)
	}
	return backtest.Setup{Recording: r, Strategy: func(*data.Series) backtest.Strategy { return fresh() }}
}

func spell(signals []backtest.Signal) string {
	var words []string
	for _, s := range signals {
		words = append(words, fmt.Sprintf("%s %d@%d", s.Action, s.Bar, s.ChartBar))
	}
	return strings.Join(words, ", ")
}

func TestRulesReadAFormulaAsItWasShown(t *testing.T) {
	s := flat(t, "A", 20, 16, 17, 15, 16, 20)
	for rule, want := range map[string][2]string{ // as shown, and on the final chart
		"formula.买":                {"buy 2@2, withdrawn 3@2, buy 4@4", "buy 4@4"},
		"公式.买 == 50 and close > 1": {"buy 2@2, withdrawn 3@2, buy 4@4", "buy 4@4"},
		"formula.买[1]":             {"buy 3@3, buy 5@5", "buy 5@5"},
		"count(formula.买, 3) == 2": {"buy 4@4", ""},
		"formula.z > close":        {"", "buy 1@1, buy 4@4"},
		"formula.早":                {"", "buy 3@3"},
		"appeared.早":               {"buy 5@3", "buy 3@3"},
		"not formula.贵":            {"buy 0@0, buy 1@1, buy 3@3, buy 4@4", "buy 0@0, buy 1@1, buy 3@3, buy 4@4"},
	} {
		setup := withFormula(t, Source{EnterLong: rule}, 10)
		shown, err := setup.Record(s)
		final, _ := setup.RecordFinalChart(s)
		if got := [2]string{spell(shown), spell(final)}; err != nil || got != want {
			t.Errorf("%s gives %q, not %q: %v", rule, got, want, err)
		}
	}
}

func TestAFormulaGivesTheSameSignalsHoweverTheBarsArrive(t *testing.T) {
	s := split(t, 600)
	for _, levels := range [][]data.Period{nil, {3 * s.Period}} {
		setup := withFormula(t, Source{EnterLong: "formula.买 or appeared.底", ExitLong: "formula.贵 and formula.Z < close[1] * 0.98"}, 2, levels...)
		want, err := setup.Record(s)
		if err != nil || !slices.ContainsFunc(want, func(s backtest.Signal) bool { return s.Action == backtest.Withdrawn }) {
			t.Fatalf("nothing was withdrawn: %v", err)
		}
		var got []backtest.Signal
		recorder, _ := backtest.NewRecorder(s.Info, setup.Recording, setup.Strategy(s))
		for bar := range s.Len() {
			if got = append(got, recorder.Push(s.Bar(bar))...); bar%37 == 0 {
				saved, err := recorder.MarshalBinary()
				recorder, _ = backtest.NewRecorder(s.Info, setup.Recording, setup.Strategy(s))
				if failed := recorder.UnmarshalBinary(saved); err != nil || failed != nil {
					t.Fatal(err, failed)
				}
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("levels %v: bar by bar\n%s\nat once\n%s", levels, spell(got), spell(want))
		}
	}
}

func TestTheLimitOnRedrawingCountsTheTriggerLevelsBars(t *testing.T) {
	s := synthetic(t, formula.MaxSweptBars+1)
	for level, refused := range map[data.Period]bool{s.Period: true, data.Hour: false} {
		r := backtest.DefaultRecording()
		r.Formula, r.Levels = &formula.Source{Text: "X:BARSLAST(CURRBARSCOUNT=5)=4;"}, []data.Period{level}
		fresh, err := Compile(Source{EnterLong: "formula.x"}, r)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := (backtest.Setup{Recording: r, Strategy: func(*data.Series) backtest.Strategy { return fresh() }}).Record(s); (err != nil) != refused {
			t.Errorf("%v: %v", level, err)
		}
	}
}
