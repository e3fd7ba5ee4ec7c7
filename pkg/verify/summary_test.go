package verify

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAHistogramAgreesWithItsValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 100; size++ {
		var parts [2]histogram
		values, counts := make([]int32, size), map[int32]int{}
		for i := range values {
			values[i] = rng.Int32N(2*smallValues+4) - 4
			parts[i%2].add(values[i], 1)
			counts[values[i]]++
		}
		h := &parts[0]
		h.merge(&parts[1])
		if slices.Sort(values); h.median() != Number(values[(size-1)/2]) || !maps.Equal(h.counts(), counts) {
			t.Fatalf("%v: the median is %v, and the counts %v", values, h.median(), h.counts())
		}
	}
}
