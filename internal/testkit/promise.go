package testkit

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// Promise checks lines against the record api/NAME.txt. A recorded line that is missing breaks a
// promise. A new line must be recorded, by running the test with CHANLUN_RECORD set, which never
// removes one.
func Promise(tb testing.TB, name string, lines []string) {
	tb.Helper()
	path := Root(tb, "api/"+name+".txt")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if os.Getenv("CHANLUN_RECORD") != "" {
		recorded = slices.Compact(slices.Sorted(slices.Values(append(recorded, lines...))))
		if err := os.WriteFile(path, []byte(strings.Join(recorded, "\n")+"\n"), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	if len(lines) == 0 {
		tb.Fatal("nothing was found to check")
	}
	for _, line := range recorded {
		if !slices.Contains(lines, line) {
			tb.Errorf("released, and now gone or changed: %s", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(recorded, line) {
			tb.Errorf(`new, and a promise for good once "make record" adds it: %s`, line)
		}
	}
}
