package backtest

import (
	"reflect"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Record runs a strategy over the bars of s and returns its signals.
func Record(s *data.Series, r Recording, st Strategy) ([]Signal, error) { return record(s, r, st, nil) }

// record appends the signals to dst.
func record(s *data.Series, r Recording, st Strategy, dst []Signal) ([]Signal, error) {
	recorder, err := NewRecorder(s.Info, r, st)
	if err != nil {
		return nil, err
	}
	defer release(recorder.levels, recorder.reader)
	if err := recorder.Check(s); err != nil {
		return nil, err
	}
	return recorder.Run(s.Columns, dst), nil
}

// Recorder turns one symbol's bars into a strategy's signals as they arrive.
// However the bars are divided among calls, and whether or not it is saved and
// restored between them, the signals are the same. Its memory does not grow
// with history, unless the strategy reads a formula.
type Recorder struct {
	levels *structure.Levels
	reader *reader
	pushed []Signal
}

// NewRecorder returns a Recorder for bars that info describes.
func NewRecorder(info data.Info, r Recording, st Strategy) (*Recorder, error) {
	levels, readers, err := newReaders(info, []Recording{r}, []Strategy{st})
	if err != nil {
		return nil, err
	}
	return &Recorder{levels: levels, reader: readers[0]}, nil
}

// Check returns an error if s lacks a column that the structure or the strategy reads. It also takes from
// s the Plan.Inputs of its bars, so a strategy that has any can be given only bars of the latest s.
func (r *Recorder) Check(s *data.Series) error { return checkColumns(s, r.levels, r.reader) }

// Push reads the next closed bar, in raw prices with its Factor, and returns
// the signals known at its close. They are valid until the next call.
func (r *Recorder) Push(b data.Bar) []Signal {
	r.pushed = r.reader.read(r.levels.Push(b), r.pushed[:0])
	return r.pushed
}

// Run is [Recorder.Push] for many bars, and much faster. It appends to dst.
func (r *Recorder) Run(c data.Columns, dst []Signal) []Signal {
	r.levels.Run(c, func(chunk structure.Chunk) bool {
		dst = r.reader.read(chunk, dst)
		return true
	})
	return dst
}

// Bars returns the number of bars read so far.
func (r *Recorder) Bars() int { return r.levels.Bars() }

// Reset starts again before the first bar, keeping the memory, with a new
// instance of the same strategy.
func (r *Recorder) Reset(st Strategy) {
	r.levels.Reset()
	r.reader.reset(st)
}

// newReaders returns a reader that runs sts[i] under rs[i], and the one chart that they all read.
func newReaders(info data.Info, rs []Recording, sts []Strategy) (*structure.Levels, []*reader, error) {
	if len(rs) == 0 || len(rs) != len(sts) || slices.Contains(sts, nil) {
		return nil, nil, msg.Errorf("each recording needs one strategy")
	}
	o := structure.Options{PointsOnly: true, StrokesOnly: true}
	plans := make([]Plan, len(sts))
	for i, r := range rs {
		if err := r.Validate(); err != nil {
			return nil, nil, err
		}
		if i > 0 && (!reflect.DeepEqual(r.Structure, rs[0].Structure) || !slices.Equal(r.Levels, rs[0].Levels)) {
			return nil, nil, msg.Errorf("the recordings of one panel must have the same structure and levels")
		}
		plans[i] = planOf(sts[i])
		o.Ends = o.Ends || r.OnEvents != nil && !r.pointsOnly || slices.Contains(plans[i].Kinds, structure.Bottom) || slices.Contains(plans[i].Kinds, structure.Top)
		o.PointsOnly = o.PointsOnly && r.OwnRefs && r.PointsOn == OnStroke && !plans[i].Chart && (r.OnEvents == nil || r.pointsOnly) && r.Structure.UnfinishedBar != "provisional"
		o.StrokesOnly = o.StrokesOnly && o.PointsOnly && len(plans[i].Kinds) == 0 && r.OnEvents == nil // which only date a Signal's Setup
	}
	o.NoBreaks = rs[0].noBreaks
	levels, err := structure.NewLevels(info, rs[0].Levels, rs[0].Structure, o)
	if err != nil {
		return nil, nil, err
	}
	readers := make([]*reader, len(rs))
	for i := range rs {
		if readers[i], err = newReader(info, levels.Periods(), rs[i], sts[i], plans[i]); err != nil {
			return nil, nil, err
		}
	}
	return levels, readers, nil
}

func planOf(st Strategy) Plan {
	if planner, ok := st.(Planner); ok {
		return planner.Plan()
	}
	return FullPlan()
}

func checkColumns(s *data.Series, levels *structure.Levels, readers ...*reader) error {
	if !s.HasVolume && slices.ContainsFunc(readers, func(r *reader) bool { return r.plan.Volume }) {
		return msg.Errorf("the strategy reads volume, and the bars of %s have none; change the rules or the data", s.Symbol)
	}
	for _, r := range readers {
		if err := r.supply(s); err != nil {
			return err
		}
		if f := r.past.formula; f != nil {
			if err := f.check(s); err != nil {
				return err
			}
		}
	}
	return levels.Check(s)
}
