package scan

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/backtest/rules"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file is one symbol's part of a study: its signals.

// subject is what a row is about.
type subject struct {
	kind structure.Kind // NoKind for a rule
	side uint8
}

// The sides, as indices.
const (
	buying = iota
	selling
	sides
)

// mark is one signal. Its bars are those of the traded series.
type mark struct {
	subject
	settled, withdrawn bool // what it rests on
	bar, chartBar      int32
	group              float64 // the value of By
	chartPrice         float64 // 0 unless it is on the final chart
}

// observed is one symbol's signals and prices.
type observed struct {
	*data.Series // the traded one
	entries
	first int
	marks []mark
	gaps  []int // see [unknownGaps]
	label func(float64) string
	drawn *data.Series // to be released, or nil

	highs, lows, closes []float64 // adjusted
}

var spareObserved = sync.Pool{New: func() any { return new(observed) }}

// release passes the memory of o on to a later symbol.
func (o *observed) release() {
	if o.drawn != nil {
		o.drawn.Release()
	}
	*o = observed{marks: o.marks[:0], entries: o.entries, highs: o.highs, lows: o.lows, closes: o.closes}
	spareObserved.Put(o)
}

// observe returns nil for a symbol that has no bar to study.
func (st *study) observe(drawn *data.Series) (*observed, error) {
	if err := backtest.CheckPrices(drawn); err != nil {
		return nil, err
	}
	setup := st.setup
	if st.before != math.MaxInt64 {
		drawn = drawn.Slice(0, drawn.ClosedBy(st.before))
	}
	if firstTraded(drawn) == drawn.Len() {
		return nil, nil
	}
	setup = setup.Within(drawn)
	o := spareObserved.Get().(*observed)
	if o.Series = cmp.Or(setup.TradeOn(), drawn); st.Strategy == nil { // one in Go may keep the bars
		o.drawn = drawn
	}
	o.first = firstTraded(o.Series)
	clerk, err := st.clerkFor(o.Series)
	if err != nil {
		return nil, err
	}
	defer st.clerks.Put(clerk)
	// The last weeks before a delisting open with a day that has no limit, and a fall then is real.
	const lastDays = 60
	o.gaps = slices.DeleteFunc(unknownGaps(clerk.terms, o.Series, st.optionsOf(o.Series, drawn)), func(gap int) bool {
		left := o.Delisted - o.TradingDay(o.Time[gap])
		return o.Delisted != 0 && left >= 0 && left <= lastDays
	})
	trace := backtest.TraceWithoutBreaks
	if st.inGo {
		trace = backtest.TracePoints
	}
	history, err := trace(drawn, setup.Recording, setup.Strategy(drawn))
	if err != nil {
		return nil, err
	}
	o.marks = st.mark(history, o.marks)
	history.Release()
	if o.label, err = st.split(drawn, o.marks); err != nil {
		return nil, err
	}
	if o.Series != drawn {
		if o.marks, err = carryMarks(setup, drawn, o.marks); err != nil {
			return nil, err
		}
	}
	if o.first > 0 {
		o.marks = slices.DeleteFunc(o.marks, func(m mark) bool { return int(m.bar) < o.first })
	}
	return o, o.enter(setup.Config, clerk)
}

// mark returns the signals of a history, in order, in the memory of the empty marks.
func (st *study) mark(h *backtest.History, marks []mark) []mark {
	if st.ofPoints() {
		return markPoints(h.Lives, marks)
	}
	lives := make(map[uint64]*backtest.Life, len(h.Lives))
	for i := range h.Lives {
		lives[h.Lives[i].Ref] = &h.Lives[i]
	}
	for ref, arrow := range h.Arrows { // none is ever final, so those that stand at the end count as settled
		lives[ref], arrow.Final = arrow, arrow.Seen
	}
	delete(lives, 0)
	for i := range h.Signals {
		if signal := &h.Signals[i]; signal.Action == backtest.Buy {
			marks = append(marks, newMark(subject{side: buying}, signal.Bar, lives[signal.Ref]))
		} else if signal.Action == backtest.Short {
			marks = append(marks, newMark(subject{side: selling}, signal.Bar, lives[signal.Ref]))
		}
	}
	return marks
}

// newMark takes a nil life for a signal that rests on nothing that is drawn.
func newMark(about subject, bar int32, life *backtest.Life) mark {
	m := mark{subject: about, bar: bar}
	if life != nil {
		m.withdrawn = life.Fate == backtest.FateWithdrawn
		if m.settled = m.withdrawn || life.Final >= 0; !m.withdrawn {
			m.chartBar, m.chartPrice = life.ChartBar, life.ChartPrice
		}
	}
	return m
}

// markPoints appends the points of the trigger level that fired, in order.
func markPoints(lives []backtest.Life, marks []mark) []mark {
	for i := range lives {
		if life := &lives[i]; life.Level == 0 && life.Fired >= 0 && life.Kind > structure.Top {
			about := subject{life.Kind, selling}
			if life.Kind.IsBuy() {
				about.side = buying
			}
			marks = append(marks, newMark(about, life.Fired, life))
		}
	}
	if byBar := func(a, b mark) int { return cmp.Compare(a.bar, b.bar) }; !slices.IsSortedFunc(marks, byBar) {
		slices.SortStableFunc(marks, byBar)
	}
	// Of two that fire as one, the newer counts.
	var latest [structure.SellSame + 1]int // in kept, from 1
	kept := marks[:0]
	for _, m := range marks {
		if at := latest[m.kind]; at > 0 && kept[at-1].bar == m.bar {
			kept[at-1] = m
		} else {
			kept = append(kept, m)
			latest[m.kind] = len(kept)
		}
	}
	return kept
}

// split gives each mark its group, and returns what names the groups, or nil if there are none.
func (st *study) split(s *data.Series, marks []mark) (label func(float64) string, err error) {
	switch {
	case st.By == "":
		return nil, nil
	case st.by == nil:
		for i, m := range marks {
			marks[i].group = float64(time.Unix(int64(s.TradingDay(s.Time[m.bar]))*86400, 0).UTC().Year())
		}
	default:
		_, err = backtest.Record(s, st.setup.Recording, &splitter{st.by.Plan(), st.by.Reader(), st.value, marks})
	}
	return func(value float64) string {
		switch {
		case !msg.Finite(value):
			return "none"
		case st.value.Condition:
			return strconv.FormatBool(value != 0)
		}
		return strconv.FormatFloat(value+0, 'f', -1, 64) // adding zero turns -0 into 0
	}, err
}

// splitter is a strategy that never trades, and reads an expression on the bar of each mark.
type splitter struct {
	plan  backtest.Plan
	read  func(*backtest.Past, rules.Expression) float64
	value rules.Expression
	marks []mark // still to come
}

func (s *splitter) Plan() backtest.Plan { return s.plan }

func (s *splitter) OnBar(p *backtest.Past) backtest.Decision {
	for ; len(s.marks) > 0 && int(s.marks[0].bar) <= p.Bar(); s.marks = s.marks[1:] {
		s.marks[0].group = s.read(p, s.value)
	}
	return backtest.Decision{}
}

// carryMarks moves marks to the bars of market.trade_on, on which no chart is drawn.
func carryMarks(setup backtest.Setup, drawn *data.Series, marks []mark) (carried []mark, err error) {
	for _, m := range marks {
		feed, err := setup.Feed(drawn, []backtest.Signal{backtest.NewSignal(drawn, int(m.bar), backtest.Buy)})
		if err != nil {
			return nil, err
		}
		if len(feed.Signals) > 0 {
			m.bar, m.chartPrice = feed.Signals[0].Bar, 0
			carried = append(carried, m)
		}
	}
	return carried, nil
}
