package data

import (
	"os"
	"path/filepath"
	"testing"
)

func TestActionsGiveWhatAShareBecomes(t *testing.T) {
	// The last two rows fall before one bar, as in a suspension: 0.1 + 1.5 × 0.2 in cash, and 1.5 × 1.2 shares.
	file := filepath.Join(t.TempDir(), "actions.csv")
	rows := "date,dividend,bonus,rights,rights_price\n2024-03-05,0.004,,,\n2024-03-06,,0.25,,\n2024-03-07,,,0.3,4\n2024-03-09,0.1,0.5,,\n2024-03-10,0.2,0.2,,\n"
	if err := os.WriteFile(file, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	s := adjusted(t, stockDays(t, Columns{Close: []float64{10, 10, 8, 7.08, 7.08, 3.71}}), Options{Actions: file})
	if !closeEnough(s.Shares, []float64{0, 1, 1.25, 1, 0, 1.8}) || !closeEnough(s.Dividend, []float64{0, 0.004, 0, 0, 0, 0.4}) {
		t.Errorf("the shares are %v, and the dividends %v", s.Shares, s.Dividend)
	}
}
