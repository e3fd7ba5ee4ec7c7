package paper

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// This file gathers a feed of many symbols into a market, which is traded whenever the feed pauses.

// settleTime is the pause after which the bars that have come are taken to be all, for now.
const settleTime = time.Second

// gathering is every bar of a journal's feed.
type gathering struct {
	header  *header
	bars    map[string]*strand // by market.Key
	fresh   bool               // some have not been offered to the account
	grew    time.Time
	earlier data.EarlierDays
}

type strand struct {
	symbol string
	data.Columns
}

func readGathering(j *journal.Journal, h *header) (*gathering, error) {
	g := &gathering{header: h, bars: map[string]*strand{}}
	symbols, err := j.Symbols()
	for i := 0; i < len(symbols) && err == nil; i++ {
		s := g.strand(symbols[i])
		err = j.EachBar(symbols[i], math.MinInt64, func(b journal.Bar) error {
			if s.Append(&b.Bar); h.Factored {
				s.Factor, s.Dividend, s.Shares = append(s.Factor, b.Factor), append(s.Dividend, b.Dividend), append(s.Shares, b.Shares)
			}
			return nil
		})
	}
	return g, err
}

func (g *gathering) strand(symbol string) *strand {
	symbol = cmp.Or(symbol, g.header.Session.Symbol)
	key := market.Key(symbol)
	if g.bars[key] == nil {
		g.bars[key] = &strand{symbol: symbol}
	}
	return g.bars[key]
}

// source returns the bars as a market.
func (g *gathering) source(s *spec.Spec) (*data.Source, error) {
	var all []*data.Series
	for _, one := range g.bars {
		if one.Len() == 0 {
			continue
		}
		info, options, err := g.header.describeSymbol(s, one.symbol)
		if err != nil {
			return nil, err
		}
		series, err := data.New(info, one.Slice(0, one.Len()))
		if options.Levels = s.Levels; err == nil && info.Earlier == nil && !g.header.Factored {
			series.Earlier, err = g.earlier.Before(series, options)
		}
		if err == nil && !g.header.Factored {
			series, err = data.Adjust(series, options)
		}
		if err != nil {
			return nil, s.Locate(err)
		}
		all = append(all, series)
	}
	return data.OfMarket(s.DataOptions(), all...), nil
}

// startGathering begins a journal of a feed of many symbols.
func (r *pass) startGathering(sample *data.Series) error {
	sample.TradeFrom = r.Spec.DataOptions().TradeFrom(&sample.Info)
	h, err := newHeader(&r.Input, sample)
	if err != nil {
		return err
	}
	h.Gathered = true
	if err := r.start(h, sample); err != nil {
		return err
	}
	return r.gather()
}

// widen turns a journal of one symbol's feed into a portfolio's, which goes on with the same account.
func (r *pass) widen(newcomer *data.Update) (err error) {
	if err := r.Flush(); err != nil {
		return err
	}
	d := r.desk
	d.moveAnchors()
	if r.account, err = json.Marshal(d.Account); err != nil {
		return err
	}
	// With no account nothing is committed, until the market has been taken up.
	r.stored, d.Account, d.chart, d.header.Gathered = r.Status(), nil, nil, true
	if r.memory.Checkpoint != nil && newcomer.Time == d.Time {
		err = r.rewind([]string{newcomer.Symbol})
	}
	return cmp.Or(err, r.name(headerName, d.header), r.gather())
}

// expectOthers keeps a checkpoint before a lone symbol's bar, since the next line may bring another's of the same time.
func (r *pass) expectOthers(u *data.Update) error {
	if d := r.desk; d.header.MayGather && u.Symbol != "" {
		d.moveAnchors()
		return r.setCheckpoint()
	}
	return nil
}

func (r *pass) gather() (err error) {
	if r.gathered, err = readGathering(r.journal, r.desk.header); err == nil {
		r.gathered.fresh, r.gathered.grew = r.Bars() > 0, time.Now()
	}
	return err
}

// collect keeps a line's bar, or checks it against the one that was kept.
func (r *pass) collect(u *data.Update) error {
	g := r.gathered
	if u.Symbol == "" && g.header.Session.Symbol == "" {
		return lineError{msg.Errorf("this bar has no symbol, which every line of a portfolio's feed needs")}
	}
	if !u.Closed {
		return nil
	}
	s, when := g.strand(u.Symbol), func() string { return u.Symbol + " " + r.desk.info.FormatTime(u.Time) }
	if n := s.Len(); n == 0 || u.Time > s.Time[n-1] {
		r.report(repairAlarm, u)
		kept := journal.Bar{Symbol: s.symbol, Number: n, Bar: u.Bar}
		if kept.Factor, kept.Dividend, kept.Shares = 1, 0, 0; s.symbol == g.header.Session.Symbol {
			kept.Symbol = ownSymbol
		}
		s.Append(&kept.Bar)
		r.batch.Bars = append(r.batch.Bars, kept)
		g.fresh, g.grew, r.heard, r.alarmed = true, time.Now(), r.Now(), false
		return nil
	}
	at, found := s.Search(u.Time)
	if !found {
		r.notice(lineAlarm, u.Line, msg.New("the bar of %s came after that of %s, too late to be traded, and is left out; a feed must run from old to new, as \"chanlun data convert\" writes it", when(), r.desk.info.FormatTime(s.Time[s.Len()-1])))
	} else if change := (journal.Bar{Bar: s.Bar(at)}).Compare(u.Bar); change != nil {
		return errChangedPast(msg.New("the %s of %s was %v and is now %v", change.Column, when(), change.Was, change.Now))
	}
	return nil
}

// tradeGathered trades what has come.
func (r *pass) tradeGathered(ctx context.Context) error {
	g := r.gathered
	if !g.fresh {
		return nil
	}
	g.fresh = false
	source, err := g.source(r.Spec)
	if err == nil {
		err = r.tradeMarket(ctx, source)
	}
	return cmp.Or(err, r.Flush())
}
