package snapshot

import (
	"math"
	"slices"
	"strings"
	"testing"
)

type state struct {
	Bars int
	Low  float64
}

func TestOpenAcceptsOnlyWhatWasSealedForIt(t *testing.T) {
	sealed, err := Seal("engine", 1, "these rules", state{7, math.Inf(1)})
	if err != nil {
		t.Fatal(err)
	}
	var got state
	if err := Open(sealed, "engine", 1, "these rules", &got); err != nil || got != (state{7, math.Inf(1)}) {
		t.Fatalf("got %v, %v", got, err)
	}
	refusals := map[string]error{
		"not a saved account": Open(sealed, "account", 1, "these rules", &got),
		"has format 1":        Open(sealed, "engine", 2, "these rules", &got),
		"other rules":         Open(sealed, "engine", 1, "those", &got),
		"damaged":             Open(sealed[:5], "engine", 1, "these rules", &got),
	}
	for want, err := range refusals {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for i := range sealed {
		flipped := slices.Clone(sealed)
		flipped[i] ^= 1
		if Open(flipped, "engine", 1, "these rules", &got) == nil {
			t.Fatalf("a flipped bit in byte %d went unnoticed", i)
		}
	}
}

func TestANewKeyAtItsZeroValueKeepsTheFingerprint(t *testing.T) {
	type later struct {
		Bars int
		New  struct{ On bool }
	}
	before, after := Fingerprint(state{Bars: 3}), later{Bars: 3}
	if Fingerprint(after) != before {
		t.Error("an unused key changed the fingerprint")
	}
	if after.New.On = true; Fingerprint(after) == before {
		t.Error("a used key did not change the fingerprint")
	}
}
