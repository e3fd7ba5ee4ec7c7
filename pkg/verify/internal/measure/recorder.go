package measure

import (
	"slices"

	"github.com/chanlun-go/chanlun/internal/snapshot"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// Trial is a setup that is run beside others. Those with the same Recording and Rules give the same signals.
type Trial struct {
	backtest.Setup
	Rules string
}

// Recorder records the signals of some trials. Those with the same structure draw it once, and those that
// differ only in how they trade share one list of signals. It is not safe for concurrent use.
type Recorder struct {
	panels  []*panel
	seats   []seat       // of each trial
	current *data.Series // being recorded
}

type seat struct{ panel, strategy int }

// panel is the strategies on one structure.
type panel struct {
	backtest.Panel
	key  string
	keys []string
}

// Recorded is one symbol's signals, by panel and strategy.
type Recorded [][][]backtest.Signal

// StructureKey is the same for recordings that draw the same chart.
func StructureKey(r backtest.Recording) string {
	return snapshot.Fingerprint(backtest.Recording{Structure: r.Structure, Levels: r.Levels})
}

// NewRecorder returns a Recorder for trials.
func NewRecorder(trials []Trial) *Recorder {
	r := &Recorder{}
	for _, trial := range trials {
		structure, signals := StructureKey(trial.Recording), snapshot.Fingerprint(trial.Recording)+trial.Rules
		if trial.Inputs != nil {
			signals += snapshot.Fingerprint(trial.Recording.Market)
		}
		at := slices.IndexFunc(r.panels, func(p *panel) bool { return p.key == structure })
		if at < 0 {
			at, r.panels = len(r.panels), append(r.panels, &panel{key: structure})
		}
		p := r.panels[at]
		if !slices.Contains(p.keys, signals) {
			p.keys = append(p.keys, signals)
			trial.Recording.OwnRefs = true
			p.Add(trial.Recording, func() backtest.Strategy { return trial.Strategy(r.current) })
		}
		r.seats = append(r.seats, seat{at, slices.Index(p.keys, signals)})
	}
	return r
}

// Record returns the signals on s, in the memory of reuse, which is an earlier result or nil.
func (r *Recorder) Record(s *data.Series, reuse Recorded) (_ Recorded, err error) {
	if r.current = s; reuse == nil {
		reuse = make(Recorded, len(r.panels))
	}
	for i := 0; i < len(r.panels) && err == nil; i++ {
		reuse[i], err = r.panels[i].Record(s, reuse[i])
	}
	return reuse, err
}

// Signals returns one trial's part of a result.
func (r *Recorder) Signals(all Recorded, trial int) []backtest.Signal {
	return all[r.seats[trial].panel][r.seats[trial].strategy]
}

// shelf holds the signals of many symbols in blocks, which serve one shuffle after another.
type shelf struct {
	blocks [][]backtest.Signal
	open   int // the first block that may have room
	count  int // of signals
}

// empty ends the use of all that was kept.
func (s *shelf) empty() {
	for i := range s.blocks {
		s.blocks[i] = s.blocks[i][:0]
	}
	s.open, s.count = 0, 0
}

// keep returns a copy of r that is valid until the shelf is emptied.
func (s *shelf) keep(r Recorded) (copied Recorded) {
	for _, lists := range r {
		lists = slices.Clone(lists)
		for i, list := range lists {
			lists[i] = s.put(list)
		}
		copied = append(copied, lists)
	}
	return copied
}

func (s *shelf) put(list []backtest.Signal) []backtest.Signal {
	const blockSize, listsInBlock = 8192, 8
	if s.count += len(list); len(list) > blockSize/listsInBlock { // it would leave much of a block unused
		return slices.Clone(list)
	}
	if s.open < len(s.blocks) && len(s.blocks[s.open])+len(list) > blockSize {
		s.open++
	}
	if s.open == len(s.blocks) {
		s.blocks = append(s.blocks, make([]backtest.Signal, 0, blockSize))
	}
	s.blocks[s.open] = append(s.blocks[s.open], list...)
	block := s.blocks[s.open]
	return slices.Clip(block[len(block)-len(list):])
}
