// Command ratios reads "go test -bench" output and restates each ns/bar figure as a multiple of
// BenchmarkCalibration's, so that runs on different machines can be compared. With -against, it
// compares them to a baseline through benchstat, and fails if one has regressed.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// tolerance is the slowdown, in percent, that shared machines show between identical runs.
const tolerance = 25

var resultLine = regexp.MustCompile(`(?m)^Benchmark(\w+)\s.*?([\d.]+) ns/bar`)

func main() {
	baseline := flag.String("against", "", "the baseline file; without it the ratios are printed")
	benchstat := flag.String("benchstat", "benchstat", "the benchstat program")
	flag.Parse()
	if err := run(*baseline, *benchstat); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(baseline, benchstat string) error {
	output, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	current, err := ratios(string(output))
	if err != nil || baseline == "" {
		fmt.Print(current)
		return err
	}
	var tables [2][]byte
	for i, format := range []string{"text", "csv"} {
		cmd := exec.Command(benchstat, "-format", format, "baseline="+baseline, "now=-")
		cmd.Stdin = strings.NewReader(current)
		if tables[i], err = cmd.Output(); err != nil {
			return fmt.Errorf("benchstat: %w", err)
		}
	}
	fmt.Printf("%s", tables[0])
	return regressions(tables[1])
}

func ratios(output string) (string, error) {
	results, unit := resultLine.FindAllStringSubmatch(output, -1), math.Inf(1)
	for _, m := range results {
		if ns, _ := strconv.ParseFloat(m[2], 64); m[1] == "Calibration" {
			unit = min(unit, ns)
		}
	}
	if math.IsInf(unit, 1) || strings.Contains(output, "FAIL") {
		return "", errors.New("the benchmarks did not run:\n" + output)
	}
	var out strings.Builder
	for _, m := range results {
		if ns, _ := strconv.ParseFloat(m[2], 64); m[1] != "Calibration" {
			fmt.Fprintf(&out, "Benchmark%s 1 %.2f loops/bar\n", m[1], ns/unit)
		}
	}
	return out.String(), nil
}

// regressions reads benchstat's CSV, whose sixth column is the change, or "~" if it is not significant.
func regressions(table []byte) error {
	reader := csv.NewReader(bytes.NewReader(table))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	for _, row := range rows {
		if len(row) < 6 || row[0] == "geomean" {
			continue
		}
		if change, _ := strconv.ParseFloat(strings.TrimSuffix(row[5], "%"), 64); change > tolerance {
			err = errors.Join(err, fmt.Errorf("%s is %.0f%% slower than the baseline", row[0], change))
		}
	}
	return err
}
