package structure

import (
	"fmt"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/snapshot"
)

const levelsFormat = 1

type savedLevels struct {
	Bars   int32
	Levels []savedLevel
}

type savedLevel struct {
	Engine, Resampler []byte
	Numbering         numbering
	Draft             draft
}

func (l *Levels) identity() string {
	return fmt.Sprint(l.info.Period, l.Periods(), snapshot.Fingerprint(l.rules))
}

// MarshalBinary saves the state of every level, with the bars that have not closed.
func (l *Levels) MarshalBinary() (_ []byte, err error) {
	saved := savedLevels{Bars: l.bars, Levels: make([]savedLevel, len(l.levels))}
	for i, v := range l.levels {
		s := &saved.Levels[i]
		if s.Engine, err = v.engine.MarshalBinary(); err != nil {
			return nil, err
		}
		if s.Numbering = v.numbering; v.resampler != nil {
			if s.Resampler, err = v.resampler.MarshalBinary(); err != nil {
				return nil, err
			}
		}
		if v.draft != nil {
			s.Draft = *v.draft
		}
	}
	return snapshot.Seal("levels", levelsFormat, l.identity(), saved)
}

// UnmarshalBinary restores a state that was saved under the same periods, rules and calendar.
// After an error l must be [Levels.Reset] before it is used.
func (l *Levels) UnmarshalBinary(state []byte) error {
	var saved savedLevels
	if err := snapshot.Open(state, "levels", levelsFormat, l.identity(), &saved); err != nil {
		return err
	}
	if len(saved.Levels) != len(l.levels) {
		return msg.Errorf("this is not a saved %s state", "levels")
	}
	for i, v := range l.levels {
		s := &saved.Levels[i]
		if err := v.engine.UnmarshalBinary(s.Engine); err != nil {
			return err
		}
		if v.numbering = s.Numbering; v.resampler != nil {
			if err := v.resampler.UnmarshalBinary(s.Resampler); err != nil {
				return err
			}
		}
		if v.resampler != nil && !v.numbering.covers(v.engine) || !s.Draft.holds() {
			return snapshot.Unsound("levels")
		}
		if v.draft != nil {
			*v.draft = s.Draft
		}
	}
	l.bars = saved.Bars
	return nil
}

// covers reports whether n numbers each bar that e has taken in, from its base on.
func (n *numbering) covers(e *Engine) bool {
	return n.Base >= 0 && int(n.Base)+len(n.Last) == e.Bars()
}

// holds reports whether each object that d shows can be taken back.
func (d *draft) holds() bool {
	return !slices.ContainsFunc(d.Shown, func(e Event) bool { return !drafted(e.Layer) || e.Type == Moved && find(d.Open, &e) < 0 })
}
