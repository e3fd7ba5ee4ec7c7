package market

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/exact"
)

func TestIdentify(t *testing.T) {
	for want, names := range map[string]string{
		"cn-stock main sh":           "600000 600000.SH sh600000 SH#600000 sh.600000 600000.XSHG 600000.SS SSE:600000 '600000 sh600000_1d_raw tdx_daily_qfq_601009 浦发银行600000 202401_sh600000 202401_600000.SH",
		"cn-stock main sz":           "000001.SZ sz000001_1m_factor 002415",
		"cn-stock main sz guessed":   "000001",
		"cn-stock main sh guessed":   "bars 20240304 202401 bars_240304",
		"cn-stock chinext sz":        "300750 SZSE.301001",
		"cn-stock star sh":           "688001.SH",
		"cn-stock bse bj":            "830799.BJ 920002 bj430047",
		"cn-stock index sh":          "000001.SH sse000001_1m_tdx 999999 000300.XSHG 000300",
		"cn-stock index sz":          "399006",
		"cn-stock etf sz":            "159919 161005",
		"cn-stock etf-chinext sz":    "159915 159949.SZ",
		"cn-etf etf-cross-border sz": "159920 sz159941",
		"cn-etf etf-cross-border sh": "510900 513100 520500",
		"cn-etf etf-bond-gold sz":    "159001 159934 159972 159985",
		"cn-etf main sh":             "600000 sh600000",
		"cn-etf chinext sz":          "300750",
		"cn-etf convertible sh":      "110059 111000 113050.SH sh118000",
		"cn-stock convertible sz":    "123107 127045.SZ sz128035",
		"cn-stock exchangeable sh":   "132018",
		"cn-stock exchangeable sz":   "120002",
		"cn-stock bond sh":           "019547 sh010107 sh122000 127045.SH",
		"cn-stock bond sz":           "sz101213 111000.SZ sz149001",
		"cn-stock repo sh":           "204001 sh204007",
		"cn-stock repo sz":           "131810",
		"cn-stock b-share sh":        "900901",
		"cn-stock b-share sz":        "200011 sz201872",
		"cn-stock other sz":          "600000.SZ sz031005",
		"cn-future IM ":              "IM2409 IML8 IM9999.CCFX",
		"cn-etf etf sh":              "510300 fund",
		"cn-etf etf-star sh":         "588000",
		"cn-future IF ":              "IF2403 if cffex_if_5m CFFEX.IF.HOT_m5",
		"cn-future rb ":              "rb2410 SHFE.rb.HOT RBL9 KQ.m@SHFE.rb multicharts_5m_rb",
		"cn-future m ":               "m2409 DCE.m2409",
		"cn-future future  guessed":  "al0 MA409 ag2406_m5 bars_5m copper_m5",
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
		{"etf-chinext", "2020-08-21", "2", false, 0, "1.8 2.2"},
		{"etf-chinext", "2020-08-24", "2", false, 0, "1.6 2.4"},
		{"convertible", "2022-07-29", "120", false, 0, ""},
		{"convertible", "2022-08-01", "120.123", false, 0, "96.098 144.148"},
		{"convertible", "2022-08-01", "100", false, 1, "56.7 157.3"},
		{"exchangeable", "2024-03-04", "120", false, 0, ""},
		{"IF", "2015-08-24", "3480.2", false, 0, "3132.2 3828.2"},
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
		class, _, _ = strings.Cut(class, ".")
		if _, known := tables().instruments[class]; !known && exchanges[class] == "" && class != "unknown-board" {
			t.Errorf("%s is not a class", class)
		}
	}
}

func TestTablesAreInOrder(t *testing.T) {
	inOrder(t, tables().commissions)
	inOrder(t, tables().duties)
	inOrder(t, tables().transfers)
	inOrder(t, tables().limits)
	inOrder(t, tables().contracts)
	for key, history := range tables().contracts {
		class, _, _ := strings.Cut(key, ".")
		if today := tables().instruments[class]; history[0].From != Always || *history.On(Never) != (Contract{today.Tick, today.Margin}) {
			t.Errorf("the contracts of %s do not run from the beginning to today's", key)
		}
	}
	listed := map[string]bool{}
	for _, r := range slices.Concat(tables().codes[:]...) {
		if _, class := classify(r.exchange, (r.prefix + "999999")[:6]); len(r.prefix) == 6 && (class != r.class || listed[r.prefix]) {
			t.Errorf("%s is listed twice, or hidden by an earlier row", r.prefix)
		}
		listed[r.prefix] = true
	}
	for class, history := range tables().commissions {
		if history[0].From != Always {
			t.Errorf("%s has no commission before its first date", class)
		}
	}
}

func TestKinds(t *testing.T) {
	for want, names := range map[Kind]string{
		Stock: "sh600000 sh689009 sz000001 sz301001 bj920002", Index: "sh000001 sz399006 sh880001 bj899050",
		Fund: "sh510300 sz159915 sh511990", Bond: "sh113011 sz128035 sh132018 sh019547", Repo: "sh204001 sz131810",
		BShare: "sh900901 sz200011", Other: "sh580026 sh730001",
	} {
		for name := range strings.FieldsSeq(names) {
			for _, preset := range []string{"cn-stock", "cn-etf", "plain"} {
				if got := Identify(preset, "", name, "").Kind; got != want {
					t.Errorf("%s under %s is a %s, want %s", name, preset, got, want)
				}
			}
		}
	}
	if got := Identify("cn-future", "", "ag2406", "").Kind; got != Future {
		t.Errorf("silver is a %s", got)
	}
}

func TestTheStocksOfARealMarket(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("CHANLUN_MARKET"), "tdx/vipdoc/*/lday/*.day"))
	if len(files) == 0 {
		t.Skip("CHANLUN_MARKET does not name the TongDaXin market")
	}
	counts := map[Kind]int{}
	for _, file := range files {
		counts[Identify("cn-stock", "", "", file).Kind]++
	}
	if want := (map[Kind]int{Stock: 4482, Index: 6, Fund: 6, Bond: 3, Repo: 2, BShare: 2}); !maps.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}

func TestSameSymbol(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"sh.600000", "600000.XSHG"}: true, {"000001", "sz000001"}: true, {"1", "000001.SZ"}: true, {"BTC/USDT", "btcusdt"}: true,
		{"830799.BJ", "BSE:830799"}: true, {"000001.SH", "000001.SZ"}: false, {"IO2406-C-360000", "IO2409-C-360000"}: false,
	} {
		if SameSymbol(pair[0], pair[1]) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}

func TestProduct(t *testing.T) {
	for name, want := range map[string]string{
		"cu2510": "cu", "SHFE.rb.HOT": "rb", "SRL9": "sr", "AL0": "al", "AL9": "a", "ALL9": "al", "KQ.m@SHFE.au": "au",
		"T2409": "t", "m15_ag05": "ag", "bars_5m": "",
	} {
		if got := Product(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
