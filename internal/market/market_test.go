package market

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/exact"
)

func TestIdentify(t *testing.T) {
	for want, names := range map[string]string{
		"cn-stock main sh":          "600000 600000.SH sh600000 SH#600000 sh.600000 600000.XSHG 600000.SS SSE:600000 '600000 sh600000_1d_raw tdx_daily_qfq_601009 浦发银行600000",
		"cn-stock main sz":          "000001.SZ sz000001_1m_factor 002415",
		"cn-stock main sz guessed":  "000001",
		"cn-stock main sh guessed":  "bars 20240304 113050",
		"cn-stock chinext sz":       "300750 SZSE.301001",
		"cn-stock star sh":          "688001.SH",
		"cn-stock bse bj":           "830799.BJ 920002 bj430047",
		"cn-stock index sh":         "000001.SH sse000001_1m_tdx 999999 000300.XSHG",
		"cn-stock index sz":         "399006",
		"cn-stock etf sz":           "159915",
		"cn-etf etf sh":             "510300 fund",
		"cn-etf etf-star sh":        "588000",
		"cn-future IF ":             "IF2403 if cffex_if_5m CFFEX.IF.HOT_m5",
		"cn-future rb ":             "rb2410 SHFE.rb.HOT RBL9 KQ.m@SHFE.rb multicharts_5m_rb",
		"cn-future m ":              "m2409 DCE.m2409",
		"cn-future future  guessed": "MA409 ag2406_m5 bars_5m copper_m5",
	} {
		preset, _, _ := strings.Cut(want, " ")
		for name := range strings.FieldsSeq(names) {
			for _, found := range []Instrument{Identify(preset, "", name, ""), Identify(preset, "", "", "data/"+name+".csv")} {
				got := fmt.Sprint(preset, " ", found.Class, " ", found.Exchange)
				if found.Guessed {
					got += " guessed"
				}
				if got != want {
					t.Errorf("%s is %q, want %q", name, got, want)
				}
			}
		}
	}
	if got := Identify("cn-stock", "star", "bars", ""); got.Class != "star" || got.Guessed {
		t.Errorf("a stated board gave %+v", got)
	}
	if !Identify("plain", "", "sse000001_1d", "").Index || Identify("plain", "", "000001", "").Stock {
		t.Error("in the plain market only a stated exchange tells an index or a stock")
	}
}

func TestBands(t *testing.T) {
	for _, c := range []struct {
		class, date, reference string
		st                     bool
		age                    int
		want                   string
	}{
		{"main", "2024-03-04", "10.05", false, 0, "9.05 11.06"},
		{"main", "2024-03-04", "4.35", false, 0, "3.92 4.79"},
		{"main", "2024-03-04", "0.04", false, 0, "0.03 0.05"},
		{"bse", "2024-03-04", "84.63", false, 0, "59.25 110.01"},
		{"main", "2026-07-03", "10", true, 0, "9.5 10.5"},
		{"main", "2026-07-06", "10", true, 0, "9 11"},
		{"chinext", "2020-08-21", "10", false, 0, "9 11"},
		{"chinext", "2020-08-24", "10", true, 0, "8 12"},
		{"main", "2015-06-01", "10", false, 1, "6.4 14.4"},
		{"main", "1996-12-13", "10", false, 0, ""},
		{"star", "2024-03-04", "10", false, 5, ""},
		{"star", "2024-03-04", "10", false, 6, "8 12"},
		{"etf", "2024-03-04", "3.555", false, 0, "3.2 3.911"},
		{"index", "2024-03-04", "3000", false, 0, ""},
	} {
		rules, got := For(Instrument{Class: c.class}), ""
		if limit := rules.Limits.On(row{"date": c.date}.day("date", Always)); limit != nil {
			if down, up, ok := limit.Band(exact.MustParse(c.reference), rules.Tick, c.st, c.age); ok {
				got = fmt.Sprint(down, " ", up)
			}
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func inOrder[T any](t *testing.T, histories map[string]Dated[T]) {
	for class, history := range histories {
		if !slices.IsSortedFunc(history, func(a, b Since[T]) int { return int(a.From) - int(b.From) }) {
			t.Errorf("the rows of %s are out of order", class)
		}
		if _, known := tables().instruments[class]; !known && exchanges[class] == "" {
			t.Errorf("%s is not a class", class)
		}
	}
}

func TestTablesAreInOrder(t *testing.T) {
	inOrder(t, tables().commissions)
	inOrder(t, tables().duties)
	inOrder(t, tables().transfers)
	inOrder(t, tables().limits)
	for class, history := range tables().commissions {
		if history[0].From != Always {
			t.Errorf("%s has no commission before its first date", class)
		}
	}
}
