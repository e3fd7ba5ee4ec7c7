// Package structure turns bars into Chanlun (缠论) structure, and says when each part of it became known.
//
// An [Engine] takes closed bars and returns [Event] values. A [Chart] is the fold of those events,
// so the chart as it stood at any bar is the fold of the events up to that bar. There is no second,
// hindsight algorithm. [Rules] choose the dialect; docs/definitions.md defines every key.
//
// # Promises
//
//  1. The events of the first k bars do not depend on later bars, or on how the bars are split between calls.
//  2. Nothing follows [Final] or [Void] for the same layer and ID.
//  3. Time per bar does not grow with history, and memory is needed only for what is not yet final.
//  4. No layer waits for what can no longer happen, and an unusually long wait gives a [LayerStall] event.
//
// Bars count from 0, in an int32. Prices may be zero or negative, but must be finite.
//
// # How it works
//
//	bar ─▶ candle ─▶ fractal ─▶ stroke ends ─▶ tier ─┬─▶ reading: pivots, trends, points
//	                                            ▲    └─▶ finder: segment ends ─┐
//	                                            └──────── the next tier ───────┘
//
// candle.go merges bars, and stroke.go judges each fractal. Only a change to the strokes reaches
// tier.go, which resumes two folds from the last unchanged turn: segment.go, and point.go with
// pivot.go and trend.go. segment_events.go, announce.go and life.go turn what the folds now show
// into events, and watch.go voids and breaks points as prices pass them.
// Each rule is written for one direction; side.go mirrors it.
//
// The batch files, push.go and newest.go are fast paths for the commonest rules and changes. They define
// nothing, and can be skipped on a first reading: tests hold their events equal to the plain path's.
//
// # Glossary
//
//	包含      bāohán          inclusion: nested bars merge into a candle
//	分型      fēnxíng         fractal: a top (顶) or bottom (底) of three candles
//	笔        bǐ              stroke
//	线段      xiànduàn        segment
//	特征序列  tèzhēng xùliè   feature sequence: the legs that run against a segment
//	中枢      zhōngshū        pivot: zone ZD to ZG, outer range DD to GG
//	走势类型  zǒushì lèixíng  trend (趋势) or consolidation (盘整)
//	背驰      bèichí          divergence
//	买卖点    mǎimàidiǎn      buy or sell point, of the first, second or third class
//	级别      jíbié           level: a bar period. A tier is a level built by recursion
//
// A leg is a stroke or a segment, and a turn is the end of a leg.
package structure
