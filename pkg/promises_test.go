package pkg_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chanlun-go/chanlun/internal/testkit"
	"github.com/chanlun-go/chanlun/internal/verdict"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

func TestSpecKeysAreKept(t *testing.T) {
	var lines []string
	for _, preset := range spec.Presets() {
		s, err := spec.Preset(preset)
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range s.Rules() {
			if preset == "lessons" || strings.HasPrefix(rule.Key, "structure.") {
				lines = append(lines, fmt.Sprintf("%s = %q in %s", rule.Key, rule.Value, preset))
			}
			for _, choice := range spec.Choices(rule.Key) {
				lines = append(lines, rule.Key+" takes "+choice)
			}
		}
	}
	testkit.Promise(t, "spec-keys", lines)
}

func TestTheMeaningOfAStoredSpecIsKept(t *testing.T) {
	s, err := spec.Load("testdata/spec-v1.md")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.NewStrategy(); err != nil {
		t.Fatal(err)
	}
	trial := verdict.NewTrial(s, []data.Info{{Symbol: "002415", Period: 30 * data.Minute}}, "")
	lines := []string{"identity " + s.Identity(), "trial " + trial.ID}
	for _, rule := range s.Rules() {
		if rule.Origin == spec.Documented {
			lines = append(lines, fmt.Sprintf("%s = %q", rule.Key, rule.Value))
		}
	}
	testkit.Promise(t, "spec-v1", lines)
}

func TestTheGoAPIIsKept(t *testing.T) {
	var lines []string
	eachExported(t, func(name string, o types.Object) { lines = append(lines, describe(name, o)...) })
	testkit.Promise(t, "go", lines)
}

// describe gives one line for each thing that a caller can depend on. An interface is one line,
// since adding a method breaks those who implement it.
func describe(name string, o types.Object) []string {
	if constant, ok := o.(*types.Const); ok {
		return []string{fmt.Sprint(name, " const ", typeText(o.Type()), " = ", constant.Val())}
	}
	if _, isType := o.(*types.TypeName); !isType {
		return []string{name + " " + typeText(o.Type())}
	}
	lines := []string{name + " type " + typeText(o.Type().Underlying())}
	if fields, ok := o.Type().Underlying().(*types.Struct); ok {
		lines[0] = name + " type struct"
		for i := range fields.NumFields() {
			if f := fields.Field(i); f.Exported() {
				tag, _, _ := strings.Cut(fields.Tag(i), " ")
				lines = append(lines, strings.TrimSpace(name+"."+f.Name()+" field "+typeText(f.Type())+" "+tag))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+typeText(method.Type()))
		}
	}
	return lines
}

// typeText leaves out the names of parameters, which may change.
func typeText(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		return types.TypeString(types.NewSignatureType(nil, nil, nil, unnamed(t.Params()), unnamed(t.Results()), t.Variadic()), (*types.Package).Name)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+" "+typeText(method.Type()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return types.TypeString(t, (*types.Package).Name)
}

// Gob matches fields by name and passes over those it does not know, so a field that was renamed
// would be restored as zero without a word. This finds every state that is sealed, and lists its fields.
func TestStoredFieldsAreKept(t *testing.T) {
	var lines []string
	config := types.Config{Importer: compiled(t, module+"internal/cli")}
	sealers := `{{range .Imports}}{{if eq . "` + module + `internal/snapshot"}}{{$.ImportPath}} {{$.Dir}}|{{join $.GoFiles "|"}}{{end}}{{end}}`
	for path, listing := range list(t, "-f", sealers, module+"pkg/...", module+"internal/paper") {
		if path == "" {
			continue
		}
		names, positions := strings.Split(listing, "|"), token.NewFileSet()
		var files []*ast.File
		for _, name := range names[1:] {
			file, err := parser.ParseFile(positions, filepath.Join(names[0], name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		if _, err := config.Check(path, positions, files, info); err != nil {
			t.Fatal(err)
		}
		for expression := range info.Types {
			if call, ok := expression.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "snapshot.Seal" {
				kind := strings.Trim(info.Types[call.Args[0]].Value.String(), `"`)
				lines = append(lines, storedFields(kind+"/"+info.Types[call.Args[1]].Value.String()+" ", info.TypeOf(call.Args[3]))...)
			}
		}
	}
	testkit.Promise(t, "stored", lines)
}

// storedFields returns a line for each value that gob would store under this path.
func storedFields(path string, t types.Type) (lines []string) {
	switch under := t.Underlying().(type) {
	case *types.Pointer:
		return storedFields(path, under.Elem())
	case *types.Slice:
		return storedFields(path+"[]", under.Elem())
	case *types.Array:
		return storedFields(fmt.Sprint(path, "[", under.Len(), "]"), under.Elem())
	case *types.Map:
		return storedFields(path+"["+under.Key().Underlying().String()+"]", under.Elem())
	case *types.Struct:
		for f := range under.Fields() {
			if f.Exported() {
				lines = append(lines, storedFields(path+"."+f.Name(), f.Type())...)
			}
		}
		if lines == nil { // it encodes itself
			return []string{path + " " + typeText(t)}
		}
		return lines
	}
	return []string{path + " " + t.Underlying().String()}
}
