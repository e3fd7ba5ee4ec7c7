package backtest

import (
	"reflect"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Record runs a strategy over the bars of s and returns its signals.
func Record(s *data.Series, r Recording, st Strategy) ([]Signal, error) {
	recorder, err := NewRecorder(s.Info, r, st)
	if err != nil {
		return nil, err
	}
	if err := recorder.Check(s); err != nil {
		return nil, err
	}
	return recorder.Run(s.Columns, nil), nil
}

// Recorder turns one symbol's bars into a strategy's signals as they arrive.
// However the bars are divided among calls, and whether or not it is saved and
// restored between them, the signals are the same. Its memory does not grow
// with history.
type Recorder struct {
	levels *structure.Levels
	reader *reader
	pushed []Signal
}

// NewRecorder returns a Recorder for bars that info describes.
func NewRecorder(info data.Info, r Recording, st Strategy) (*Recorder, error) {
	p, err := NewPanel(info, []Recording{r}, []Strategy{st})
	if err != nil {
		return nil, err
	}
	return &Recorder{levels: p.levels, reader: p.readers[0]}, nil
}

// Check returns an error if s lacks a column that the structure or the strategy reads.
func (r *Recorder) Check(s *data.Series) error {
	return (&Panel{r.levels, []*reader{r.reader}}).Check(s)
}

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

// Panel records several strategies on one drawing of the chart, which is most of the work.
type Panel struct {
	levels  *structure.Levels
	readers []*reader
}

// NewPanel returns a Panel that runs sts[i] under rs[i]. The recordings must
// have the same Structure and Levels.
func NewPanel(info data.Info, rs []Recording, sts []Strategy) (*Panel, error) {
	return newPanel(info, rs, sts, structure.Options{})
}

func newPanel(info data.Info, rs []Recording, sts []Strategy, o structure.Options) (*Panel, error) {
	if len(rs) == 0 || len(rs) != len(sts) || slices.Contains(sts, nil) {
		return nil, msg.Errorf("each recording needs one strategy")
	}
	plans := make([]Plan, len(sts))
	for i, r := range rs {
		if err := r.Validate(); err != nil {
			return nil, err
		}
		if !reflect.DeepEqual(r.Structure, rs[0].Structure) || !slices.Equal(r.Levels, rs[0].Levels) {
			return nil, msg.Errorf("the recordings of one panel must have the same structure and levels")
		}
		plans[i] = planOf(sts[i])
		o.Ends = o.Ends || slices.Contains(plans[i].Kinds, Bottom) || slices.Contains(plans[i].Kinds, Top)
	}
	levels, err := structure.NewLevels(info, rs[0].Levels, rs[0].Structure, o)
	if err != nil {
		return nil, err
	}
	p := &Panel{levels: levels, readers: make([]*reader, len(rs))}
	for i := range rs {
		if p.readers[i], err = newReader(info, levels.Periods(), rs[i], sts[i], plans[i]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func planOf(st Strategy) Plan {
	if planner, ok := st.(Planner); ok {
		return planner.Plan()
	}
	return FullPlan()
}

// Check is [Recorder.Check] for every strategy.
func (p *Panel) Check(s *data.Series) error {
	if !s.HasVolume && slices.ContainsFunc(p.readers, func(r *reader) bool { return r.plan.Volume }) {
		return msg.Errorf("the strategy reads volume, and the bars of %s have none; change the rules or the data", s.Symbol)
	}
	return p.levels.Check(s)
}

// Run reads the next bars and appends each strategy's signals to its list in dst, which may be nil.
func (p *Panel) Run(c data.Columns, dst [][]Signal) [][]Signal {
	for len(dst) < len(p.readers) {
		dst = append(dst, nil)
	}
	p.levels.Run(c, func(chunk structure.Chunk) bool {
		for i, r := range p.readers {
			dst[i] = r.read(chunk, dst[i])
		}
		return true
	})
	return dst
}

// Reset is [Recorder.Reset] for every strategy.
func (p *Panel) Reset(sts []Strategy) {
	p.levels.Reset()
	for i, r := range p.readers {
		r.reset(sts[i])
	}
}
