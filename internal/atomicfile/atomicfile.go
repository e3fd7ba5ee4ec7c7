// Package atomicfile writes files whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// File is one file to write, and the function that produces its content.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Write creates or replaces one file, and its folder if need be. The writer is buffered.
func Write(path string, write func(io.Writer) error) error {
	return WriteAll(File{path, write})
}

// WriteAll writes files that belong together: none is replaced until all have been produced.
func WriteAll(files ...File) error {
	drafts := make([]string, len(files))
	for i, file := range files {
		drafts[i] = filepath.Join(filepath.Dir(file.Path), "."+rand.Text()+".tmp")
		defer os.Remove(drafts[i]) // already gone after a rename
		if err := draft(drafts[i], file); err != nil {
			return failure(file.Path, drafts[i], err)
		}
	}
	for i, file := range files {
		if err := os.Rename(drafts[i], file.Path); err != nil {
			return failure(file.Path, drafts[i], err)
		}
	}
	return nil
}

func draft(path string, file File) error {
	if info, err := os.Stat(file.Path); err == nil && !info.Mode().IsRegular() {
		return msg.Errorf("it exists and is not an ordinary file; choose another name")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, 1<<16)
	if err = file.Write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, out.Close())
}

// failure names the file that the user asked for, never its draft.
func failure(path, draft string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == draft {
		err = cause.Err
	}
	return msg.Errorf("cannot write %s: %w", path, err)
}
