package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chanlun-go/chanlun/pkg/paper"
)

// evening is a journal that has fallen out of its range and come back, with a name that is also markup and a formula.
func evening(t *testing.T) *paper.Report {
	const stored = `{"last_time":"2024-01-04","equity":950000,"cash":1234.5,
"orders":[
 {"id":"s-7","symbol":"600001","name":"*ST甲","side":"sell","effect":"close","type":"market","quantity":1000,"filled":300,"purpose":"stop","reason":"limit-down","close":4,"limit_down":3.8,"limit_up":4.2},
 {"id":"s-8","symbol":"000002","name":"=<b>乙","side":"buy","effect":"open","type":"limit","price":9.9,"quantity":2000,"filled":0,"purpose":"entry","reason":"buy3","kind":"buy3","rank":5,"withdrawn":0.594,"close":10,"stop":9.1,"limit_down":9,"limit_up":11}],
"positions":[{"symbol":"600001","name":"*ST甲","side":"long","quantity":700,"entry_price":5,"last_time":"2024-01-03","close":4,"unrealised":-700,"return":-0.2,"stop":4.6}],
"fills":[{"time":"2024-01-03","symbol":"600001","side":"buy","quantity":1000,"price":5,"purpose":"entry"},{"time":"2024-01-04","symbol":"600001","side":"sell","quantity":300,"price":4,"purpose":"stop"}],
"record":{"place":"below","left":"2024-01-03","return":-0.05,"backtest":{"days":1000},"days":[
 {"time":"2024-01-02","low":-0.1,"high":0.1},{"time":"2024-01-03","return":-0.2,"low":-0.11,"high":0.11},{"time":"2024-01-04","return":-0.05,"low":-0.12,"high":0.12}]}}`
	r := &paper.Report{Lang: "en"}
	if err := json.Unmarshal([]byte(stored), r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAJournalsMessage(t *testing.T) {
	r := evening(t)
	m := JournalMessage(r)
	want := `Equity is 950,000.00, with 1,234.50 in cash.
The return over 3 days is -5.00%, where the backtest led one to expect -12.0% to +12.0%. On 2024-01-03 it fell below the range: the strategy has done worse than ordinary bad luck explains. Do not rely on the backtest until you know why.

Orders for the next open: 2
sell 600001 *ST甲 × 700, stop loss (held up: the price was at limit-down), close 4.00, limits 3.80–4.20
buy 000002 =<b>乙 × 2,000, limit 9.90, buy3, close 10.00, stop 9.10, limits 9.00–11.00, 59.4% of its kind are withdrawn

The day's fills: 1
sell 600001 × 300 at 4.00 (stop loss)

Positions: 1
600001 *ST甲 × 700, -20.0%, close 4.00, stop 4.60, no bar since 2024-01-03`
	if diff := cmp.Diff(want, strings.Join(m.Lines, "\n")); diff != "" || strings.Contains(string(m.Result), `"days":[`) || len(r.Record.Days) != 3 {
		t.Errorf("%s\n%s", m.Result, diff)
	}
	if r.Lang = "zh"; JournalMessage(r).Key != m.Key {
		t.Error("another language made another message")
	}
	if r.Orders = r.Orders[:1]; JournalMessage(r).Key == m.Key {
		t.Error("other orders made the same message")
	}
}

func TestAJournalsFiles(t *testing.T) {
	dir := t.TempDir()
	if err := Save(dir, evening(t)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"orders.csv": "600001,*ST甲,sell,close,700,market,,4,3.8,4.2,,limit-down,stop,,,false,0,2024-01-04,s-7\n" +
			"000002,'=<b>乙,buy,open,2000,limit,9.9,10,9,11,9.1,buy3,entry,5,0.594,false,0,2024-01-04,s-8\n",
		"report.html": "000002 =&lt;b&gt;乙",
		"report.md":   "The record fell below the backtest",
		"equity.svg":  "Left the range",
	} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %q: %v\n%.600s", name, want, err, got)
		}
	}
}
