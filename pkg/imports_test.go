// Package pkg_test checks the rules that hold across packages.
package pkg_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/chanlun-go/chanlun/"

// layers is the tree of ARCHITECTURE.md. A package imports only those on earlier lines, so nothing
// under internal/ imports pkg/, and the engine knows no file.
var layers = []string{
	"specs pkg/report/internal/html/bundle internal/msg internal/zone internal/vector internal/indicator internal/browsertest",
	"internal/setting internal/snapshot internal/store internal/database internal/document",
	"internal/literal",
	"internal/tabular internal/work internal/testutil",
	"internal/stats internal/cluster internal/sheet pkg/spec/internal/markdown",
	"pkg/finding pkg/exact pkg/notify",
	"pkg/market",
	"pkg/bar",
	"pkg/structure pkg/data/internal/decode pkg/data/internal/download",
	"pkg/data",
	"pkg/formula",
	"pkg/backtest pkg/paper/internal/journal",
	"pkg/backtest/rules",
	"pkg/spec",
	"pkg/broker pkg/verify/internal/measure",
	"pkg/verify/internal/task",
	"pkg/scan pkg/verify",
	"pkg/paper pkg/verify/ledger",
	"pkg/verify/audit",
	"pkg/verify/sweep",
	"pkg/report/internal/html",
	"pkg/report",
	"cmd/chanlun/internal/inspect cmd/chanlun/internal/collector",
	"cmd/chanlun/internal/cli",
	"cmd/chanlun",
}

// layerOf returns the index in layers of an import path, or -1.
func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.Contains(strings.Fields(layer), strings.TrimPrefix(path, module))
	})
}

func isPublic(path string) bool {
	return strings.HasPrefix(path, module+"pkg/") && !strings.Contains(path, "/internal/")
}

// list returns the lines that "go list" prints, each cut at its first space.
func list(t *testing.T, args ...string) map[string]string {
	t.Helper()
	// Go reruns a cached test only if what the test itself read has changed, so read the folders here.
	for _, dir := range []string{".", "../internal", "../cmd"} {
		if err := filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		lines[path] = rest
	}
	return lines
}

// wrongImports describes each import, among those of some packages, that runs against the layers.
func wrongImports(packages map[string]string) (wrong []string) {
	for path, imports := range packages {
		if layerOf(path) < 0 {
			wrong = append(wrong, path+" is in no layer; add it to the earliest that follows all its imports")
			continue
		}
		for imported := range strings.FieldsSeq(imports) {
			if layerOf(imported) >= layerOf(path) {
				wrong = append(wrong, path+" imports "+imported+", which is not in an earlier layer")
			}
		}
	}
	return wrong
}

func TestImportsRunOneWay(t *testing.T) {
	packages := list(t, "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"pkg/...", module+"internal/...", module+"cmd/...")
	if packages[module+"cmd/chanlun"] == "" {
		t.Fatal("the packages were not listed")
	}
	for _, wrong := range wrongImports(packages) {
		t.Error(wrong)
	}
	for from, to := range map[string]string{"pkg/structure": "pkg/data", "internal/stats": "pkg/exact", "pkg/scan": "pkg/verify", "pkg/new": "pkg/exact"} {
		if wrongImports(map[string]string{module + from: module + to}) == nil {
			t.Errorf("%s could import %s", from, to)
		}
	}
}

// compiled returns an importer of the packages that match a pattern, and of those that they import.
func compiled(t *testing.T, pattern string) types.Importer {
	archives := list(t, "-export", "-deps", "-f", "{{if .GoFiles}}{{.ImportPath}} {{.Export}}{{end}}", pattern)
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(archives[path]) })
}

// eachExported visits every exported name of the public packages.
func eachExported(t *testing.T, visit func(name string, o types.Object)) {
	packages, visited := compiled(t, module+"pkg/..."), 0
	for path := range list(t, "-f", "{{if .GoFiles}}{{.ImportPath}}{{end}}", module+"pkg/...") {
		if !isPublic(path) {
			continue
		}
		p, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if o := p.Scope().Lookup(name); o.Exported() {
				visit(p.Name()+"."+name, o)
				visited++
			}
		}
	}
	if visited == 0 {
		t.Fatal("nothing is exported")
	}
}

// Whatever a user can reach is a promise, so it must be where the documentation shows it.
func TestThePublicAPIShowsAllThatItPromises(t *testing.T) {
	eachExported(t, func(name string, o types.Object) { checkReachable(t, name, o) })
}

func checkReachable(t *testing.T, name string, o types.Object) {
	check := func(name string, typ types.Type) {
		if text := typ.String(); strings.Contains(text, "/internal/") {
			t.Errorf("%s shows an internal type: %s", name, text)
		}
	}
	check(name, types.Unalias(o.Type()))
	if _, isType := o.(*types.TypeName); !isType {
		return
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if method.Obj().Exported() {
			check(name+"."+method.Obj().Name(), method.Type())
		}
	}
	if _, isStruct := o.Type().Underlying().(*types.Struct); !isStruct {
		check(name, o.Type().Underlying())
	}
	eachField(o.Type(), false, func(f *types.Var, hidden bool) {
		if check(name+"."+f.Name(), f.Type()); hidden {
			t.Errorf("%s.%s is promoted from an unexported field, so users can reach it unseen", name, f.Name())
		}
	})
}

// eachField visits the exported fields of a struct, and says which come from an unexported embedded one.
func eachField(typ types.Type, hidden bool, visit func(f *types.Var, hidden bool)) {
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	fields, ok := typ.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for f := range fields.Fields() {
		if f.Exported() {
			visit(f, hidden)
		}
		if f.Embedded() {
			eachField(f.Type(), hidden || !f.Exported(), visit)
		}
	}
}
