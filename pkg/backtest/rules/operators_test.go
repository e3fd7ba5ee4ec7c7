package rules

import (
	"slices"
	"testing"
)

func TestAlternativePointsAreReadTogetherOnlyWhenBare(t *testing.T) {
	s, r := synthetic(t, 3000), twoLevels()
	longer := `level("` + r.Levels[1].String() + `")`
	for _, pair := range [][2]string{
		{"buy2", "top"}, {"(not buy)", "sell"}, {"buy2", longer + ".top"}, {`nested_buy("` + r.Levels[1].String() + `")`, "sell2"},
	} {
		left, right := valuesOf(t, s, r, pair[0]), valuesOf(t, s, r, pair[1])
		for i := range left {
			left[i] = max(left[i], right[i])
		}
		if got := valuesOf(t, s, r, pair[0]+" or "+pair[1]); !slices.Equal(got, left) || !slices.Contains(got, 0) || !slices.Contains(got, 1) {
			t.Errorf("%s or %s is not the one or the other", pair[0], pair[1])
		}
	}
}
