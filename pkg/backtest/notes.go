package backtest

func (r *Runner) notes(*Result) []Note { return nil }

func (b *book) lacksExRights() bool { return b.Stock && b.series.Factor == nil }
