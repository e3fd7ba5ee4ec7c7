package structure

import (
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/bar"
)

const (
	// chunkBars is how many bars are read at a time: few enough that their events stay in cache.
	chunkBars = 2048
	// wholeBars is the most that are read as one chunk instead. Any A-share's daily bars are, which spares a scan
	// a second pass.
	wholeBars = 10_000
)

// Levels draws several bar periods from one feed (多级别联立), with an [Engine] for each.
//
// Every bar number in its events counts input bars. Event.Bar is the input bar at whose close
// the event became known, and a longer bar goes by its last input bar. Such a bar is unknown
// until it closes, unless Rules.UnfinishedBar is provisional. Within one input bar, events come
// level by level. Bars are drawn in adjusted prices wherever they have a Factor.
//
// Where the Info has [bar.Earlier] days, levels of a day and longer take those in first. Their events and
// closed bars lead the first chunk, with negative numbers.
type Levels struct {
	info   bar.Info
	rules  Rules
	levels []*level
	bars   int32 // input bars so far

	input    bar.Columns  // the latest chunk, adjusted
	adjusted [4][]float64 // its prices, if they had to be computed
	single   bar.Columns  // the argument of Push
	factor   [1]float64   // its Factor
	events   []Event
}

// level is one period's engine, with what turns its bars and events into the feed's terms.
type level struct {
	index     uint8
	period    bar.Period
	engine    *Engine
	resampler *bar.Resampler // nil on the data's own period
	closed    bar.Resampled  // in the latest chunk
	events    []Event        // of the latest chunk
	numbering numbering
	draft     *draft // nil unless the unfinished bar takes part
}

// NewLevels returns a Levels for bars that info describes. With no periods it draws the data's own.
func NewLevels(info bar.Info, periods []bar.Period, r Rules, o Options) (*Levels, error) {
	if err := CheckLevels(periods); err != nil {
		return nil, err
	}
	if len(periods) == 0 {
		periods = []bar.Period{info.Period}
	}
	l := spareLevels.Get().(*Levels)
	spare := l.levels
	*l = Levels{info: info, rules: r, adjusted: l.adjusted, events: l.events[:0], levels: spare[:0]}
	for i, period := range periods {
		v, err := spareLevel(spare, i, r, o)
		if err != nil {
			return nil, err
		}
		v.index, v.period = uint8(i), period
		if period < info.Period {
			return nil, setting.Invalid("levels", "the %s level is finer than the data, whose bars are %s; use shorter bars, or leave that level out", period, info.Period)
		}
		if period > info.Period {
			if v.resampler, err = bar.NewResampler(info, period); err != nil {
				return nil, &setting.Error{Key: "levels", Cause: err}
			}
			if r.UnfinishedBar == "provisional" {
				v.draft = &draft{}
			}
		}
		l.levels = append(l.levels, v)
	}
	return l, nil
}

// Check returns an error if s is too long to number, or lacks a column without which the rules
// would silently find no divergence.
func (l *Levels) Check(s bar.Series) error {
	info, c := s.Bars()
	d := &l.rules.Divergence
	switch {
	case c.Len() >= math.MaxInt32:
		return msg.Errorf("%d bars are too many for one run; split the data", c.Len())
	case d.Measure == "amount" && c.Amount == nil:
		return setting.Invalid("structure.divergence.measure", "the bars of %s have no amount column; choose another measure", info.Symbol)
	case d.Measure == "volume" && !info.HasVolume:
		return setting.Invalid("structure.divergence.measure", "the bars of %s have no volume; choose another measure", info.Symbol)
	case d.Volume && !info.HasVolume:
		return setting.Invalid("structure.divergence.volume", "the bars of %s have no volume; set it to false", info.Symbol)
	}
	return l.checkEarlier(info.Earlier)
}

// Periods returns the period of each level, in the order of Event.Level.
func (l *Levels) Periods() []bar.Period {
	periods := make([]bar.Period, len(l.levels))
	for i, v := range l.levels {
		periods[i] = v.period
	}
	return periods
}

// Bars returns the number of input bars read so far.
func (l *Levels) Bars() int { return int(l.bars) }

// Reset returns l to its state before the first bar, and keeps its memory.
func (l *Levels) Reset() {
	l.bars = 0
	for _, v := range l.levels {
		v.engine.Reset()
		v.numbering = numbering{Last: v.numbering.Last[:0]}
		if v.resampler != nil {
			v.resampler.Reset()
		}
		if v.draft != nil {
			*v.draft = draft{}
		}
	}
}

// Chunk is a run of input bars with all that they made known. It is valid until the next one.
type Chunk struct {
	First  int          // the number of its first bar
	Bars   *bar.Columns // adjusted
	Factor []float64    // by which each was adjusted; nil if none was
	Events []Event      // in order of Bar
	levels []*level
}

// Closed returns the bars of a level that closed in the chunk. On the data's own period
// they are the chunk's, and First, Last and Known are nil.
func (c Chunk) Closed(level int) *bar.Resampled { return &c.levels[level].closed }

// Unfinished returns a level's open bar, if it takes part. Such a chunk is one bar long.
func (c Chunk) Unfinished(level int) (bar.MergedBar, bool) {
	if v := c.levels[level]; v.draft != nil {
		return v.resampler.Open()
	}
	return bar.MergedBar{}, false
}

// Push reads the next closed input bar.
func (l *Levels) Push(b bar.Bar) Chunk {
	c := &l.single
	if c.Factor = nil; b.Factor != 1 && b.Factor != 0 {
		l.factor[0], c.Factor = b.Factor, l.factor[:]
	}
	c.Time = append(c.Time[:0], b.Time)
	values := [...]float64{b.Open, b.High, b.Low, b.Close, b.Volume, b.Amount}
	for i, column := range [...]*[]float64{&c.Open, &c.High, &c.Low, &c.Close, &c.Volume, &c.Amount} {
		*column = append((*column)[:0], values[i])
	}
	return l.step(c, 0, 1)
}

// Run reads the next input bars and hands them to use a chunk at a time, so that the events of
// a long series are never all held at once. It stops early if use returns false.
func (l *Levels) Run(c bar.Columns, use func(Chunk) bool) {
	size := chunkBars
	if c.Len() <= wholeBars {
		size = wholeBars
	}
	if slices.ContainsFunc(l.levels, func(v *level) bool { return v.draft != nil }) {
		size = 1
	}
	for from := 0; from < c.Len(); from += size {
		if !use(l.step(&c, from, min(from+size, c.Len()))) {
			return
		}
	}
}

func (l *Levels) step(c *bar.Columns, from, to int) Chunk {
	l.adjust(c, from, to)
	first := l.bars
	l.bars += int32(to - from)
	for _, v := range l.levels {
		v.read(&l.input, l.bars-1, first == 0)
	}
	chunk := Chunk{First: int(first), Bars: &l.input, Events: l.merge(), levels: l.levels}
	if c.Factor != nil {
		chunk.Factor = c.Factor[from:to]
	}
	return chunk
}

// adjust sets l.input to some rows of c, copying prices only if they have a factor.
func (l *Levels) adjust(c *bar.Columns, from, to int) {
	in := &l.input
	in.Time, in.Volume, in.Amount = c.Time[from:to], c.Volume[from:to], nil
	in.Open, in.High, in.Low, in.Close = c.Open[from:to], c.High[from:to], c.Low[from:to], c.Close[from:to]
	if c.Amount != nil {
		in.Amount = c.Amount[from:to]
	}
	if c.Factor == nil {
		return
	}
	factors, prices := c.Factor[from:to], &l.adjusted
	for i, column := range [...]*[]float64{&in.Open, &in.High, &in.Low, &in.Close} {
		prices[i] = slices.Grow(prices[i][:0], len(factors))[:len(factors)]
		vector.Multiply(prices[i], *column, factors)
		*column = prices[i]
	}
}

// read runs the level over a chunk whose last input bar is now.
func (v *level) read(input *bar.Columns, now int32, isFirst bool) {
	if v.resampler == nil {
		v.closed.Columns = *input
		v.events = v.engine.Run(*input, v.events[:0])
	} else {
		v.closed.Reset()
		if v.events = v.events[:0]; isFirst {
			v.begin()
		}
		if input.Amount == nil {
			v.closed.Amount = nil
		}
		earlier := v.closed.Len()
		if v.resampler.Run(*input, &v.closed); v.draft != nil {
			v.readProvisionally(earlier, now)
		} else if v.closed.Len() > 0 {
			v.readClosed()
		}
	}
	if v.index > 0 {
		for i := range v.events {
			v.events[i].Level = v.index
		}
	}
}

func (v *level) readClosed() {
	v.numbering.extend(v.closed.Last, v.engine)
	first := int32(v.engine.Bars())
	v.events = v.engine.Run(v.closed.Columns, v.events)
	for i := range v.events {
		e := &v.events[i]
		v.numbering.apply(e, v.closed.Known[e.Bar-first])
	}
}

// merge returns the events of all levels in order of bar, then of level.
func (l *Levels) merge() []Event {
	if len(l.levels) == 1 {
		return l.levels[0].events
	}
	var queues [MaxLevels][]Event
	for i, v := range l.levels {
		queues[i] = v.events
	}
	place := func(e *Event) int64 { return int64(e.Bar)*MaxLevels + int64(e.Level) }
	l.events = l.events[:0]
	for {
		next, first, second := -1, int64(math.MaxInt64), int64(math.MaxInt64)
		for i := range l.levels {
			if len(queues[i]) == 0 {
				continue
			}
			if at := place(&queues[i][0]); at < first {
				next, first, second = i, at, first
			} else {
				second = min(second, at)
			}
		}
		if next < 0 {
			return l.events
		}
		queue, n := queues[next], 1
		for n < len(queue) && place(&queue[n]) < second {
			n++
		}
		l.events, queues[next] = append(l.events, queue[:n]...), queue[n:]
	}
}

// numbering turns a resampled level's bar numbers into those of input bars.
type numbering struct {
	Base int32   // the level's bar that Last starts at
	Last []int32 // the last input bar of each
}

// extend adds the bars about to be read, and forgets those that the engine will not name again.
func (n *numbering) extend(last []int32, e *Engine) {
	if len(last) == 0 {
		return
	}
	if stale := min(e.horizon()-int(n.Base), len(n.Last)); stale > len(n.Last)/2 {
		n.Base, n.Last = n.Base+int32(stale), slices.Delete(n.Last, 0, stale)
	}
	n.Last = append(n.Last, last...)
}

// apply renumbers an event that became known at input bar now.
func (n *numbering) apply(e *Event, now int32) {
	e.Bar, e.From, e.To = now, n.input(e.From, now), n.input(e.To, now)
}

func (n *numbering) input(bar, now int32) int32 {
	if i := uint(bar - n.Base); i < uint(len(n.Last)) {
		return n.Last[i]
	}
	return now // the unfinished bar
}

// Draw returns the chart of each level after all the bars of s.
func (l *Levels) Draw(s bar.Series) ([]Chart, error) {
	if err := l.Check(s); err != nil {
		return nil, err
	}
	charts := make([]Chart, len(l.levels))
	l.Reset()
	_, bars := s.Bars()
	l.Run(*bars, func(c Chunk) bool {
		for i := range c.Events {
			charts[c.Events[i].Level].Apply(c.Events[i])
		}
		return true
	})
	return charts, nil
}
