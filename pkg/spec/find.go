package spec

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/specdoc"
)

// StandardFile is where a project keeps its spec, from the project's top.
const StandardFile = "docs/chanlun-spec.md"

const agentsFile = "AGENTS.md"

// Find gathers a project's spec from its documents. It looks for AGENTS.md, then [StandardFile], then
// the README, then other Markdown under docs, each from dir up to the repository's root, and last for
// the user-wide chanlun/chanlun-spec.md under [os.UserConfigDir]. The first to set a key wins.
func Find(dir string, sets ...string) (*Spec, error) {
	s, folders := &Spec{}, upToRoot(dir)
	proseOnly := ""
	for _, file := range candidates(folders) {
		doc, err := readIfRules(file, Documented)
		if err != nil {
			return nil, err
		}
		if doc != nil {
			s.project = append(s.project, doc)
		} else if proseOnly == "" && isStandard(file) {
			proseOnly = file
		}
	}
	if len(s.project) > 0 {
		s.File = s.project[max(slices.IndexFunc(s.project, func(d *document) bool { return isStandard(d.file) }), 0)].file
	} else if proseOnly != "" {
		return nil, noRules(proseOnly)
	}
	if err := s.readUserFile(); err != nil {
		return nil, err
	}
	if len(s.documents()) == 0 {
		return nil, msg.Errorf("%w: there is no chanlun block in AGENTS.md, %s, the README or docs/; "+
			"run \"chanlun init\" to write one, or name one with --spec", ErrNotFound, StandardFile)
	}
	return s.start(sets)
}

func isStandard(file string) bool { return filepath.Base(file) == filepath.Base(StandardFile) }

// upToRoot returns dir and the folders above it, as far as the one that holds .git. Outside a
// repository the top is the nearest folder with a spec or AGENTS.md, short of the home folder.
func upToRoot(dir string) []string {
	home, _ := os.UserHomeDir()
	var folders []string
	top, atHome := -1, false
	for folder := filepath.Clean(dir); ; folder = filepath.Join(folder, "..") {
		folders = append(folders, folder)
		if exists(filepath.Join(folder, ".git")) {
			return folders
		}
		atHome = atHome || len(folders) > 1 && sameFile(folder, home)
		if top < 0 && !atHome && (exists(filepath.Join(folder, StandardFile)) || exists(filepath.Join(folder, agentsFile))) {
			top = len(folders) - 1
		}
		if parent := filepath.Join(folder, ".."); !exists(parent) || sameFile(folder, parent) {
			return folders[:max(top, 0)+1]
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// candidates returns the files that may hold rules, in order of precedence and each only once.
func candidates(folders []string) (files []string) {
	var seen []fs.FileInfo
	add := func(file string) {
		info, err := os.Stat(file)
		if err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(seen, func(old fs.FileInfo) bool { return os.SameFile(old, info) }) {
			files, seen = append(files, file), append(seen, info)
		}
	}
	for _, name := range []string{agentsFile, StandardFile, "README.md", "readme.md", "Readme.md"} {
		for _, folder := range folders {
			add(filepath.Join(folder, name))
		}
	}
	for _, folder := range folders {
		docs := filepath.Join(folder, "docs")
		_ = fs.WalkDir(os.DirFS(docs), ".", func(name string, entry fs.DirEntry, _ error) error { // a folder that cannot be listed holds no rules
			switch {
			case entry == nil || name == ".":
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case strings.EqualFold(filepath.Ext(name), ".md"):
				add(filepath.Join(docs, name))
			}
			return nil
		})
	}
	return files
}

// readIfRules returns nil for a file that is absent or states nothing.
func readIfRules(file string, origin Origin) (*document, error) {
	text, err := os.ReadFile(file) // all of it, or rules beyond the limit of size would go unnoticed
	if errors.Is(err, fs.ErrNotExist) || err == nil && !specdoc.MayHaveRules(text) {
		return nil, nil
	}
	if err != nil {
		return nil, msg.Errorf("cannot read the spec: %w", err)
	}
	doc, err := parseDocument(text, file, origin)
	if err != nil || len(doc.statements) == 0 {
		return nil, err
	}
	return doc, nil
}

// readUserFile marks what it reads as inherited: the project did not choose it.
func (s *Spec) readUserFile() error {
	config, err := os.UserConfigDir()
	if err != nil {
		return nil //nolint:nilerr // a user with no home has no such file
	}
	doc, err := readIfRules(filepath.Join(config, "chanlun", filepath.Base(StandardFile)), Inherited)
	if doc != nil {
		s.user = []*document{doc}
	}
	return err
}

// readBystanders reads the AGENTS.md of the spec's project and of the working folder's, to compare with.
func (s *Spec) readBystanders() {
	seen := []string{s.File}
	for _, folder := range slices.Concat(upToRoot(filepath.Dir(s.File)), upToRoot(".")) {
		file := filepath.Join(folder, agentsFile)
		if slices.ContainsFunc(seen, func(old string) bool { return sameFile(old, file) }) {
			continue
		}
		seen = append(seen, file)
		if doc, err := readIfRules(file, Documented); err != nil {
			s.unread = append(s.unread, err)
		} else if doc != nil {
			s.bystander = append(s.bystander, doc)
		}
	}
}
