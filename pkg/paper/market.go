package paper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/broker"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
)

// This file takes the account through the bars that a market has gained since the last run.

// tradeSource trades the Input's Source. Cancelling is not an error.
func (t *Trader) tradeSource(ctx context.Context) error {
	if t.desk != nil && !t.desk.header.Factored {
		return t.errOtherSort()
	}
	if t.desk == nil {
		if err := t.checkSessionIsFree(ctx); err != nil {
			return err
		}
	}
	err := t.tradeMarket(ctx, t.Source)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = nil
	}
	return cmp.Or(t.Flush(), err)
}

func (t *Trader) tradeMarket(ctx context.Context, source *data.Source) error {
	v := &surveyor{Input: &t.Input, since: math.MinInt64, staked: map[string]bool{}, live: true}
	if d := t.desk; t.Bars() > 0 {
		v.since = t.memory.needs(&d.deskState, v.staked)
	}
	m, err := v.survey(ctx, source)
	if err != nil {
		return err
	}
	return t.follow(ctx, m)
}

// follow trades the complete bars of m that the journal has not seen. It does not change m.
func (t *Trader) follow(ctx context.Context, m *survey) error {
	if t.desk == nil {
		if err := t.startOn(m); err != nil {
			return err
		}
	}
	d := t.desk
	err := t.takeUp(m)
	if err == nil {
		err = t.amend()
	}
	if err != nil {
		t.failure = cmp.Or(t.failure, err) // the desk may be half restored
		return err
	}
	if err := t.Resume(ctx); err != nil {
		return err
	}
	before := d.Time
	stamps, doubtful := t.tradable(m)
	if len(stamps) == 0 && d.Bars == 0 {
		return t.errNothingYet(m)
	}
	for _, stamp := range stamps {
		if ctx.Err() != nil {
			break
		}
		if stamp == doubtful && !d.brokered() {
			if err := t.setCheckpoint(); err != nil {
				return err
			}
		}
		if err := t.step(ctx); err != nil {
			return err
		}
		// What is traded after a checkpoint is committed only with the memory of what it was traded on.
		if (stamp < doubtful || d.brokered()) && len(t.batch.Events) >= saveChartEvery {
			if err := t.Flush(); err != nil {
				return err
			}
		}
	}
	t.warnOfData(m, before)
	t.memory.note(m, d.Time)
	d.changed = true
	return cmp.Or(t.name(marketName, &t.memory), ctx.Err())
}

// startOn begins a journal of a Source.
func (t *Trader) startOn(m *survey) error {
	sample := *slices.MinFunc(m.feeds, func(a, b backtest.Feed) int { return cmp.Compare(a.Series.Time[0], b.Series.Time[0]) }).Series
	if len(m.feeds) > 1 {
		sample.Symbol, sample.Earlier = "", nil
	}
	h, err := newHeader(&t.Input, &sample)
	if err != nil {
		return err
	}
	h.Factored = true
	return t.start(h, &sample)
}

func (t *Trader) errNothingYet(m *survey) error {
	if t.memory.waiting != "" {
		return msg.Errorf("nothing can be traded yet, because the bars of %s are not complete", t.memory.waiting)
	}
	stamps := backtest.Stamps(m.feeds)
	return msg.Errorf("the bars end at %s, before the time to trade from; start on their last day to get the orders for the next open", t.desk.info.FormatTime(stamps[len(stamps)-1]))
}

// takeUp gives the desk an account that follows m from where the last one stood.
func (t *Trader) takeUp(m *survey) (err error) {
	d := t.desk
	if err := t.checkMarket(m); err != nil {
		return err
	}
	if d.Account != nil {
		if t.account, err = json.Marshal(d.Account); err != nil {
			return err
		}
	}
	if err := t.reviewPast(m); err != nil {
		return err
	}
	feeds, err := t.feedsOf(m)
	if err != nil {
		return err
	}
	infos := make([]data.Info, len(feeds))
	for i, f := range feeds {
		infos[i] = f.Series.Info
	}
	d.market, d.setup, d.info.Calendar = m, m.setup, infos[0].Calendar
	if d.Account, err = d.newAccount(infos...); err != nil {
		return t.Spec.Locate(err)
	}
	if d.header.Broker.Name == broker.SimulatorName {
		d.Account.CloseDelisted()
	}
	if d.Bars == 0 {
		t.account = nil
	}
	if err := d.Account.Follow(t.account, feeds...); err != nil {
		return t.Spec.Locate(err)
	}
	stored, rewound := t.stored, t.rewound
	switch t.stored, t.account, t.rewound = nil, nil, false; {
	case stored == nil || rewound:
		return nil
	case !d.agreesWith(stored):
		return errUnreadable(deskName, msg.Errorf("it contradicts itself"))
	case stored.Halt != nil:
		return d.resume(stored.Halt)
	}
	return nil
}

// checkMarket refuses bars that are not of the journal's market.
func (t *Trader) checkMarket(m *survey) error {
	h, first := t.desk.header, m.feeds[0].Series
	own := h.Session.Symbol
	_, has := m.find(own)
	switch {
	case first.Period != h.Session.Period:
		return msg.Errorf("the journal in %s trades %s bars, and these are %s; give it the data that it was started with", t.Dir, h.Session.Period, first.Period)
	case own != "" && (!has || len(m.feeds) > 1 && !h.MayGather):
		return msg.Errorf("the journal in %s trades %s alone; give it that symbol, or start another journal", t.Dir, own)
	case len(t.memory.Symbols) > 0 && !slices.ContainsFunc(m.feeds, func(f backtest.Feed) bool { return t.memory.knows(f.Series.Symbol) }):
		return msg.Errorf("the data has none of the symbols of the journal in %s; give it the data that it was started with", t.Dir)
	}
	return nil
}

// feedsOf returns the feeds of m as the account is to have them.
func (t *Trader) feedsOf(m *survey) ([]backtest.Feed, error) {
	d, feeds := t.desk, slices.Clone(m.feeds)
	for symbol, a := range d.Anchors {
		at, found := m.find(symbol)
		var err error
		if found {
			feeds[at], err = a.fit(feeds[at])
		} else {
			feeds = append(feeds, a.standIn(symbol, m))
		}
		if err != nil {
			return nil, err
		}
	}
	from := d.header.firstStamp()
	for i := range feeds {
		feeds[i] = startingAt(feeds[i], from)
		if times := feeds[i].Series.Time; t.Broker != nil && !t.Identity.Simulated {
			feeds[i].Signals = slices.DeleteFunc(slices.Clone(feeds[i].Signals), func(s backtest.Signal) bool {
				return s.Action.IsEntry() && (d.Bars == 0 || times[s.Bar] > d.Time) && t.isLate(times[s.Bar])
			})
		}
	}
	return feeds, nil
}

// startingAt returns f with no trading before a stamp.
func startingAt(f backtest.Feed, from int64) backtest.Feed {
	if from > cmp.Or(f.Series.TradeFrom, math.MinInt64) {
		f.Series = new(*f.Series)
		f.Series.TradeFrom = from
	}
	return f
}

// step trades the bars of the next stamp.
func (t *Trader) step(ctx context.Context) error {
	d := t.desk
	before := d.Time
	stamp, _ := d.Account.Upcoming()
	done, err := d.Account.Step()
	if err != nil {
		t.failure = t.Spec.Locate(err)
		return t.failure
	}
	if d.header.Factored && !d.isPortfolio() {
		t.storeBars(stamp)
	} else {
		d.Bars++
	}
	d.Time, d.Carried = stamp, nil
	if before != 0 {
		d.checkGap(before)
	}
	if d.tellStage(done); t.Broker != nil {
		return t.drive(ctx)
	}
	return t.failure
}

// storeBars journals a lone symbol's bars up to a stamp, so that the journal can be reconciled without them.
func (t *Trader) storeBars(through int64) {
	d, next := t.desk, 0
	s := d.market.feeds[0].Series
	if d.Bars > 0 {
		next = barsThrough(s, d.Time)
	}
	for ; next < s.Len() && s.Time[next] <= through; next++ {
		t.batch.Bars, d.Bars = append(t.batch.Bars, journal.Bar{Number: d.Bars, Bar: s.Bar(next)}), d.Bars+1
	}
}

// tellStage is tell for an account that has reached its next stage. Of a market's signals, it tells those
// of the symbols that are held or ordered.
func (d *desk) tellStage(done backtest.Activity) {
	if d.market == nil {
		d.tell(done, nil)
		return
	}
	closed := d.stage() == backtest.BetweenBars
	for s := range d.Account.Stakes() {
		if closed && s.Bar.Time == d.Time {
			for _, heard := range d.Account.Signals(s) {
				l := &signalLine{Heading: Heading{Event: EventSignal}, signal: d.newSignal(&heard, s.Bar.Factor)}
				l.Symbol, d.Unsaid = d.named(s.Feed), append(d.Unsaid, l)
			}
		}
	}
	d.moveAnchors()
	if d.tell(done, nil); closed && d.info.TradingDay(d.info.Next(d.Time)) != d.info.TradingDay(d.Time) {
		equity, exposure := d.Account.Equity()
		d.say(&Mark{Heading{Event: EventMark}, msg.Round(equity, 13), math.Round(exposure*1e6) / 1e6})
	}
}

// warnOfData tells what is wrong with the market, and with the new bars of what is held or ordered.
func (t *Trader) warnOfData(m *survey, before int64) {
	for _, found := range m.source.Findings() {
		if found.Severity != data.Note {
			t.warn(dataAlarm, 0, found.Detail)
		}
	}
	if m.skipped != nil {
		t.warn(dataAlarm, 0, msg.New("files that were left out: %d; the first: %v", len(m.skipped), m.skipped[0]))
	}
	for s := range t.desk.Account.Stakes() {
		at, found := m.find(s.Info.Symbol)
		if !found {
			t.warn(dataAlarm, 0, msg.New("%s is no longer in the data, and counts as suspended since %s", s.Info.Symbol, s.Info.FormatTime(s.Bar.Time)))
			continue
		}
		for _, f := range m.feeds[at].Series.Findings {
			if f.Severity != data.Note && (f.Time == 0 || f.Time > max(before, s.Entered-1)) {
				t.warn(dataAlarm, 0, msg.New("%v: %v", s.Info.Symbol, f.Detail))
			}
		}
	}
}
