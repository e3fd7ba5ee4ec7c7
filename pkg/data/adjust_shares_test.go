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

func TestAStaleTableStillDividesTheStepsThatItLists(t *testing.T) {
	// Rights to three for ten at 4 look like one free share for ten, and 10转4.5 like 10转4 and a dividend. The third
	// row does not explain its step, and the table ends before the last.
	s := stockDays(t, Columns{Close: []float64{10, 8.62, 5.94, 2.97, 2.87}, PreClose: []float64{10, 8.62, 5.94, 2.97, 2.87}})
	day := s.TradingDay(s.Time[0])
	table := &Actions{From: day - 9, Through: day + 3, BySymbol: map[string][]Action{
		"sh600000": {{Day: day + 1, Rights: 0.3, RightsPrice: 4}, {Day: day + 2, Bonus: 0.45}, {Day: day + 3, Dividend: 0.2}},
	}}
	s, err := adjust(s, Options{}, table)
	if err != nil || !closeEnough(s.Shares, []float64{0, 1, 1.45, 2, 1}) || !closeEnough(s.Dividend, []float64{0, 0, 0, 0, 0.1}) {
		t.Errorf("the shares are %v, and the dividends %v; %v", s.Shares, s.Dividend, err)
	}
}
