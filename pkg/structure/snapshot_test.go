package structure

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite-fixture", false, "write testdata/engine-v1.state afresh; only for a format not yet released")

func savedAfter(t testing.TB, r Rules, bars []Bar) []byte {
	t.Helper()
	e := newEngine(t, r, Options{})
	pushAll(e, bars)
	saved, err := e.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestRestoringAfterEveryBar(t *testing.T) {
	o := Options{Candles: true, Ends: true}
	e, bars := newEngine(t, DefaultRules(), o), slices.Concat(movingBottom, walk(1, 100, 9))
	var got []Event
	for _, b := range bars {
		e = restored(t, e)
		got = append(got, e.Push(b)...)
	}
	same(t, "events", got, pushAll(newEngine(t, DefaultRules(), o), bars))
}

func TestRestoreRefuses(t *testing.T) {
	saved := savedAfter(t, DefaultRules(), movingBottom)
	flipped := bytes.Clone(saved)
	flipped[len(flipped)/2] ^= 1
	forged := newEngine(t, DefaultRules(), Options{})
	pushAll(forged, walk(1, 500, 9))
	forged.state.Tiers[OnStroke].Fixed += 100
	contradictory, err := forged.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		rules   Rules
		options Options
		saved   []byte
		want    string
	}{
		{plainRules(), Options{}, saved, "other rules"},
		{DefaultRules(), Options{Ends: true}, saved, "other rules"},
		{DefaultRules(), Options{}, flipped, "checksum"},
		{DefaultRules(), Options{}, saved[:20], "checksum"},
		{DefaultRules(), Options{}, contradictory, "contradicts"},
	} {
		e := newEngine(t, c.rules, c.options)
		pushAll(e, movingBottom[:3])
		if err := e.UnmarshalBinary(c.saved); err == nil || !strings.Contains(err.Error(), c.want) || e.Bars() != 3 {
			t.Errorf("got %v with %d bars, want %q and no change", err, e.Bars(), c.want)
		}
	}
}

// The fixture was saved after 3,000 bars of the walk, and must go on as an unbroken run does.
func TestTheFirstFormatStillOpens(t *testing.T) {
	const fixture, cut = "testdata/engine-v1.state", 3000
	bars := walk(1, 2*cut, 9)
	if *rewrite {
		if err := os.WriteFile(fixture, savedAfter(t, DefaultRules(), bars[:cut]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(fixture)
	if err != nil {
		t.Fatal(err)
	}
	e, unbroken := newEngine(t, DefaultRules(), Options{}), newEngine(t, DefaultRules(), Options{})
	if err := e.UnmarshalBinary(saved); err != nil {
		t.Fatal(err)
	}
	pushAll(unbroken, bars[:cut])
	same(t, "events", pushAll(e, bars[cut:]), pushAll(unbroken, bars[cut:]))
}

// FuzzRestore reads each input as it is, and again with a right checksum so that the decoder is reached.
func FuzzRestore(f *testing.F) {
	for _, count := range []int{0, 5, 400} {
		saved := savedAfter(f, DefaultRules(), walk(2, count, 9))
		f.Add(saved[:len(saved)-sha256.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		e, sum := newEngine(t, DefaultRules(), Options{}), sha256.Sum256(body)
		for _, saved := range [][]byte{body, slices.Concat(body, sum[:])} {
			before := e.Bars()
			if err := e.UnmarshalBinary(saved); err != nil && e.Bars() != before {
				t.Fatalf("a refused state changed the engine: %v", err)
			}
		}
		restored(t, e)
	})
}
