package data

import (
	"cmp"
	"slices"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// noonBreak mends the stamp that TongDaXin's servers give the morning's last bar: 13:00, when trading
// resumes, for 11:30. It sees the stamps in order.
type noonBreak struct {
	z                        *zone.Table // nil if there is nothing to mend
	opens, pauses, resumes   int64       // times of day
	assumed                  bool        // the bars may be stamped at their opens after all
	day, latest              int64       // of the last stamp before the afternoon
	seenMorning, seenOpening bool
}

func newNoonBreak(info Info) (n noonBreak) {
	hours, z := info.Calendar.Hours(), zone.Of(cmp.Or(info.Calendar.Zone(), info.Location, time.UTC))
	if !hours.Scheduled || info.Label != LabelClose {
		return n
	}
	for k := len(hours.Sessions) - 1; k >= 0 && hours.Sessions[k].From >= 6*zone.Hour; k-- {
		if n.opens = hours.Sessions[k].From; k > 0 && hours.Sessions[k-1].To <= 12*zone.Hour && n.opens > 12*zone.Hour {
			n.z, n.pauses, n.resumes = z, hours.Sessions[k-1].To, n.opens
		}
	}
	n.assumed = info.LabelAssumed
	return n
}

// mayMend reports false if no stamp is the time at which trading resumes.
func (n *noonBreak) mayMend(times []int64) bool {
	if len(times) == 0 || times[0] < zone.Day {
		return true
	}
	offset, until := n.z.Offset(times[0])
	shift := offset - n.resumes + zone.Day
	return slices.ContainsFunc(times, func(t int64) bool { return t < times[0] || t >= until || uint64(t+shift)%uint64(zone.Day) == 0 })
}

// restamp returns the true stamp of the next bar.
func (n *noonBreak) restamp(t int64) int64 {
	if n.z == nil {
		return t
	}
	day, clock := dateAndClock(n.z.Wall(t))
	if day != n.day {
		n.day, n.seenMorning, n.seenOpening = day, false, false
	}
	switch {
	case clock >= n.opens && clock < n.resumes:
		n.latest, n.seenMorning, n.seenOpening = clock, true, n.seenOpening || clock == n.opens
	case clock == n.resumes && n.seenMorning && n.latest < n.pauses && (!n.seenOpening || !n.assumed):
		return t - (n.resumes - n.pauses)
	}
	return t
}

func (c *cleaner) restampMornings() {
	n, moved, first := newNoonBreak(c.series.Info), 0, int64(0)
	if n.z == nil || !n.mayMend(c.table.Time) {
		return
	}
	// One bar at the opening that no bar at the pause answers shows stamps at the open, on thin days too.
	opening, pause := 0, 0
	for i := 0; i < len(c.table.Time) && i < 5000 && n.assumed; i++ {
		if _, clock := dateAndClock(n.z.Wall(c.table.Time[i])); clock == n.opens {
			opening++
		} else if clock == n.pauses {
			pause++
		}
	}
	if opening > 0 && pause == 0 {
		return
	}
	for i, t := range c.table.Time {
		if c.table.Time[i] = n.restamp(t); c.table.Time[i] != t {
			if moved++; moved == 1 {
				first = t
			}
		}
	}
	if moved > 0 {
		c.series.addFinding(KindLayout, Note, msg.New("bars that end the morning but carry the afternoon's opening time were moved back: %d, first %s",
			moved, Info{Location: c.series.Location}.FormatTime(first)))
	}
}
