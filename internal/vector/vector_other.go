//go:build !amd64 || purego

package vector

// Here no numbers go by fours, so the functions that would take them are never called.

func byFours(int) int { return 0 }

func multiply(_, _, _ *float64, _ int) {}

func extremes(_, _ *float64, _ int, low, high int64) (least, most int64) { return low, high }

func sumOfProducts(_ *float64, _ int, _, _ float64) {}

func addReturns(_ *float64, _ *int32, _, _ *float64, _ int) {}

func countWithin(_ *Band, _, _, _ *float64, _ int) int { return 0 }

func soundBars(_, _, _, _, _ *float64, _ int) int { return 0 }
