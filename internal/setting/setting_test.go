package setting

import "testing"

func TestCheckChoicesNamesTheKeyAndTheNearestValue(t *testing.T) {
	type Shared struct {
		Side string `json:"side,omitempty" choices:"long,short"`
	}
	type rule struct {
		Action string `json:"action" choices:"reduce,flatten"`
	}
	type section struct {
		Shared
		Rules []rule `json:"rules"`
	}
	for _, c := range []struct {
		given section
		want  string
	}{
		{section{Rules: []rule{{"reduce"}}}, ""},
		{section{Shared: Shared{"up"}}, `risk.side: "up" is not one of long, short`},
		{section{Rules: []rule{{"reduce"}, {"flaten"}}}, `risk.rules.action: "flaten" is not one of reduce, flatten; did you mean flatten?`},
	} {
		got := ""
		if err := CheckChoices("risk", c.given); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
