package tabular

import (
	"math/rand/v2"
	"testing"
)

func TestPlainLinesSplitAsAnyOther(t *testing.T) {
	rng, g := rand.New(rand.NewPCG(1, 1)), &grid{}
	pieces, plain := []string{",", ",", ",", "12", "3.5", "a", "-", ";", "\t", " ", `"`, "'", "=", "\u200b", "元"}, 0
	for range 5000 {
		var line []byte
		for n := rng.IntN(1 << rng.IntN(8)); n > 0; n-- { // a long line has few odd pieces, or it would never be plain
			line = append(line, pieces[rng.IntN(8+rng.IntN(len(pieces)-7)/n)]...)
		}
		separator := Separators[rng.IntN(len(Separators))]
		cells, closed := Split(nil, line, separator)
		var want []string
		for _, cell := range cells {
			want = append(want, string(cell))
		}
		if g.addPlain(1, string(line), separator, len(want)+1) {
			t.Fatalf("%q at %q passed for a row with one more cell", line, separator)
		}
		if !g.addPlain(1, string(line), separator, len(want)) {
			g.add(1, want)
		} else if plain++; !closed {
			t.Fatalf("%q passed for plain", line)
		}
		for place, cell := range append(want, "") {
			if got := g.cell(len(g.rows)-1, place); got != cell {
				t.Fatalf("%q at %q: cell %d is %q, want %q", line, separator, place, got, cell)
			}
		}
	}
	if plain < 500 {
		t.Errorf("only %d lines were plain", plain)
	}
}
