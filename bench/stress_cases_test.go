//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/chanlun-go/chanlun/internal/testutil"
)

type stressCase struct {
	name string
	run  func(*site) cost
}

// everyEnd trades each stroke, so that even a market with no buy points makes fills.
const everyEnd = " --set strategy.enter_long=bottom --set strategy.exit_long=top"

const threeLevels = " --set levels=1m,5m,30m"

// onBars are the commands whose cost depends on the shape of the market.
var onBars = []struct{ name, words string }{
	{"check", "data check"},
	{"lessons", "structure --preset lessons"},
	{"chanpy", "structure --preset chanpy"},
	{"czsc", "structure --preset czsc"},
	{"provisional", "structure --set structure.unfinished_bar=provisional" + threeLevels},
	{"explain", "explain --at 2010-03-01T10:00:00"},
	{"diff", "spec diff lessons chanpy"},
	{"backtest", "backtest --full --out report" + everyEnd},
	{"sweep", "sweep --vary strategy.confirm=fractal,stroke" + everyEnd},
	{"scan", "scan" + everyEnd},
	{"features", "features --ends --out study"},
	{"paper", "paper"},
	// Under chanpy, a segment that never ends keeps all its pivots.
	{"chanpy-paper", "paper --set preset=chanpy"},
	{"chanpy-provisional", "structure --preset chanpy --set structure.unfinished_bar=provisional" + threeLevels},
}

func stressCases() []stressCase {
	cases := slices.Concat(barCases(), symbolCases(), trialCases(), liveCases())
	for _, command := range onBars {
		cases = append(cases, onWalk(command.name, ".csv", command.words))
	}
	for _, market := range slices.Sorted(maps.Keys(testutil.WorstMarkets)) {
		for _, command := range onBars {
			cases = append(cases, stressCase{market + "/" + command.name, func(s *site) cost {
				return s.run(command.words, "--data", s.worst(market))
			}})
		}
	}
	return cases
}

func onWalk(name, extension, words string) stressCase {
	return stressCase{"bars/" + name, func(s *site) cost { return s.run(words, "--data", s.walk(usualBars, extension)) }}
}

// barCases grow one symbol's bars, and the files that go with them.
func barCases() []stressCase {
	const fewBars = usualBars / 10 // for what runs the engine hundreds of times
	return []stressCase{
		{"bars/synth", func(s *site) cost { return s.run("data synth --period 1m -o bars.parquet --bars", s.times(usualBars)) }},
		onWalk("init", ".csv", "init new --market plain"),
		onWalk("convert", ".csv", "data convert -o bars.parquet"),
		onWalk("resample", ".parquet", "data convert --to 5m"),
		onWalk("json", ".parquet", "structure --json --all"),
		onWalk("events", ".parquet", "structure --events --all"),
		onWalk("tables", ".parquet", "structure --out drawn --format parquet"+threeLevels),
		onWalk("backtest-json", ".parquet", "backtest --json"+everyEnd),
		{"bars/view", func(s *site) cost { return s.view("view --data", s.walk(usualBars, ".parquet")) }},
		{"bars/beside", func(s *site) cost { return s.view("view --beside chanpy --data", s.walk(usualBars, ".parquet")) }},
		{"bars/signals", func(s *site) cost {
			return s.run("backtest --signals", s.signals(usualBars), "--data", s.walk(usualBars, ".parquet"))
		}},
		{"bars/infer", func(s *site) cost {
			return s.run("spec infer --strokes", s.alternating(fewBars), "--data", s.walk(fewBars, ".parquet"))
		}},
		{"bars/audit", func(s *site) cost { return s.audit(s.walk(fewBars, ".parquet"), "20") }},
		{"runs/audit", func(s *site) cost { return s.audit(s.unscaled().walk(2000, ".parquet"), s.times(20)) }},
		{"spec/show", func(s *site) cost { return s.run("spec show --spec", s.longSpec()) }},
		{"spec/check", func(s *site) cost { return s.run("spec check --spec", s.longSpec()) }},
	}
}

// symbolCases grow the number of symbols.
func symbolCases() []stressCase {
	on := func(name, words string) stressCase {
		return stressCase{"symbols/" + name, func(s *site) cost { return s.run(words, "--data", s.universe()) }}
	}
	return []stressCase{
		on("check", "data check"),
		on("convert", "data convert -o all.parquet"),
		on("scan", "scan --from 2011-01-04"),
		on("features", "features --out study"),
		on("backtest", "backtest --out report"),
		on("sweep", "sweep --vary strategy.confirm=fractal,stroke"),
		on("each-symbol", "sweep --each-symbol --vary strategy.confirm=fractal,stroke"),
		{"symbols/members", func(s *site) cost {
			return s.run("sweep --each-symbol --set", "market.members="+s.members(), "--data", s.universe())
		}},
		{"symbols/one-file", func(s *site) cost { return s.run("scan --data", s.longTable()) }},
		{"symbols/holdings", func(s *site) cost { return s.run("scan --holdings", s.holdings(), "--data", s.universe()) }},
		{"symbols/signals", func(s *site) cost { return s.run("backtest --signals", s.universeSignals(), "--data", s.universe()) }},
	}
}

// trialCases grow a sweep's grid.
func trialCases() []stressCase {
	sweep := func(s *site, trials int, args ...string) cost {
		grid := fmt.Sprintf("sweep --vary strategy.stop=1..%d:1bp", trials*s.scale)
		return s.run(grid, append(args, "--data", s.unscaled().walk(usualBars, ".parquet"))...)
	}
	onCluster := func(s *site) (server, worker cost) {
		url, stopServer := s.serve("cluster serve --listen 127.0.0.1:0")
		_, stopWorker := s.serve("cluster work --url", url)
		sweep(s, usualTrials, "--cluster", url)
		worker = stopWorker()
		return stopServer(), worker
	}
	return []stressCase{
		{"trials/sweep", func(s *site) cost { return sweep(s, usualTrials, "--out", "report") }},
		{"trials/trials", func(s *site) cost { sweep(s, 5*usualTrials); return s.run("trials --last 0") }},
		{"trials/cluster-serve", func(s *site) cost { server, _ := onCluster(s); return server }},
		{"trials/cluster-work", func(s *site) cost { _, worker := onCluster(s); return worker }},
	}
}

// liveCases grow what paper trading has stored, or is put through.
func liveCases() []stressCase {
	on := func(name, words string) stressCase {
		return stressCase{"journal/" + name, func(s *site) cost { return s.run(words, "--journal", s.journal()) }}
	}
	return []stressCase{
		on("status", "paper status"),
		on("log", "paper log"),
		on("reconcile", "reconcile"),
		{"journal/restart", func(s *site) cost {
			journal := s.journal()
			s.stdin = s.walk(usualBars, ".csv")
			return s.run("paper --json --journal", journal)
		}},
		{"bars/fills", func(s *site) cost {
			return s.run("reconcile --fills", s.alternating(usualBars), "--data", s.walk(usualBars, ".parquet"))
		}},
		{"bars/gateway", func(s *site) cost {
			url, stop := s.serve("gateway --listen 127.0.0.1:0")
			s.run("paper --gateway", url, "--data", s.walk(2000, ".csv"))
			return stop()
		}},
		{"bars/drill", func(s *site) cost { return s.run("drill --runs 2 --last 0 --data", s.walk(3000, ".parquet")) }},
		{"runs/drill", func(s *site) cost {
			return s.run("drill --runs", s.times(2), "--data", s.unscaled().walk(3000, ".parquet"))
		}},
	}
}

func (s *site) audit(bars, runs string) cost {
	return s.run("audit --data", bars, "--runs", runs, "--cmd", "'"+filepath.Join(s.shared, "finalchart")+"' -live {}")
}

// view serves a page until it has been drawn. The first version is a blank one.
func (s *site) view(words string, args ...string) cost {
	url, stop := s.serve(words, args...)
	events, err := http.Get(url + "events")
	s.check(err)
	defer events.Body.Close()
	var news struct {
		Version int
		Working bool
		Problem string
	}
	for lines := bufio.NewScanner(events.Body); (news.Version < 2 || news.Working) && news.Problem == "" && lines.Scan(); {
		if text, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			s.check(json.Unmarshal(text, &news))
		}
	}
	used := stop()
	if news.Version < 2 || news.Problem != "" {
		s.b.Fatalf("the page was not drawn: %s", news.Problem)
	}
	return used
}
