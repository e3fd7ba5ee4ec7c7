package paper

import (
	"sync"

	"github.com/chanlun-go/chanlun/pkg/backtest"
)

// amend gives each holding the shares and the cash that the market's ex-rights days now say it is due. A
// simulation could not be told of that, so there the difference stays a step on the next bar.
func (t *Trader) amend() error {
	d := t.desk
	if d.header.Broker.Simulated || d.Bars == 0 {
		return nil
	}
	lines := sync.OnceValues(func() ([]Fill, error) { return decodeAll[Fill](t.journal, EventFill) })
	for s := range d.Account.Stakes() {
		done, err := d.Account.Amend(s.Feed, func() ([]backtest.Fill, error) {
			all, err := lines()
			if err != nil {
				return nil, err
			}
			return d.fillsOf(s.Info.Symbol, all)
		})
		if err != nil {
			return err
		}
		if len(done.Transfers) > 0 {
			d.tell(done, nil)
		}
	}
	d.moveAnchors()
	return nil
}

func (d *desk) fillsOf(symbol string, lines []Fill) (fills []backtest.Fill, err error) {
	for _, l := range lines {
		if l.Symbol != symbol {
			continue
		}
		f := backtest.Fill{Action: backtest.Buy, Quantity: l.Quantity}
		if l.Side == backtest.Sell.Side() {
			f.Action = backtest.Sell
		}
		if f.Time, err = d.info.ParseTime(l.Time); err != nil {
			return nil, errUnreadable(EventFill, err)
		}
		fills = append(fills, f)
	}
	return fills, nil
}
