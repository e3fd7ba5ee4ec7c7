// Package verify runs a strategy, checks the run, and concludes.
//
// [Run] backtests on what was known at each bar, replays prefixes of the data to prove that, tests
// the result against chance, and returns a [Report]. The report holds figures and findings only;
// package report renders it.
//
// Returns are fractions, and Sharpe ratios are for a year with no risk-free rate. The timing return
// is a strategy's return after costs less that of holding its average exposure throughout, so that a
// rising market is not taken for skill. Every random draw comes from the spec's seed, and no result
// depends on the number of cores.
//
// Glossary:
//
//	重绘      chónghuì        repainting: a drawn signal is later withdrawn
//	未来函数  wèilái hánshù   look-ahead
//	确认滞后  quèrèn zhìhòu   lag, from a drawn extreme to the bar at which it is known
//	样本外    yàngběn wài     out of sample
//	最大回撤  zuìdà huíchè    maximum drawdown
//	胜率      shènglǜ         win rate
//	盈亏比    yíngkuī bǐ      payoff ratio
package verify
