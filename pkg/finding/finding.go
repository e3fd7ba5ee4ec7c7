// Package finding holds what a job found: verified facts, assumptions, and risks still to be verified.
package finding

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// Findings are the three parts of every report. A job adds to them, and calls [Findings.Word] once
// it is done.
type Findings struct {
	Facts       []Finding `json:"facts"`       // 已验证事实: computed or checked in this run
	Assumptions []Finding `json:"assumptions"` // 依赖假设: taken on trust
	Risks       []Finding `json:"risks"`       // 仍需验证的风险: wrong or untested
}

// Finding is one statement. ID is stable and English. Text and Values are set by [Findings.Word].
type Finding struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Values are the numbers and names in Text, in the order of its English. A percentage is a fraction.
	Values []any `json:"values"`

	sentence msg.Text
	paths    []string // whose folders no value may show
}

// Fact adds something that was computed or checked. A sentence from package msg keeps its values apart.
func (f *Findings) Fact(id string, sentence fmt.Stringer) { f.Facts = add(f.Facts, id, sentence) }

// Assume adds something that was taken on trust.
func (f *Findings) Assume(id string, sentence fmt.Stringer) {
	f.Assumptions = add(f.Assumptions, id, sentence)
}

// Risk adds something that is wrong or untested.
func (f *Findings) Risk(id string, sentence fmt.Stringer) { f.Risks = add(f.Risks, id, sentence) }

func add(list []Finding, id string, sentence fmt.Stringer) []Finding {
	text, ok := sentence.(msg.Text)
	if !ok {
		text = msg.New("%s", sentence)
	}
	return append(list, Finding{ID: id, sentence: text})
}

// Append adds all of other's findings.
func (f *Findings) Append(other Findings) {
	f.Facts, f.Assumptions, f.Risks = append(f.Facts, other.Facts...), append(f.Assumptions, other.Assumptions...), append(f.Risks, other.Risks...)
}

// Word sets each finding's Text and Values, in "en" or "zh". Reports are passed on, so the folders of
// those paths that are absolute are left out of the values, now and in any later wording.
func (f *Findings) Word(lang string, paths ...string) {
	// Each finding keeps these, and a sweep keeps the findings of thousands of accounts.
	paths = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !filepath.IsAbs(path) }))))
	for _, part := range []*[]Finding{&f.Facts, &f.Assumptions, &f.Risks} {
		*part = append([]Finding{}, *part...) // never null in JSON
		for i := range *part {
			one := &(*part)[i]
			one.paths = slices.Concat(one.paths, paths)
			one.Text, one.Values = one.word(msg.Lang(lang))
		}
	}
}

func (f Finding) word(l msg.Lang) (text string, values []any) {
	if f.sentence.IsZero() { // read back from JSON
		return f.Text, f.Values
	}
	hide, values := msg.PathHider(f.paths), []any{}
	worded := f.sentence.Map(func(arg any) any {
		switch v := arg.(type) {
		case figure:
			values = append(values, v.value)
		case int, int32, int64, uint64:
			values = append(values, v)
		case float64:
			values = append(values, number(v))
		default:
			arg = hide(l.Of(v))
			values = append(values, arg)
		}
		return arg
	})
	return l.Of(worded), values
}

// Localize returns the sentence in "en" or "zh".
func (f Finding) Localize(lang string) string {
	text, _ := f.word(msg.Lang(lang))
	return text
}

func (f Finding) String() string { return f.Localize(string(msg.English)) }

// figure is a number that is rounded in a sentence, and whole among its values.
type figure struct {
	value any
	text  any // a string, or a message where the unit is a word
}

func (f figure) String() string { return msg.English.Of(f.text) }

func (f figure) Localize(lang string) string { return msg.Lang(lang).Of(f.text) }

// number is x as JSON can hold it.
func number[F ~float64](x F) any {
	if !msg.Finite(float64(x)) {
		return nil
	}
	return float64(x)
}

// Percent is a fraction that reads 12.3%.
func Percent[F ~float64](x F) fmt.Stringer { return figure{number(x), msg.Percent(x)} }

// Change is a return that reads +12.3%.
func Change[F ~float64](x F) fmt.Stringer { return figure{number(x), msg.Change(x)} }

// BasisPoints is a fraction that reads 2.5 bp.
func BasisPoints[F ~float64](x F) fmt.Stringer { return figure{number(x), msg.BasisPoints(x)} }

// Fixed is a number that reads with so many decimals.
func Fixed[F ~float64](x F, decimals int) fmt.Stringer {
	return figure{number(x), msg.Fixed(x, decimals)}
}

// Count is a whole number that reads with thousands marks.
func Count(n int) fmt.Stringer { return figure{n, msg.Count(n)} }

// Money is an amount in plain decimal notation that reads with thousands marks.
func Money(amount string) fmt.Stringer { return figure{json.Number(amount), msg.Group(amount)} }
