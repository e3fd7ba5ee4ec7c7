package backtest

import (
	"cmp"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Trace is [Record], and in the same pass notes the life of every point and
// stroke end, the engines' warnings, and a digest of the first cuts[i] bars for
// each of the ascending cuts. A run on just those bars must give the same
// digest; if it does not, something has seen the future.
func Trace(s *data.Series, r Recording, st Strategy, cuts []int) (*History, error) {
	if !slices.IsSorted(cuts) {
		return nil, msg.Errorf("the cuts must be in ascending order")
	}
	p, err := newPanel(s.Info, []Recording{r}, []Strategy{st}, structure.Options{Ends: true})
	if err != nil {
		return nil, err
	}
	if err := p.Check(s); err != nil {
		return nil, err
	}
	h := &History{Levels: p.levels.Periods()}
	lives := biographer{tier: r.PointsOn.Tier(), confirm: r.Confirm, lives: make([]Life, 0, s.Len()/5)}
	// The chunks do not end at the cuts, so that reading ahead within one would show.
	events, signals := digest{cuts: cuts}, digest{cuts: cuts}
	p.levels.Run(s.Columns, func(chunk structure.Chunk) bool {
		h.Signals = p.readers[0].read(chunk, h.Signals)
		for i := range chunk.Events {
			e := &chunk.Events[i]
			if e.Layer == structure.LayerStall {
				h.Stalls = append(h.Stalls, *e)
			}
			lives.apply(e)
			events.event(e)
		}
		return true
	})
	for i := range h.Signals {
		signals.signal(&h.Signals[i])
	}
	events.reach(math.MaxInt)
	signals.reach(math.MaxInt)
	for i := range cuts {
		h.Digests = append(h.Digests, events.sums[i]^signals.sums[i]<<1)
	}
	h.Lives = lives.lives
	return h, nil
}

// digest is a running hash that notes its value at each cut.
type digest struct {
	cuts []int
	sums []uint64
	hash uint64
}

// reach notes the cuts that come before anything on bar, and reports whether any is left.
func (d *digest) reach(bar int) bool {
	for len(d.sums) < len(d.cuts) && d.cuts[len(d.sums)] <= bar {
		d.sums = append(d.sums, d.hash)
	}
	return len(d.sums) < len(d.cuts)
}

func (d *digest) add(whole []int32, small []uint8, numbers ...float64) {
	mix := func(word uint64) {
		d.hash = (d.hash ^ word) * 0x9e3779b97f4a7c15
		d.hash ^= d.hash >> 29
	}
	var packed uint64
	for _, x := range small {
		packed = packed<<8 | uint64(x)
	}
	mix(packed)
	for _, x := range whole {
		mix(uint64(x))
	}
	for _, x := range numbers {
		mix(math.Float64bits(x))
	}
}

func (d *digest) event(e *structure.Event) {
	if !d.reach(int(e.Bar)) {
		return
	}
	small := [8]uint8{uint8(e.Layer), uint8(e.Type), uint8(e.On), uint8(e.Kind), uint8(e.Reason), uint8(e.Relation), e.Level}
	if e.Up {
		small[7] = 1
	}
	d.add([]int32{e.Bar, e.ID, e.From, e.To, e.Leg, e.Ref, e.Count}, small[:],
		e.FromPrice, e.Price, e.Low, e.High, e.ZD, e.ZG, e.Strength, e.Against)
}

func (d *digest) signal(s *Signal) {
	if d.reach(int(s.Bar)) {
		d.add([]int32{s.Bar, int32(s.Ref), s.Setup, s.ChartBar}, []uint8{uint8(s.Action), uint8(s.Kind), s.Level, uint8(s.Reason)},
			s.ChartPrice, s.VoidPrice, s.Stop, s.Target, s.ATR, s.Rank)
	}
}

// biographer writes a Life for every point and stroke end.
type biographer struct {
	tier    structure.Tier
	confirm Confirm
	lives   []Life
	// places holds the index in lives of each level's points, then of its ends, in order of ID.
	places  [structure.MaxLevels][2][]int32
	waiting []structure.Event // for the next leg, under ConfirmStroke
}

func (b *biographer) apply(e *structure.Event) {
	switch e.Layer {
	case structure.LayerStroke, structure.LayerSegment:
		for i := range b.waiting {
			if w := &b.waiting[i]; e.Confirms(w) {
				b.find(w, w.ID).fire(e.Bar)
			}
		}
	case structure.LayerPoint, structure.LayerEnd:
		if signals(e, b.tier) {
			b.changed(e)
		}
	case structure.LayerBreak:
		if signals(e, b.tier) {
			if life := b.find(e, e.Ref); life.Failed < 0 {
				life.Fate, life.Failed, life.Reason = FateBroken, e.Bar, e.Reason
			}
		}
	default:
	}
}

func (b *biographer) changed(e *structure.Event) {
	if e.Type == structure.Formed {
		b.begin(e)
		return
	}
	life := b.find(e, e.ID)
	if e.Type == structure.Void {
		if life.Fired == e.Bar {
			life.Fired = -1
		}
		life.Fate, life.Failed, life.Reason = FateWithdrawn, e.Bar, e.Reason
	} else {
		life.fire(e.Bar)
		life.Fate, life.Final = max(life.Fate, FateFinal), e.Bar
	}
	if len(b.waiting) > 0 {
		b.waiting = slices.DeleteFunc(b.waiting, func(w structure.Event) bool {
			return w.ID == e.ID && w.Layer == e.Layer && w.Level == e.Level
		})
	}
}

func (b *biographer) begin(e *structure.Event) {
	life := Life{
		Ref: refOf(e.Level, e.Kind, e.ID), Kind: e.Kind, Level: e.Level,
		ChartBar: e.To, ChartPrice: e.Price, Seen: e.Bar, Fired: -1, Final: -1, Failed: -1,
	}
	if b.confirm.reachedWhenSeen(e) {
		life.Fired = e.Bar
	} else if b.confirm == ConfirmStroke {
		b.waiting = append(b.waiting, *e)
	}
	places := &b.places[e.Level][life.Ref&1]
	*places, b.lives = append(*places, int32(len(b.lives))), append(b.lives, life)
}

func (l *Life) fire(bar int32) {
	if l.Fired < 0 {
		l.Fired = bar
	}
}

// find returns the life of the object with this ID, on the level and in the layer that e is about.
func (b *biographer) find(e *structure.Event, id int32) *Life {
	ref := refOf(e.Level, e.Kind, id)
	places := b.places[e.Level][ref&1]
	if near := len(places) - 8; near > 0 && b.lives[places[near]].Ref <= ref {
		places = places[near:]
	}
	i, _ := slices.BinarySearchFunc(places, ref, func(place int32, ref uint64) int { return cmp.Compare(b.lives[place].Ref, ref) })
	return &b.lives[places[i]]
}
