package paper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
)

// These bound the bars that a restart replays, and those that wait for a commit, which a broker is shown
// again after a crash.
const saveChartEvery, brokeredSaveChartEvery = 4096, 128

// A chart larger than this is saved that much more rarely, or one that never settles would make each bar
// cost more than the last.
const usualChartBytes = 256 << 10

// Trader is [Run] for a program that has one symbol's bars one at a time, and ignores Input's Feed and Source. It
// is not safe for concurrent use.
type Trader struct {
	Input
	lang    msg.Lang
	journal *journal.Journal
	desk    *desk // nil until Start
	link    link
	preview previewer

	// These are for a journal that follows a market. Until it has one, stored and account are as they were read.
	memory  memory
	stored  *Status
	account []byte
	rewound bool // to the checkpoint, since then

	batch   journal.Batch // what the next commit will record
	printed []byte        // the lines that wait for it
	seq     int64
	saved   int   // how many bars the saved chart covers
	size    int   // of that chart, in bytes
	failure error // of a bar, a commit or a write, after which nothing more is done
}

var sessionName = regexp.MustCompile(`^[\w-]{0,64}$`)

// Open locks the journal, checks that c may go on with it, and restores its state.
func Open(c Input) (_ *Trader, err error) {
	switch {
	case c.Spec.Market.TradeOn != "":
		return nil, c.Spec.Locate(setting.Invalid("market.trade_on", "paper trading reads one feed, so it cannot take signals from one series and trade another; remove the key"))
	case !sessionName.MatchString(c.Session):
		return nil, msg.Errorf("%q cannot name a session; use up to 64 letters, digits, hyphens and underscores", c.Session)
	case (c.Strategy == nil) != (c.Name == ""):
		return nil, msg.Errorf("a strategy in Go and its Name go together, so that a journal can tell it from others")
	case c.Strategy == nil && c.Spec.CheckOverriddenParams() != nil:
		return nil, c.Spec.CheckOverriddenParams()
	case c.Dir == "":
		return nil, msg.Errorf("the journal needs a folder")
	case c.Broker != nil && c.Identity.Name == "":
		return nil, msg.Errorf("the gateway gives no name for itself")
	}
	c.Lang = cmp.Or(c.Lang, c.Spec.Lang)
	t, access := &Trader{Input: c, lang: msg.Lang(c.Lang)}, journal.Write
	if c.Now == nil {
		t.Now = time.Now
	}
	if c.Scratch {
		access = journal.Scratch
	}
	if t.journal, err = journal.Open(c.Dir, access); err != nil {
		return nil, err
	}
	if err := t.load(); err != nil {
		t.Abandon()
		return nil, err
	}
	return t, nil
}

// Bars returns the number of bars taken since the journal began.
func (t *Trader) Bars() int {
	if t.desk == nil {
		return 0
	}
	return t.desk.Bars
}

// Status returns the desk as it stands, or nil before the first bar.
func (t *Trader) Status() *Status {
	if t.Bars() == 0 || t.desk.Account == nil {
		return t.stored
	}
	return t.desk.status()
}

// Start settles what the bars are from the first few, as the feed gives them. It does nothing to a journal
// that has bars. None of the sample is taken.
func (t *Trader) Start(sample *data.Series) error {
	if t.desk != nil {
		return nil
	}
	reading, named := t.Spec.DataOptions(), sample.Symbol
	if sample.File != reading.Path { // a feed with no name of its own borrows that one
		named = market.SymbolFromName(sample.File)
	}
	if err := cmp.Or(reading.CheckFit(sample, sample.Symbol), reading.CheckFit(sample, named)); err != nil {
		return t.Spec.Locate(err)
	}
	reading.Levels = t.Spec.Levels
	sample, err := data.ForStream(sample, reading)
	if err != nil {
		return t.Spec.Locate(err)
	}
	h, err := newHeader(&t.Input, sample)
	if err != nil {
		return err
	}
	return t.start(h, sample)
}

// start begins a journal.
func (t *Trader) start(h *header, sample *data.Series) error {
	d, err := newDesk(&t.Input, h)
	if err == nil && d.chart != nil {
		err = d.chart.recorder.Check(sample)
	}
	if err != nil {
		return t.Spec.Locate(err)
	}
	t.desk, d.emit = d, t.record
	t.record(&startLine{Heading{Event: EventStart, Time: sample.FormatTime(sample.Time[0])}, 1, d.info.Symbol, d.info.Period.String(), h.Session.Name, h.Broker.Name})
	return t.name(headerName, h)
}

// Push takes the next closed bar, as the feed gives it. Its lines are printed by the next commit.
func (t *Trader) Push(ctx context.Context, bar data.Bar) error {
	if t.desk == nil {
		return msg.Errorf("a new journal must be started before it takes a bar")
	} else if t.desk.chart == nil {
		return t.errOtherSort()
	}
	if err := t.Resume(ctx); err != nil {
		return err
	}
	bar.Factor, bar.Dividend, bar.Shares = 1, 0, 0
	d, late := t.desk, t.isLate(bar.Time)
	if err := d.push(bar, late); err != nil {
		t.failure = cmp.Or(t.Flush(), t.Spec.Locate(err))
		return t.failure
	}
	t.batch.Bars = append(t.batch.Bars, journal.Bar{Number: d.Bars - 1, Bar: bar})
	if t.Broker != nil {
		if err := t.drive(ctx); err != nil {
			return err
		}
	}
	if since := (d.Bars - t.saved) / max(1, t.size/usualChartBytes); since >= saveChartEvery || t.Broker != nil && since >= brokeredSaveChartEvery {
		return t.commit(true)
	}
	return t.failure
}

func (t *Trader) errOtherSort() error {
	return msg.Errorf("the journal in %s cannot change between a market (--data) and a feed of lines (a pipe or --follow); give it the sort that it was started with", t.Dir)
}

// isLate reports whether a real market has moved on from a bar, as in history or after an outage: the
// next one has closed.
func (t *Trader) isLate(stamp int64) bool {
	return t.Broker != nil && !t.Identity.Simulated && t.Now().UnixMilli() >= t.desk.info.Closes(t.desk.info.Next(stamp))
}

// record numbers a line, and keeps it for the journal.
func (t *Trader) record(l line) {
	t.seq++
	l.heading().Seq = t.seq
	t.batch.Events = append(t.batch.Events, journal.Event{Seq: t.seq, Kind: l.heading().Event, Line: t.print(l)})
}

// print queues a line behind those that wait for a commit.
func (t *Trader) print(l line) []byte {
	text, err := json.Marshal(l)
	if t.failure = cmp.Or(t.failure, err); t.Out != nil {
		t.printed = append(append(t.printed, text...), '\n')
	}
	if alarm, ok := l.(*alarmLine); ok && t.Warn != nil {
		t.Warn(alarm.Text)
	}
	return text
}

func (t *Trader) name(name string, value any) (err error) {
	if t.batch.Named == nil {
		t.batch.Named = map[string][]byte{}
	}
	t.batch.Named[name], err = json.Marshal(value)
	return err
}

// Flush commits what has happened, and then prints it.
func (t *Trader) Flush() error { return t.commit(false) }

func (t *Trader) commit(withChart bool) error {
	if t.failure != nil {
		return t.failure
	}
	if t.Bars() > 0 && t.desk.Account != nil && (withChart || t.desk.changed || len(t.batch.Events) > 0) {
		if err := t.write(withChart); err != nil {
			t.failure = msg.Errorf("trading has stopped, because it could not be recorded: %w", err)
			return t.failure
		}
	}
	if len(t.printed) > 0 && (t.Bars() > 0 || len(t.batch.Events) == 0) {
		_, t.failure = t.Out.Write(t.printed)
		t.printed = t.printed[:0]
	}
	return t.failure
}

func (t *Trader) write(withChart bool) error {
	d := t.desk
	err := cmp.Or(t.name(statusName, d.status()), t.name(deskName, &d.deskState))
	if err == nil && withChart && d.chart != nil {
		if t.saved = d.Bars; d.chart.cached {
			t.batch.Named[chartName], err = d.chart.save()
			t.size = len(t.batch.Named[chartName])
		}
	}
	if err != nil {
		return err
	}
	err = t.journal.Commit(&t.batch)
	t.batch, d.changed = journal.Batch{Bars: t.batch.Bars[:0], Events: t.batch.Events[:0]}, false
	return err
}

// Close commits, with the chart if no bar is half done, and releases the journal.
func (t *Trader) Close() error {
	var err error
	if t.failure == nil {
		err = t.commit(t.Bars() > t.saved && t.desk.chart != nil && t.desk.stage() == backtest.BetweenBars)
	}
	return errors.Join(err, t.journal.Close())
}

// Abandon releases the journal and commits nothing more, as the death of the process would.
func (t *Trader) Abandon() { _ = t.journal.Close() }
