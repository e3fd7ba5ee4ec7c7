//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/chanlun-go/chanlun/internal/testutil"
	"github.com/chanlun-go/chanlun/pkg/data"
)

// The usual sizes.
const (
	usualBars    = 100_000 // of one minute
	usualSymbols = 500
	usualDays    = 500 // for each symbol
	usualTrials  = 20
)

// stressSpec fixes the number of shuffles, which would otherwise vary with the size and with luck.
const stressSpec = "```chanlun" + `
preset: lessons
data: {timezone: UTC, label: close, adjusted: none}
strategy: {enter_long: buy, exit_long: sell, on_void: exit}
account: {cash: 1000000000, size: 10 units, slots: 20}
execution: {slippage: 1bp, commission: 1bp}
validation: {out_of_sample: 30%, permutations: 4}
` + "```\n"

var firstDay = time.Date(2010, 1, 4, 0, 0, 0, 0, time.UTC)

// minute returns the stamp of a one-minute bar.
func minute(bar int) string {
	return firstDay.Add(time.Duration(bar+1) * time.Minute).Format(time.DateTime)
}

func (s *site) write(path string, fill func(io.Writer)) {
	f, err := os.Create(path)
	s.check(err)
	w := bufio.NewWriter(f)
	fill(w)
	s.check(w.Flush())
	s.check(f.Close())
}

// input returns the path of an input at this site's scale, and makes it the first time.
func (s *site) input(name string, build func(path string)) string {
	path := filepath.Join(s.shared, fmt.Sprint(s.scale, "x-", name))
	if _, err := os.Stat(path); err != nil {
		build(path)
	}
	return path
}

func (s *site) text(name string, fill func(io.Writer)) string {
	return s.input(name, func(path string) { s.write(path, fill) })
}

// walk returns a file of a random walk, in the format that extension names.
func (s *site) walk(usual int, extension string) string {
	return s.input(fmt.Sprint("walk", usual, extension), func(path string) {
		s.check(data.WriteFile(path, synthetic(usual*s.scale, 1)))
	})
}

// unscaled returns this site at scale 1, for an input that stays as it is while another grows.
func (s *site) unscaled() *site {
	usual := *s
	usual.scale = 1
	return &usual
}

// worst returns a CSV file of one of the worst-case markets.
func (s *site) worst(market string) string {
	return s.text(market+".csv", func(w io.Writer) {
		fmt.Fprintln(w, "time,open,high,low,close,volume")
		for i := range usualBars * s.scale {
			high, low := testutil.WorstMarkets[market](i)
			fmt.Fprintf(w, "%s,%.3[2]f,%.3f,%.3f,%.3[2]f,100\n", minute(i), (high+low)/2, high, low)
		}
	})
}

func symbol(i int) string { return fmt.Sprintf("S%05d", i) }

func (s *site) symbols() (all []*data.Series) {
	for i := range usualSymbols * s.scale {
		series, err := data.Synth(data.SynthOptions{Bars: usualDays, Seed: uint64(i), Symbol: symbol(i)})
		s.check(err)
		all = append(all, series)
	}
	return all
}

// universe returns a folder with a file of daily bars for each symbol.
func (s *site) universe() string {
	return s.input("universe", func(dir string) {
		s.check(os.Mkdir(dir, 0o700))
		for _, series := range s.symbols() {
			s.check(data.WriteFile(filepath.Join(dir, series.Symbol+".csv"), series))
		}
	})
}

// longTable returns the same bars in one file.
func (s *site) longTable() string {
	return s.input("universe.csv", func(path string) { s.check(data.WriteFile(path, s.symbols()...)) })
}

func side(i int) string { return [...]string{"buy", "sell"}[i%2] }

// signals is alternating without the quantities, which a file of signals may not give.
func (s *site) signals(usual int) string {
	return s.text(fmt.Sprint("signals", usual, ".csv"), func(w io.Writer) {
		fmt.Fprintln(w, "time,action")
		for i := range usual * s.scale / 20 {
			fmt.Fprintf(w, "%s,%s\n", minute(20*i), side(i))
		}
	})
}

// alternating returns a file of buys and sells, 20 bars apart on the walk. It serves as a broker's
// fills and as stroke ends.
func (s *site) alternating(usual int) string {
	return s.text(fmt.Sprint("alternating", usual, ".csv"), func(w io.Writer) {
		fmt.Fprintln(w, "time,action,quantity,price")
		for i := range usual * s.scale / 20 {
			fmt.Fprintf(w, "%s,%s,10,100\n", minute(20*i), side(i))
		}
	})
}

// universeSignals returns a file with ten signals for each symbol.
func (s *site) universeSignals() string {
	return s.text("universe-signals.csv", func(w io.Writer) {
		fmt.Fprintln(w, "time,action,symbol")
		for i := range 10 * usualSymbols * s.scale {
			fmt.Fprintf(w, "%s,%s,%s\n", firstDay.AddDate(0, 0, i%10*40+i/10%40).Format(time.DateOnly), side(i), symbol(i/10))
		}
	})
}

// holdings returns a file with a position in every symbol.
func (s *site) holdings() string {
	return s.text("holdings.csv", func(w io.Writer) {
		fmt.Fprintln(w, "symbol,quantity,time,price")
		for i := range usualSymbols * s.scale {
			fmt.Fprintf(w, "%s,100,2011-01-04,100\n", symbol(i))
		}
	})
}

// members returns a file of the periods in which each symbol may be traded.
func (s *site) members() string {
	return s.text("members.csv", func(w io.Writer) {
		fmt.Fprintln(w, "symbol,from,to")
		for i := range usualSymbols * s.scale {
			fmt.Fprintf(w, "%s,2010-03-01,2011-03-01\n", symbol(i))
		}
	})
}

// journal returns the journal of paper trading on the walk.
func (s *site) journal() string {
	return s.input("journal", func(dir string) { s.run("paper --journal", dir, "--data", s.walk(usualBars, ".csv")) })
}

// longSpec returns a spec with 100 kB of prose for each unit of scale.
func (s *site) longSpec() string {
	return s.text("long.md", func(w io.Writer) {
		for i := range 1000 * s.scale {
			fmt.Fprintf(w, "## Note %05d\n\n- A stroke that *looks like* it has ended, by [the rule](#note), is `roughly` final.\n\n", i)
		}
		fmt.Fprint(w, stressSpec)
	})
}
