package report

import (
	"io"

	"github.com/chanlun-go/chanlun/internal/page"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

// HTML writes the report as one page that needs no network, with a chart that replays what was
// known at each bar. The chart is drawn from r.Detail. Where the bars would take the page past
// 15 MB it shows the newest, and says what was left out.
func HTML(w io.Writer, r *verify.Report) error { return page.Backtest(r).Write(w) }
