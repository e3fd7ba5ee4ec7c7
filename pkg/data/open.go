package data

import (
	"cmp"
	"io"
	"os"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

// Open returns the market at a path: a file, a folder, a glob, [Stdin], a store (see [Import]), or a
// TongDaXin folder or a zip of one, with the tables that lie in it. Formats are recognised by content. Files
// of one symbol, such as one for each month, are joined. o.Symbol, if set, keeps that one alone.
func Open(path string, o Options) (*Source, error) {
	if path == Stdin {
		s, err := FromReader(os.Stdin, stdinName, o)
		if s.files = []string{Stdin}; err != nil {
			return s, err
		}
		return s.withDaily(o, nil)
	}
	s, err := openPath(path, o)
	if err != nil {
		return nil, err
	}
	return s.reopenable(o, func(o Options) (*Source, error) { return Open(path, o) }), nil
}

func openPath(path string, o Options) (*Source, error) {
	if IsStore(path) {
		return openStore(path, o)
	}
	files, err := listFiles(vipdocOf(path))
	if err = cmp.Or(err, o.Validate()); err != nil {
		return nil, err
	}
	r, used := &reader{name: path, options: o, open: decode.ReadFile, facts: &Facts{}}, onePeriod(files, o.Levels)
	var findings []Finding
	var daily dailyFinder
	if folder := findTDX(files); folder != nil {
		found := folder.survey(o.Levels)
		if r.facts, findings, err = folder.facts(found, o); err != nil {
			return nil, err
		}
		r.open, used = folder.read, nil
		for _, s := range found {
			used = append(used, s.file)
		}
		daily = folder.daily(r.facts, o)
	}
	if len(used) == 0 {
		return nil, msg.Errorf("there are no files of bars in %s", path)
	}
	s := r.source(used)
	s.files, s.findings = files, findings
	return s.withDaily(o, daily)
}

// Load returns the bars of the one symbol at a path: it is [Open], then [Source.Only].
func Load(path string, o Options) (*Series, error) {
	s, err := Open(path, o)
	if err != nil {
		return nil, err
	}
	return s.Only(nil)
}

// FromReader is [Open] for the content of one file, which is read once, when it is first needed. name
// is used in messages, and for the symbol.
func FromReader(in io.Reader, name string, o Options) (*Source, error) {
	open := func(name string, o decode.Options) ([]*decode.Table, error) { return decode.Read(in, name, o) }
	return (&reader{name, o, open, &Facts{}}).source([]string{name}), o.Validate()
}

// FromRecord is [Open] for an Arrow record, with columns named as in a file. A symbol column makes it a
// market; without one, o.Symbol names the bars. They are copied, so the record may be released.
func FromRecord(record arrow.Record, o Options) (*Source, error) {
	const name = "record"
	if err := o.Validate(); err != nil {
		return nil, err
	}
	table, err := decode.ReadRecord(record, name, o.fileOptions())
	if err != nil {
		return nil, err
	}
	open := func(string, decode.Options) ([]*decode.Table, error) { return []*decode.Table{table}, nil }
	return (&reader{name, o, open, &Facts{}}).source([]string{name}).withDaily(o, nil)
}
