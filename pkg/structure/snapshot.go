package structure

import "github.com/chanlun-go/chanlun/internal/snapshot"

const (
	snapshotKind    = "engine"
	snapshotVersion = 1
)

// MarshalBinary saves the engine's state, with a version, a checksum and a fingerprint of its rules and options.
func (e *Engine) MarshalBinary() ([]byte, error) {
	return snapshot.Seal(snapshotKind, snapshotVersion, e.fingerprint(), &e.state)
}

// Restore replaces the engine's state with a saved one. It refuses one that is damaged or was saved
// under other rules or options, and then changes nothing.
func (e *Engine) Restore(saved []byte) error {
	var restored state
	if err := snapshot.Open(saved, snapshotKind, snapshotVersion, e.fingerprint(), &restored); err != nil {
		return err
	}
	e.load(&restored)
	return nil
}

func (e *Engine) fingerprint() string {
	return snapshot.Fingerprint(map[string]any{"rules": e.rules, "options": e.options})
}
