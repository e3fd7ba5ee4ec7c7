package bar

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAUnionIsTheSortedSetOfBoth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	some := func(rarely int) []int64 {
		times := []int64{rng.Int64N(40)}
		for range rng.IntN(300) {
			times = append(times, times[len(times)-1]+1+int64(rng.IntN(rarely)/(rarely-1)))
		}
		return times
	}
	for range 2000 {
		a, b := some(2+rng.IntN(400)), some(2+rng.IntN(100))
		want := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
		if got := UnionOf(a, b); !slices.Equal(got, want) || len(want) == len(a) && &got[0] != &a[0] {
			t.Fatalf("%v and %v gave %v, or a needless copy", a, b, got)
		}
	}
}
