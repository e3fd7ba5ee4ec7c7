package data

import (
	"cmp"
	"slices"

	"github.com/chanlun-go/chanlun/internal/barfile"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// gatherTicks makes bars from a table of trades or of order-book snapshots.
func (c *cleaner) gatherTicks() (*Series, error) {
	t, info := c.table, c.series.Info
	c.reportProblems()
	c.dropTimeless()
	c.toInstants()
	if z := barfile.ZoneTable(info.Location); !slices.ContainsFunc(t.Time, func(ms int64) bool { return ms%zone.Day != 0 && z.Wall(ms)%zone.Day != 0 }) {
		return nil, &barfile.Error{File: t.File, Cause: msg.Errorf(
			"it has one price a day, and bars need an open, a high, a low and a close; export those, or name them in data.columns")}
	}
	info.Period = cmp.Or(info.Period, c.options.TickPeriod)
	bars, err := newTickBars(info)
	if err != nil {
		return nil, err
	}
	if bids := t.Values[barfile.Bid]; bids != nil {
		for i, ms := range t.Time {
			_, line := t.Locate(t.Lines.Of(i))
			bars.quote(ms, bids[i], t.Values[barfile.Ask][i], line)
		}
	} else {
		c.addTrades(bars)
	}
	if err := c.faults.err(); err != nil {
		return nil, err
	}
	s, err := bars.series()
	if err != nil {
		return nil, &barfile.Error{File: t.File, Cause: err}
	}
	s.LabelAssumed = false // these stamps are this package's own
	s.Findings = slices.Concat(c.series.Findings, s.Findings, c.faults.findings())
	return s, nil
}

func (c *cleaner) addTrades(bars *tickBars) {
	c.fillVolume()
	t := c.table
	prices, sizes := t.Values[barfile.Price], t.Values[barfile.Volume]
	if isRunningTotal(sizes) {
		for i := len(sizes) - 1; i > 0; i-- {
			if sizes[i] >= sizes[i-1] { // otherwise a new day has begun
				sizes[i] -= sizes[i-1]
			}
		}
		c.series.addFinding(KindLayout, Note, msg.New("the volume is a running total for the day, so each tick's share was taken"))
	}
	for i, ms := range t.Time {
		when := func() string { return Info{Location: c.series.Location}.FormatTime(ms) }
		switch size := sizes[i]; {
		case !isFinite(prices[i]):
			c.note(c.options.missingRule(), i, func() msg.Text { return msg.New("%s has no %s", when(), barfile.Price) })
		case prices[i] == 0:
			c.note(placeholderRow, i, func() msg.Text { return msg.New("%s has a price of %v", when(), 0) })
		case !isFinite(size):
			c.note(c.options.missingVolumeRule(), i, func() msg.Text { return msg.New("%s has no %s", when(), barfile.Volume) })
			bars.trade(ms, prices[i], 0)
		default:
			bars.trade(ms, prices[i], max(size, -size)) // some venues give a sale a negative size
		}
	}
}

// isRunningTotal reports whether sizes nearly always grow, which those of single trades never do.
func isRunningTotal(sizes []float64) bool {
	rises, falls := 0, 0
	for i := 1; i < len(sizes); i++ {
		if sizes[i] > sizes[i-1] {
			rises++
		} else if sizes[i] < sizes[i-1] {
			falls++
		}
	}
	return rises >= 20 && falls*20 <= rises
}
