package structure

import (
	"fmt"

	"github.com/chanlun-go/chanlun/internal/msg"
)

// Bar is one closed bar. Prices must be finite, with High at least Low.
// Volume and Amount are read only by the divergence rules that name them.
type Bar struct {
	High, Low, Close, Volume, Amount float64
}

// Event is one change to the chart. Every event repeats its whole object, so the newest event of
// an ID is all that is needed to draw it. Fields that a layer does not use are zero.
//
//	layer    From, To              FromPrice, Price  Low, High     others
//	candle   first and last bar                      merged range  Up
//	fractal  both: extreme bar     Price             middle candle Kind
//	stroke   the two ends          the two ends      range         Up
//	segment  the two ends          the two ends      true range    Up, Count of legs, On
//	pivot    first and last turn                     DD, GG        ZD, ZG, Count of legs, Relation, Up (entered from below), On
//	trend    the two ends          the two ends                    Up, Count of pivots (1: a consolidation), ZD and ZG of the last, On
//	point    its leg; To is drawn  its leg's ends    its leg's     Kind, Leg, On, Ref (pivot) with ZD and ZG, Strength, Against
//	end      as a point, with Kind Bottom or Top
//	break    both: the bar itself  Price: the level                Ref (the point or end), its Kind, Leg and On, Reason
//	stall    From: blocking bar    Price: its extreme              Reason, Count of bars or legs waited, On
type Event struct {
	Bar      int32 // the bar at whose close it became known
	ID       int32 // counts up from 1 in each layer
	From, To int32 // bar numbers
	Leg      int32 // ID of the stroke or segment that a point ends
	Ref      int32 // ID of the object this one rests on, or 0
	Count    int32

	Layer    Layer
	Type     EventType
	On       Tier
	Kind     Kind
	Reason   Reason
	Relation Relation
	Up       bool
	Level    uint8 // index of the bar period in a run of several; an Engine leaves it 0

	// FromPrice and Price are the prices at From and To. A point's Price is also the price that
	// voids it: a falling candle below a buy, or a rising one above a sell.
	FromPrice, Price float64
	Low, High        float64
	ZD, ZG           float64

	// Strength and Against are the two numbers that a point compared. For the first class they are
	// the strength of the later move and of the earlier one. For the second class they are the
	// depth of the pull-back and the height of the rise from the first point.
	Strength, Against float64
}

// Confirms reports whether e is the forming of the leg that follows point, which may also be an
// end. That is the stage between being seen and being final. Segments can be withdrawn and form
// again, so a point on segments may be confirmed more than once. A point that is first seen when
// the next leg has already formed has a Count of 1, and is confirmed from the start.
func (e *Event) Confirms(point *Event) bool {
	return e.Type == Formed && (e.Layer == LayerStroke || e.Layer == LayerSegment) &&
		e.Level == point.Level && e.On == point.On && e.From == point.To
}

// Layer is a class of object. IDs are unique within one.
type Layer uint8

// The layers. Candles, fractals and ends are reported only when [Options] asks for them.
// Breaks and stalls are facts about one bar: each has a Formed event and no other.
const (
	LayerCandle Layer = iota
	LayerFractal
	LayerStroke
	LayerSegment
	LayerPivot
	LayerTrend
	LayerPoint
	LayerEnd // the end of a stroke or segment, with the life cycle of a point
	LayerBreak
	LayerStall
	layerCount
)

func (l Layer) String() string {
	return name(l, "candle", "fractal", "stroke", "segment", "pivot", "trend", "point", "end", "break", "stall")
}

// EventType says what happened to an object. Nothing follows Final or Void for the same ID.
type EventType uint8

// The types of event.
const (
	Formed EventType = iota // first knowable at this bar's close
	Moved                   // its end or extent changed
	Final                   // it will never change
	Void                    // withdrawn, with a Reason
)

func (t EventType) String() string { return name(t, "formed", "moved", "final", "void") }

// Tier is the kind of leg that an object is, or is built on.
type Tier uint8

// The tiers. Those above OnSegment exist when [Rules.Recursion] asks for them.
const (
	OnStroke Tier = iota
	OnSegment
	OnSegment2 // segments of segments
	OnSegment3
	OnSegment4
	tierCount

	// Upgraded is added to the tier of a pivot that was raised one level, by nine legs or by expansion.
	Upgraded Tier = 8
)

func (t Tier) String() string {
	if t&Upgraded != 0 {
		return (t &^ Upgraded).String() + "-upgraded"
	}
	return name(t, "stroke", "segment", "segment2", "segment3", "segment4")
}

// Kind names a point, an end or a fractal as rules do.
type Kind uint8

// The kinds. Each sell follows its buy.
const (
	NoKind Kind = iota
	Bottom
	Top
	Buy1 // trend divergence (一买)
	Sell1
	Buy1p // consolidation divergence (盘整背驰)
	Sell1p
	Buy2 // 二买
	Sell2
	Buy2s // second-class look-alike (类二买)
	Sell2s
	Buy3 // 三买
	Sell3
	BuySame // by same-level decomposition (同级别分解)
	SellSame
)

func (k Kind) String() string {
	return name(k, "none", "bottom", "top", "buy1", "sell1", "buy1p", "sell1p",
		"buy2", "sell2", "buy2s", "sell2s", "buy3", "sell3", "buy_same", "sell_same")
}

// IsBuy reports whether k is at the end of a falling leg: a buy, or Bottom.
func (k Kind) IsBuy() bool { return k&1 == 1 }

// Relation compares a pivot with the one before it.
type Relation uint8

// The relations.
const (
	NoRelation Relation = iota // there is no earlier pivot
	Above                      // its whole outer range is higher (新生)
	Below
	Expansion // the outer ranges touch or overlap (扩展)
)

func (r Relation) String() string { return name(r, "none", "up", "down", "expansion") }

// Reason says why an object was withdrawn, why a point broke, or why a layer is waiting.
type Reason uint8

// The reasons for Void, then for a break, then for a stall.
const (
	NoReason Reason = iota
	Exceeded
	EndMoved
	Repaired
	Redrawn
	BarRevised

	Passed
	ZoneReentered
	PivotExpanded

	NoStroke
	NoSegment
)

// String returns a name that is stable across versions, for machines.
func (r Reason) String() string {
	return name(r, "none", "exceeded", "end-moved", "repaired", "redrawn", "bar-revised",
		"passed", "zone-reentered", "pivot-expanded", "no-stroke", "no-segment")
}

// Describe returns the reason in words, for people.
func (r Reason) Describe() fmt.Stringer {
	switch r {
	case Exceeded:
		return msg.New("a candle went beyond it before the next leg formed")
	case EndMoved:
		return msg.New("the end of its leg moved")
	case Repaired:
		return msg.New("its stroke was repaired")
	case Redrawn:
		return msg.New("the structure it rested on was redrawn")
	case BarRevised:
		return msg.New("the unfinished bar it rested on was revised")
	case Passed:
		return msg.New("price passed it after the next leg had formed")
	case ZoneReentered:
		return msg.New("price returned into the pivot's zone")
	case PivotExpanded:
		return msg.New("its pivot expanded")
	case NoStroke:
		return msg.New("no fractal has qualified as a stroke end for unusually long")
	case NoSegment:
		return msg.New("a segment has waited unusually long for its end to be settled")
	default:
		return msg.Text{}
	}
}

func name[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("unknown(%d)", uint8(value))
}
