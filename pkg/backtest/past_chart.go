package backtest

import (
	"slices"

	"github.com/chanlun-go/chanlun/pkg/structure"
)

const (
	recentLayers = structure.LayerPoint - structure.LayerStroke + 1
	recentTiers  = 2 * structure.Upgraded
	// recentKept leaves ChartDepth objects in reach even after a run of withdrawals.
	recentKept = 2 * ChartDepth
)

// recent is the newest standing objects of each layer and tier, oldest first.
// Unlike a structure.Chart it does not grow with history.
type recent [recentLayers][recentTiers][]structure.Object

func (r *recent) list(layer structure.Layer, on structure.Tier) *[]structure.Object {
	if layer < structure.LayerStroke || layer > structure.LayerPoint || on >= recentTiers {
		return nil
	}
	return &r[layer-structure.LayerStroke][on]
}

func (r *recent) find(layer structure.Layer, on structure.Tier, ago int) *structure.Object {
	list := r.list(layer, on)
	if list == nil || ago < 0 || ago > ChartDepth || ago >= len(*list) {
		return nil
	}
	return &(*list)[len(*list)-1-ago]
}

func (r *recent) apply(e *structure.Event) {
	if e.Layer == structure.LayerBreak && e.Kind > structure.Top {
		points := *r.list(structure.LayerPoint, e.On)
		if i := indexOf(points, e.Ref); i >= 0 && points[i].Reason == structure.NoReason {
			points[i].Reason = e.Reason
		}
	}
	list := r.list(e.Layer, e.On)
	if list == nil {
		return
	}
	if e.Type == structure.Formed {
		if len(*list) == 2*recentKept {
			*list = slices.Delete(*list, 0, recentKept)
		}
		*list = append(*list, structure.Object{Event: *e, Seen: e.Bar, Ended: -1})
		return
	}
	i := indexOf(*list, e.ID)
	if i < 0 {
		return
	}
	if e.Type == structure.Void {
		*list = slices.Delete(*list, i, i+1)
		return
	}
	o := &(*list)[i]
	broken := o.Reason
	o.Event, o.Reason = *e, broken
	if e.Type == structure.Final {
		o.Ended = e.Bar
	}
}

func indexOf(objects []structure.Object, id int32) int {
	for i := len(objects) - 1; i >= 0 && objects[i].ID >= id; i-- {
		if objects[i].ID == id {
			return i
		}
	}
	return -1
}

func (r *recent) reset() {
	for layer := range r {
		for tier, list := range r[layer] {
			r[layer][tier] = list[:0]
		}
	}
}
