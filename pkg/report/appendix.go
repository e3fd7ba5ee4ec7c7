package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chanlun-go/chanlun/internal/document"
	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/report/internal/html"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// appendix adds the tables that the findings summarise.
func (w writer) appendix() {
	w.controls()
	w.followThrough()
	if s := w.variants("costs", w.tr("Other costs and latencies"), w.Costs.Slippage, w.Costs.Latency); s != nil {
		s.Text(w.tr("Where prices have a tick, a fill is rounded to it against the trader, so the least slippage can cost a whole tick. Each rerun also changes which trades are taken, so harsher terms can do better by luck."))
	}
	w.variants("dialects", w.tr("Neighbouring definitions"), w.Dialects)
	w.dependence()
	if len(w.Stress) > 0 {
		s := w.more("stress", w.tr("Stress"))
		s.Text(w.tr("Each shock comes at the close where it would have hurt most, and no order can fill while it lasts."))
		t := s.Table(w.tr("Worst time"), w.tr("Equity lost"), w.tr("Return after costs"), w.tr("Scenario"))
		for _, v := range w.Stress {
			t.Add(v.Time, msg.Percent(v.Loss), msg.Change(v.NetReturn), v.Text)
		}
	}
	if w.Metrics.Trades > 0 {
		s := w.more("groups", w.tr("Trades by kind"))
		w.groups(s, w.tr("Entry"), w.ByKind, w.name)
		w.groups(s, w.tr("Exit"), w.ByExit, nil)
	}
	if len(w.Data.Symbols) > 1 {
		w.bySymbol()
	}
	w.byHand()
	t := w.more("settings", w.tr("Every setting in force")).Table(w.tr("Key"), w.tr("Origin"), w.tr("Stated at"), w.tr("Value"))
	for _, rule := range w.Rules {
		if rule.Value != "" {
			t.Add(rule.Key, w.name(string(rule.Origin)), rule.Place(), rule.Value)
		}
	}
}

// byHand says how the tables add up, and works the newest fills as an example.
func (w writer) byHand() {
	const shown = 6
	if len(w.Fills) == 0 {
		return
	}
	s := w.more("by-hand", w.tr("Checking a trade by hand"))
	s.List(
		w.tr("fills.csv has every fill. Its price includes the slippage. Its fees are the commission (no less than the minimum for an order), the stamp duty and the transfer fee, each rounded by itself."),
		w.tr("transfers.csv has what changed with no order, such as the dividend and the free shares of an ex-rights day, and the tax on dividends. Free shares can make a sale larger than its purchase."),
		w.tr("In trades.csv, net is the sales less the purchases (quantity × price × any multiplier), plus the cash of its transfers, less the fees of its fills and transfers and the slippage of rolls. Gross is net before fees and slippage."))
	t := s.Table(w.tr("Newest fills"), w.tr("Symbol"), w.tr("Side"), w.tr("Quantity"), w.tr("Price"), w.tr("Commission"), w.tr("Stamp duty"), w.tr("Transfer fee"))
	for _, f := range w.Fills[max(0, len(w.Fills)-shown):] {
		t.Add(f.Time, w.names.of(f.Symbol), w.name(f.Side), msg.Group(f.Quantity.String()), f.Price.String(), money(f.Commission), money(f.StampDuty), money(f.TransferFee))
	}
}

func (w writer) more(id, title string) *document.Section {
	s := w.doc.Section(id, title)
	s.Appendix = true
	return s
}

func (w writer) controls() {
	if len(w.Controls) == 0 {
		return
	}
	const shown = 20
	s := w.more("controls", w.tr("Risk controls that fired"))
	if len(w.Controls) > shown {
		times := map[string]int{}
		for _, c := range w.Controls {
			times[c.Trigger]++
		}
		var counts []msg.Text
		for _, trigger := range slices.Sorted(maps.Keys(times)) {
			counts = append(counts, msg.New("%s %s", msg.Name(trigger), msg.Count(times[trigger])))
		}
		s.Text(w.tr("They fired %s times: %s. These are the newest %d, and risk_controls.csv has them all.", msg.Count(len(w.Controls)), msg.Join(counts), shown))
	}
	t := s.Table(w.tr("From"), w.tr("Until"), w.tr("Trigger"), w.tr("Threshold"), w.tr("Found"), w.tr("Action"))
	for _, c := range w.Controls[max(0, len(w.Controls)-shown):] {
		found := msg.Fixed(c.Value, 0)
		if strings.HasSuffix(c.Threshold, "%") {
			found = msg.Percent(c.Value)
		}
		t.Add(c.Time, c.Until, w.name(c.Trigger), w.lang.Of(msg.Amount(c.Threshold)), found, w.name(c.Action))
	}
}

func (w writer) followThrough() {
	if len(w.FollowThrough) == 0 {
		return
	}
	s := w.more("follow-through", w.tr("What followed each signal"))
	s.Text(w.tr("The mean move in the signal's direction, before costs: from the drawn extreme for those that survived, and from the next open for all. The base rate is the same move from any bar. Signals overlap, so the error is if anything too small."))
	t := s.Table(w.tr("Signal"), w.inBars(w.tr("Later by")), w.tr("Seen"), w.tr("From the chart"), w.tr("From when known"), w.tr("Standard error"), w.tr("Base rate"))
	for _, f := range w.FollowThrough {
		t.Add(w.name(f.Kind), strconv.Itoa(f.Bars), msg.Count(f.Count), msg.Change(f.FromChart), msg.Change(f.FromKnown), msg.Percent(f.Error), msg.Change(f.BaseRate))
	}
}

func (w writer) variants(id, title string, lists ...[]verify.Variant) *document.Section {
	if len(lists[0]) == 0 {
		return nil
	}
	s := w.more(id, title)
	t := s.Table(w.tr("Rerun with"), w.tr("Return after costs"), w.tr("Maximum drawdown"), w.tr("Timing Sharpe"), w.tr("Trades"))
	add := func(title string, v verify.Variant) {
		t.Add(title, msg.Change(v.NetReturn), msg.Percent(v.MaxDrawdown), ratio(v.TimingSharpe), msg.Count(v.Trades))
	}
	m := w.Metrics
	add(w.tr("nothing changed"), verify.Variant{Trades: m.Trades, NetReturn: m.NetReturn, MaxDrawdown: m.MaxDrawdown, TimingSharpe: m.TimingSharpe})
	for _, list := range lists {
		for _, v := range list {
			add(v.Change, v)
		}
	}
	return s
}

func (w writer) dependence() {
	if len(w.Years) == 0 {
		return
	}
	s := w.more("dependence", w.tr("What the result depends on"))
	t := s.Table(w.tr("Best trades left out"), w.tr("Per trade"))
	for _, x := range w.Without {
		t.Add(strconv.Itoa(x.Best), msg.Change(x.PerTrade))
	}
	t = s.Table(w.tr("Year"), w.tr("Return after costs"), w.tr("Benchmark"), w.tr("All other years"))
	for _, y := range w.Years {
		t.Add(strconv.Itoa(y.Year), msg.Change(y.NetReturn), msg.Change(y.BuyAndHold), msg.Change(y.Without))
	}
	t = s.Table(w.inBars(w.tr("Start left out")), w.tr("Signals that differ"), w.tr("All agree from bar"), w.tr("Return after costs"))
	for _, x := range w.Starts {
		from := strconv.Itoa(x.AgreeFrom)
		if x.AgreeFromTime != "" { // a portfolio's bars of one number have many times
			from += " (" + x.AgreeFromTime + ")"
		}
		t.Add(strconv.Itoa(x.Skipped), msg.Count(x.Differing), from, msg.Change(x.NetReturn))
	}
}

func (w writer) bySymbol() {
	extremes, leftOut := html.Extremes(w.BySymbol)
	if len(extremes) == 0 {
		return
	}
	s := w.more("symbols", w.tr("Trades by symbol"))
	if leftOut > 0 {
		s.Text(w.tr("The best %d and the worst %d by net profit, of the %s symbols with a closed trade. symbols.csv has them all.",
			len(extremes)/2, len(extremes)/2, msg.Count(len(extremes)+leftOut)))
	}
	w.groups(s, w.tr("Symbol"), extremes, w.names.of)
}

func (w writer) groups(s *document.Section, title string, groups []verify.Group, name func(string) string) {
	t := s.Table(title, w.tr("Trades"), w.tr("Win rate"), w.tr("Per trade"), w.tr("Net profit"))
	for _, g := range groups {
		if name != nil {
			g.Text = name(g.Name)
		}
		t.Add(cmp.Or(g.Text, g.Name), msg.Count(g.Trades), msg.Percent(g.WinRate), msg.Change(g.PerTrade), money(g.Net))
	}
}
