// Package data turns the files that people have into clean bars, and knows when markets trade.
//
//	file ─▶ Read ─▶ Adjust ─▶ Series ─▶ Resample, Inspect, Write
//	        └── Load ───┘
//
// [Load] is what analysis uses. It recognises the format by content, applies the policies in
// [Options] to faulty rows, and records all that it did in Series.Findings. [New] takes plain slices
// instead, [NewStream] takes lines as they arrive, and [Synth] makes bars from a seed.
//
// # Conventions
//
// A time is an int64 of Unix milliseconds: a true instant, whatever the host's zone. It names the
// open or the close of its bar, as Info.Label says. A daily or longer bar is stamped at the midnight
// that starts its date in Info.Location. Futures night bars carry their calendar time, and
// [Info.TradingDay] gives the day that they belong to.
//
// In a [Series], times strictly ascend, prices and volumes are finite, and each high and low span
// their bar. Prices may be zero or negative. After Load they are the prices that traded, and Factor
// turns them into backward-adjusted ones. Volume is in the file's unit, shares or lots.
//
// Bars count from 0 and lines from 1. Columns are plain slices, which [Series.Record] presents as
// Arrow arrays without copying. Nothing changes a Series once it is made, so goroutines may share one.
//
// # Glossary
//
//	K线     K xiàn        bar
//	周期    zhōuqī        period
//	交易日  jiāoyìrì      trading day
//	夜盘    yèpán         night session, which belongs to the next trading day
//	停牌    tíngpái       suspension
//	涨跌停  zhǎngdiētíng  price limits
//	除权    chúquán       ex-rights
//	前收盘  qiánshōupán   reference price for the day (PreClose)
//	前复权  qiánfùquán    forward adjustment, pinned to the latest price
//	后复权  hòufùquán     backward adjustment, pinned to the earliest price
//	换月    huànyuè       roll from one futures contract to the next
package data
