package structure

import (
	"github.com/chanlun-go/chanlun/internal/snapshot"
)

const (
	snapshotKind    = "engine"
	snapshotVersion = 1
)

// MarshalBinary saves the engine's state, with a version, a checksum and a fingerprint of its rules and options.
func (e *Engine) MarshalBinary() ([]byte, error) {
	return snapshot.Seal(snapshotKind, snapshotVersion, e.fingerprint(), &e.state)
}

// UnmarshalBinary replaces the engine's state with a saved one. It refuses one that is damaged or was saved
// under other rules or options, and then changes nothing.
func (e *Engine) UnmarshalBinary(saved []byte) error {
	var restored state
	if err := snapshot.Open(saved, snapshotKind, snapshotVersion, e.fingerprint(), &restored); err != nil {
		return err
	}
	if !e.consistent(&restored) {
		return snapshot.Unsound(snapshotKind)
	}
	e.load(&restored)
	return nil
}

func (e *Engine) fingerprint() string {
	return snapshot.Fingerprint(struct {
		Rules   Rules   `json:"rules"`
		Options Options `json:"options"`
	}{e.rules, e.options})
}
