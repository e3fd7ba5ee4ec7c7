package scan

import (
	"maps"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// This file adds up a study, one symbol at a time.

type sum struct {
	total float64
	count int
}

func (s *sum) add(x float64) { s.total, s.count = s.total+x, s.count+1 }
func (s *sum) merge(o sum)   { s.total, s.count = s.total+o.total, s.count+o.count }
func (s sum) mean() float64  { return stats.Ratio(s.total, float64(s.count)) }

// followed is some signals of one subject. It is filled once, since a list that grew would be copied over and over.
type followed struct {
	signals []outcome
	moves   [][]move // by horizon and signal

	// These are of the signals that the final chart still shows.
	charted    []charted
	chartMoves [][]float32 // by horizon; from where it draws each, or NaN
}

type outcome struct {
	cohort             int32 // -1 where there was no entry
	group              uint8
	settled, withdrawn bool
}

type charted struct {
	cohort int32
	group  uint8
}

// move is what the price did from an entry. last is NaN where that is not known.
type move struct{ last, high, low float32 }

type tally struct {
	horizons []int
	series   []data.Info
	cohorts  cohorts
	subjects [sides][structure.SellSame + 1][]followed
	groups   []string
	values   []float64 // of By, for each of groups

	signals, refused, gapped int

	axis    []int64
	placed  []placed   // by cohort
	members [2][][]sum // by side, horizon and place
	scratch []float64
}

// placed is where a cohort lies among the market's times.
type placed struct {
	place, left int // of its decision on the axis, and the bars from its fill to the end
	suspended   bool
}

func newTally(horizons []int) *tally {
	return &tally{horizons: horizons, cohorts: newCohorts(len(horizons))}
}

func (t *tally) add(o *observed) error {
	if o == nil || o.first == o.Len() {
		return nil
	}
	defer o.release()
	t.series = append(t.series, o.Info)
	t.cohorts.join(o)
	for h, bars := range t.horizons {
		t.cohorts.addReturns(o, h, bars)
	}
	t.cohorts.addOddReturns(o, t.horizons)
	for i := range o.marks {
		if err := t.follow(o, &o.marks[i]); err != nil {
			return err
		}
	}
	return nil
}

// follow notes what came after a signal.
func (t *tally) follow(o *observed, m *mark) (err error) {
	bar := int(m.bar)
	entry := o.entry(m.side, bar)
	if entry.Refused == backtest.NotAMember {
		return nil
	}
	out := outcome{cohort: -1, settled: m.settled, withdrawn: m.withdrawn}
	if o.label != nil {
		if out.group, err = t.groupOf(o.label(m.group), m.group); err != nil {
			return err
		}
	}
	if t.signals++; entry.Price != 0 {
		out.cohort = t.cohorts.of(o, bar, entry.Bar)
	} else if entry.Bar >= 0 {
		t.refused++
	}
	f := t.roomFor(m.subject)
	at := len(f.signals)
	f.signals = append(f.signals, out)
	high, low, next, gapped := entry.Price, entry.Price, entry.Bar, false
	for h, bars := range t.horizons {
		if last, known := o.exit(entry.Bar, bars); out.cohort >= 0 && known {
			low, high = vector.Extremes(o.lows[next:last+1], o.highs[next:], low, high)
			f.moves[h][at], next = move{float32(o.closes[last]/entry.Price - 1), float32(high/entry.Price - 1), float32(low/entry.Price - 1)}, last+1
		} else {
			f.moves[h][at].last, gapped = unknownMove, out.cohort >= 0
		}
	}
	t.gapped += count(gapped)
	if from := int(m.chartBar); m.chartPrice != 0 && from >= o.first && from+1 < o.Len() {
		t.followChart(o, m, f, out.group)
	}
	return nil
}

var unknownMove = float32(math.NaN())

// followChart notes what came after the place at which the final chart draws a signal.
func (t *tally) followChart(o *observed, m *mark, f *followed, group uint8) {
	from := int(m.chartBar)
	f.charted = append(f.charted, charted{t.cohorts.of(o, from, from+1), group})
	for h, bars := range t.horizons {
		moved := unknownMove
		if last, known := o.exit(from, min(bars, o.Len())+1); known {
			moved = float32(o.closes[last]/m.chartPrice - 1)
		}
		f.chartMoves[h] = append(f.chartMoves[h], moved)
	}
}

// roomFor returns the part of a subject's signals that takes the next one.
func (t *tally) roomFor(about subject) *followed {
	const least, doublings = 64, 6
	parts := &t.subjects[about.side][about.kind]
	if n := len(*parts); n == 0 || len((*parts)[n-1].signals) == cap((*parts)[n-1].signals) {
		size := least << min(n, doublings)
		f := followed{signals: make([]outcome, 0, size), charted: make([]charted, 0, size)}
		for range t.horizons {
			f.moves, f.chartMoves = append(f.moves, make([]move, size)), append(f.chartMoves, make([]float32, 0, size))
		}
		*parts = append(*parts, f)
	}
	return &(*parts)[len(*parts)-1]
}

func (t *tally) groupOf(label string, value float64) (uint8, error) {
	const most = 100
	i := slices.Index(t.groups, label)
	if i < 0 {
		if i = len(t.groups); i == most {
			return 0, msg.Errorf("the expression to split by has more than %d values; make it a condition, as in close > ma(250)", most)
		}
		t.groups, t.values = append(t.groups, label), append(t.values, value)
	}
	return uint8(i), nil
}

// close places the cohorts on the market's times, and sums the members' returns at each.
func (t *tally) close() {
	t.axis = slices.Sorted(maps.Keys(t.cohorts.times))
	info, days := &t.series[0], make([]int32, len(t.axis))
	for i := 1; i < len(t.axis); i++ {
		if days[i] = days[i-1]; info.TradingDay(t.axis[i]) != info.TradingDay(t.axis[i-1]) {
			days[i]++
		}
	}
	for side := range t.members {
		for range t.horizons {
			t.members[side] = append(t.members[side], make([]sum, len(t.axis)))
		}
	}
	t.placed = make([]placed, len(t.cohorts.passages))
	for i, p := range t.cohorts.passages {
		c := &t.placed[i]
		filled, _ := slices.BinarySearch(t.axis, p.filled)
		c.place, _ = slices.BinarySearch(t.axis, p.seen)
		c.left, c.suspended = len(t.axis)-filled, info.Period <= data.Day && int64(days[filled]-days[c.place]) > p.days
		if t.isAlone() && t.isDelisted(info) { // no later bar is missing
			c.left = math.MaxInt
		}
		for side := range t.members {
			for h, bars := range t.horizons {
				if !c.suspended && bars <= c.left {
					t.members[side][h][c.place].merge(t.cohorts.returns[bothSides][h].of(i))
					t.members[side][h][c.place].merge(t.cohorts.returns[side][h].of(i))
				}
			}
		}
	}
	for _, f := range slices.Concat(slices.Concat(t.subjects[buying][:], t.subjects[selling][:])...) {
		for i := range f.signals {
			if out := &f.signals[i]; out.cohort >= 0 && t.placed[out.cohort].suspended {
				out.cohort, t.refused = -1, t.refused+1
			}
		}
	}
}

func (t *tally) isAlone() bool { return len(t.series) == 1 }

func (t *tally) isDelisted(info *data.Info) bool {
	return info.Delisted != 0 && info.Delisted <= info.TradingDay(t.axis[len(t.axis)-1])
}
