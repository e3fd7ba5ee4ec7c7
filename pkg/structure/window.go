package structure

// window is the newest part of a list that only grows and shrinks at its end. Items keep their
// number when older ones are forgotten.
type window[T any] struct {
	Base  int32 // the number of Items[0]
	Items []T
}

func (w *window[T]) at(number int32) *T { return &w.Items[uint32(number-w.Base)] }

func (w *window[T]) last() *T { return &w.Items[len(w.Items)-1] }

// lastTwo returns the item before the last, and the last.
func (w *window[T]) lastTwo() *[2]T {
	n := len(w.Items)
	return (*[2]T)(w.Items[n-2 : n : n])
}

// end returns the number that the next item will have.
func (w *window[T]) end() int32 { return w.Base + int32(len(w.Items)) }

// spans reports whether the window holds the items from one number up to, but not including, another.
func (w *window[T]) spans(from, to int32) bool { return w.Base <= from && from <= to && to <= w.end() }

// cut removes the items from this number on.
func (w *window[T]) cut(number int32) { w.Items = w.Items[:number-w.Base] }

// add appends an item, whose old contents the caller must overwrite.
func (w *window[T]) add() *T {
	return extend(&w.Items)
}

// resume makes the item with this number the last, and returns it with the one before. The caller
// must overwrite its old contents.
func (w *window[T]) resume(number int32) *[2]T {
	before := int(uint32(number - w.Base - 1))
	if before+2 > cap(w.Items) {
		w.Items = append(w.Items, *new(T))
	}
	w.Items = w.Items[:before+2]
	return (*[2]T)(w.Items[before : before+2 : before+2])
}

// extend lengthens a list by one item and returns it, without the cost of clearing it.
func extend[T any](list *[]T) *T {
	items, n := *list, len(*list)
	if n < cap(items) {
		*list = (*list)[:n+1]
		return &items[:n+1][n]
	}
	*list = append(*list, *new(T))
	return &(*list)[n]
}

// forget lets the items before this number go. It waits until copying the rest is cheap by comparison.
func (w *window[T]) forget(number int32) {
	if dead := min(int(number-w.Base), len(w.Items)); dead > 0 && 2*dead >= len(w.Items) {
		w.Items = w.Items[:copy(w.Items, w.Items[dead:])]
		w.Base += int32(dead)
	}
}

func (w *window[T]) copyFrom(o *window[T]) {
	w.Base, w.Items = o.Base, append(w.Items[:0], o.Items...)
}
