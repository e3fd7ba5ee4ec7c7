package measure

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// Holding is a closed trade, as far as its timing goes.
type Holding struct {
	Symbol      int
	Entry, Exit int // bars of that symbol
	Short       bool
	Return      float64 // on the value traded, before costs
}

func (h Holding) sign() float64 {
	if h.Short {
		return -1
	}
	return 1
}

// Entries moves trades to random days, to show what the same exposure makes without timing.
//
// The days are cut into pieces wherever nothing is held overnight. The pieces are shuffled, then
// rotated. So each trade keeps its side, its length and its time of day (and with them T+1), trades
// never come to overlap, and symbols entered together stay together. Costs would be the same for
// every draw, so they are left out. It is safe for concurrent use.
type Entries struct {
	// Observed is the real trades' mean log return.
	Observed float64

	days   *Days
	series []*data.Series
	pieces []piece
}

// piece is a run of days, and the trades that begin and end in it.
type piece struct {
	days   int
	trades []movable
}

type movable struct {
	Holding
	day, slot int // from the piece's first day, and from the day's first bar
}

// NewEntries prepares the trades that were made on series.
func NewEntries(days *Days, series []*data.Series, trades []Holding) *Entries {
	e := &Entries{days: days}
	for _, s := range series {
		e.series = append(e.series, rolled(s))
	}
	starting, reach := make([][]movable, days.Len()), make([]int, days.Len())
	for _, t := range trades {
		times := series[t.Symbol].Time
		day := days.Before(times[t.Entry])
		run, _ := days.run(t.Symbol, day)
		starting[day] = append(starting[day], movable{t, 0, t.Entry - int(run.first)})
		reach[day] = max(reach[day], days.Before(times[t.Exit]))
		e.Observed += t.sign() * math.Log(max(1+t.sign()*t.Return, 1e-9)) / float64(len(trades))
	}
	var current piece
	for day, heldUntil := 0, 0; day < days.Len(); day++ {
		for _, t := range starting[day] {
			t.day = current.days
			current.trades = append(current.trades, t)
		}
		starting[day] = nil
		current.days++
		if heldUntil = max(heldUntil, reach[day]); heldUntil <= day {
			e.pieces, current = append(e.pieces, current), piece{}
		}
	}
	return e
}

// run returns a symbol's bars on a day, if it has any.
func (d *Days) run(symbol, day int) (dayRun, bool) {
	runs := d.symbols[symbol]
	if guess := day - int(runs[0].day); guess >= 0 && guess < len(runs) && int(runs[guess].day) == day {
		return runs[guess], true
	}
	at, found := slices.BinarySearchFunc(runs, day, func(r dayRun, day int) int { return int(r.day) - day })
	if !found {
		return dayRun{}, false
	}
	return runs[at], true
}

// Draw returns the mean log return, open to open, of the n-th arrangement under seed. A trade that
// lands where it could not be made is left out; if all do, the result is NaN.
func (e *Entries) Draw(seed uint64, n int) float64 {
	rng := rand.New(rand.NewPCG(seed, 0xd1342543de82ef95*uint64(n+1)))
	var sum, count float64
	start := rng.IntN(e.days.Len())
	for _, k := range rng.Perm(len(e.pieces)) {
		for _, t := range e.pieces[k].trades {
			if r, ok := e.trade(t, (start+t.day)%e.days.Len()); ok {
				sum, count = sum+r, count+1
			}
		}
		start += e.pieces[k].days
	}
	return sum / count
}

func (e *Entries) trade(t movable, day int) (logReturn float64, ok bool) {
	run, ok := e.days.run(t.Symbol, day)
	s, entry := e.series[t.Symbol], int(run.first)+t.slot
	exit := entry + t.Exit - t.Entry
	if !ok || entry >= int(run.end) || exit >= s.Len() || !traded(s, entry) {
		return 0, false
	}
	prices := s.Open
	if exit == entry {
		prices = s.Close
	}
	return t.sign() * math.Log(Adjusted(s, prices, exit)/Adjusted(s, s.Open, entry)), true
}

// traded is false for a suspension, and for a whole day at one price, which is a locked limit.
func traded(s *data.Series, bar int) bool {
	if s.Suspended != nil && s.Suspended[bar] {
		return false
	}
	return s.High[bar] > s.Low[bar] || s.Period.Intraday() && (s.Volume[bar] > 0 || !s.HasVolume)
}
