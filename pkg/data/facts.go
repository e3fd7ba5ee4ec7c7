package data

import (
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/bar"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// Facts holds what is known of a market beside its bars. Any table may be empty. Maps are keyed by
// [market.Key], and days are counted from 1970-01-01.
type Facts struct {
	Securities map[string]Security
	Actions    Actions
	// Members lists, for each index by its symbol, who belonged to it and when.
	Members map[string][]Member
	// Days are the trading days, in order.
	Days []int32

	holidays bar.Holidays // that Days leaves, once it is whole
}

// Security is one row of a market's list.
type Security struct {
	Kind market.Kind
	// Names gives each name from its first day, and so the spells of special treatment (ST). A name of
	// "" starts a stretch for which it is not known.
	Names market.Dated[string]
	// Listed and Delisted are the first and last trading days, or 0 if not known.
	Listed, Delisted int32
}

// Name returns the latest name, or "" if that is not known. One that was given up would mislead, above all about ST.
func (s Security) Name() string {
	if len(s.Names) == 0 {
		return ""
	}
	return s.Names[len(s.Names)-1].Rule
}

// Actions is a table of ex-rights days (除权除息日).
type Actions struct {
	BySymbol map[string][]Action // in order of day, one for each day
	// From and Through are the days between which the table is complete for the whole market, so that a
	// stock with no row had none. Through is 0 if the table makes no such claim, and From if it has no start.
	From, Through int32

	lacking []string  // exchanges that the claim leaves out
	funds   bool      // it holds of funds too
	undated bool      // it may be stale, for all that it says
	advice  *msg.Text // how to come by a table, where there is none
}

// Action is what one share receives on an ex-rights day.
type Action struct {
	Day         int32
	Dividend    float64 // cash, before tax
	Bonus       float64 // free shares, 送股 and 转增 together; negative for a reverse split
	Rights      float64 // shares offered
	RightsPrice float64
}

// Member is one spell in an index. Both days are included; an open end is market.Always or market.Never.
type Member struct {
	Symbol   string
	From, To int32
}
