package exact

import (
	"math"
	"testing"
)

// A result out of range means nothing, but must not panic or recur without end.
func TestArithmeticAtTheEndsOfTheRange(t *testing.T) {
	cent := MustParse("0.01")
	ends := []Decimal{{math.MinInt64, 0}, {math.MinInt64, 1}, {math.MaxInt64, math.MaxUint64}, {0, math.MaxUint64}, FromFloat(math.NaN()), cent, {}}
	for _, a := range ends {
		for _, b := range ends {
			a.Mul(b).MulRound(b, 2).Floor(b)
			_ = a.Floor(b).Add(a.Ceil(b)).Add(a.Nearest(b)).Float64()
		}
	}
	// −2¹²⁷ is −170141183460469231731687303715884105728.
	if got, want := (Decimal{math.MinInt64, 1_000_000}).Floor(cent).String(), "-1701411834604692317316873037158.84"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
