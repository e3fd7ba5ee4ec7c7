package spec

import (
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/backtest/rules"
)

// CheckOverriddenParams returns an error if an override sets a parameter that neither a rule nor the formula
// names, as a slip of the pen does. With others, as in a sweep, it is enough that one of them names it.
func (s *Spec) CheckOverriddenParams(others ...*Spec) error {
	if s.paramsChecked {
		return nil
	}
	unread, err := s.unreadParams()
	for i := 0; i < len(others) && len(unread) > 0 && err == nil; i++ {
		var theirs []string
		theirs, err = others[i].unreadParams()
		unread = slices.DeleteFunc(unread, func(name string) bool { return !slices.Contains(theirs, name) })
	}
	if err != nil || len(unread) == 0 {
		return err
	}
	return s.Locate(setting.Invalid("params."+unread[0], "no rule names %s, so its value changes nothing; check its spelling", unread[0]))
}

// WithParamsChecked returns a copy of s that passes [Spec.CheckOverriddenParams]. It is for a spec that has
// passed among others, and is then run alone.
func (s *Spec) WithParamsChecked() *Spec {
	checked := *s
	checked.paramsChecked = true
	return &checked
}

// unreadParams returns the parameters that an override sets, and that neither a rule nor the formula names.
func (s *Spec) unreadParams() (unread []string, err error) {
	if len(s.Params) == 0 {
		return nil, nil
	}
	var inFormula map[string]float64
	if s.formula.source != nil {
		f, err := s.Formula()
		if err != nil {
			return nil, err
		}
		inFormula = f.Params
	}
	all, words := s.Rules(), []string{}
	for _, rule := range all {
		if within(rule.Key, "strategy") {
			words = append(words, rules.Words(rule.Value)...)
		}
	}
	for _, rule := range all {
		name, is := strings.CutPrefix(rule.Key, "params.")
		if _, read := inFormula[strings.ToUpper(name)]; is && rule.Origin == Flag && !read && !slices.Contains(words, name) {
			unread = append(unread, name)
		}
	}
	return unread, nil
}
