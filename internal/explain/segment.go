package explain

import (
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/pkg/structure"
)

// featuresShown is how many features are listed on either side of a stroke's end.
const featuresShown = 3

func (x *explainer) segments() {
	end, first := x.end(), len(x.notes)
	over := x.legAt(structure.LayerSegment, structure.OnSegment, end)
	x.features(over)
	if over != nil && over.To == end {
		x.cite(&x.notes[first], "segment")
		return
	}
	for _, l := range x.livesOf(structure.LayerSegment) {
		for i := 1; i < len(l); i++ {
			if e := l[i]; e.On == structure.OnSegment && l[i-1].To == end && (e.To != end || e.Type == structure.Void) {
				x.say(e.Layer, "left", msg.New("A segment did end here, unsettled, until it was redrawn at %s.", x.level.When(e.Bar)), e.Bar)
			}
		}
	}
}

// strokeHere returns the standing strokes nearby, and the index of the one that ends on the bar's candle, or -1.
func (x *explainer) strokeHere() ([]structure.Object, int) {
	strokes, end := x.near.Standing(structure.LayerStroke), x.end()
	return strokes, slices.IndexFunc(strokes, func(s structure.Object) bool { return s.To == end })
}

// features lists the feature sequence (特征序列) around a stroke's end, if a segment could end there.
// over is the segment that covers it, or nil.
func (x *explainer) features(over *structure.Event) {
	const layer = structure.LayerSegment
	strokes, at := x.strokeHere()
	if at < 0 || over != nil && over.From == strokes[at].To {
		return
	}
	if over != nil && over.Up != strokes[at].Up {
		x.add("wrong-side", msg.New("A segment ends only where a stroke in its own direction does."))
		return
	}
	start := int32(0)
	if over != nil {
		start = over.From
	} else if newest := x.newest[layer]; newest != nil && newest.To < strokes[at].To && newest.Up != strokes[at].Up {
		start = newest.To
	} else if newest != nil && newest.To < strokes[at].To {
		start = newest.From
	}
	x.say(layer, "features", msg.New("The feature sequence around it, before inclusion, is made of the strokes that run the other way:"))
	for i := at + 1 - 2*featuresShown; i < min(len(strokes), at+2*featuresShown); i += 2 {
		if i < 0 || strokes[i].From < start {
			continue
		}
		s := &strokes[i].Event
		text := msg.New("after: %s", x.level.Describe(s))
		if i < at {
			text = msg.New("before: %s", x.level.Describe(s))
		}
		x.add("feature", text, s.From, s.To)
	}
}
