package paper

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/paper/internal/journal"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// Reader reads a journal, which may be in use.
type Reader struct {
	Status  *Status
	Running bool // some process was trading it when it was opened

	journal *journal.Journal
	header  *header
}

// Read opens the journal in dir, which must have a bar in it.
func Read(dir string) (*Reader, error) { return openReader(dir, journal.Read) }

func openReader(dir string, access journal.Access) (_ *Reader, err error) {
	r := &Reader{Running: journal.InUse(dir)}
	if r.journal, err = journal.Open(dir, access); err != nil {
		return nil, err
	}
	if r.header, err = readNamed[header](r.journal, headerName); err == nil {
		r.Status, err = readNamed[Status](r.journal, statusName)
	}
	if err == nil && (r.header == nil || r.Status == nil) {
		err = msg.Errorf("the journal in %s has no bars yet", dir)
	}
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

// Fills returns every fill since the journal began.
func (r *Reader) Fills() ([]Fill, error) {
	fills, err := decodeAll[Fill](r.journal, EventFill)
	if slices.ContainsFunc(fills, func(f Fill) bool { return f.Bar < 0 || f.Quantity.Sign() <= 0 || f.Price.Sign() <= 0 }) {
		return nil, errUnreadable(EventFill, msg.Errorf("its bar, quantity or price is impossible"))
	}
	return fills, err
}

// Orders returns every state that every order has been in, oldest first.
func (r *Reader) Orders() ([]Order, error) { return decodeAll[Order](r.journal, EventOrder) }

// HasFeed reports whether the journal's bars come from a [Feed], and not from a Source.
func (r *Reader) HasFeed() bool { return !r.header.Factored }

// Lines calls use with each journalled line whose seq is above after, in order.
func (r *Reader) Lines(after int64, use func(line []byte) error) error {
	return r.journal.Events(after, "", func(e journal.Event) error { return use(e.Line) })
}

// Spec returns the spec that the journal was started with, under overrides such as "account.cash=1000".
func (r *Reader) Spec(sets ...string) (*spec.Spec, error) {
	folder := r.header.Folder
	if here, err := os.Getwd(); err == nil {
		if within, err := filepath.Rel(here, folder); err == nil && filepath.IsLocal(within) { // so that errors show no more
			folder = within
		}
	}
	file, text := filepath.Join(folder, journal.FileName), []byte(r.header.Spec)
	s, err := spec.Parse(file, text, sets...)
	if err == nil && s.Data.To != "" { // that of the first run, which later ones may have passed
		return spec.Parse(file, text, append([]string{"data.to="}, sets...)...)
	}
	return s, err
}

// Close releases the journal.
func (r *Reader) Close() error { return r.journal.Close() }

func decodeAll[T any](j *journal.Journal, kind string) ([]T, error) {
	all := []T{}
	err := j.Events(0, kind, func(e journal.Event) error {
		var value T
		if err := json.Unmarshal(e.Line, &value); err != nil {
			return errUnreadable(kind, err)
		}
		all = append(all, value)
		return nil
	})
	return all, err
}

// Clear marks the halt in dir as cleared, and returns it. The next start compares with the broker again.
// With accept, it leaves the differences out of that comparison, and of all later ones.
func Clear(dir string, accept bool) (*Halt, error) {
	r, err := openReader(dir, journal.Amend)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	h := r.Status.Halt
	if h == nil {
		return nil, msg.Errorf("trading is not halted in %s, so there is nothing to clear; to go on after a stop, run \"chanlun paper\" again", dir)
	}
	for _, m := range h.mismatches() {
		if accept && m.Broker.Sub(m.Journal).Sign()*m.Journal.Sign() < 0 {
			return nil, msg.Errorf("%v", m.about(msg.New("the broker holds %s of the journal's %s, so an exit would close more than there is; restore the position at the broker, or start another journal", m.Broker, m.Journal)))
		}
	}
	h.Cleared, h.Accepted = true, accept
	status, err := json.Marshal(r.Status)
	if err != nil {
		return nil, err
	}
	return h, r.journal.Commit(&journal.Batch{Named: map[string][]byte{statusName: status}})
}
