package starter

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/chanlun-go/chanlun/internal/testkit"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

var update = flag.Bool("update", false, "rewrite docs/chanlun-spec.md and testdata/demo.parquet")

func TestTheRepositorysSpecIsTheStarter(t *testing.T) {
	want, err := Spec(Options{Market: DefaultMarket, Path: "../testdata/demo.parquet", Demo: true, Split: Share})
	if err != nil {
		t.Fatal(err)
	}
	file := testkit.Root(t, spec.StandardFile)
	if *update {
		if err := os.WriteFile(file, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is not what the template gives (%v); edit en.md.tmpl and run go test ./internal/starter -update", file, err)
	}
}

func TestTheRepositorysDemoBarsAreTheGenerators(t *testing.T) {
	want, content, err := Demo(DefaultMarket)
	if err != nil {
		t.Fatal(err)
	}
	file := testkit.Root(t, "testdata/demo.parquet")
	if *update {
		if err := os.WriteFile(file, content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := data.Read(file, data.Options{Market: DefaultMarket})
	if err != nil {
		t.Fatal(err)
	}
	if got.Hash() != want.Hash() || got.Symbol != want.Symbol || !got.Synthetic {
		t.Errorf("%s is not what the generator gives; run go test ./internal/starter -update", file)
	}
}
