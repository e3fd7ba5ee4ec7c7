package scan

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryFallBeyondTheLimitIsAGap(t *testing.T) {
	// Each bar's low is 0.1 under its prices. The limit is 10%, and 5% on the bars marked ST.
	const calm = "10 10,10 10,10 10,10 10,10 10,10 10,"
	for _, c := range []struct {
		days     string
		st, want []int
	}{
		{calm + "9.1 9.1,9.1 9.1", nil, nil},
		{calm + "9.07 9.07,9.07 9.07", nil, []int{6}},
		{calm + "10 10,8 8", nil, []int{7}},
		{calm + "8 8,6 6,6 6,4 4,4 4", nil, []int{6, 7, 9}},
		{calm + "9.57 10,9.57 10,9.6 10,9.57 10", []int{6, 8}, []int{6}},
		{"10 10,10 8,8 8,6 6,6 6", nil, []int{3}}, // a listing may fall from its open
	} {
		s := quoted(t, "sh600001", strings.Split(c.days, ",")...)
		if c.st != nil {
			s.ST, s.HasST = make([]bool, s.Len()), true
		}
		for _, bar := range c.st {
			s.ST[bar] = true
		}
		terms, err := termsOf(specFor(t, "", "market.preset=cn-stock").Trading(), s)
		if err != nil {
			t.Fatal(err)
		}
		if got := beyondLimits(terms, s); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.days, got, c.want)
		}
	}
}
