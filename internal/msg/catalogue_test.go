package msg

import (
	"maps"
	"regexp"
	"strconv"
	"testing"
)

var (
	verb    = regexp.MustCompile(`%([-+# 0]*[\d*]*(?:\.[\d*]+)?)(?:\[(\d+)\])?([a-zA-Z%])`)
	wording = regexp.MustCompile(`[A-Za-z]`)
)

// verbs maps each argument of a format to the way it is printed.
func verbs(format string) map[int]string {
	found, next := map[int]string{}, 1
	for _, m := range verb.FindAllStringSubmatch(format, -1) {
		if m[3] == "%" {
			continue
		}
		if m[2] != "" {
			next, _ = strconv.Atoi(m[2])
		}
		found[next] = m[1] + m[3]
		next++
	}
	return found
}

func TestEveryMessageHasItsChinese(t *testing.T) {
	uses, err := extract("../..")
	if err != nil {
		t.Fatal(err)
	}
	unused := maps.Clone(chinese())
	for _, u := range uses {
		delete(unused, u.Format)
		translated, ok := chinese()[u.Format]
		switch {
		case u.Format == "":
			t.Errorf("%s: the format must be a constant, or it cannot be translated", u.Where)
		case !ok && wording.MatchString(verb.ReplaceAllString(u.Format, "")):
			t.Errorf("%s: no entry under zh/ for %q", u.Where, u.Format)
		case ok && !maps.Equal(verbs(u.Format), verbs(translated)):
			t.Errorf("%s: %q and %q take different arguments", u.Where, u.Format, translated)
		}
	}
	for format := range unused {
		t.Errorf("the entry for %q is no longer used", format)
	}
}
