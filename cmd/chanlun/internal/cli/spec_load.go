package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// requireSpec returns the spec for a command that trades or signals, which must define the structure.
func (a *app) requireSpec() (*spec.Spec, error) {
	s, err := a.adopt(a.findSpec())
	if err != nil {
		return nil, err
	}
	return s, s.RequireStructure()
}

// optionalSpec returns the spec for a command that only draws. With none, it says so and uses the lessons preset.
func (a *app) optionalSpec() (*spec.Spec, error) {
	s, err := a.findSpec()
	if errors.Is(err, spec.ErrNotFound) {
		if s, err = spec.Preset("lessons", a.overrides()...); err == nil && s.Preset == "lessons" {
			a.warn("no spec was found, so the lessons preset is used; choose one with --preset or --spec")
		}
	}
	return a.adopt(s, err)
}

// givenSpec returns what the flags say and never looks for a file. Without flags it is all defaults.
func (a *app) givenSpec() (*spec.Spec, error) { return a.adopt(a.namedSpec()) }

// specWithBars is givenSpec, unless the flags name no bars and the project has a spec.
// It also reports whether the spec is a document, and not only flags.
func (a *app) specWithBars() (s *spec.Spec, isDocument bool, err error) {
	s, err = a.namedSpec()
	if isDocument = a.specFile != ""; err == nil && !isDocument && a.preset == "" && s.Data.Path == "" {
		if found, fault := a.findSpec(); !errors.Is(fault, spec.ErrNotFound) {
			s, isDocument, err = found, true, fault
		}
	}
	s, err = a.adopt(s, err)
	return s, isDocument, err
}

func (a *app) namedSpec() (*spec.Spec, error) {
	if a.specFile != "" {
		return spec.Load(a.specFile, a.overrides()...)
	}
	return spec.Preset("", a.overrides()...)
}

func (a *app) findSpec() (*spec.Spec, error) {
	if a.specFile != "" || a.preset != "" {
		return a.namedSpec()
	}
	return spec.Find(".", a.overrides()...)
}

// overrides returns --preset, --data and --set in the form that pkg/spec takes.
func (a *app) overrides() (sets []string) {
	if a.preset != "" {
		sets = append(sets, "preset="+spec.Quote(a.preset))
	}
	if a.dataPath != "" {
		sets = append(sets, "data.path="+spec.Quote(a.dataPath))
	}
	return append(sets, a.sets...)
}

// adopt takes on the language of a spec that loaded, and says what the user might not expect of it.
func (a *app) adopt(s *spec.Spec, err error) (*spec.Spec, error) {
	if err != nil {
		a.speakDespite(err)
		return nil, err
	}
	a.speak(s)
	s = a.recogniseFrame(s)
	a.handover.spec = s
	a.named = append(a.named, s.Inputs()...)
	if files := s.Files(); a.specFile == "" && a.preset == "" && len(files) > 0 && (len(files) > 1 || files[0] != filepath.FromSlash(spec.StandardFile)) {
		a.note(msg.New("Using the rules in %s.", msg.Join(files)))
	}
	a.tellDropped(s)
	for _, disagreement := range s.Disagreements() {
		a.warn("%v", disagreement)
	}
	return s, nil
}

// tellDropped names what the spec says of its own bars, where the user might want it said of these too.
func (a *app) tellDropped(s *spec.Spec) {
	usual, _ := starterDataOptions(s.Market.Preset) // every market has a starter
	var keys []string
	for _, r := range s.Dropped() {
		switch {
		case r.Key == "data.source", r.Key == "market.symbol", r.Value == s.Rule(r.Key).Value:
		case r.Key == "data.adjusted" && r.Value == string(data.Unadjusted), r.Key == "data.timezone" && r.Value == usual.Timezone:
		default:
			keys = append(keys, r.Key)
		}
	}
	if len(keys) > 0 {
		a.note(msg.New("Left out, because they describe the spec's own bars: %s. Give any that hold of these too with --set.", msg.Join(keys)))
	}
}

func (a *app) speak(s *spec.Spec) {
	if a.langFlag == "" && s.Lang != "" {
		a.lang = msg.Lang(s.Lang)
	}
}

var chineseSpec = regexp.MustCompile(`(?m)^lang: *["']?zh\b`)

// speakDespite takes the language from the text of a spec that did not load, for the error's sake.
func (a *app) speakDespite(err error) {
	fault, ok := errors.AsType[*spec.Error](err)
	if !ok || a.langFlag != "" {
		return
	}
	file := cmp.Or(a.specFile, fault.File, spec.StandardFile)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<24 {
		return // a pipe cannot be read twice
	}
	if text, _ := os.ReadFile(file); chineseSpec.Match(text) {
		a.lang = msg.Chinese
	}
}

// loadToDraw is loadOne for bars that are not traded, which may borrow the hours of another market.
func (a *app) loadToDraw(s *spec.Spec) (*data.Series, error) {
	drawn := *s
	drawn.Data.Untraded = true
	return a.loadOne(&drawn)
}

// loadOne returns the bars of the one symbol that a spec names, and says what was repaired.
func (a *app) loadOne(s *spec.Spec) (*data.Series, error) {
	source, err := s.Open()
	if err != nil {
		return nil, err
	}
	update, finish := a.progress(a.tr("Reading"))
	series, err := source.Only(update)
	finish()
	if err != nil {
		return nil, s.Locate(err)
	}
	a.tellFindings(series, slices.DeleteFunc(slices.Clone(series.Findings), func(f data.Finding) bool { return f.Severity == data.Note }), false)
	return series, nil
}

// checkFeedFile refuses a feed's file that is of another market, which its first few bars seldom show.
// Its other faults are left to the feed, which judges them line by line.
func checkFeedFile(s *spec.Spec, file string) error {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // opening the feed tells of that
	}
	options := s.DataOptions()
	options.Lenient, options.AsWritten = true, true
	_, err := data.Load(file, options)
	if fault, ok := errors.AsType[*setting.Error](err); ok && fault.Key == "market.preset" {
		return s.Locate(err)
	}
	return nil
}
