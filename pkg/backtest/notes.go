package backtest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/finding"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// noter collects the notes of a finished run.
type noter struct {
	*runner
	found   *Result
	surveys []survey // by feed
	list    finding.Findings
}

// survey is what the notes need to know of one symbol's bars.
type survey struct {
	hasFactor, hasRoll, hasLimits bool
	st                            []bool
	breaches                      []breach
}

// survey reads every feed's bars, one at a time.
func (r *runner) survey() ([]survey, error) {
	surveys := make([]survey, len(r.books))
	for i, b := range r.books {
		if err := r.wake(b); err != nil {
			return nil, err
		}
		s := b.series
		surveys[i] = survey{s.Factor != nil, s.Roll != nil, s.LimitUp != nil, s.ST, b.breaches()}
		b.release()
	}
	return surveys, nil
}

func (r *runner) notes(result *Result, surveys []survey) finding.Findings {
	n := noter{runner: r, found: result, surveys: surveys}
	n.onInstruments()
	n.onTables()
	n.onTaxRates()
	n.onLimits()
	n.onDerivatives()
	n.onOptions()
	n.onEvents()
	n.onStranded()
	n.onPortfolio()
	n.onCrowding()
	n.list.Word(string(msg.English))
	return n.list
}

func (n *noter) assume(when bool, id string, text msg.Text) {
	if when {
		n.list.Assume(id, text)
	}
}

func (n *noter) warn(when bool, id string, text msg.Text) {
	if when {
		n.list.Risk(id, text)
	}
}

// symbolsWhere names the first few books that pass a test, and reports whether any did.
func (n *noter) symbolsWhere(test func(*book) bool) (msg.Text, bool) {
	const shown = 5
	var names []string
	for _, b := range n.books {
		if test(b) {
			names = append(names, b.label())
		}
	}
	if len(names) > shown {
		return msg.New("%s and %d more", msg.Join(names[:shown]), len(names)-shown), true
	}
	return msg.Join(names), len(names) > 0
}

// label is what a person reads for a symbol: its code, and its name if that is known.
func (b *book) label() string { return strings.TrimSpace(b.name + " " + b.info.Name) }

// lacksExRights reports whether a stock's prices may hold ex-rights gaps that nothing explains.
func (b *book) lacksExRights() bool {
	return b.Stock && slices.ContainsFunc(b.series.Findings, func(f data.Finding) bool { return f.Kind == data.KindUnadjusted })
}

func (n *noter) onInstruments() {
	names, found := n.symbolsWhere(func(b *book) bool { return b.Guessed && b.Class == "main" })
	n.assume(found, "board-assumed", msg.New("The name does not settle the board of %s, so main-board rules were applied. Give market.symbol with its exchange, or market.board.", names))
	names, found = n.symbolsWhere(func(b *book) bool { return b.Index })
	n.warn(found, "index-traded", msg.New("%s is an index, which cannot be bought. Set market.trade_on to the bars of its ETF or future.", names))
	names, found = n.symbolsWhere((*book).lacksExRights)
	n.warn(found, "ex-rights-unknown", msg.New("Nothing marks the ex-rights days of %s, so a dividend or bonus issue counts as a fall in price. Supply pre_close, adj_factor or data.actions.", names))
	names, found = n.symbolsWhere(func(b *book) bool { return b.Class == "etf" })
	n.assume(found && n.config.Market.Limit == nil && n.config.Market.TPlusOne == nil, "fund-type",
		msg.New("%s was traded as a domestic equity fund: T+1, with a 10%% limit, or 20%% on a day from 2020-08-24 that traded beyond it. For another kind, set market.t_plus_one and market.limit.", names))
	names, found = n.symbolsWhere(func(b *book) bool { return b.Kind == market.Bond && b.Exchange != "" && !n.surveys[b.feed].hasFactor })
	n.assume(found, "coupons-unpaid", msg.New("The coupons of %s were not paid, so each counts as a fall in price. Supply pre_close or data.actions to include them.", names))
	n.assume(n.config.Market.Preset == "us-stock", "us-costs",
		msg.New("US regulatory fees, the cost of borrowing shares, trading halts and day-trading rules are not modelled."))
	n.assume(n.transferred(ExRights), "ex-rights-paid",
		msg.New("On ex-rights days, dividends were paid in cash and free shares were added. Rights were not taken up, and their worth was paid in cash. Where no table of actions gave these parts, they were inferred from the size of the step."))
	n.assume(n.transferred(DividendTax), "dividend-tax",
		msg.New("An individual's tax on cash dividends was taken at each sale, and counts among the fees."))
	names, found = n.symbolsWhere(func(b *book) bool { return b.info.Quoting.Lost })
	n.assume(found, "quotes-lost", msg.New("The prices of %s are adjusted, and nothing gives back those that were quoted. They were traded with no tick and no lots, and limits were judged by the size of the move.", names))
	names, found = n.symbolsWhere(func(b *book) bool { return n.config.Market.Members != "" && b.members == nil })
	n.warn(found, "never-a-member", msg.New("market.members has no row for %s, which was therefore never entered. Check how the file writes the symbol.", names))
	n.assume(n.config.Market.TradeOn != "", "carried-signals",
		msg.New("The signals came from another series. Their stops and targets were scaled by the ratio of the two closes."))
}

func (n *noter) transferred(kind TransferKind) bool {
	return slices.ContainsFunc(n.found.Transfers, func(t Transfer) bool { return t.Kind == kind })
}

// onTables names the unconfirmed figures that were in force when an order was filled, or met a limit.
func (n *noter) onTables() {
	var commission, tax, limit *book
	var taxTime int64
	visit := func(b *book, bar int, filled bool) {
		stamp := b.series.Time[bar]
		day := b.info.TradingDay(stamp)
		if rule := b.Limits.On(day); rule != nil && !n.surveys[b.feed].hasLimits && n.reliesOn(b, rule.Unconfirmed, bar, day) {
			limit = b
		}
		if filled && !b.Commission.On(day).Confirmed {
			commission = b
		}
		if duty, fee := b.Duty.On(day), b.Transfer.On(day); filled && (duty != nil && !duty.Confirmed || fee != nil && !fee.Confirmed) {
			tax, taxTime = b, stamp
		}
	}
	if n.config.Market.Preset == "plain" {
		return
	}
	for i := range n.found.Orders {
		if o := &n.found.Orders[i]; o.Reason == AtLimitUp || o.Reason == AtLimitDown {
			visit(n.books[o.Feed], o.Bar, false)
		}
	}
	for i := range n.found.Fills {
		visit(n.books[n.found.Fills[i].Feed], n.found.Fills[i].Bar, true)
	}
	if commission != nil {
		n.onCommission(commission)
	}
	if tax != nil {
		n.assume(true, "unconfirmed-tax", msg.New("The stamp duty or transfer fee charged on fills up to %s is unconfirmed. market.stamp_duty and market.transfer_fee override them.", tax.info.FormatTime(taxTime)))
	}
	if limit != nil {
		n.assume(true, "unconfirmed-limit", msg.New("A price limit applied to %s is unconfirmed, in its rate, start date or rounding. limit_up and limit_down columns in the data override it.", limit.label()))
	}
	n.onContracts()
}

// reliesOn reports whether one of a limit rule's unconfirmed figures bears on a bar.
func (n *noter) reliesOn(b *book, unconfirmed []string, bar int, day int32) bool {
	return slices.ContainsFunc(unconfirmed, func(figure string) bool {
		switch figure {
		case "st":
			st := n.surveys[b.feed].st
			return st != nil && st[bar] || b.st.contain(day)
		case "listing":
			return day == b.listed
		}
		return true
	})
}

func (n *noter) onCommission(b *book) {
	rule := b.Commission.On(b.info.TradingDay(b.series.Time[b.series.Len()-1]))
	asFee := func(rate, amount exact.Decimal) measure {
		if !amount.IsZero() {
			return measure{amount, perUnit}
		}
		return measure{rate, fraction}
	}
	fee := asFee(rule.Fee.Rate, rule.Fee.PerUnit)
	switch {
	case rule.CloseToday != nil:
		n.assume(true, "unconfirmed-commission", msg.New("Fees for %s came from an unconfirmed table: lately %s, and %s to close on the day. Set execution.commission and execution.close_today_commission to your broker's.",
			b.name, fee, asFee(rule.CloseToday.Rate, rule.CloseToday.PerUnit)))
	case fee.number.IsZero():
		n.warn(true, "no-commission", msg.New("The tables have no commission for %s and the spec gives none. Set execution.commission to your broker's.", b.name))
	default:
		n.assume(true, "unconfirmed-commission", msg.New("The commission was taken to be %s, with a minimum of %s an order. Set execution.commission and execution.min_commission to your broker's.", fee, rule.Minimum))
	}
}

func (n *noter) onContracts() {
	m, b := &n.config.Market, n.books[0]
	if m.Preset != "cn-future" {
		n.assume(!b.Confirmed && (m.Step == nil && m.Lot == nil || m.MinNotional == nil), "unconfirmed-filters",
			msg.New("The quantity step of %s and the minimum order of %s are unconfirmed, and differ by pair. Set market.step, market.min_notional and market.tick.", b.Step, b.MinNotional))
		return
	}
	names, found := n.symbolsWhere(func(b *book) bool { return !b.Confirmed })
	n.assume(found && (m.Multiplier == nil || m.Tick == nil || m.Margin == nil && m.Leverage == nil), "unconfirmed-contract",
		msg.New("The multiplier, tick or margin of %s came from an unconfirmed table. Check them with the exchange, and set market.multiplier, market.tick and market.margin.", names))
	names, found = n.symbolsWhere(func(b *book) bool { return b.Limits == nil && !n.surveys[b.feed].hasLimits })
	n.warn(found, "no-limits", msg.New("The price limits of %s are not known. A bar of one price at the day's extreme, 3%% or more from the day before, was taken as locked. Supply limit_up and limit_down columns, or market.limit with pre_settle.", names))
}

func (n *noter) onDerivatives() {
	names, found := n.symbolsWhere(func(b *book) bool {
		return n.config.Market.Preset == "cn-future" && !n.surveys[b.feed].hasRoll && !n.surveys[b.feed].hasFactor && !isDatedContract(b)
	})
	n.warn(found, "rolls-unmarked", msg.New("The data of %s marks no rolls. If it joins several contracts, their gaps count as profit or loss and rolling costs nothing. Supply a roll column.", names))
	n.assume(n.transferred(Roll), "rolls-charged",
		msg.New("Each roll closed the position at the last close and reopened it at the next open, paying fees and slippage both ways."))
	b := n.books[0]
	n.assume(n.Tally.AssumedFunding > 0, "funding-assumed",
		msg.New("The data gave no funding rate for %s {settlement|settlements}, so %s was charged at each. Supply a funding column, or set market.funding.", msg.Count(n.Tally.AssumedFunding), measure{exact.FromFloat(b.funding), fraction}))
	shorted := slices.ContainsFunc(n.found.Fills, func(f Fill) bool { return f.Action == Short })
	level := msg.New("Positions were to be liquidated once equity fell to %s of their value. Set market.maintenance to your broker's level.", measure{exact.FromFloat(b.maintenance), fraction})
	if b.OfMargin && slices.ContainsFunc(b.Contracts, func(c market.Since[market.Contract]) bool { return c.Rule.Margin != b.Margin }) {
		level = msg.New("Positions were to be liquidated once equity fell to %s of the day's margin, or to %s of their value if that is less. Set market.maintenance to your broker's level.",
			measure{b.Maintenance, fraction}, measure{exact.FromFloat(maxDefaultMaintenance), fraction})
	}
	n.assume(n.config.Market.Maintenance == nil && len(n.found.Fills) > 0 && (b.Margin != one || shorted && b.Short), "maintenance-assumed", level)
}

var deliveryMonth = regexp.MustCompile(`[A-Za-z][0-9]{1,2}(0[1-9]|1[0-2])([^0-9]|$)`)

// isDatedContract reports whether the bars are of one delivery month, such as cu2510, and no longer than it lives.
func isDatedContract(b *book) bool {
	const longestLife = 400 * int64(data.Day)
	return deliveryMonth.MatchString(b.name) && b.series.Time[b.series.Len()-1]-b.series.Time[0] <= longestLife
}

func (n *noter) onOptions() {
	c := &n.config
	byRule := c.Manager != nil && c.Manager.Adds
	n.warn(byRule, "high-risk-adds", msg.New("High risk: the strategy adds to open positions, which can multiply a loss. Compare the result with no add rule."))
	n.warn(c.Sizing.Adds > 0 && !byRule, "high-risk-adds",
		msg.New("High risk: the spec adds to open positions, up to %d {time|times}, which can multiply a loss. Compare the result with account.adds at 0.", c.Sizing.Adds))
	n.warn(c.Execution.Reorder > 0, "high-risk-reorder",
		msg.New("High risk: a refused entry is ordered again, up to %d {time|times}, which chases a market that has run away. Compare the result with execution.reorder at 0.", c.Execution.Reorder))
	n.assume(c.Execution.Latency.milliseconds() > 0, "latency-in-bar",
		msg.New("An order that arrives inside a bar fills at its open, moved toward its worst price by the square root of the share of the bar that had passed."))
	n.assume(!c.Execution.VolumeCap.IsZero() || !c.Execution.Impact.IsZero(), "volume-unit",
		msg.New("One of the volume column was taken to be %s {unit|units}. If the data counts lots, set market.volume_unit.", valueOr(c.Market.VolumeUnit, one)))
	n.assume(!c.Sizing.Standing.IsZero(), "standing-holding",
		msg.New("The account began with %s, valued at the first open. The returns include that holding; the trades do not.", c.Sizing.Standing))
}

func (n *noter) onEvents() {
	t := &n.Tally
	n.warn(t.Ambiguous > 0, "ambiguous-bars",
		msg.New("%s {bar|bars} reached both the stop and the target, and the stop was taken. Shorter bars would tell which came first.", msg.Count(t.Ambiguous)))
	n.warn(t.Blocked > 0, "stops-blocked",
		msg.New("%s {position|positions} reached a stop or target on the day of purchase, when T+1 forbade the sale. Size positions for a loss beyond the stop.", msg.Count(t.Blocked)))
	n.warn(t.Unprotected > 0, "no-stop-level",
		msg.New("%s {position|positions} ran without a stop or target that the spec asks for, because the signal had no void price or ATR. Give it as a rate instead.", msg.Count(t.Unprotected)))
	n.warn(t.Liquidations > 0, "liquidated",
		msg.New("%s {position was|positions were} liquidated by force for lack of margin. Lower account.size, or add a stop.", msg.Count(t.Liquidations)))
	n.warn(n.borrows && slices.ContainsFunc(n.found.Equity, func(equity float64) bool { return equity <= 0 }), "ruined",
		msg.New("Equity fell to zero or below, so the account would have owed money. Lower account.size."))
	n.warn(t.Capped, "size-capped",
		msg.New("Equity compounded beyond any real market, and positions stopped growing with it. Use a fixed size, or execution.volume_cap."))
	cut := t.Cut[VolumeCapped] + t.Refused[VolumeCapped] + t.Delayed[VolumeCapped]
	n.warn(cut > 0 && n.config.Execution.VolumeCap.IsZero(), "whole-volume",
		msg.New("%s {order|orders} wanted more than {its|their} bar traded, and got at most its whole volume, which no real order would. Lower account.cash or set execution.volume_cap; if the volume counts lots, set market.volume_unit.", msg.Count(cut)))
	small := t.Skipped[TooSmall]
	n.warn(small > 0, "too-small",
		msg.New("%s entry {signal was|signals were} not traded because the size came to less than the market's minimum order. Raise account.cash or account.size.", msg.Count(small)))
	n.warn(t.Skipped[NoStop] > 0, "no-stop-to-size",
		msg.New("%s entry {signal was|signals were} not traded because sizing by risk needs a stop on the losing side. Set strategy.stop.", msg.Count(t.Skipped[NoStop])))
	n.warn(t.Refused[NoShortSales] > 0, "no-short-sales",
		msg.New("%s short {sale was|sales were} refused, because this market allows none. Remove the short rules, or trade around account.standing.", msg.Count(t.Refused[NoShortSales])))
}

func (n *noter) onStranded() {
	s, delisted := n.found.Stranded, map[int]bool{}
	for i := range n.found.Trades {
		if t := &n.found.Trades[i]; t.Exit == ForDelisting && t.Signal.Action == Buy {
			delisted[t.Feed] = true
		}
	}
	names, found := n.symbolsWhere(func(b *book) bool { return delisted[b.feed] || b.isDormant() && b.Held.isOpen() && !b.Held.isShort() })
	n.warn(found, "stranded", msg.New("Holdings that could not be sold count at their last close, %s in all: %s closed by a delisting, and %s with no trade in the last %d trading days (%s). With a total loss on these, the return is %s instead of %s.",
		finding.Money(s.Value.Big().StringFixed(2)), finding.Count(s.Delisted), finding.Count(s.Dormant), dormantDays, names, finding.Change(s.NetReturn), finding.Change(n.found.NetReturn())))
}

func (n *noter) onPortfolio() {
	if len(n.books) == 1 {
		return
	}
	last := n.found.Time[len(n.found.Time)-1]
	names, found := n.symbolsWhere(func(b *book) bool { return b.Held.isOpen() && b.Now.Time < last && !b.isDormant() })
	n.warn(found, "data-ended-while-held",
		msg.New("The data of %s ends while it is held, less than %d trading days before the run does, so it is marked at its last close. Find out whether it is suspended, delisted or out of date.", names, dormantDays))
	if n.config.Market.Members == "" {
		n.warn(true, "survivorship", msg.New("Nothing shows that these symbols were chosen without hindsight, so some that failed may be missing. Include every delisted one, and give the membership of each day in market.members."))
	} else {
		n.warn(true, "survivorship", msg.New("Entries followed market.members, but members with no bars could not be traded. Check that every past member, delisted or not, has a file."))
	}
	n.assume(n.Tally.Ties > 0, "rank-ties",
		msg.New("On %s {bar|bars}, entries of equal rank competed for the last slot, and the first symbol by code won. strategy.rank declares a better order.", msg.Count(n.Tally.Ties)))
}
