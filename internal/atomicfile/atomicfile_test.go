package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailureLeavesTheFolderAsItWas(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new folder")
	report, broken := filepath.Join(dir, "report.md"), errors.New("broken")
	text := func(s string, err error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, _ = io.WriteString(w, s)
			return err
		}
	}
	if err := Write(report, text("old", nil)); err != nil {
		t.Fatal(err)
	}
	err := WriteAll(File{report, text("new", nil)}, File{filepath.Join(dir, "trades.csv"), text("half", broken)})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	left, _ := os.ReadDir(dir)
	if got, _ := os.ReadFile(report); string(got) != "old" || len(left) != 1 {
		t.Errorf("report.md holds %q, among %d files", got, len(left))
	}
}
