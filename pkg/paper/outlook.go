package paper

import (
	"cmp"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/scan"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file tells a person what is held, and what to place at the next open. Levels and limits are those
// of a [backtest.Prospect]: the next bar's, on the tick, and 0 for none.

// Position is a holding, valued at its symbol's latest close.
type Position struct {
	Symbol     string        `json:"symbol"`
	Name       string        `json:"name"`
	Side       string        `json:"side"` // long or short
	Quantity   exact.Decimal `json:"quantity"`
	EntryTime  string        `json:"entry_time"`
	EntryPrice float64       `json:"entry_price"`
	LastTime   string        `json:"last_time"` // before the journal's while it is suspended
	Close      float64       `json:"close"`
	Unrealised exact.Decimal `json:"unrealised"` // after the fees so far
	Return     float64       `json:"return"`     // that, as a share of what was paid
	Stop       float64       `json:"stop,omitzero"`
	Target     float64       `json:"target,omitzero"`
	ExRights   bool          `json:"ex_rights,omitzero"` // at the next open
	Standing   bool          `json:"standing,omitzero"`
}

// NextOrder is an open order, as it is to be placed at the next open.
type NextOrder struct {
	Order
	Name string `json:"name"`
	// Why is the Reason that has held it up, if there is one. Otherwise it is an entry's Kind, or else the Purpose.
	Why string `json:"reason"`
	// These are of the entry's signal; for an exit, of the entry that it ends.
	Kind      string   `json:"kind,omitzero"`
	Level     string   `json:"level"`
	Rank      *float64 `json:"rank,omitzero"`
	Withdrawn *float64 `json:"withdrawn,omitzero"` // the share of an entry's kind that the market's history has withdrawn

	Close     float64 `json:"close"`
	Stop      float64 `json:"stop,omitzero"`
	LimitDown float64 `json:"limit_down,omitzero"`
	LimitUp   float64 `json:"limit_up,omitzero"`
	ExRights  bool    `json:"ex_rights,omitzero"`
	MayBeST   bool    `json:"may_be_st,omitzero"`
	Wait      int     `json:"wait,omitzero"` // bars of latency to let pass first
}

// Action returns what the order does.
func (o Order) Action() backtest.Action {
	for a := backtest.Sell; a <= backtest.Cover; a++ {
		if a.Side() == o.Side && effect(a) == o.Effect {
			return a
		}
	}
	return backtest.Buy
}

// HeldUp returns why the market has not filled the order so far. Unlike Reason, it survives being stored.
func (o NextOrder) HeldUp() (reason backtest.Reason) {
	if o.Why != o.Purpose.String() {
		_ = reason.UnmarshalText([]byte(o.Why)) // a kind of point is none
	}
	return reason
}

func (d *desk) outlook(held []backtest.Position) (positions []Position, orders []NextOrder) {
	positions, orders = []Position{}, []NextOrder{}
	for s := range d.Account.Stakes() {
		var announced []data.Action
		if d.market != nil {
			announced = d.market.source.Announced(s.Info.Symbol, d.options)
		}
		next, name := d.Account.Prospect(s.Info.Symbol, announced), s.Info.NameOn(s.Bar.Time)
		for i := range held {
			if held[i].Feed == s.Feed {
				positions = append(positions, d.newPosition(s.Info.Symbol, name, &held[i], &next))
			}
		}
		for i := range next.Orders {
			o := d.newNextOrder(&next.Orders[i], &next)
			o.Symbol, o.Name, o.Close = s.Info.Symbol, name, s.Bar.Close
			orders = append(orders, o)
		}
	}
	queue := d.Account.Queue()
	slices.SortStableFunc(positions, func(a, b Position) int { return cmp.Compare(a.Symbol, b.Symbol) })
	slices.SortFunc(orders, func(a, b NextOrder) int { return slices.Index(queue, a.Number) - slices.Index(queue, b.Number) })
	return positions, orders
}

func (d *desk) newPosition(symbol, name string, p *backtest.Position, next *backtest.Prospect) Position {
	out := Position{
		Symbol: symbol, Name: name, Side: direction(p.Signal.Action), Quantity: p.Quantity, Standing: p.Standing,
		EntryTime: d.info.FormatTime(p.EntryTime), EntryPrice: p.EntryPrice, LastTime: d.info.FormatTime(p.ExitTime), Close: p.ExitPrice,
		Unrealised: p.Net, ExRights: next.ExRights,
	}
	if r := known(p.Return()); r != nil {
		out.Return = *r
	}
	if !p.Standing {
		out.Stop, out.Target = next.Stop, next.Target
	}
	return out
}

func (d *desk) newNextOrder(i *backtest.Intent, next *backtest.Prospect) NextOrder {
	level := d.levelOf(&i.Signal)
	o := NextOrder{
		Order: d.describe(i.Order), Why: i.Purpose.String(), Level: level.String(), Stop: i.Stop, Wait: i.Wait,
		LimitDown: next.LimitDown, LimitUp: next.LimitUp, ExRights: next.ExRights, MayBeST: next.MayBeST,
	}
	if i.Signal.Kind != structure.NoKind {
		o.Kind = i.Signal.Kind.String()
	}
	if i.Action.IsEntry() {
		if o.Why, o.Rank = cmp.Or(o.Kind, o.Why), known(i.Signal.Rank); d.market != nil {
			o.Withdrawn = known(d.market.rates[scan.Class{Level: level, Kind: i.Signal.Kind, Arrow: i.Signal.OnArrow()}].Share())
		}
	}
	if i.Reason != backtest.NoReason {
		o.Why = i.Reason.String()
	}
	return o
}

// known returns nil for a number that JSON cannot hold.
func known(x float64) *float64 {
	if !msg.Finite(x) {
		return nil
	}
	return &x
}
