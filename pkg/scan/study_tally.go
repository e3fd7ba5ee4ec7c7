package scan

import (
	"maps"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/stats"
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
}

type outcome struct {
	cohort, chartCohort int32 // -1 where there was no entry, or nothing is on the final chart
	group               uint8
	settled, withdrawn  bool
}

// move is what the price did from an entry. It is NaN where that is not known.
type move struct{ last, high, low, chart float32 }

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
	bar, chartBar := int(m.bar), int(m.chartBar)
	entry := o.entry(m.side, bar)
	if entry.Refused == backtest.NotAMember {
		return nil
	}
	out := outcome{cohort: -1, chartCohort: -1, settled: m.settled, withdrawn: m.withdrawn}
	if o.label != nil {
		if out.group, err = t.groupOf(o.label(m.group), m.group); err != nil {
			return err
		}
	}
	switch t.signals++; {
	case entry.Price != 0:
		out.cohort = t.cohorts.of(o, bar, entry.Bar)
	case entry.Bar >= 0:
		t.refused++
	}
	if m.chartPrice != 0 && chartBar >= o.first && chartBar+1 < o.Len() {
		out.chartCohort = t.cohorts.of(o, chartBar, chartBar+1)
	}
	f := t.roomFor(m.subject)
	at := len(f.signals)
	f.signals = append(f.signals, out)
	high, low, next, gapped := entry.Price, entry.Price, entry.Bar, false
	for h, bars := range t.horizons {
		v, unknown := &f.moves[h][at], float32(math.NaN())
		v.last, v.chart = unknown, unknown
		if last, known := o.exit(entry.Bar, bars); out.cohort >= 0 && known {
			low, high = o.widen(low, high, next, last+1)
			v.last, v.high, v.low, next = float32(o.closes[last]/entry.Price-1), float32(high/entry.Price-1), float32(low/entry.Price-1), last+1
		} else if out.cohort >= 0 {
			gapped = true
		}
		if last, known := o.exit(chartBar, min(bars, o.Len())+1); out.chartCohort >= 0 && known {
			v.chart = float32(o.closes[last]/m.chartPrice - 1)
		}
	}
	if gapped {
		t.gapped++
	}
	return nil
}

// roomFor returns the part of a subject's signals that takes the next one.
func (t *tally) roomFor(about subject) *followed {
	const least, doublings = 64, 6
	parts := &t.subjects[about.side][about.kind]
	if n := len(*parts); n == 0 || len((*parts)[n-1].signals) == cap((*parts)[n-1].signals) {
		size := least << min(n, doublings)
		f := followed{signals: make([]outcome, 0, size)}
		for range t.horizons {
			f.moves = append(f.moves, make([]move, size))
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
