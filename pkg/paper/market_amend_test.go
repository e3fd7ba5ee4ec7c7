package paper

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
)

// oneShare returns a market of one share with a price for each weekday from 2024-03-04, and rows of date, dividend and bonus.
func oneShare(t *testing.T, actions string, prices ...float64) *data.Source {
	dir, bars := t.TempDir(), "time,open,high,low,close,volume\n"
	for i, p := range prices {
		bars += fmt.Sprintf("2024-03-%02d,%[2]v,%[2]v,%[2]v,%[2]v,100000\n", 4+i+i/5*2, p)
	}
	o := data.DefaultOptions()
	o.Market, o.Actions = "cn-stock", filepath.Join(dir, "actions.csv")
	must(0, os.WriteFile(o.Actions, []byte("date,dividend,bonus\n2020-01-06,0.1,\n"+actions), 0o600))(t)
	must(0, os.WriteFile(filepath.Join(dir, "sh600006.csv"), []byte(bars), 0o600))(t)
	return data.Of(must(data.Load(filepath.Join(dir, "sh600006.csv"), o))(t))
}

func wantAccount(t *testing.T, r *Report, want string) {
	t.Helper()
	got := fmt.Sprint(r.Position, " held, ", r.Cash, " in cash")
	for _, o := range r.Orders {
		got += fmt.Sprint(", ", o.Side, " ", o.Quantity)
	}
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// This journal of format 2 bought 1,900 shares, took a dividend of 0.50 as 100 more, and sold 1,000.
func TestSharesThatADividendBoughtAreTakenBack(t *testing.T) {
	in, was := fixture(t, "v2-reinvested")
	opensAs(t, in, was)
	const dividend = "2024-03-06,0.5,\n"
	for range 2 {
		r, _ := evening(t, in, oneShare(t, dividend, 10, 10, 9.5, 9.3, 9.3))
		wantAccount(t, r, "900 held, 91155 in cash, sell 900") // 90,205 + 950
	}
	r, _ := evening(t, in, oneShare(t, dividend, 10, 10, 9.5, 9.3, 9.3, 9.3))
	wantAccount(t, r, "0 held, 99435 in cash") // 900 × 9.30, less a fifth of their 450

	db := must(sql.Open("sqlite", filepath.Join(in.Dir, journal.FileName)))(t)
	defer func() { _ = db.Close() }()
	var version int
	if must(0, db.QueryRow("PRAGMA user_version").Scan(&version))(t); version != 3 {
		t.Errorf("the journal has format %d", version)
	}
}

// The step is one that no inference would get right, and it comes too late for its days to be traded again.
func TestAnExRightsDayLearntLongAfterGivesItsExactParts(t *testing.T) {
	const sets = "market.preset=cn-stock;market.stamp_duty=0;market.transfer_fee=0;account.cash=100000;account.size=1000 shares;" +
		"execution.commission=0;execution.min_commission=0;execution.slippage=0;strategy.enter_long=close > 9.9;strategy.exit_long=close < 0"
	in, prices := scratch(t, swings(t, strings.Split(sets, ";")...)), []float64{10, 10, 9.5, 9.4, 9.4, 9.4}
	for _, days := range []int{4, 5, 6} {
		evening(t, in, oneShare(t, "", prices[:days]...))
	}
	r, _ := evening(t, in, oneShare(t, "2024-03-06,0.025,0.05\n", prices...))
	wantAccount(t, r, "1050 held, 90025 in cash")
	r, _ = evening(t, in, oneShare(t, "2024-03-06,0.5,\n", append(prices, 9.4)...)) // and is then corrected
	wantAccount(t, r, "1000 held, 90500 in cash")
}
