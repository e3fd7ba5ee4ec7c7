package bar

import (
	"math"
	"testing"
)

func TestEqualValuesHashAlikeWhateverTheirBits(t *testing.T) {
	hash := func(x float64) string {
		c := Columns{Time: make([]int64, 2000), Amount: make([]float64, 2000)}
		c.Amount[1500] = x
		return c.Hash()
	}
	if hash(0) != hash(math.Copysign(0, -1)) || hash(0) == hash(1) {
		t.Error("zero is not hashed as one value of its own")
	}
	for _, bits := range []uint64{0x7ff8000000000000, 0x7ff8000000000123, 0xfff8000000000000} {
		if hash(math.Float64frombits(bits)) != hash(math.NaN()) {
			t.Errorf("the NaN %#x has a hash of its own", bits)
		}
	}
}

func TestFreeSharesAndRightsOfOneWorthHashApart(t *testing.T) {
	free := Columns{Time: []int64{0, 1}, Factor: []float64{1, 1.25}, Shares: []float64{0, 1.25}}
	rights := free
	if rights.Shares = []float64{0, 1}; free.Hash() == rights.Hash() {
		t.Error("they have one hash")
	}
}
