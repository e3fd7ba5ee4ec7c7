package backtest

import (
	"encoding"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/snapshot"
)

const recorderFormat = 1

type savedRecorder struct {
	Levels, Strategy []byte
	Views            []savedView
}

type savedView struct {
	Bars    windowState
	Chart   recent
	Marks   marksState
	Outlook []byte
}

func (r *Recorder) identity() string {
	return snapshot.Fingerprint([]any{r.reader.recording, r.reader.plan})
}

// MarshalBinary saves the recorder between two bars.
func (r *Recorder) MarshalBinary() (_ []byte, err error) {
	var saved savedRecorder
	if saved.Levels, err = r.levels.MarshalBinary(); err != nil {
		return nil, err
	}
	if st, ok := r.reader.strategy.(encoding.BinaryMarshaler); ok {
		if saved.Strategy, err = st.MarshalBinary(); err != nil {
			return nil, err
		}
	}
	for _, v := range r.reader.past.levels {
		view := savedView{Bars: v.bars.saved(), Chart: v.chart, Marks: v.marks.marksState}
		if v.outlook != nil {
			if view.Outlook, err = v.outlook.MarshalBinary(); err != nil {
				return nil, err
			}
		}
		saved.Views = append(saved.Views, view)
	}
	return snapshot.Seal("recorder", recorderFormat, r.identity(), saved)
}

// UnmarshalBinary restores a state that was saved under the same Recording, by a
// strategy with the same Plan. After an error r must be [Recorder.Reset] before it is used.
func (r *Recorder) UnmarshalBinary(state []byte) error {
	var saved savedRecorder
	if err := snapshot.Open(state, "recorder", recorderFormat, r.identity(), &saved); err != nil {
		return err
	}
	views := r.reader.past.levels
	if len(saved.Views) != len(views) {
		return msg.Errorf("this is not a saved %s state", "recorder")
	}
	if err := r.levels.UnmarshalBinary(saved.Levels); err != nil {
		return err
	}
	for i, s := range saved.Views {
		views[i].bars.windowState, views[i].chart, views[i].marks.marksState = s.Bars, s.Chart, s.Marks
		if outlook := views[i].outlook; outlook != nil {
			if err := outlook.UnmarshalBinary(s.Outlook); err != nil {
				return err
			}
		}
	}
	if st, ok := r.reader.strategy.(encoding.BinaryUnmarshaler); ok {
		return st.UnmarshalBinary(saved.Strategy)
	}
	return nil
}
