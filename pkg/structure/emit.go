package structure

func (e *Engine) newID(layer Layer) int32 {
	e.state.IDs[layer]++
	return e.state.IDs[layer]
}

// next appends a blank Formed event of the newest bar.
func (e *Engine) next() *Event {
	event := extend(&e.events)
	*event = Event{Bar: e.now}
	return event
}

// emitLeg appends an event about a stroke or segment.
func (e *Engine) emitLeg(layer Layer, what EventType, l *leg) *Event {
	event, from, to := e.next(), &l[0], &l[1]
	event.Layer, event.Type, event.ID, event.Up = layer, what, to.Leg, to.Side == up
	event.From, event.To, event.FromPrice, event.Price = from.Bar, to.Bar, from.Price, to.Price
	event.Low, event.High = to.Range.low(), to.Range.high()
	return event
}

// emit appends an event about an object.
func (e *Engine) emit(object *Event, what EventType) *Event {
	event := extend(&e.events)
	*event = *object
	event.Bar, event.Type = e.now, what
	return event
}
