package structure

import (
	"slices"

	"github.com/chanlun-go/chanlun/pkg/data"
)

// draft is what a level's unfinished bar has drawn, under unfinished_bar: provisional.
//
// The engine only ever previews that bar. Of the preview, objects that form and move are
// published. What cannot be taken back waits for the close: finals, voids, breaks and stalls.
// When a revision of the bar no longer draws the same new objects, they are all voided and
// their IDs are never used again, so the engine's later IDs are shifted. When the bar closes
// on the same objects, they stay, and keep their IDs.
type draft struct {
	Shown  []Event // the provisional state of each object that the unfinished bar formed or moved
	Open   []Event // the real state of each object that is not final, to move it back to
	LastID [layerCount]int32
	Shifts [layerCount][]shift

	previewed []Event
}

// shift says that the engine's IDs from From on are published greater by By.
type shift struct{ From, By int32 }

func drafted(layer Layer) bool { return layer >= LayerStroke && layer <= LayerEnd }

func engineBar(b data.Bar) Bar { return Bar{b.High, b.Low, b.Close, b.Volume, b.Amount} }

// readProvisionally reads the one input bar now, which may close bars and may leave one open.
func (v *level) readProvisionally(now int32) {
	for i := range v.closed.Len() {
		v.close(v.engine.Push(engineBar(v.closed.Bar(i))), now)
	}
	if open, ok := v.resampler.Open(); ok {
		v.revise(v.engine.Preview(engineBar(open.Bar)), now)
	}
}

// revise publishes the difference between what is shown and a new preview.
func (v *level) revise(events []Event, now int32) {
	d := v.draft
	d.previewed = outcome(d.previewed[:0], events)
	v.retract(d.previewed, now)
	for _, e := range d.previewed {
		i := find(d.Shown, &e)
		switch {
		case i < 0:
			d.Shown = append(d.Shown, e)
			v.publish(e, e.Type, now)
		case !sameShape(d.Shown[i], e):
			d.Shown[i] = e
			v.publish(e, Moved, now)
		}
	}
}

// close publishes the real events of a bar, less what its draft has already said.
func (v *level) close(events []Event, now int32) {
	d := v.draft
	d.previewed = outcome(d.previewed[:0], events)
	v.retract(d.previewed, now)
	for _, e := range events {
		d.remember(&e)
		i := find(d.Shown, &e)
		switch {
		case i < 0 || e.Type == Final || e.Type == Void:
			v.publish(e, e.Type, now)
		case !sameShape(d.Shown[i], e):
			d.Shown[i] = e
			v.publish(e, Moved, now)
		}
	}
	d.Shown = d.Shown[:0]
}

// retract takes back what is shown and is not in next.
func (v *level) retract(next []Event, now int32) {
	d := v.draft
	revised := slices.ContainsFunc(d.Shown, func(shown Event) bool {
		i := find(next, &shown)
		return shown.Type == Formed && (i < 0 || !sameObject(&shown, &next[i]))
	})
	var spent [layerCount]int32
	for i := len(d.Shown) - 1; i >= 0; i-- {
		shown := d.Shown[i]
		if shown.Type == Formed && revised {
			spent[shown.Layer] = max(spent[shown.Layer], shown.ID-d.LastID[shown.Layer])
			shown.Reason = BarRevised
			v.publish(shown, Void, now)
			d.Shown = slices.Delete(d.Shown, i, i+1)
		} else if shown.Type == Moved && find(next, &shown) < 0 {
			v.publish(d.Open[find(d.Open, &shown)], Moved, now)
			d.Shown = slices.Delete(d.Shown, i, i+1)
		}
	}
	for layer, count := range spent {
		if count > 0 {
			d.skip(Layer(layer), count)
		}
	}
}

// outcome appends the last state of each object that events form or move and do not void.
// Its Type is Formed for a new object and Moved for an older one.
func outcome(dst, events []Event) []Event {
	for _, e := range events {
		if !drafted(e.Layer) {
			continue
		}
		switch i := find(dst, &e); {
		case i >= 0 && e.Type == Void:
			dst = slices.Delete(dst, i, i+1)
		case i >= 0:
			e.Type = dst[i].Type
			dst[i] = e
		case e.Type == Formed || e.Type == Moved:
			dst = append(dst, e)
		}
	}
	return dst
}

func find(events []Event, like *Event) int {
	for i := len(events) - 1; i >= 0; i-- {
		if events[i].ID == like.ID && events[i].Layer == like.Layer {
			return i
		}
	}
	return -1
}

// sameObject reports whether two previews mean one thing by an ID. Points and ends never move.
func sameObject(a, b *Event) bool {
	if a.Layer == LayerPoint || a.Layer == LayerEnd {
		return sameShape(*a, *b)
	}
	return a.On == b.On && a.Up == b.Up && a.From == b.From
}

func sameShape(a, b Event) bool {
	a.Bar, a.Type = b.Bar, b.Type
	return a == b
}

// remember notes a real event.
func (d *draft) remember(e *Event) {
	d.LastID[e.Layer] = max(d.LastID[e.Layer], e.ID)
	if !drafted(e.Layer) {
		return
	}
	if i := find(d.Open, e); i >= 0 {
		d.Open = slices.Delete(d.Open, i, i+1)
	}
	if e.Type == Formed || e.Type == Moved {
		d.Open = append(d.Open, *e)
	}
}

// skip retires the published IDs that the engine's next count objects would have had.
func (d *draft) skip(layer Layer, count int32) {
	from, shifts := d.LastID[layer]+1, d.Shifts[layer]
	next := shift{from, d.publishedID(layer, from) - from + count}
	if n := len(shifts); n > 0 && shifts[n-1].From == from {
		shifts = shifts[:n-1]
	}
	d.Shifts[layer] = append(shifts, next)
}

func (d *draft) publishedID(layer Layer, id int32) int32 {
	for _, s := range slices.Backward(d.Shifts[layer]) {
		if s.From <= id {
			return id + s.By
		}
	}
	return id
}

func (v *level) publish(e Event, as Type, now int32) {
	d := v.draft
	legs, rests := LayerStroke, LayerPivot
	if e.On > OnStroke {
		legs = LayerSegment
	}
	if e.Layer == LayerBreak {
		rests = e.Kind.layer()
	}
	e.Type, e.ID, e.Leg, e.Ref = as, d.publishedID(e.Layer, e.ID), d.publishedID(legs, e.Leg), d.publishedID(rests, e.Ref)
	v.numbering.apply(&e, now)
	v.events = append(v.events, e)
}
