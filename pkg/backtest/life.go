package backtest

import (
	"cmp"
	"slices"

	"github.com/chanlun-go/chanlun/pkg/structure"
)

// Life is what became of one point or stroke end. A bar is -1 if that never happened.
type Life struct {
	Ref        uint64 // as in Signal
	ChartPrice float64
	ChartBar   int32 // where it is drawn
	Seen       int32 // when it was first knowable
	Fired      int32 // when it reached the confirm stage
	Final      int32 // when it could no longer be withdrawn
	Failed     int32 // when it was withdrawn, or else first broke

	Kind   structure.Kind
	Level  uint8
	Fate   Fate
	Reason structure.Reason // why it failed
}

// Fate is how a point or a stroke's end stood when the bars ran out.
type Fate uint8

// The fates.
const (
	FateOpen      Fate = iota // on the chart, and neither final nor broken
	FateFinal                 // on the chart for good, and never broken
	FateBroken                // on the chart, but its premise failed
	FateWithdrawn             // gone from the chart: repainted (重绘)
)

func (f Fate) String() string { return [...]string{"open", "final", "broken", "withdrawn"}[f] }

// biographer writes a Life for every point and stroke end.
type biographer struct {
	tier    structure.Tier
	confirm Confirm
	lives   []Life
	// places holds the index in lives of each level's points, then of its ends, in order of ID.
	places  [structure.MaxLevels][2][]int32
	waiting []structure.Event // for the next leg, under backtest.ConfirmStroke
}

func (b *biographer) apply(e *structure.Event) {
	switch e.Layer {
	case structure.LayerStroke, structure.LayerSegment:
		for i := range b.waiting {
			if w := &b.waiting[i]; e.Confirms(w) {
				b.find(w, w.ID).fire(dated(e.Bar))
			}
		}
	case structure.LayerPoint, structure.LayerEnd:
		if canFire(e, b.tier) {
			b.changed(e)
		}
	case structure.LayerBreak:
		if canFire(e, b.tier) {
			if life := b.find(e, e.Ref); life.Failed == -1 {
				life.Fate, life.Failed, life.Reason = FateBroken, dated(e.Bar), e.Reason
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
		life.Fate, life.Failed, life.Reason = FateWithdrawn, dated(e.Bar), e.Reason
	} else {
		life.fire(dated(e.Bar))
		life.Fate, life.Final = max(life.Fate, FateFinal), dated(e.Bar)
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
	if firesWhenSeen(b.confirm, e) {
		life.Fired = dated(e.Bar)
	} else if b.confirm == ConfirmStroke {
		b.waiting = append(b.waiting, *e)
	}
	places := &b.places[e.Level][life.Ref&1]
	*places, b.lives = append(*places, int32(len(b.lives))), append(b.lives, life)
}

func (l *Life) fire(bar int32) {
	if l.Fired == -1 {
		l.Fired = bar
	}
}

// find returns the life of the object with this ID, on the level and in the layer that e is about.
func (b *biographer) find(e *structure.Event, id int32) *Life {
	ref := refOf(e.Level, e.Kind, id)
	places := b.places[e.Level][ref&1]
	// Where one tier has all the IDs, they count the places.
	if at := uint(id - 1); at < uint(len(places)) && b.lives[places[at]].Ref == ref {
		return &b.lives[places[at]]
	}
	if near := len(places) - 8; near > 0 && b.lives[places[near]].Ref <= ref {
		places = places[near:]
	}
	i, _ := slices.BinarySearchFunc(places, ref, func(place int32, ref uint64) int { return cmp.Compare(b.lives[place].Ref, ref) })
	return &b.lives[places[i]]
}
