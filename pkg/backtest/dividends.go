package backtest

import (
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/exact"
)

// oweDividendTax notes what a position would owe on a day's dividend after each length of holding.
// Around a standing holding the oldest shares are sold, and those owe nothing.
func (b *book) oweDividendTax(h *holding, dividend float64, day int32) {
	rates := b.DividendTax.On(day)
	if rates == nil || h.isShort() || b.Standing.Standing {
		return
	}
	for length, rate := range rates {
		h.DividendTax[length] += float64(h.Quantity.Float64() * dividend * rate)
	}
}

func (h *holding) keepDividendTax(share float64) {
	for length := range h.DividendTax {
		h.DividendTax[length] *= share
	}
}

// payDividendTax charges the part of that tax which falls on a sale. The holding still has the shares.
func (e *engine) payDividendTax(b *book, sold exact.Decimal) {
	h := &b.Held
	if h.DividendTax[0] == 0 {
		return
	}
	share := sold.Float64() / h.Quantity.Float64()
	tax := exact.FromFloat(h.DividendTax[b.lengthHeld()]*share).MulRound(one, b.FeePlaces)
	if h.keepDividendTax(1 - share); !tax.IsZero() {
		h.Fees = h.Fees.Add(tax)
		e.transfer(b, Transfer{Kind: DividendTax, Fees: tax})
	}
}

// lengthHeld is 0 for up to a month, 1 for up to a year, and 2 for longer. The day of the sale does not
// count, so a month from the 8th runs to a sale on the next 8th.
func (b *book) lengthHeld() int {
	bought, sold := zone.Date(int64(b.info.TradingDay(b.Held.EntryTime))), zone.Date(int64(b.Today.Number))
	switch {
	case sold.After(bought.AddDate(1, 0, 0)):
		return 2
	case sold.After(bought.AddDate(0, 1, 0)):
		return 1
	}
	return 0
}
