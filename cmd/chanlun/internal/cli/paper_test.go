package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chanlun-go/chanlun/pkg/broker"
	"github.com/chanlun-go/chanlun/pkg/exact"
	"github.com/chanlun-go/chanlun/pkg/paper"
	"github.com/chanlun-go/chanlun/pkg/spec"
)

// These tests run real processes: TestMain puts the program on the path.

var paperRules = []string{"strategy.enter_long=bottom", "strategy.exit_long=top", "strategy.stop=2%", "account.size=50%"}

// paperScene is a journal, its bars, and a gateway that the test can watch.
type paperScene struct {
	broker.Simulation
	t        *testing.T
	dir, url string
	bars     string

	mu        sync.Mutex
	submitted []string
	onSubmit  func()
	identity  broker.Identity
	surplus   exact.Decimal
}

func newPaperScene(t *testing.T) *paperScene {
	s, err := spec.Preset("lessons", paperRules...)
	bars, synthErr := exec.Command("chanlun", "data", "synth", "--bars", "600", "-o", "-").Output()
	if err != nil || synthErr != nil {
		t.Fatal(err, synthErr)
	}
	p := &paperScene{Simulation: broker.NewSimulator(s), t: t, dir: t.TempDir(), bars: string(bars)}
	p.identity = broker.Identity{Name: broker.SimulatorName, Simulated: true}
	server := httptest.NewServer(broker.Handler(p, ""))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *paperScene) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *paperScene) Identify(context.Context) (who broker.Identity, _ error) {
	p.locked(func() { who = p.identity })
	return who, nil
}

func (p *paperScene) Submit(ctx context.Context, session string, o broker.Order) (broker.Status, error) {
	status, err := p.Simulation.Submit(ctx, session, o)
	p.locked(func() {
		if p.submitted = append(p.submitted, o.ID); p.onSubmit != nil {
			p.onSubmit()
		}
	})
	return status, err
}

func (p *paperScene) Holdings(ctx context.Context, session string) (broker.Holdings, error) {
	held, err := p.Simulation.Holdings(ctx, session)
	p.locked(func() { held.Position = held.Position.Add(p.surplus) })
	return held, err
}

func (p *paperScene) command(args ...string) *exec.Cmd {
	args = append([]string{"paper", "--preset", "lessons", "--lang", "en", "--journal", p.dir}, args...)
	for _, set := range paperRules {
		args = append(args, "--set", set)
	}
	cmd := exec.Command("chanlun", args...)
	cmd.Stdin = strings.NewReader(p.bars)
	return cmd
}

func (p *paperScene) expect(cmd *exec.Cmd, code int, text string) {
	p.t.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), text) {
		p.t.Fatalf("exit %d with %.600q, want %d with %q", cmd.ProcessState.ExitCode(), out[max(0, len(out)-600):], code, text)
	}
}

// finish runs to the end of the bars, and compares the fills with those of an undisturbed journal.
func (p *paperScene) finish(args ...string) {
	p.t.Helper()
	var got, want struct {
		Fills []struct {
			Order, Bar            int
			Quantity, Price, Fees json.Number
		}
	}
	out, err := p.command(append(args, "--json")...).Output()
	calm, calmErr := p.command("--json", "--journal", filepath.Join(p.dir, "calm")).Output()
	if json.Unmarshal(out, &got) != nil || json.Unmarshal(calm, &want) != nil || err != nil || calmErr != nil {
		p.t.Fatalf("%v, %v: %s", err, calmErr, out)
	}
	if !slices.Equal(got.Fills, want.Fills) || len(want.Fills) < 40 {
		p.t.Errorf("got %v, want %v", got.Fills, want.Fills)
	}
}

func TestPaperSurvivesKills(t *testing.T) {
	t.Parallel()
	for _, brokered := range []bool{false, true} {
		p, random, last := newPaperScene(t), rand.New(rand.NewPCG(1, 2)), 0
		var args []string
		if brokered {
			args = []string{"--gateway", p.url}
		}
		lines := strings.SplitAfter(p.bars, "\n")
		for life := 1; life <= 8; life++ {
			cmd := p.command(args...)
			cmd.Stdin = nil
			in, _ := cmd.StdinPipe()
			out, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			kill := func() { _ = cmd.Process.Kill() }
			p.locked(func() { // every other death is between a send and its answer
				if p.onSubmit = nil; life%2 == 0 {
					p.onSubmit = kill
				}
			})
			go func() {
				for _, line := range lines[:life*70] {
					_, _ = in.Write([]byte(line))
				}
			}()
			// The others come a moment after the first output, or by the watchdog if all was done before.
			watchdog, pause := time.AfterFunc(5*time.Second, kill), time.Duration(random.IntN(3000))*time.Microsecond
			for printed := bufio.NewScanner(out); printed.Scan(); {
				var l struct{ Seq int }
				if json.Unmarshal(printed.Bytes(), &l) == nil && l.Seq <= last {
					t.Errorf("line %d was printed again", l.Seq)
				}
				if last = max(last, l.Seq); life%2 == 1 || !brokered {
					time.AfterFunc(pause, kill)
				}
			}
			watchdog.Stop()
			_ = cmd.Wait()
		}
		p.locked(func() { p.onSubmit = nil })
		p.finish(args...)
		p.locked(func() {
			if slices.Sort(p.submitted); len(slices.Compact(slices.Clone(p.submitted))) != len(p.submitted) {
				t.Errorf("an order that had arrived was sent again: %v", p.submitted)
			}
		})
	}
}

func TestASecondProcessIsRefusedUntilTheFirstDies(t *testing.T) {
	t.Parallel()
	p := newPaperScene(t)
	first := p.command()
	first.Stdin = nil
	in, _ := first.StdinPipe()
	out, _ := first.StdoutPipe()
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = first.Process.Kill() }()
	_, _ = in.Write([]byte(p.bars[:2000]))
	bufio.NewScanner(out).Scan()
	p.expect(p.command(), 1, "another process is using the journal")
	p.expect(p.command("status"), 0, "Running.")
	_ = first.Process.Kill()
	_ = first.Wait()
	p.expect(p.command("status"), 0, "Not running.")
	p.finish()
}

func TestAFullDiskStopsTrading(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("it needs ulimit")
	}
	p := newPaperScene(t)
	cmd := p.command("--gateway", p.url)
	limited := exec.Command("sh", append([]string{"-c", `ulimit -f 600 && exec "$@"`, "sh"}, cmd.Args...)...)
	limited.Stdin = cmd.Stdin
	p.expect(limited, 1, "trading has stopped, because it could not be recorded")
	r, err := paper.Read(p.dir)
	if err != nil {
		t.Fatal(err)
	}
	orders, err := r.Orders()
	_ = r.Close()
	p.locked(func() {
		if err != nil || len(p.submitted) == 0 {
			t.Fatalf("%v, after %d orders", err, len(p.submitted))
		}
		for _, id := range p.submitted {
			if !slices.ContainsFunc(orders, func(o paper.Order) bool { return o.ID == id }) {
				t.Errorf("order %s went out unrecorded", id)
			}
		}
	})
	p.finish("--gateway", p.url)
}

func TestAnotherGatewayNeedsTheFlagAndAHaltAPerson(t *testing.T) {
	t.Parallel()
	p := newPaperScene(t)
	p.locked(func() { p.identity.Name, p.surplus = "mine", exact.FromFloat(300) })
	allowed := []string{"--gateway", p.url, "--allow-gateway"}
	p.expect(p.command("--gateway", p.url), 1, "add --allow-gateway")
	p.expect(p.command(allowed...), 1, "trading is halted: the broker holds 300 where the journal expects 0")
	p.expect(p.command(allowed...), 1, "HIGH RISK")
	p.expect(p.command("status"), 0, "Halted")
	p.expect(p.command("resume", "--accept"), 0, "Accepted")
	p.finish(allowed...)
	p.locked(func() { p.identity.Simulated = false })
	p.expect(p.command(allowed...), 1, "may trade real money")
}

func TestPaperTradesTheSpecsBarsWhenNothingIsPipedIn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	outputIn(t, dir, "init")
	last := func(args ...string) string {
		var status struct {
			LastTime string `json:"last_time"`
		}
		if err := json.Unmarshal(outputIn(t, dir, append(args, "--json")...), &status); err != nil {
			t.Fatal(err)
		}
		return status.LastTime
	}
	if first, next := last("paper", "--set", "data.to=2001-06-01"), last("paper", "--set", "data.to=2001-07-02"); first != "2001-06-01" || next != "2001-07-02" {
		t.Errorf("it stopped at %s, and then at %s", first, next)
	}

	// Neither a journal of other bars nor one of a feed is given the spec's.
	outputIn(t, dir, "data", "convert", "data/demo.parquet", "--set", "data.to=2001-06-01", "-o", "other.parquet")
	outputIn(t, dir, "paper", "--journal", "other", "--data", "other.parquet")
	if out, err := programIn(t, dir, "paper", "--journal", "other").CombinedOutput(); err == nil || !strings.Contains(string(out), "name its bars with --data") {
		t.Errorf("%v: %s", err, out)
	}
	fed := programIn(t, dir, "paper", "--journal", "fed")
	fed.Stdin = strings.NewReader(string(outputIn(t, dir, "data", "convert", "other.parquet")))
	if out, err := fed.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got := last("paper", "--journal", "fed"); got != "2001-06-01" {
		t.Errorf("a feed's journal went on to %s", got)
	}
}
