// Package backtest trades a strategy on what could have been known at each bar.
//
// It works in two stages, so that signals are recorded once and traded many times:
//
//	bars ─▶ structure events ─▶ Signal ─▶ Order ─▶ Fill ─▶ Trade, equity
//	        └── stage 1: Record ──┘       └───── stage 2: Run ─────┘
//
// Stage 1 runs a [Strategy] on one symbol, shows it only the [Past], and knows no money. [Record] does
// it for a series, a [Recorder] bar by bar, and [ReadSignals] takes signals from any other tool.
//
// Stage 2 turns signals into orders, matches them under a market's rules, and keeps one account.
// [Run] does it for one [Feed] or a portfolio, a [Runner] again and again, and an [Account] as the bars
// arrive, with its own fills or a broker's. [Ladder] shows how much of a chart's profit was hindsight.
//
// # Conventions
//
//   - Bars are numbered from 0. A signal is known at its bar's close, and fills at the next open at the
//     soonest.
//   - Signals carry adjusted prices, as the chart does. Orders, fills, lots, limits and fees use raw ones.
//   - Money, prices and quantities are exact: see [exact.Decimal]. Curves and returns are floats, and returns
//     are fractions.
//   - A setting that is a rate, size or delay carries its unit: see [MustParse].
//   - The same input gives the same result, whatever the order of the feeds.
//
// docs/trading.md and docs/markets.md give every setting and rule.
//
// # Glossary
//
//	买卖点    mǎimàidiǎn     buy or sell point: a Signal's Kind
//	重绘      chónghuì       repainting: a signal is Withdrawn
//	委托      wěituō         Order
//	成交      chéngjiāo      Fill
//	持仓      chícāng        Position
//	滑点      huádiǎn        slippage
//	止损      zhǐsǔn         stop
//	止盈      zhǐyíng        target
//	手        shǒu           lot
//	涨跌停    zhǎngdiētíng   daily price limits
//	停牌      tíngpái        suspension
//	除权除息  chúquán chúxī  ex-rights day
//	送转      sòngzhuǎn      free shares: bonus and transfer issues
//	配股      pèigǔ          rights issue
//	印花税    yìnhuāshuì     stamp duty
//	过户费    guòhùfèi       transfer fee
//	底仓      dǐcāng         standing holding
//	做T       zuò T          trading around a standing holding
//	保证金    bǎozhèngjīn    margin
//	强平      qiángpíng      forced liquidation
//	平今      píngjīn        closing on the day of opening
//	换月      huànyuè        roll
//	资金费    zījīnfèi       funding
//	风控      fēngkòng       risk Control
package backtest
