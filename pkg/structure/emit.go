package structure

func (e *Engine) newID(layer Layer) int32 {
	e.state.IDs[layer]++
	return e.state.IDs[layer]
}

// reserved is the room that reserve makes: for one event, and then for those that the short cut adds without
// asking, which are two about strokes, one each about a pivot and a trend, and a turn's points.
const reserved = 1 + 4 + mostFindings

// reserve makes room for more events. Code that might grow a list is slower even when it does not, so the
// commonest events share one reservation.
func (e *Engine) reserve() {
	if e.count+reserved > uint(len(e.events)) {
		e.events = append(e.events, make([]Event, reserved)...)
	}
}

// next appends a blank Formed event of the newest bar.
func (e *Engine) next() *Event {
	e.reserve()
	return e.nextReserved()
}

func (e *Engine) nextReserved() *Event {
	event := &e.events[e.count]
	e.count++
	*event = Event{Bar: e.now}
	return event
}

// emit appends an event about an object.
func (e *Engine) emit(object *Event, what EventType) *Event {
	e.reserve()
	return e.emitReserved(object, what)
}

func (e *Engine) emitReserved(object *Event, what EventType) *Event {
	event := &e.events[e.count]
	e.count++
	*event = *object
	event.Bar, event.Type = e.now, what
	return event
}

// drawLeg makes a blank event one about a stroke or segment. It has one field to a line, which keeps it small enough to inline.
func (e *Event) drawLeg(layer Layer, what EventType, l *leg) {
	to := &l[1]
	e.Layer = layer
	e.Type = what
	e.ID = to.Leg
	e.Up = to.Side == up
	e.From = l[0].Bar
	e.To = to.Bar
	e.FromPrice = l[0].Price
	e.Price = to.Price
	e.Low = -to.Range[down]
	e.High = to.Range[up]
}
