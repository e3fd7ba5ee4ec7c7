package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/document"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/paper"
	"github.com/chanlun-go/chanlun/pkg/report/internal/html"
)

// fillsListed is how many of its newest fills a journal's page has.
const fillsListed = 100

// journalPages words a journal: its page, and the screen with which a run ends.
func journalPages(r *paper.Report) (*html.Page, *document.Document) {
	lang := msg.Lang(r.Lang)
	title := lang.Of(journalTitle(r))
	page, brief := &document.Document{Title: title}, &document.Document{Title: title}

	record := page.Section("verdict", lang.Of(recordTitle(r.Record)))
	record.Lead(lang.Of(recordStatement(r.Record)))
	for _, text := range recordNotes(r.Record) {
		record.Text(lang.Of(text))
	}
	if record.Figure(document.Equity); r.Record != nil { // it borrows the verdicts' colours
		page.Verdict = map[paper.Place]string{paper.Within: "no-edge", paper.NoRange: "no-edge", paper.Below: "invalid"}[r.Record.Place]
	}
	nextOrders(r, page, lang)
	positions(r, page, lang)
	latestFills(r, page, lang)

	account := brief.Section("account", lang.Of(recordTitle(r.Record)))
	account.Text(lang.Sprintf("%v %v", accountWords(r), recordStatement(r.Record)))
	positions(r, brief, lang)
	nextOrders(r, brief, lang)
	return html.Journal(r, page), brief
}

func journalTitle(r *paper.Report) msg.Text {
	title := msg.New("Paper portfolio at %s", r.LastTime)
	if r.Symbol != "" {
		title = msg.New("Paper account of %s at %s", r.Symbol, r.LastTime)
	}
	if r.Synthetic {
		return msg.New("%s (synthetic)", title)
	}
	return title
}

func cents(d exact.Decimal) string { return msg.Group(d.Big().StringFixed(2)) }

func accountWords(r *paper.Report) msg.Text {
	return msg.New("Equity is %s, with %s in cash.", cents(r.Equity), cents(r.Cash))
}

func recordTitle(r *paper.Record) msg.Text {
	switch {
	case r == nil || r.Place == paper.NoRange || len(r.Days) == 0:
		return msg.New("The forward record")
	case r.Place == paper.Within:
		return msg.New("Within the backtest's range")
	case r.Place == paper.Below:
		return msg.New("The record fell below the backtest's range")
	}
	return msg.New("The record rose above the backtest's range")
}

// recordStatement says where the record stands and, if it has left its range, what that means.
func recordStatement(r *paper.Record) msg.Text {
	switch {
	case r == nil:
		return msg.New("There is no daily record to set against the backtest.")
	case len(r.Days) == 0:
		return msg.New("The days so far are the backtest. The forward record starts with the next.")
	}
	last := r.Days[len(r.Days)-1]
	if r.Place == paper.NoRange {
		return msg.New("The return over %s {day|days} is %s, and the backtest before them is too short to give a range.", msg.Count(len(r.Days)), msg.Change(r.Return))
	}
	now := msg.New("The return over %s {day|days} is %s, where the backtest led one to expect %s to %s.", msg.Count(len(r.Days)), msg.Change(r.Return), msg.Change(last.Low), msg.Change(last.High))
	switch r.Place {
	case paper.Below:
		return msg.New("%v %v", now, msg.New("On %s it fell below the range: the strategy has done worse than ordinary bad luck explains. Do not rely on the backtest until you know why.", r.Left))
	case paper.Above:
		return msg.New("%v %v", now, msg.New("On %s it rose above the range: the backtest does not describe this market, so it may understate the losses too.", r.Left))
	}
	if r.Backtest.Yearly < 0 {
		return msg.New("%v %v", now, msg.New("The backtest itself lost money."))
	}
	return now
}

// recordNotes says what the range rests on, and what it cannot tell.
func recordNotes(r *paper.Record) (notes []msg.Text) {
	if r == nil {
		return nil
	}
	b := r.Backtest
	switch {
	case r.Place != paper.NoRange:
		notes = append(notes,
			msg.New("The range comes from the backtest of %s to %s, which returned %s a year and had a worst drawdown of %s.", b.From, b.To, msg.Change(b.Yearly), msg.Percent(b.MaxDrawdown)),
			msg.New("It allows for being checked every day: a strategy that behaves like its backtest leaves it in about one first year out of %d. That makes it wide, so staying within it does not show an edge.", falseAlarmOdds(b.Days)))
	case b.Yearly == -1:
		notes = append(notes, msg.New("The backtest lost all its money, so it gives no range."))
	default:
		notes = append(notes, msg.New("A range needs a backtest of %d days, with positions on %d. This one has %d and %d. Give a new journal more history before its --from.", paper.LeastDays, paper.LeastHeld, b.Days, b.Held))
	}
	if len(r.Days) > 1 && r.Days[1].Time <= b.Seen { // an account is flat on its first day
		notes = append(notes, msg.New("The days up to %s were already in the data when the journal began. They are no test of a spec that was chosen with them in view.", b.Seen))
	}
	return notes
}

// falseAlarmOdds rounds what simulations of fat-tailed returns give.
func falseAlarmOdds(days int) int {
	if days < 3*paper.LeastDays {
		return 10
	}
	return 20
}

func nextOrders(r *paper.Report, doc *document.Document, lang msg.Lang) {
	section := doc.Section("orders", lang.Of(ordersTitle(r)))
	for _, warning := range journalWarnings(r) {
		section.Lead(lang.Of(warning))
	}
	if len(r.Orders) == 0 {
		section.Text(lang.Sprintf("None."))
	} else {
		t := section.Table(lang.Sprintf("symbol"), lang.Sprintf("action"), lang.Sprintf("quantity"), lang.Sprintf("why"), lang.Sprintf("close"),
			lang.Sprintf("order price"), lang.Sprintf("stop"), lang.Sprintf("price limits"), lang.Sprintf("later withdrawn"))
		for _, o := range r.Orders {
			t.Add(orderLabel(r, o), lang.Of(actionName(o.Action())), amount(unfilled(o).Float64()), lang.Of(orderReason(o)), quote(o.Close),
				orderPrice(o.Type, o.Price.Float64(), lang), quote(o.Stop), limits(o.LimitDown, o.LimitUp), withdrawn(o))
		}
		dropEmptyColumns(t)
	}
	if slices.ContainsFunc(r.Orders, func(o paper.NextOrder) bool { return o.Withdrawn != nil }) {
		section.Text(lang.Of(readingOrders))
	}
	for _, note := range journalNotes(r) {
		section.Text(lang.Of(note))
	}
}

func ordersTitle(r *paper.Report) msg.Text {
	return msg.New("Orders for the next open: %d", len(r.Orders))
}

func orderLabel(r *paper.Report, o paper.NextOrder) string {
	return msg.Security(cmp.Or(o.Symbol, r.Symbol), o.Name)
}

func unfilled(o paper.NextOrder) exact.Decimal { return o.Quantity.Sub(o.Filled) }

func withdrawn(o paper.NextOrder) string {
	if o.Withdrawn == nil {
		return "-"
	}
	return share(*o.Withdrawn)
}

// orderReason says what an order is for, and what has kept it or is still to.
func orderReason(o paper.NextOrder) msg.Text {
	why := msg.New("%v", o.Purpose.Describe())
	if o.Action().IsEntry() && o.Kind != "" {
		why = msg.New("%v", msg.Name(o.Kind))
	}
	if o.Wait > 0 {
		return msg.New("%v (first let %d {bar|bars} pass)", why, o.Wait)
	} else if held := o.HeldUp(); held != backtest.NoReason {
		return msg.New("%v (held up: %v)", why, held.Describe())
	}
	return why
}

// journalWarnings gives whatever makes the orders other than they seem.
func journalWarnings(r *paper.Report) (warnings []msg.Text) {
	if h := r.Halt; h != nil && !h.Cleared {
		warnings = append(warnings, msg.New("HALTED: %s.", h.Text()))
	}
	if r.Waiting != "" {
		warnings = append(warnings, msg.New("These orders are out of date: the bars of %s are incomplete, and were not traded. Update the data and run again.", r.Waiting))
	}
	for _, c := range r.Controls {
		warnings = append(warnings, msg.New("A risk control has been in force since %s: %v, after a %v of %s.", c.Since, msg.Name(string(c.Action)), msg.Name(string(c.Trigger)), msg.Amount(c.Threshold)))
	}
	return warnings
}

func journalNotes(r *paper.Report) []msg.Text {
	var n orderNotes
	for _, o := range r.Orders {
		n.add(orderLabel(r, o), o.ExRights, o.MayBeST)
	}
	for _, p := range r.Positions {
		n.add(msg.Security(p.Symbol, p.Name), p.ExRights, false)
	}
	return n.texts()
}

func positionsTitle(r *paper.Report) msg.Text { return msg.New("Positions: %d", len(r.Positions)) }

// signed gives a short position's quantity its minus.
func signed(p paper.Position) float64 {
	if p.Side == "short" {
		return -p.Quantity.Float64()
	}
	return p.Quantity.Float64()
}

// lastBar is a dash unless a position's close is an old one.
func lastBar(r *paper.Report, p paper.Position) string {
	if p.LastTime == r.LastTime {
		return "-"
	}
	return p.LastTime
}

func positions(r *paper.Report, doc *document.Document, lang msg.Lang) {
	section := doc.Section("positions", lang.Of(positionsTitle(r)))
	if len(r.Positions) == 0 {
		section.Text(lang.Sprintf("None."))
		return
	}
	t := section.Table(lang.Sprintf("symbol"), lang.Sprintf("quantity"), lang.Sprintf("entered"), lang.Sprintf("entry price"), lang.Sprintf("close"),
		lang.Sprintf("profit"), lang.Sprintf("return"), lang.Sprintf("stop"), lang.Sprintf("target"), lang.Sprintf("last bar"))
	for _, p := range r.Positions {
		t.Add(msg.Security(p.Symbol, p.Name), amount(signed(p)), p.EntryTime, quote(p.EntryPrice), quote(p.Close),
			cents(p.Unrealised), msg.Change(p.Return), quote(p.Stop), quote(p.Target), lastBar(r, p))
	}
	dropEmptyColumns(t)
}

func latestFills(r *paper.Report, doc *document.Document, lang msg.Lang) {
	if len(r.Fills) == 0 {
		return
	}
	fills := r.Fills[max(0, len(r.Fills)-fillsListed):]
	section := doc.Section("fills", lang.Sprintf("The latest fills"))
	section.Appendix = true
	t := section.Table(lang.Sprintf("time"), lang.Sprintf("symbol"), lang.Sprintf("action"), lang.Sprintf("quantity"), lang.Sprintf("price"), lang.Sprintf("fees"), lang.Sprintf("why"))
	for _, f := range slices.Backward(fills) {
		t.Add(f.Time, msg.Security(f.Symbol, r.Names[f.Symbol]), lang.Of(msg.Name(f.Side)), amount(f.Quantity.Float64()), quote(f.Price.Float64()), cents(f.Fees), lang.Of(f.Purpose.Describe()))
	}
	if len(fills) < len(r.Fills) {
		section.Text(lang.Sprintf("These are %d of %s. fills.csv has them all.", len(fills), msg.Count(len(r.Fills))))
	}
}

// lastDaysFills returns those of the date of the journal's last bar.
func lastDaysFills(r *paper.Report) []paper.Fill {
	date, from := r.LastTime[:min(len(r.LastTime), len(time.DateOnly))], len(r.Fills)
	for from > 0 && strings.HasPrefix(r.Fills[from-1].Time, date) {
		from--
	}
	return r.Fills[from:]
}
