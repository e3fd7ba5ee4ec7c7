package verify

import (
	"fmt"
	"reflect"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// notes adds findings in one language.
type notes struct {
	into *Findings
	lang msg.Lang
}

func (n notes) fact(id, format string, args ...any) {
	n.into.Facts = append(n.into.Facts, Finding{id, n.lang.Sprintf(format, args...)})
}

func (n notes) assume(id, format string, args ...any) {
	n.into.Assumptions = append(n.into.Assumptions, Finding{id, n.lang.Sprintf(format, args...)})
}

func (n notes) risk(id, format string, args ...any) {
	n.into.Risks = append(n.into.Risks, Finding{id, n.lang.Sprintf(format, args...)})
}

// note adds a risk or an assumption that another package worded.
func (n notes) note(id string, isRisk bool, text fmt.Stringer) {
	if isRisk {
		n.risk(id, "%v", text)
	} else {
		n.assume(id, "%v", text)
	}
}

// emptyNilSlices makes every list in a report [] in JSON, never null, so that readers can loop over it.
func emptyNilSlices(report *Report) {
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		for field, value := range v.Fields() {
			switch {
			case field.Tag.Get("json") == "-":
			case value.Kind() == reflect.Struct:
				walk(value)
			case value.Kind() == reflect.Slice && value.IsNil():
				value.Set(reflect.MakeSlice(value.Type(), 0, 0))
			}
		}
	}
	walk(reflect.ValueOf(report).Elem())
}
