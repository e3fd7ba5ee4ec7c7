package page

import (
	"flag"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/chanlun-go/chanlun/internal/page/browsertest"
	"github.com/chanlun-go/chanlun/internal/testkit"
	"github.com/chanlun-go/chanlun/pkg/spec"
	"github.com/chanlun-go/chanlun/pkg/verify"
)

var screenshots = flag.Bool("screenshots", false, "redraw the pictures in docs/images")

// stage shows a trade as it was entered, beside the final chart, from which its signal is gone.
const stage = `(() => {
	const {chart} = chanlun, {withdrawn, held, entryBar} = chart.payload.trades;
	const trade = held.findLastIndex((bars, i) => withdrawn[i] && bars > 6 && bars < 12);
	chart.arrange({thenAndNow: true});
	chart.showTrade(trade);
	chart.panes[0].look(0, 6.5);
	chart.reveal(entryBar[trade], 0.72);
	chart.root.style.height = "650px";
	chart.root.scrollIntoView();
})()`

func TestScreenshots(t *testing.T) {
	if !*screenshots {
		t.Skip("run with -screenshots to redraw the pictures in docs/images")
	}
	s, err := spec.Load(testkit.Root(t, spec.StandardFile))
	if err != nil {
		t.Fatal(err)
	}
	tab := browsertest.Start(t)
	tab.Do(chromedp.EmulateViewport(1280, 820))
	for _, lang := range []string{"en", "zh"} {
		r, err := verify.Run(t.Context(), verify.Input{Spec: s, Lang: lang})
		if err != nil {
			t.Fatal(err)
		}
		open(t, tab, html(t, Backtest(r)))
		if lang == "zh" {
			tab.Do(click("theme"))
		}
		tab.Do(run(stage))
		pointAt(tab, `hit.fold?.layer.name === "point" && hit.fold.layer.type[hit.fold.rowAt(hit.index, chanlun.chart.asOf)] === 0 && hit.box.x > 330`)
		picture := browsertest.Run(tab, chromedp.CaptureScreenshot())
		if err := os.WriteFile(testkit.Root(t, "docs/images/report-"+lang+".png"), picture, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
