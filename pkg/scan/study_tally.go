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

// passage is the way from a decision to its fill. Whether the market traded in between without the symbol,
// and whether a horizon runs past the market's end, is known only once every symbol has been read.
type passage struct {
	seen, filled int64
	days         int64 // of the symbol's own between the two
}

// cohort is all the entries that made one passage.
type cohort struct {
	passage
	next int32 // the cohort that last followed it in a symbol

	place, left int // of seen on the axis, and the bars from filled to its end
	suspended   bool
}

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
	times    map[int64]bool
	cohorts  []cohort
	numbers  map[passage]int32  // in cohorts
	returns  [sides + 1][][]sum // by the side that alone could enter or else by both, then by horizon and cohort
	subjects [sides][structure.SellSame + 1][]followed
	groups   []string
	values   []float64 // of By, for each of groups

	signals, refused, gapped int
	latest                   []int32 // the cohort of an entry on each bar of the symbol being added, as a guess

	axis    []int64
	members [2][][]sum // by side, horizon and place
	scratch []float64
}

// bothSides indexes the returns of the entries that are alike for a purchase and a sale.
const bothSides = sides

func newTally(horizons []int) *tally {
	t := &tally{horizons: horizons, times: map[int64]bool{}, numbers: map[passage]int32{}}
	for side := range t.returns {
		t.returns[side] = make([][]sum, len(horizons))
	}
	return t
}

// cohortOf returns the number of a passage. Symbols share their bars, so it is most often the guess.
func (t *tally) cohortOf(o *observed, bar, filled int, guess int32) int32 {
	p := passage{o.Time[bar], o.Time[filled], int64(o.daysBetween(bar, filled))}
	if int(guess) < len(t.cohorts) && t.cohorts[guess].passage == p {
		return guess
	}
	n, known := t.numbers[p]
	if !known {
		n = int32(len(t.cohorts))
		t.numbers[p], t.times[p.seen] = n, true
		t.cohorts = append(t.cohorts, cohort{passage: p})
		for _, byHorizon := range t.returns {
			for h := range byHorizon {
				byHorizon[h] = append(byHorizon[h], sum{})
			}
		}
	}
	return n
}

func (t *tally) add(o *observed) error {
	if o == nil || o.first == o.Len() {
		return nil
	}
	defer o.release()
	t.series = append(t.series, o.Info)
	t.join(o)
	for h, bars := range t.horizons {
		t.addReturns(o, h, bars)
	}
	t.addOddReturns(o)
	for i := range o.marks {
		if err := t.follow(o, &o.marks[i]); err != nil {
			return err
		}
	}
	return nil
}

// join finds the cohort of each entry that is alike on both sides.
func (t *tally) join(o *observed) {
	t.latest = slices.Grow(t.latest[:0], o.Len())[:o.Len()]
	last := int32(-1)
	for bar := o.first; bar < o.Len(); bar++ {
		if last >= 0 && !o.Period.Intraday() {
			if n := t.retrace(o, bar, last); n > 0 {
				bar, last = bar+n, t.latest[bar+n-1]
			}
		}
		switch {
		case o.prices[bar] == 0:
			t.times[o.Time[bar]] = true
		case last < 0:
			last = t.cohortOf(o, bar, bar+o.delay, 0)
		default:
			next := t.cohortOf(o, bar, bar+o.delay, t.cohorts[last].next)
			t.cohorts[last].next, last = next, next
		}
		t.latest[bar] = max(last, 0)
	}
}

// retrace gives daily entries, from a bar on, the cohorts that followed last in an earlier symbol, and returns
// how many those fit. The last bar has no entry, so it never gets that far.
func (t *tally) retrace(o *observed, bar int, last int32) (n int) {
	filled := o.Time[min(bar+o.delay, o.Len()):]
	seen, prices, latest := o.Time[bar:][:len(filled)], o.prices[bar:][:len(filled)], t.latest[bar:][:len(filled)]
	cohorts, days := t.cohorts, int64(o.delay)
	for i := range filled {
		last = cohorts[last].next
		if c := &cohorts[last]; c.seen != seen[i] || c.filled != filled[i] || c.days != days || prices[i] == 0 {
			return i
		}
		latest[i] = last
	}
	return len(filled)
}

// addReturns adds what each entry that is alike on both sides made over horizon number h to its cohort.
func (t *tally) addReturns(o *observed, h, bars int) {
	sums, closes := t.returns[bothSides][h], o.closes
	// Up to the first that ends early, or meets a gap, all are held for as long.
	ahead, whole := o.delay+min(bars-1, o.Len()), o.Len()
	if len(o.gaps) > 0 {
		whole = o.gaps[0]
	}
	bar := o.first
	if end := whole - ahead; end > bar {
		addMoves(sums, t.latest[bar:end], o.prices[bar:], closes[bar+ahead:])
		bar = end
	}
	for ; bar < o.Len(); bar++ {
		if exit, known := o.exit(bar+o.delay, bars); known && o.prices[bar] != 0 {
			sums[t.latest[bar]].add(closes[exit]/o.prices[bar] - 1)
		}
	}
}

// addOddReturns adds, over every horizon, the entries that are not alike on both sides.
func (t *tally) addOddReturns(o *observed) {
	for i := range o.odd {
		odd := &o.odd[i]
		for side, fill := range odd.fills {
			if odd.bar < o.first || fill.Price == 0 {
				continue
			}
			n := t.cohortOf(o, odd.bar, fill.Bar, t.guess(odd.bar))
			for h, bars := range t.horizons {
				if exit, known := o.exit(fill.Bar, bars); known {
					t.returns[side][h][n].add(o.closes[exit]/fill.Price - 1)
				}
			}
		}
	}
}

// addMoves is a function of its own, so that its loop keeps all that it needs in registers.
//
//go:noinline
func addMoves(sums []sum, cohorts []int32, entries, exits []float64) {
	entries, exits = entries[:len(cohorts)], exits[:len(cohorts)]
	for i, n := range cohorts {
		if entries[i] != 0 {
			sums[n].add(exits[i]/entries[i] - 1)
		}
	}
}

// guess returns the likely cohort of an entry that is not alike on both sides.
func (t *tally) guess(bar int) int32 {
	if len(t.cohorts) == 0 {
		return 0
	}
	return t.cohorts[t.latest[bar]].next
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
	case o.prices[bar] != 0:
		out.cohort = t.latest[bar]
	case entry.Price != 0:
		out.cohort = t.cohortOf(o, bar, entry.Bar, t.guess(bar))
	case entry.Bar >= 0:
		t.refused++
	}
	if m.chartPrice != 0 && chartBar >= o.first && chartBar+1 < o.Len() {
		if out.chartCohort = t.latest[chartBar]; o.delay != 1 || o.prices[chartBar] == 0 {
			out.chartCohort = t.cohortOf(o, chartBar, chartBar+1, t.guess(chartBar))
		}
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
	t.axis = slices.Sorted(maps.Keys(t.times))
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
	for i := range t.cohorts {
		c := &t.cohorts[i]
		filled, _ := slices.BinarySearch(t.axis, c.filled)
		c.place, _ = slices.BinarySearch(t.axis, c.seen)
		c.left, c.suspended = len(t.axis)-filled, info.Period <= data.Day && int64(days[filled]-days[c.place]) > c.days
		if t.isAlone() && t.isDelisted(info) { // no later bar is missing
			c.left = math.MaxInt
		}
		for side := range t.members {
			for h, bars := range t.horizons {
				if !c.suspended && bars <= c.left {
					t.members[side][h][c.place].merge(t.returns[bothSides][h][i])
					t.members[side][h][c.place].merge(t.returns[side][h][i])
				}
			}
		}
	}
	for _, f := range slices.Concat(slices.Concat(t.subjects[buying][:], t.subjects[selling][:])...) {
		for i := range f.signals {
			if out := &f.signals[i]; out.cohort >= 0 && t.cohorts[out.cohort].suspended {
				out.cohort, t.refused = -1, t.refused+1
			}
		}
	}
}

func (t *tally) isAlone() bool { return len(t.series) == 1 }

func (t *tally) isDelisted(info *data.Info) bool {
	return info.Delisted != 0 && info.Delisted <= info.TradingDay(t.axis[len(t.axis)-1])
}
