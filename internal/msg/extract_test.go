package msg

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// use is one message format in the source. Format is empty where it is not a constant.
type use struct{ Format, Where string }

// source is the parsed files of one package.
type source struct {
	files     []*ast.File
	constants map[string]ast.Expr
	wrappers  map[string]int // functions that pass a parameter on as a format, and its position
}

// extract finds every message format in the non-test Go files under root.
func extract(root string) ([]use, error) {
	positions, packages := token.NewFileSet(), map[string]*source{}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "node_modules") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		name := file.Name.Name
		if packages[name] == nil {
			packages[name] = &source{constants: map[string]ast.Expr{}, wrappers: map[string]int{}}
		}
		packages[name].files = append(packages[name].files, file)
		return nil
	})
	if err != nil {
		return nil, err
	}
	packages["msg"].wrappers = map[string]int{"New": 0, "Errorf": 0}
	var uses []use
	for range 4 { // each pass finds the wrappers of the previous pass's wrappers
		uses = nil
		for _, pkg := range packages {
			for _, file := range pkg.files {
				uses = append(uses, pkg.scan(file, packages, positions)...)
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return strings.Compare(a.Where, b.Where) })
	return uses, nil
}

func (s *source) scan(file *ast.File, packages map[string]*source, positions *token.FileSet) (uses []use) {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if decl, ok := node.(*ast.GenDecl); ok && decl.Tok == token.CONST {
			for _, spec := range decl.Specs {
				for i, value := range spec.(*ast.ValueSpec).Values {
					s.constants[spec.(*ast.ValueSpec).Names[i].Name] = value
				}
			}
		}
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return true
		}
		at, ok := s.formatPosition(call, packages)
		if !ok || at >= len(call.Args) || s.noteWrapper(call.Args[at], stack) {
			return true
		}
		uses = append(uses, use{s.constant(call.Args[at]), positions.Position(call.Pos()).String()})
		return true
	})
	return uses
}

func (s *source) formatPosition(call *ast.CallExpr, packages map[string]*source) (int, bool) {
	switch callee := call.Fun.(type) {
	case *ast.Ident:
		at, ok := s.wrappers[callee.Name]
		return at, ok
	case *ast.SelectorExpr:
		name, owner := callee.Sel.Name, s
		if x, ok := callee.X.(*ast.Ident); ok {
			if x.Name == "fmt" || x.Name == "errors" || x.Name == "sync" {
				return 0, false
			}
			if packages[x.Name] != nil && ast.IsExported(name) {
				owner = packages[x.Name]
			}
		}
		at, ok := owner.wrappers[name]
		return at, ok || name == "Sprintf"
	}
	return 0, false
}

// noteWrapper records the enclosing function if format is one of its parameters.
func (s *source) noteWrapper(format ast.Expr, stack []ast.Node) bool {
	ident, ok := format.(*ast.Ident)
	for i := len(stack) - 1; ok && i > 0; i-- {
		var name *ast.Ident
		var params *ast.FieldList
		switch fn := stack[i].(type) {
		case *ast.FuncDecl:
			name, params = fn.Name, fn.Type.Params
		case *ast.FuncLit:
			if assign, ok := stack[i-1].(*ast.AssignStmt); ok {
				name, _ = assign.Lhs[0].(*ast.Ident)
				params = fn.Type.Params
			}
		}
		if name == nil {
			continue
		}
		var names []string
		for _, field := range params.List {
			for _, param := range field.Names {
				names = append(names, param.Name)
			}
		}
		if at := slices.Index(names, ident.Name); at >= 0 {
			s.wrappers[name.Name] = at
			return true
		}
	}
	return false
}

func (s *source) constant(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(e.Value)
		return text
	case *ast.Ident:
		return s.constant(s.constants[e.Name])
	case *ast.BinaryExpr:
		if left, right := s.constant(e.X), s.constant(e.Y); left != "" && right != "" {
			return left + right
		}
	}
	return ""
}
