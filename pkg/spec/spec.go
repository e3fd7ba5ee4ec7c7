package spec

import (
	"reflect"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/spec/internal/markdown"
)

// Spec is the settings in force, with where each came from. It is safe for concurrent use.
// Derive a variant with [Spec.With], which checks the new values and records their origin.
type Spec struct {
	Settings

	// File is the document that the spec goes by: the one given to [Load], or the main one that
	// [Find] found. It is empty for a preset.
	File string
	// Manager sees the positions of a strategy in Go, which replaces the rules.
	Manager *backtest.Manager

	flags     []*statement
	project   []*document // in order of precedence
	presets   []*document // the chain that the preset key names
	user      []*document // the user-wide file, if any
	bystander []*document // AGENTS.md, when another file was asked for by name
	unread    []error     // why a bystander could not be compared
	inForce   map[string]*statement
	dropped   []*statement // see [Spec.Dropped]

	withoutColumns bool
	paramsChecked  bool // see [Spec.WithParamsChecked]
	formula        loadedFormula
}

// Load reads the spec in file. Each of sets is an override of the form dotted.key=value.
func Load(file string, sets ...string) (*Spec, error) {
	doc, err := readDocument(file, Documented)
	if err != nil {
		return nil, err
	}
	s := &Spec{File: file, project: []*document{doc}}
	s.readBystanders()
	return s.start(sets)
}

// Parse reads a spec from Markdown held in memory, such as the output of [Spec.Text]. Messages call
// it name, and relative paths in it start from name's folder.
func Parse(name string, text []byte, sets ...string) (*Spec, error) {
	doc, err := parseDocument(text, name, Documented)
	if err != nil {
		return nil, err
	}
	return (&Spec{File: name, project: []*document{doc}}).start(sets)
}

// Preset returns a spec that only names a preset: one of [Presets], or the path of another spec.
// With an empty name, every setting that sets leave alone has its default.
func Preset(name string, sets ...string) (*Spec, error) {
	if name != "" {
		sets = append([]string{presetKey + "=" + name}, sets...)
	}
	return (&Spec{}).start(sets)
}

func (s *Spec) start(sets []string) (*Spec, error) {
	if len(s.project) == 1 && len(s.project[0].statements) == 0 {
		return nil, noRules(s.File)
	}
	s.Settings = defaults()
	return s.With(sets...)
}

// With returns the spec with further overrides of the form dotted.key=value, of which the last for
// a key wins. It reads no spec unless the preset changes.
//
// Overriding data.path with other bars drops what described the old ones: see [Spec.Dropped].
func (s *Spec) With(sets ...string) (*Spec, error) {
	added, err := parseSets(sets)
	if err != nil {
		return nil, err
	}
	next := *s
	next.flags = slices.Concat(s.flags, added)
	if named := next.namedPreset(); s.inForce == nil || named != s.namedPreset() {
		if next.presets = nil; named != nil {
			if next.presets, err = inherit(named); err != nil {
				return nil, err
			}
		}
	}
	next.inForce, next.dropped = next.winners()
	next.apply(s.inForce)
	if err := next.validate(); err != nil {
		return nil, next.Locate(err)
	}
	return &next, nil
}

// Quote returns text as a value in a spec or an override, so that a path or a rule is taken as it is.
func Quote(text string) string { return markdown.Quote(text) }

func (s *Spec) namedPreset() *statement {
	for _, doc := range slices.Concat([]*document{{statements: s.flags}}, s.project, s.user) {
		if st := doc.find(presetKey); st != nil {
			return st
		}
	}
	return nil
}

// documents returns those in force, in order of precedence. A preset comes after whoever named it.
func (s *Spec) documents() []*document {
	if len(s.user) > 0 && s.user[0].find(presetKey) == s.namedPreset() {
		return slices.Concat(s.project, s.user, s.presets)
	}
	return slices.Concat(s.project, s.presets, s.user)
}

// winners returns the statement that decides each key, and those that would but for other bars.
func (s *Spec) winners() (winners map[string]*statement, dropped []*statement) {
	winners = make(map[string]*statement, len(s.inForce)+1)
	for _, doc := range slices.Backward(s.documents()) {
		for _, st := range doc.statements {
			winners[st.slot.name()] = st
		}
	}
	dropped = s.outdated(winners)
	for _, st := range dropped {
		delete(winners, st.slot.name())
	}
	for _, st := range s.flags {
		winners[st.slot.name()] = st
	}
	return winners, dropped
}

// apply writes into the settings the keys that are now decided differently from before.
func (s *Spec) apply(before map[string]*statement) {
	root := s.root()
	for key, st := range before {
		if s.inForce[key] == nil {
			st.slot.set(root, st.slot.get(reflect.ValueOf(defaults())))
		}
	}
	for key, st := range s.inForce {
		if before[key] != st {
			st.slot.set(root, st.value)
		}
	}
}

func (s *Spec) root() reflect.Value { return reflect.ValueOf(&s.Settings).Elem() }

// Files returns the documents on disk that the spec was made from, in order of precedence.
func (s *Spec) Files() (files []string) {
	for _, doc := range s.documents() {
		if !doc.builtIn {
			files = append(files, doc.file)
		}
	}
	return files
}
