package paper

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
)

// The first release wrote the journals in testdata/v1, and they are never written again. Each holds a
// position whose exit is on its way. Those that were killed have 60 bars after their checkpoint, and the
// brokered one died in the middle of a bar.

func linesIn(t *testing.T, file string) []string {
	return slices.Collect(strings.Lines(string(must(os.ReadFile("testdata/" + file))(t))))
}

// fixture returns the Input that goes on with a copy of a stored journal, and its status.
func fixture(t *testing.T, name string) (Input, *Status) {
	c := Input{Dir: filepath.Join(t.TempDir(), "journal"), Scratch: true}
	must(0, os.CopyFS(c.Dir, os.DirFS("testdata/"+name)))(t)
	r := must(Read(c.Dir))(t)
	c.Spec = must(r.Spec())(t)
	must(0, r.Close())(t)
	if r.Status.Broker.Simulated { // bring a new simulator to where the old one was
		c = through(t, c, nil)
		twin := c
		twin.Dir = t.TempDir()
		must(trade(t, twin, linesIn(t, "synthetic.csv")[:1+79], false))(t)
	}
	return c, r.Status
}

func opensAs(t *testing.T, c Input, was *Status) {
	t.Helper()
	trader := must(Open(c))(t)
	defer trader.Abandon()
	now := trader.Status()
	if was.Positions == nil { // it was stored before a status told of the next open
		if len(now.Positions) != was.Position.Sign() {
			t.Errorf("%s are held in the positions %+v", was.Position, now.Positions)
		}
		for i, o := range now.Orders {
			o.Symbol = ""
			now.Orders[i] = NextOrder{Order: o.Order, Why: o.Reason.String()}
		}
		now.Positions = nil
	}
	if diff := cmp.Diff(was, now, cmp.Comparer(func(a, b exact.Decimal) bool { return a == b })); diff != "" {
		t.Fatal(diff)
	}
}

func carriesOn(t *testing.T, c Input) {
	t.Helper()
	lines := linesIn(t, "synthetic.csv")
	must(trade(t, c, lines, false))(t)
	want, result := backtestOf(t, c.Spec, lines)
	if got := journalFills(t, c.Dir); !slices.Equal(got, want) || len(want) < 10 || read(t, c.Dir).Status.Equity != result.FinalEquity {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStoredJournalOpensWholeAndCarriesOn(t *testing.T) {
	if *update {
		writeFixture(t)
	}
	for _, name := range []string{"v1/built-in-closed", "v1/built-in-killed", "v1/brokered-closed", "v1/brokered-killed", "v2", "v3"} {
		t.Run(name, func(t *testing.T) {
			c, was := fixture(t, name)
			opensAs(t, c, was) // which migrates it
			opensAs(t, c, was)
			carriesOn(t, c)
		})
	}
}

func TestAReleasedJournalNeedsNoCheckpoint(t *testing.T) {
	c, was := fixture(t, "v1/built-in-killed")
	alter(t, c.Dir, "UPDATE named SET value = x'00' WHERE name = 'checkpoint'")
	opensAs(t, c, was)
	carriesOn(t, c)

	c, _ = fixture(t, "v1/brokered-closed") // but for the reports of an open order, which must not be booked twice
	alter(t, c.Dir, "UPDATE named SET value = x'00' WHERE name = 'checkpoint'")
	_, err := Open(c)
	wantError(t, err, "damaged")
}

// This journal bought more than its bars' volume, paid no tax on a dividend, and compared adjusted prices
// with a number. Today's rules allow none of that.
func TestHistoryStandsUnderNewRules(t *testing.T) {
	c, was := fixture(t, "v1/other-rules")
	lines, history := linesIn(t, "synthetic-dividends.csv"), journalFills(t, c.Dir)
	if today, _ := backtestOf(t, c.Spec, lines); today[0] == history[0] {
		t.Fatal("today's rules give the same fills, so this shows nothing")
	}
	opensAs(t, c, was)
	must(trade(t, c, lines[:1+was.Bars+2], false))(t)
	r := read(t, c.Dir)
	fills := must(r.Fills())(t)[len(history):]
	// The 5,200 shares that it held are now sold at no more than the bars' volume of 3,000.
	if len(fills) != 2 || fills[0].Quantity.String() != "3000" || fills[1].Quantity.String() != "2200" || !slices.Equal(journalFills(t, c.Dir)[:len(history)], history) {
		t.Fatalf("the new fills are %+v", fills)
	}
	cash := was.Cash
	for _, f := range fills {
		cash = cash.Add(f.Quantity.Mul(f.Price)).Sub(f.Fees)
	}
	if r.Status.Equity != cash || r.Status.Trades != was.Trades+1 {
		t.Errorf("the account is %+v, and its cash should be %s", r.Status, cash)
	}
}

// A kill leaves the database as it was, and some part of the log of the transaction.
func TestAKillInAMigrationLosesNothing(t *testing.T) {
	for _, name := range []string{"v1/built-in-killed", "v1/brokered-killed"} {
		c, was := fixture(t, name)
		path := filepath.Join(c.Dir, journal.FileName)
		trader := must(Open(c))(t)
		file, log := must(os.ReadFile(path))(t), must(os.ReadFile(path+"-wal"))(t)
		trader.Abandon()
		const logHeader, frameHeader = 32, 24
		frame, cuts := frameHeader+int(binary.BigEndian.Uint32(log[8:])), 0
		for end := len(log); end >= logHeader; end, cuts = end-frame/2, cuts+1 {
			c.Dir = t.TempDir()
			must(0, os.WriteFile(filepath.Join(c.Dir, journal.FileName), file, 0o600))(t)
			must(0, os.WriteFile(filepath.Join(c.Dir, journal.FileName+"-wal"), log[:end], 0o600))(t)
			if old := read(t, c.Dir).journal.IsOld(); old != (end < len(log)) {
				t.Fatalf("after %d of %d bytes, the old format is %v", end, len(log), old)
			}
			opensAs(t, c, was)
		}
		if carriesOn(t, c); cuts < 10 {
			t.Errorf("only %d moments were tried", cuts)
		}
	}
}

func TestARefusedJournalIsUntouched(t *testing.T) {
	for _, c := range [][3]string{
		{"v2", "PRAGMA user_version = 4", "format 4"},
		{"v2", `UPDATE named SET value = CAST(json_set(CAST(value AS TEXT), '$.account.format', 3) AS BLOB) WHERE name = 'desk'`, "format 3"},
		{"v3", "PRAGMA user_version = 4", "format 4"},
		{"v1/built-in-killed", "DELETE FROM events WHERE seq = (SELECT max(seq) FROM events WHERE kind = 'fill')", "do not lead to the account"},
	} {
		in, _ := fixture(t, c[0])
		alter(t, in.Dir, c[1])
		before := must(os.ReadFile(filepath.Join(in.Dir, journal.FileName)))(t)
		_, err := trade(t, in, linesIn(t, "synthetic.csv"), false)
		if wantError(t, err, c[2]); !bytes.Equal(before, must(os.ReadFile(filepath.Join(in.Dir, journal.FileName)))(t)) {
			t.Errorf("%s: the journal has changed", c[1])
		}
	}
}

func TestAChartIsRebuiltFromTheBars(t *testing.T) {
	for _, statement := range []string{"DELETE FROM named WHERE name = 'chart'", "UPDATE named SET value = x'0102' WHERE name = 'chart'"} {
		c, _ := fixture(t, "v2")
		alter(t, c.Dir, statement)
		carriesOn(t, c)
	}
}

// An old ex-rights day that is learnt of late moves every factor of a rebuilt chart, and no holding.
func TestARebuiltChartMakesNoExRightsDay(t *testing.T) {
	actions := filepath.Join(t.TempDir(), "actions.csv")
	must(0, os.WriteFile(actions, []byte("date,dividend\n2009-01-06,1\n"), 0o600))(t)
	c, lines := scratch(t, swings(t, "strategy.enter_long=close > 0", "strategy.exit_long=close < 0", "data.actions="+filepath.ToSlash(actions))), linesIn(t, "synthetic.csv")
	must(trade(t, c, lines[:40], false))(t)
	held := read(t, c.Dir).Status.Position
	must(0, os.WriteFile(actions, []byte("date,dividend\n2009-01-06,1\n2010-01-06,1.5\n"), 0o600))(t)
	alter(t, c.Dir, "DELETE FROM named WHERE name = 'chart'")
	out := must(trade(t, c, lines, false))(t)
	trader := must(Open(c))(t)
	defer trader.Abandon()
	if d := trader.desk; d.chart.last.Factor == d.Factor || held.IsZero() || trader.Status().Position != held || strings.Contains(out, string(backtest.ExRights)) {
		t.Errorf("the factors are %v and %v, and %s became %s", d.chart.last.Factor, d.Factor, held, trader.Status().Position)
	}
}
