package backtest

// Confirm is the stage of its life at which a point or a stroke's end fires.
type Confirm string

// The stages, from the earliest and least sure to the latest.
const (
	ConfirmFractal Confirm = "fractal" // when first seen
	ConfirmStroke  Confirm = "stroke"  // when the next stroke has formed
	ConfirmFinal   Confirm = "final"   // when it can no longer change
)

// PointsOn names the legs whose buy and sell points fire.
type PointsOn string

// The legs that points are found on.
const (
	OnStroke  PointsOn = "stroke"
	OnSegment PointsOn = "segment"
)
