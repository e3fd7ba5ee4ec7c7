package backtest

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/chanlun-go/chanlun/pkg/structure"
)

// maxWatched bounds the signals that can still get a notice. A point that price
// never returns to would otherwise be remembered for ever. The older half goes.
const maxWatched = 4096

// kindSet has one bit for each Kind.
type kindSet uint32

func (s kindSet) has(k structure.Kind) bool { return s&(1<<k) != 0 }

// marks follows one level's points and stroke ends from being seen, through the
// confirm stage at which they fire, to their withdrawal or break.
type marks struct {
	marksState
	wanted  kindSet
	tier    structure.Tier
	confirm Confirm

	firing kindSet // on the bar being read
	fired  [kindCount]structure.Event
}

type marksState struct {
	Waiting   []structure.Event // seen, and not yet at the confirm stage
	Watched   [2][]watched      // signalled and still able to fail: points, then ends, in order of Ref
	After     [kindCount]int32  // the bar on which each kind last fired: see [after]
	LegStarts int32             // the bar at which the newest stroke starts
}

// watched is what a notice repeats of the signal that it is about.
type watched struct {
	Ref           uint64
	Price         float64
	From, To      int32
	Kind          structure.Kind
	Final, Broken bool
}

// apply reads one event, and appends to dst the notice that it calls for, if any.
func (m *marks) apply(e *structure.Event, dst []Signal) []Signal {
	switch e.Layer {
	case structure.LayerStroke, structure.LayerSegment:
		if e.Type == structure.Formed {
			m.legFormed(e)
		}
	case structure.LayerPoint, structure.LayerEnd:
		if m.wanted.has(e.Kind) && canFire(e, m.tier) {
			return m.changed(e, dst)
		}
	case structure.LayerBreak:
		if m.wanted.has(e.Kind) && canFire(e, m.tier) {
			return m.broke(e, dst)
		}
	default:
	}
	return dst
}

func (m *marks) legFormed(leg *structure.Event) {
	if leg.Layer == structure.LayerStroke {
		m.LegStarts = leg.From
	}
	if len(m.Waiting) == 0 || m.confirm != ConfirmStroke {
		return
	}
	for i := 0; i < len(m.Waiting); {
		if leg.Confirms(&m.Waiting[i]) {
			m.release(i)
		} else {
			i++
		}
	}
}

func (m *marks) changed(e *structure.Event, dst []Signal) []Signal {
	switch {
	case e.Type == structure.Formed && firesWhenSeen(m.confirm, e):
		m.fire(e)
	case e.Type == structure.Formed:
		m.Waiting = append(m.Waiting, *e)
	case e.Type == structure.Final:
		m.settle(e)
	case e.Type == structure.Void:
		return m.withdraw(e, dst)
	}
	return dst
}

// fire keeps the later of two objects of one kind that reach the stage together.
func (m *marks) fire(e *structure.Event) {
	if !m.firing.has(e.Kind) || e.To >= m.fired[e.Kind].To {
		m.firing |= 1 << e.Kind
		m.fired[e.Kind] = *e
	}
}

func (m *marks) release(i int) {
	m.fire(&m.Waiting[i])
	m.Waiting = slices.Delete(m.Waiting, i, i+1)
}

// settle fires what is still waiting, because being final is past every stage.
func (m *marks) settle(e *structure.Event) {
	if i := m.waiting(e.Kind, e.ID); i >= 0 {
		m.release(i)
	}
	if m.isFiring(e.Kind, e.ID) {
		m.fired[e.Kind].Type = structure.Final
	} else if w := m.watching(refOf(e.Level, e.Kind, e.ID)); w != nil {
		w.Final = true
		m.update(w, false)
	}
}

func (m *marks) withdraw(e *structure.Event, dst []Signal) []Signal {
	if m.isFiring(e.Kind, e.ID) {
		m.firing &^= 1 << e.Kind // gone before the bar closed on it
	} else if i := m.waiting(e.Kind, e.ID); i >= 0 {
		m.Waiting = slices.Delete(m.Waiting, i, i+1)
	} else if w := m.watching(refOf(e.Level, e.Kind, e.ID)); w != nil {
		dst = append(dst, w.notice(Withdrawn, e))
		m.update(w, true)
	}
	return dst
}

func (m *marks) broke(e *structure.Event, dst []Signal) []Signal {
	if m.isFiring(e.Kind, e.Ref) {
		noteBreak(&m.fired[e.Kind], e)
	} else if i := m.waiting(e.Kind, e.Ref); i >= 0 {
		noteBreak(&m.Waiting[i], e)
	} else if w := m.watching(refOf(e.Level, e.Kind, e.Ref)); w != nil && !w.Broken {
		dst = append(dst, w.notice(Broken, e))
		w.Broken = true
		m.update(w, false)
	}
	return dst
}

func noteBreak(point, broke *structure.Event) {
	if point.Reason == structure.NoReason {
		point.Reason = broke.Reason
	}
}

func (m *marks) isFiring(kind structure.Kind, id int32) bool {
	return m.firing.has(kind) && m.fired[kind].ID == id
}

func (m *marks) waiting(kind structure.Kind, id int32) int {
	for i := range m.Waiting {
		if m.Waiting[i].ID == id && m.Waiting[i].Kind == kind {
			return i
		}
	}
	return -1
}

// watching returns the watched object with this ref, or nil.
func (m *marks) watching(ref uint64) *watched {
	if i := m.place(ref); i > 0 && m.Watched[ref&1][i-1].Ref == ref {
		return &m.Watched[ref&1][i-1]
	}
	return nil
}

// place returns how many of ref's list are not after it. Most events are about the newest.
func (m *marks) place(ref uint64) int {
	list := m.Watched[ref&1]
	for i := len(list); i >= len(list)-4; i-- {
		if i == 0 || list[i-1].Ref <= ref {
			return i
		}
	}
	return sort.Search(len(list), func(i int) bool { return list[i].Ref > ref })
}

// update stops watching w if nothing more can happen to it.
func (m *marks) update(w *watched, gone bool) {
	if gone || w.Final && w.Broken {
		list, i := &m.Watched[w.Ref&1], m.place(w.Ref)-1
		*list = append((*list)[:i], (*list)[i+1:]...)
	}
}

// attach rests a signal on the firing object of a kind, and watches that object from now on.
func (m *marks) attach(s *Signal, kind structure.Kind) {
	e := &m.fired[kind]
	w := watched{
		Ref: refOf(e.Level, kind, e.ID), Price: e.Price, From: e.From, To: e.To, Kind: kind,
		Final: e.Type == structure.Final, Broken: e.Reason != structure.NoReason,
	}
	w.describe(s, e)
	list := &m.Watched[w.Ref&1]
	switch n := len(*list); {
	case w.Final && w.Broken:
		return
	case n < maxWatched && (n == 0 || (*list)[n-1].Ref < w.Ref): // as nearly always
		*list = append(*list, w)
		return
	case m.watching(w.Ref) != nil:
		return
	}
	if len(*list) == maxWatched {
		*list = slices.Delete(*list, 0, maxWatched/2)
	}
	*list = slices.Insert(*list, m.place(w.Ref), w)
}

func (w *watched) describe(s *Signal, e *structure.Event) {
	s.Kind, s.Level, s.Reason, s.Ref = w.Kind, e.Level, e.Reason, w.Ref
	s.Setup, s.ChartBar, s.ChartPrice, s.VoidPrice = w.From, w.To, w.Price, w.Price
}

func (w *watched) notice(action Action, e *structure.Event) Signal {
	s := bareSignal(e.Bar, action, w.Price)
	w.describe(&s, e)
	return s
}

// endBar forgets what fired, but for when.
func (m *marks) endBar(bar int32) {
	for ; m.firing != 0; m.firing &= m.firing - 1 {
		m.After[bits.TrailingZeros32(uint32(m.firing))] = after(bar)
	}
}

func (m *marks) reset() {
	m.marksState = marksState{Waiting: m.Waiting[:0], Watched: [2][]watched{m.Watched[0][:0], m.Watched[1][:0]}}
	m.firing = 0
}
