package data

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// This file applies data.from and data.to.

// bound is one end of the span: a whole trading day, or a moment.
type bound struct {
	ms         int64
	wall, date bool
}

func parseBound(text string) (b bound, ok bool) {
	if text == "" {
		return b, false
	}
	_, isDay := literal.ParseDay(text)
	b.ms, b.wall, ok = literal.ParseTime(text)
	b.date = b.wall && b.ms%zone.Day == 0 && !strings.Contains(text, ":")
	return b, ok && isDay
}

func (b bound) instant(info *Info) int64 {
	if b.wall {
		return zone.Of(cmp.Or(info.Location, time.UTC)).Instant(b.ms)
	}
	return b.ms
}

func (o Options) validateSpan() error {
	from, fromOK := parseBound(o.From)
	to, toOK := parseBound(o.To)
	switch {
	case o.From != "" && !fromOK:
		return setting.Invalid("data.from", "%q is not a time; write 2024-03-04 or 2024-03-04 09:35:00", o.From)
	case o.To != "" && !toOK:
		return setting.Invalid("data.to", "%q is not a time; write 2024-03-04 or 2024-03-04 09:35:00", o.To)
	case fromOK && toOK && zone.FloorDiv(to.ms, zone.Day) < zone.FloorDiv(from.ms, zone.Day):
		return setting.Invalid("data.to", "the period ends on %s, before it starts on %s; swap the dates", o.To, o.From)
	}
	return nil
}

// tradeFrom returns the Info.TradeFrom of some bars.
func (o Options) tradeFrom(info *Info) int64 {
	from, ok := parseBound(o.From)
	if !ok {
		return 0
	}
	t, hours := from.instant(info), info.Calendar.Hours()
	switch {
	case !from.date || !info.Period.Intraday():
		return t
	case hours.Nights: // the day begins on the evening before
		return info.DayOpens(info.FirstStamp(from.ms/zone.Day)) - hours.Lead
	case !hours.Scheduled: // a bar that closes at midnight is the day before's
		return info.FirstStamp(from.ms / zone.Day)
	}
	return t
}

// isPast returns a test of whether the bar stamped t lies beyond data.to, or nil if none can.
func (o Options) isPast(info *Info) func(t int64) bool {
	to, ok := parseBound(o.To)
	if !ok {
		return nil
	}
	end := to.instant(info)
	switch {
	case !to.date:
		return func(t int64) bool { return info.Closes(t) > end }
	case info.Period > Day && info.Label == LabelOpen: // it holds days that its stamp does not show
		return func(t int64) bool { return info.Closes(t) > end+zone.Day }
	}
	return func(t int64) bool { return int64(info.TradingDay(t)) > to.ms/zone.Day }
}

// ErrOutsideSpan is why a symbol has nothing to trade between data.from and data.to. A market goes on without it.
var ErrOutsideSpan = msg.Errorf("there are no bars between data.from and data.to; widen the span")

// bounded returns s without its bars beyond data.to, or the findings about them, and with its TradeFrom.
func (o Options) bounded(s *Series) (*Series, error) {
	if o.From == "" && o.To == "" {
		return s, nil
	}
	n, isPast := s.Len(), o.isPast(&s.Info)
	if isPast != nil {
		n = sort.Search(n, func(i int) bool { return isPast(s.Time[i]) })
	}
	out := s.Slice(0, n)
	if out.TradeFrom = o.tradeFrom(&s.Info); n == 0 || o.From != "" && s.Time[n-1] < out.TradeFrom {
		return nil, &decode.Error{File: s.File, Cause: ErrOutsideSpan}
	}
	if n < s.Len() {
		out.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f Finding) bool { return f.Time > s.Time[n-1] })
	}
	return out, nil
}

// Within returns s cut to o.From and o.To, for a Source that was not opened with them.
func (s *Source) Within(o Options) *Source {
	if o.From == "" && o.To == "" {
		return s
	}
	cut := newSource(s.name, s.facts, Options{From: o.From, To: o.To}, func(report progress) (parts []part) {
		for _, p := range s.list(report) {
			read := p.read
			p.read = func(report progress) ([]*Series, error) {
				all, err := read(report)
				all = slices.Clone(all)
				for i := 0; i < len(all) && err == nil; i++ {
					own := all[i].TradeFrom
					if all[i], err = o.bounded(all[i]); err == nil && own != 0 {
						all[i].TradeFrom = max(all[i].TradeFrom, own)
					}
				}
				return all, err
			}
			parts = append(parts, p)
		}
		return parts
	})
	if cut.files, cut.findings, cut.whole = s.files, s.Findings(), s; s.reopen != nil {
		cut.reopenable(s.opened, func(other Options) (*Source, error) {
			again, err := s.reopen(other)
			if err != nil {
				return nil, err
			}
			return again.Within(o), nil
		})
	}
	return cut
}

// dropLater leaves out the rows beyond data.to before they are judged. Those of adjusted prices stay until
// the quotes are recovered, since forward adjustment is pinned to the last row.
func (c *cleaner) dropLater() {
	t, isPast := c.table, c.options.isPast(&c.series.Info)
	if isPast == nil || t.Values[decode.AdjFactor] != nil || c.options.AdjustmentOf(c.series.Info).Applied() {
		return
	}
	if n := sort.Search(t.Len(), func(i int) bool { return isPast(t.Time[i]) }); n < t.Len() {
		t.Select(rowNumbers(max(n, 1))) // one is left for bounded to refuse
	}
}
