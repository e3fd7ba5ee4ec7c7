package structure

import (
	"github.com/chanlun-go/chanlun/internal/msg"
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
		return msg.Errorf("the saved engine state contradicts itself; replay the bars to rebuild it")
	}
	e.load(&restored)
	return nil
}

func (e *Engine) fingerprint() string {
	return snapshot.Fingerprint(map[string]any{"rules": e.rules, "options": e.options})
}

// consistent reports whether the parts of a state refer only to one another. The checksum has ruled
// out damage, so this is for a state that something else wrote.
func (e *Engine) consistent(s *state) bool {
	if s.Bars < 0 || s.Candle.Side > up || s.Strokes.Count < 0 || s.Strokes.Count == 1 || s.Tiers[OnStroke].Turns.end() != s.Strokes.Count {
		return false
	}
	for on := range tierCount {
		t := &s.Tiers[on]
		if t.On != on || !t.Turns.spans(t.Read-lookBack, t.Fixed) || t.Read < 0 || t.Read > t.Fixed || !t.listsHold() {
			return false
		}
		if !e.options.StrokesOnly && t.Turns.end() > 0 && !t.foldsHold(e.dialect.divides(on)) {
			return false
		}
	}
	for _, guards := range s.Watch.Guards {
		for _, g := range guards {
			if g.On >= tierCount {
				return false
			}
		}
	}
	return true
}

func (t *tier) listsHold() bool {
	for _, l := range t.ledgers() {
		if !l.Shown.spans(l.Final, l.Final) {
			return false
		}
	}
	for _, n := range t.Splits {
		if !t.Turns.spans(n-lookBack, n+1) {
			return false
		}
	}
	return true
}

func (t *tier) foldsHold(divides bool) bool {
	end := t.Turns.end()
	if t.Readings.end() != end || !t.Readings.spans(max(t.Read-1, 0), end) {
		return false
	}
	for n := max(t.Read-1, 0); n < end; n++ {
		if p := &t.Readings.at(n).Pivot; !t.Origins.spans(p.Number, p.Number+1) || p.Last > n || p.Number > 0 && !p.Closed && p.Last < n-2 {
			return false
		}
	}
	if !divides {
		return true
	}
	if t.Finders.end() > end || !t.Finders.spans(max(t.Fixed-1, 0), max(t.Fixed, end-1)) {
		return false
	}
	for n := max(t.Fixed-1, 0); n < t.Finders.end(); n++ {
		f := t.Finders.at(n)
		newest := max(f.Start, f.Summit, f.Best.Number, f.Trough, f.Candidate.Number, f.Test.Fractal)
		if newest > n || !t.Turns.spans(f.oldest(n)-lookBack, n) || !t.Found.spans(f.Settled, f.Settled) {
			return false
		}
	}
	return true
}
