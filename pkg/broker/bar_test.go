package broker

import (
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// The wire has a form of its own, so a column that is added to a bar must be added to it too.
func TestTheWireCarriesEveryColumnThatAnAccountReads(t *testing.T) {
	sent := data.Bar{Time: 1, Factor: 2, Dividend: 3, Shares: 4}
	for i, number := range sent.Numbers() {
		*number = float64(10 + i)
	}
	for _, flag := range sent.Flags() {
		*flag = true
	}
	sent.Amount, sent.AdjFactor = 0, 0 // no account reads these
	if got := NewBar(0, sent).forAccount(); got != sent {
		t.Errorf("got %+v, want %+v", got, sent)
	}
}
