// Package exact holds the [Decimal] in which money, prices and quantities are kept.
//
// A Decimal is a plain value, and arithmetic on it allocates nothing: one multiplication in an
// arbitrary-precision library costs more than a backtest may spend on ten bars.
//
// # Conventions
//
// There are eight decimal places and thirty digits before the point. Sums and differences are exact,
// and products are rounded half away from zero. As with Go's integers, a result that is out of range
// is not detected. The sign of a step is ignored.
//
// # Glossary
//
//	金额          jīn'é                    amount of money
//	最小变动价位  zuìxiǎo biàndòng jiàwèi  tick: the step of a price
//	四舍五入      sìshě wǔrù               rounding half away from zero
package exact
