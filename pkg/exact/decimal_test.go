package exact

import (
	"encoding/json"
	"math"
	"testing"

	"pgregory.net/rapid"
)

// anyDecimal draws numbers of every magnitude up to so many bits of hundred-millionths.
func anyDecimal(t *rapid.T, label string, mostBits int) Decimal {
	size := rapid.IntRange(0, mostBits).Draw(t, label+" bits")
	d := Decimal{int64(rapid.Uint64().Draw(t, label+" high") >> (128 - max(size, 64))), rapid.Uint64().Draw(t, label+" low") >> (64 - min(size, 64))}
	if rapid.Bool().Draw(t, label+" is negative") {
		return d.Neg()
	}
	return d
}

func TestArithmeticAgreesWithArbitraryPrecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, places := anyDecimal(t, "a", 88), anyDecimal(t, "b", 63), rapid.IntRange(0, maxPlaces).Draw(t, "places")
		step := b.Abs().Add(Decimal{0, 1})
		below := a.Big().Sub(a.Big().Mod(step.Big()).Add(step.Big()).Mod(step.Big()))
		for name, holds := range map[string]bool{
			"sum":        a.Add(b).Big().Equal(a.Big().Add(b.Big())),
			"difference": a.Sub(b).Big().Equal(a.Big().Sub(b.Big())),
			"product":    a.MulRound(b, places).Big().Equal(a.Big().Mul(b.Big()).Round(int32(places))),
			"floor":      a.Floor(step).Big().Equal(below),
			"ceiling":    a.Ceil(step) == a.Neg().Floor(step).Neg(),
			"order":      a.Less(b) == a.Big().LessThan(b.Big()) && a.Sign() == a.Big().Sign(),
			"text":       MustParse(a.String()) == a,
			"float":      math.Abs(a.Float64()-a.Big().InexactFloat64()) <= math.Abs(a.Float64())*1e-15,
			"from float": math.Abs(FromFloat(a.Float64()).Sub(a).Float64()) <= math.Abs(a.Float64())*1e-15,
		} {
			if !holds {
				t.Fatalf("the %s of %s and %s is wrong", name, a, b)
			}
		}
	})
}

func TestLargeFactorsAndStepsAgreeWithArbitraryPrecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyDecimal(t, "a", 70), anyDecimal(t, "b", 76)
		if got := a.Mul(b); !got.Big().Equal(a.Big().Mul(b.Big()).Round(maxPlaces)) {
			t.Fatalf("%s × %s is not %s", a, b, got)
		}
		if b.IsZero() {
			return
		}
		below, above, nearest, size := a.Floor(b), a.Ceil(b), a.Nearest(b), b.Abs()
		if !below.Big().Mod(b.Big()).IsZero() || a.Less(below) || !a.Sub(below).Less(size) || above != a.Neg().Floor(b).Neg() {
			t.Fatalf("in steps of %s, %s does not lie from %s to %s", b, a, below, above)
		}
		if want := map[bool]Decimal{true: below, false: above}[a.Sub(below).Less(above.Sub(a))]; nearest != want {
			t.Fatalf("in steps of %s, %s is nearest to %s, not %s", b, a, want, nearest)
		}
	})
}

func TestHalvesRoundAwayFromZeroOnce(t *testing.T) {
	for _, c := range [][3]string{{"10", "0.0005", "0.01"}, {"-10", "0.0005", "-0.01"}, {"0.99999999", "0.005", "0"}} {
		if got := MustParse(c[0]).MulRound(MustParse(c[1]), 2).String(); got != c[2] {
			t.Errorf("%s × %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestText(t *testing.T) {
	for _, text := range []string{"", "NaN", "1,000", "0.000000001", "1e30", "1e999999999"} {
		if d, err := Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, d)
		}
	}
	var read []Decimal
	if err := json.Unmarshal([]byte(`[1e6, "-0.10", null]`), &read); err != nil {
		t.Fatal(err)
	}
	if got, _ := json.Marshal(read); string(got) != "[1000000,-0.1,0]" {
		t.Errorf("got %s", got)
	}
}
