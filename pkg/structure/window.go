package structure

import "slices"

// window is the newest part of a list that only grows and shrinks at its end. Items keep their
// number when older ones are forgotten.
type window[T any] struct {
	Base  int32 // the number of Items[0]
	Items []T
}

func (w *window[T]) at(number int32) *T { return &w.Items[number-w.Base] }

// end returns the number that the next item will have.
func (w *window[T]) end() int32 { return w.Base + int32(len(w.Items)) }

// cut removes the items from this number on.
func (w *window[T]) cut(number int32) { w.Items = w.Items[:number-w.Base] }

// add appends an item, whose old contents the caller must overwrite.
func (w *window[T]) add() *T {
	n := len(w.Items)
	if n == cap(w.Items) {
		w.Items = slices.Grow(w.Items, 1)
	}
	w.Items = w.Items[:n+1]
	return &w.Items[n]
}

// forget lets the items before this number go. It waits until copying the rest is cheap by comparison.
func (w *window[T]) forget(number int32) {
	const batch = 16
	if dead := int(number - w.Base); dead >= batch && 2*dead >= len(w.Items) {
		w.Items = w.Items[:copy(w.Items, w.Items[dead:])]
		w.Base = number
	}
}

func (w *window[T]) copyFrom(o *window[T]) {
	w.Base, w.Items = o.Base, append(w.Items[:0], o.Items...)
}
