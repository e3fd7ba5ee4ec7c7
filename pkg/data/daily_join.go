package data

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/bar"
)

// This file joins a symbol's daily bars to its intraday ones. The days that both have show how the two
// files relate: in price level, in ex-rights days and in units.

// KindDaily is the kind of [Finding] about the daily bars that were joined to intraday ones.
const KindDaily = "daily"

const (
	// closeTolerance is how far two files' closes of one day may differ. A closing auction can do this much.
	closeTolerance = 0.01
	// anchorDays is how many days settle the level of prices that are adjusted differently.
	anchorDays = 5
)

// WithDaily returns the intraday bars s with the days of daily that come before them, as their Earlier.
// Both must have been through [Adjust], as those of a [Source] have. From the first day of s on, days are
// still made from s, so that none is known before its close.
//
// If only daily shows the ex-rights days, s takes them from it. A first day that s has only in part is left
// to daily. It is an error if the two disagree, or if days are missing between them or within s.
func (s *Series) WithDaily(daily *Series) (*Series, error) {
	if !s.Period.Intraday() {
		return nil, msg.Errorf("daily bars can be joined only to intraday ones, and those of %s are %s", s.Symbol, s.Period)
	}
	j := junction{Series: new(*s), daily: daily}
	j.Findings, j.Earlier = slices.Clone(s.Findings), nil
	if err := j.checkDaily(); err != nil {
		return nil, err
	}
	if err := j.closeHoles(); err != nil {
		return nil, err
	}
	j.dropPartialDay()
	return j.Series, j.addEarlier()
}

// junction is intraday bars, which it changes, and their daily ones.
type junction struct {
	*Series
	daily *Series
}

// refuse returns an error whose cure may also be to do without the daily bars.
func (j *junction) refuse(why msg.Text) error {
	return setting.Invalid("data.daily", "%s: %v; or set data.daily to none, to draw every level from the %s bars alone", j.Symbol, why, j.Period)
}

func (j *junction) checkDaily() error {
	switch d := j.daily; {
	case d.Period != Day:
		return setting.Invalid("data.daily", "the bars in %s are %s; name daily ones", d.File, d.Period)
	case d.Quoting.Distorted && !j.Quoting.Distorted:
		return j.refuse(msg.New("the daily prices in %s were adjusted by subtracting dividends, which changes their shape; export them unadjusted", d.File))
	case j.HasVolume && !d.HasVolume:
		return j.refuse(msg.New("the daily bars in %s have no volume, and the intraday ones do; export them with it", d.File))
	}
	return nil
}

// dayOf returns the trading day of a bar.
func (s *Series) dayOf(bar int) int64 { return int64(s.TradingDay(s.Time[bar])) }

// daysBefore returns how many bars come before a trading day.
func (s *Series) daysBefore(day int64) int {
	return sort.Search(s.Len(), func(i int) bool { return s.dayOf(i) >= day })
}

// startAt leaves out the intraday bars before one.
func (j *junction) startAt(bar int) {
	j.Series = j.Slice(bar, j.Len())
	j.Findings = slices.DeleteFunc(j.Findings, func(f Finding) bool { return f.Time != 0 && f.Time < j.Time[0] && f.Kind != KindUncovered })
}

// closeHoles deals with days that traded and have no intraday bars, as when a download was missed. No level
// can be drawn across them, so the intraday bars start after the last, if that loses no trading.
func (j *junction) closeHoles() error {
	d, starts := j.daily, j.splitDays()
	var missing []int64
	resumes, row := 0, d.daysBefore(starts[0].Day)
	for _, start := range starts[:len(starts)-1] {
		for ; row < d.Len() && d.dayOf(row) <= start.Day; row++ {
			traded := d.Volume[row] > 0 || !d.HasVolume && d.High[row] > d.Low[row]
			if day := d.dayOf(row); day < start.Day && traded && !at(d.Suspended, row, false) {
				missing, resumes = append(missing, day), start.Bar
			}
		}
	}
	if missing == nil {
		return nil
	}
	first, last := formatDay(missing[0]), formatDay(missing[len(missing)-1])
	if j.TradeFrom == 0 || j.Time[resumes-1] >= j.TradeFrom || j.TradeFrom < j.LastStamp(missing[len(missing)-1]) {
		return j.refuse(msg.New("%s lacks %d {day|days} on which %s shows trading, from %s to %s; download those days, or set data.from to %s or later",
			j.File, len(missing), d.File, first, last, formatDay(j.dayOf(resumes))))
	}
	j.startAt(resumes)
	j.addFinding(KindDaily, Note, msg.New("the intraday bars lack days up to %s, so they are used from the day after, and the daily bars until then", last))
	return nil
}

// dropPartialDay leaves the first day to the daily bars if the intraday ones begin in the middle of it, as
// they do where a vendor keeps a fixed number.
func (j *junction) dropPartialDay() {
	starts := j.splitDays()
	row := j.daily.daysBefore(starts[0].Day)
	if len(starts) < 3 || row == j.daily.Len() || j.daily.dayOf(row) != starts[0].Day {
		return
	}
	next := starts[1].Bar
	opens, usual := j.TimeSlot(j.Time[0]), j.TimeSlot(j.Time[next])
	isShort := next < starts[2].Bar-next && opens != usual && j.Skipped(j.LastStamp(starts[0].Day-1), j.Time[0]) > 0
	if isShort || j.Calendar.IsPlain() && opens > usual {
		j.startAt(next)
		j.addFinding(KindDaily, Note, msg.New("the intraday bars begin in the middle of %s, so that day is taken from the daily bars", formatDay(starts[0].Day)))
	}
}

// sharedDay is a whole day that both files have.
type sharedDay struct {
	last, row int // its last intraday bar, and its daily one
	// These are the intraday file's numbers over the daily file's, before any Factor.
	close, volume, amount float64
	tolerance             float64 // of close
}

type sharedDays []sharedDay

func (s *Series) overlap(daily *Series) (shared sharedDays) {
	days, row := s.wholeDays(), daily.daysBefore(s.dayOf(0))
	for i, last := range days.Last {
		day := s.dayOf(int(last))
		for row < daily.Len() && daily.dayOf(row) < day {
			row++
		}
		if row < daily.Len() && daily.dayOf(row) == day {
			own, other := days.Bar(i), daily.Bar(row)
			rounding := max(s.Quoting.Rounding, s.Tick())/own.Close + daily.Quoting.Rounding/other.Close
			shared = append(shared, sharedDay{int(last), row, own.Close / other.Close, own.Volume / other.Volume, own.Amount / other.Amount, closeTolerance + rounding})
		}
	}
	return shared
}

// quotedAlike reports whether the files hold the same prices, and not just prices of the same shape.
func (days sharedDays) quotedAlike() bool {
	unlike, early := 0, 0
	for i, d := range days {
		if !(math.Abs(d.close-1) <= d.tolerance) {
			if unlike++; i < anchorDays {
				early++
			}
		}
	}
	return unlike*10 <= len(days) && early*2 <= min(len(days), anchorDays)
}

func (days sharedDays) each(value func(sharedDay) float64) []float64 {
	values := make([]float64, len(days))
	for i, d := range days {
		values[i] = value(d)
	}
	return values
}

// addEarlier sets Earlier to the days before the first, on the intraday bars' level of prices.
func (j *junction) addEarlier() error {
	if err := j.checkDaily(); err != nil {
		return err
	}
	d, shared := j.daily, j.overlap(j.daily)
	end := d.daysBefore(j.dayOf(0))
	if len(shared) > 0 && shared.quotedAlike() {
		j.borrowFactor()
	}
	if end == 0 && len(shared) == 0 {
		return nil
	}
	anchor, level, err := j.meet(shared, end)
	if err != nil || end == 0 {
		return err
	}
	e := &Earlier{PerDay: j.barsPerDay()}
	from := max(j.soundFrom(end), end-e.MostDays()/2)
	head := shared[:min(len(shared), 4*anchorDays)]
	volume, amount := unitOf(head.each(func(d sharedDay) float64 { return d.volume })), unitOf(head.each(func(d sharedDay) float64 { return d.amount }))
	stamp := j.stampOfDays()
	for _, column := range [...]*[]float64{&e.Open, &e.High, &e.Low, &e.Close, &e.Volume, &e.Amount, &e.Factor} {
		*column = make([]float64, 0, end-from)
	}
	for row := from; row < end; row++ {
		b := d.Bar(row)
		// Dividing first leaves the days since the last ex-rights day at exactly the level, so that equal prices stay equal.
		b.Time, b.Factor, b.Volume, b.Amount = stamp(d.dayOf(row)), b.Factor/anchor*level, b.Volume*volume, b.Amount*amount
		appendDay(e, b)
	}
	if e.Len() == 0 {
		return nil
	}
	j.Earlier = e
	j.addFinding(KindDaily, Note, msg.New("levels of a day and longer are first drawn from %d daily {bar|bars} in %s, from %s to %s",
		e.Len(), d.File, formatDay(d.dayOf(from)), formatDay(d.dayOf(end-1))))
	for _, f := range d.Findings {
		if f.Severity != Note && f.Time <= d.Time[end-1] {
			j.addFinding(KindDaily, f.Severity, msg.New("in the daily bars of %s: %v", d.File, f.Detail))
		}
	}
	return nil
}

// borrowFactor gives intraday bars that show no ex-rights days those of the daily bars.
func (j *junction) borrowFactor() {
	d := j.daily
	if j.Factor != nil || d.Factor == nil || j.Quoting != (Quoting{}) || d.dayOf(0) > j.dayOf(0) {
		return
	}
	starts, row := j.splitDays(), d.daysBefore(j.dayOf(0)+1)-1
	first := d.Factor[row]
	j.Factor = make([]float64, j.Len())
	for k, start := range starts[:len(starts)-1] {
		for ; row+1 < d.Len() && d.dayOf(row+1) <= start.Day; row++ {
			if cash := at(d.Dividend, row+1, 0); cash > 0 {
				if j.Dividend == nil {
					j.Dividend = make([]float64, j.Len())
				}
				j.Dividend[start.Bar] += cash
			}
			if shares := at(d.Shares, row+1, 0); shares > 0 {
				if j.Shares == nil {
					j.Shares = make([]float64, j.Len())
				}
				j.Shares[start.Bar] = cmp.Or(j.Shares[start.Bar], 1) * shares
			}
		}
		for i := start.Bar; i < starts[k+1].Bar; i++ {
			j.Factor[i] = d.Factor[row] / first
		}
	}
	j.Findings = slices.DeleteFunc(j.Findings, func(f Finding) bool { return f.Kind == KindUnadjusted })
	j.addFinding(KindAdjustment, Note, msg.New("ex-rights steps were taken from the daily bars in %s", d.File))
	if after := j.daysBefore(d.dayOf(d.Len()-1) + 1); after < j.Len() {
		j.Findings = append(j.Findings, j.findingAt(after, KindUncovered, Warning, j.Len()-after, msg.New(
			"the daily bars end on %s, so later ex-rights days are not known; bring them up to date", formatDay(d.dayOf(d.Len()-1)))))
	}
}

// meet returns how the two files' Factors relate: one of anchor in the daily bars is one of level in the others.
// end is the number of daily bars that come first.
func (j *junction) meet(shared sharedDays, end int) (anchor, level float64, err error) {
	d := j.daily
	if len(shared) == 0 {
		return j.abut(end)
	}
	anchor, level = d.FactorAt(shared[0].row), j.FactorAt(shared[0].last)
	levels := shared.each(func(s sharedDay) float64 { return s.close * j.FactorAt(s.last) / (d.FactorAt(s.row) / anchor) })
	if !shared.quotedAlike() {
		if len(shared) < anchorDays {
			return 0, 0, j.refuse(msg.New("the prices in %s and %s differ, and too few days are in both to show how; export both unadjusted", j.File, d.File))
		}
		level = median(slices.Clone(levels[:anchorDays]))
	}
	// A few bad days are the vendor's. Several in a row are an ex-rights day that one file lacks, or another symbol.
	var off []int
	lasting := -1
	for i, s := range shared {
		if !(math.Abs(levels[i]/level-1) <= s.tolerance+shared[0].tolerance-closeTolerance) {
			if off = append(off, i); lasting < 0 && len(off) >= 3 && off[len(off)-3] == i-2 {
				lasting = i - 2
			}
		}
	}
	if off == nil {
		return anchor, level, nil
	}
	if lasting < 0 && len(off)*10 <= len(shared) {
		last := shared[off[0]].last
		j.Findings = append(j.Findings, j.findingAt(last, KindDaily, Warning, len(off), msg.New(
			"days on which the close differs from that in %s: %d, first %s; the intraday bars were followed", d.File, len(off), formatDay(j.dayOf(last)))))
		return anchor, level, nil
	}
	s := shared[max(lasting, off[0])]
	return 0, 0, j.refuse(msg.New("%s and %s disagree on %d of the %d days that both have, as on %s, which closes at %s and at %s; they are of different symbols, or one lacks an ex-rights day: export both unadjusted, and set data.actions",
		j.File, d.File, len(off), len(shared), formatDay(j.dayOf(s.last)), msg.Price(s.close*d.Close[s.row]), msg.Price(d.Close[s.row])))
}

// abut is meet for files that share no whole day. The first open must then follow from the daily bars.
func (j *junction) abut(end int) (anchor, level float64, err error) {
	d, day := j.daily, j.dayOf(0)
	differ := j.refuse(msg.New("the prices in %s do not lead to the first in %s, and no whole day is in both to show how they relate; export daily bars that reach a week into the intraday ones", d.File, j.File))
	if end < d.Len() && d.dayOf(end) == day {
		if open := j.Open[0]; open < d.Low[end]*(1-closeTolerance) || open > d.High[end]*(1+closeTolerance) {
			return 0, 0, differ
		}
		return d.FactorAt(end), j.FactorAt(0), nil
	}
	if last := d.dayOf(end - 1); end == d.Len() && j.Calendar.TradingDayFrom(last+1, 1) < day {
		return 0, 0, j.refuse(msg.New("the daily bars in %s end on %s, and the intraday ones begin on %s, so days may be missing between them; bring the daily bars up to date",
			d.File, formatDay(last), formatDay(day)))
	}
	reference := d.Close[end-1]
	if stated := at(j.PreClose, 0, 0); stated > 0 && stated < reference && stated > reference/10 && j.Calendar.ListsShares() && d.Quoting == (Quoting{}) {
		reference = stated // the first day is an ex-rights day
	}
	a, _ := newAdjuster(j.Info, Options{}) // only a table of actions can fail
	if lowest := a.lowestOpen(reference, day); j.Quoting.Lost != d.Quoting.Lost || j.Open[0] < lowest || j.Open[0] > 2*reference-lowest {
		return 0, 0, differ
	}
	return d.FactorAt(end-1) * (d.Close[end-1] / reference), j.FactorAt(0), nil
}

// soundFrom returns the first of the daily bars before end that can be drawn with those after it. Where nothing
// gives a share's ex-rights days, that is the last to open below its limit.
func (j *junction) soundFrom(end int) int {
	d := j.daily
	a, _ := newAdjuster(d.Info, Options{}) // only a table of actions can fail
	for row := end - 1; row > 0 && d.Factor == nil && d.Calendar.ListsShares() && a.tick > 0; row-- {
		if d.Open[row] < d.Close[row-1]*0.9 && d.Open[row] < a.lowestOpen(d.Close[row-1], d.dayOf(row)) {
			j.addFinding(KindDaily, Warning, msg.New("the daily bars in %s fall on %s as on an ex-rights day, of which nothing tells, so the earlier ones were left out; set data.actions to use them",
				d.File, formatDay(d.dayOf(row))))
			return row
		}
	}
	return 0
}

// firstDay returns the bars of the first day, if it is over and the market has no hours of its own to go by.
func (j *junction) firstDay() (first bar.DayStart, bars int) {
	if next := j.daysBefore(j.dayOf(0) + 1); j.Calendar.IsPlain() && !j.Calendar.Hours().Scheduled && next < j.Len() {
		return bar.DayStart{Day: j.dayOf(0)}, next
	}
	return first, 0
}

// barsPerDay returns how many intraday bars a whole day has.
func (j *junction) barsPerDay() int32 {
	if _, bars := j.firstDay(); bars > 0 {
		return int32(bars)
	}
	day, bars := j.dayOf(0), int32(0)
	for t := j.Next(j.LastStamp(j.Calendar.TradingDayFrom(day-1, -1))); t <= j.LastStamp(day); t = j.Next(t) {
		bars++
	}
	return max(bars, 1)
}

// stampOfDays returns what gives the stamp of a day's last intraday bar.
func (j *junction) stampOfDays() func(day int64) int64 {
	first, bars := j.firstDay()
	if bars == 0 {
		return j.LastStamp
	}
	z := zone.Of(cmp.Or(j.Location, j.Calendar.Location()))
	clock := z.Wall(j.Time[bars-1]) - first.Day*zone.Day
	return func(day int64) int64 { return z.Instant(day*zone.Day + clock) }
}
