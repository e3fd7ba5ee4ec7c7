package structure

import (
	"math"

	"github.com/chanlun-go/chanlun/internal/snapshot"
	"github.com/chanlun-go/chanlun/pkg/bar"
)

// Outlook is the outer half of interval nesting (区间套, lesson 27). The inner signal fires
// before the outer stroke has ended, so that stroke is read as it stands: it diverges if it
// has just ended in a first-class point or its look-alike, or would if it turned here.
//
//	outer   \      /\
//	         \    /  \    the stroke so far is lower and weaker than the one before,
//	          \  /    \
//	           \/      \
//	inner               * and a lower level diverges at its extreme
type Outlook struct {
	engine, trial *Engine
	state         outlookState
}

type outlookState struct {
	Numbering numbering
	Point     Event // the divergence at the newest stroke's end; its ID is 0 if there is none
	Engine    []byte
}

const outlookFormat = 1

// NewOutlook returns an Outlook before the first bar of its level.
func NewOutlook(r Rules) (*Outlook, error) {
	engine, err := New(r, Options{})
	if err != nil {
		return nil, err
	}
	trial, err := New(r, Options{})
	return &Outlook{engine: engine, trial: trial}, err
}

// Reset returns o to before its first bar.
func (o *Outlook) Reset() {
	o.engine.Reset()
	o.state = outlookState{}
}

// Push takes in a closed bar of the outer level, with the number of its last input bar.
func (o *Outlook) Push(b bar.Bar, last int32) {
	o.state.Numbering.extend([]int32{last}, o.engine)
	o.state.Point.follow(o.engine.Push(engineBar(b)))
}

// follow keeps point as the divergence at the newest stroke's end.
func (point *Event) follow(events []Event) {
	for i := range events {
		switch e := &events[i]; {
		case e.Confirms(point), e.Layer == LayerPoint && e.Type == Void && e.ID == point.ID:
			*point = Event{}
		case e.Layer == LayerPoint && e.Type == Formed && e.On == OnStroke && e.Count == 0 && e.Kind >= Buy1 && e.Kind <= Sell1p:
			*point = *e
		}
	}
}

// Holds reports whether inner, a lower level's point in input bars, lies at or beyond the
// extreme of a stroke that diverges. unfinished is the outer level's open bar, or nil.
func (o *Outlook) Holds(inner *Event, unfinished *bar.Bar) bool {
	point, trial, buy := o.state.Point, o.trial, inner.Kind.IsBuy()
	trial.state.copyFrom(&o.engine.state, trial.dialect.top)
	if unfinished != nil {
		point.follow(trial.Push(engineBar(*unfinished)))
	}
	away := math.Inf(-1)
	if buy {
		away = math.Inf(1)
	}
	if candle := trial.state.Candle; candle.Number > 0 && (candle.Side == down) == buy {
		high, low := math.Nextafter(candle.Range.high(), away), math.Nextafter(candle.Range.low(), away)
		point.follow(trial.Push(Bar{High: high, Low: low, Close: low})) // the least turn that makes a fractal
	}
	return point.ID != 0 && point.Kind.IsBuy() == buy && inner.To > o.state.Numbering.input(point.From, inner.To) &&
		(inner.Price == point.Price || inner.Price < point.Price == buy)
}

// MarshalBinary saves o's state.
func (o *Outlook) MarshalBinary() (_ []byte, err error) {
	state := o.state
	if state.Engine, err = o.engine.MarshalBinary(); err != nil {
		return nil, err
	}
	return snapshot.Seal("outlook", outlookFormat, "", state)
}

// UnmarshalBinary restores a state that was saved under the same rules.
func (o *Outlook) UnmarshalBinary(saved []byte) error {
	var state outlookState
	if err := snapshot.Open(saved, "outlook", outlookFormat, "", &state); err != nil {
		return err
	}
	if err := o.engine.UnmarshalBinary(state.Engine); err != nil {
		return err
	}
	if !state.Numbering.covers(o.engine) {
		return snapshot.Unsound("outlook")
	}
	state.Engine = nil
	o.state = state
	return nil
}
