package data

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

func TestStoredNumbersComeBackWithTheirNullsInPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	fields := []decode.Field{decode.PreClose, decode.Amount, decode.ST} // in a dictionary, plain, and flags
	for i, missing := range []float64{0, 0, 0.01, 0.01, 0.5, 0.5, 1, 1} {
		var file bytes.Buffer
		w := newBarWriter(&file, []Period{Day, Minute}[i%2], []string{fields[0].String(), fields[1].String(), fields[2].String()})
		written := map[string]storedRows{}
		for k, symbol := range []string{"a", "b", "c", "d"} {
			var rows storedRows
			for range []int{1, 9000, 1500, 150_000}[k] { // two groups, and the last has many pages
				rows.time = append(rows.time, rng.Int64())
			}
			for _, field := range fields {
				for range rows.time {
					x := float64(rng.IntN(2))
					if field != decode.ST {
						x += float64(rng.IntN(500)) / 100
					}
					if rng.Float64() < missing {
						x = math.NaN()
					}
					rows.values[field] = append(rows.values[field], x)
				}
			}
			if written[symbol] = rows; w.write(symbol, rows) != nil {
				t.Fatal("the rows could not be written")
			}
		}
		if err := w.close(); err != nil {
			t.Fatal(err)
		}
		f := newBarFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
		for symbol, want := range written {
			var got storedRows
			if err := f.appendRows(&got, symbol); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got.time, want.time) {
				t.Errorf("the times of %s came back changed", symbol)
			}
			for _, field := range fields {
				if !slices.EqualFunc(got.values[field], want.values[field], func(a, b float64) bool { return cmp.Compare(a, b) == 0 }) {
					t.Errorf("with %v missing, the %v of %s came back changed", missing, field, symbol)
				}
			}
		}
	}
}

func TestADamagedTableGivesAnErrorOrTheSameRows(t *testing.T) {
	want := []actionRow{{"sh600000", 19800, 0.25, 0.3, 0, 0}, {"sh600000", 19900, 0.1, 0, 0.2, 7.5}, {"sz000001", 19850, 1, 0, 0, 0}}
	var file bytes.Buffer
	if err := encodeTable(want)(&file); err != nil {
		t.Fatal(err)
	}
	if got, err := decodeTable[actionRow](bytes.NewReader(file.Bytes()), int64(file.Len())); err != nil || !slices.Equal(got, want) {
		t.Fatalf("the sound table gave %v and %v", got, err)
	}
	for bit := range 8 * file.Len() {
		damaged := bytes.Clone(file.Bytes())
		damaged[bit/8] ^= 1 << (bit % 8)
		if got, err := decodeTable[actionRow](bytes.NewReader(damaged), int64(len(damaged))); err == nil && !slices.Equal(got, want) {
			t.Errorf("bit %d: got %v", bit, got)
		}
	}
}

func TestAPageIsNotUnpackedToASizeThatItsHeaderDenies(t *testing.T) {
	var file bytes.Buffer
	w, rows := newBarWriter(&file, Day, []string{decode.AdjFactor.String()}), storedRows{time: []int64{0}}
	rows.values[decode.AdjFactor] = []float64{math.Float64frombits(0x3ff1230f9ab3c5d7)} // as Snappy, it starts with a size of 3.9 GB
	if err := cmp.Or(w.write("a", rows), w.close()); err != nil {
		t.Fatal(err)
	}
	f := newBarFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	footer, err := f.footer()
	if err != nil {
		t.Fatal(err)
	}
	footer.groups[0].Columns[2].MetaData.Codec = format.Snappy
	if err := f.appendRows(new(storedRows), "a"); !errors.Is(err, errChanged) {
		t.Errorf("got %v, want the page refused before it is unpacked", err)
	}
}
