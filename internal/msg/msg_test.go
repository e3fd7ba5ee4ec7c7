package msg

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestNestedMessagesAreTranslatedTogether(t *testing.T) {
	_, cause := os.Open("absent.csv")
	err := Errorf("%s: %w", Join([]Text{New("permission denied"), New("%d%%", 5)}), cause)
	if got, want := Chinese.Of(err), "没有权限、5%: absent.csv: 文件或目录不存在"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		t.Error("the cause was not wrapped")
	}
}

func TestJoinedErrorsAreEachTranslated(t *testing.T) {
	err := errors.Join(Errorf("permission denied"), errors.New("plain"))
	if got, want := Chinese.Of(err), "没有权限\nplain"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
