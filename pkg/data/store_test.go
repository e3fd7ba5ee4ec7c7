package data

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/zone"
	"github.com/chanlun-go/chanlun/pkg/data/internal/download"
	"github.com/chanlun-go/chanlun/pkg/market"
)

var ofStocks = Options{Market: "cn-stock"}

// folderOf writes files, given as a name and then its content.
func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		name := filepath.Join(dir, file[0])
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// synthMarket writes synthetic stocks from late 2021 on. A longer market begins with a shorter one.
func synthMarket(t *testing.T, symbols, bars int) string {
	t.Helper()
	dir := t.TempDir()
	for i := range symbols {
		symbol := fmt.Sprintf("sh6000%02d", i)
		s, err := Synth(SynthOptions{Bars: 800, Seed: uint64(i + 1), Period: Day, Market: "cn-stock", Symbol: symbol, Start: "2021-12-01", Price: 20})
		if err == nil {
			err = WriteFile(filepath.Join(dir, symbol+".csv"), s.Slice(0, bars))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustImport(t *testing.T, into string, o Options, paths ...string) *Imported {
	t.Helper()
	result, err := Import(t.Context(), ImportInput{Paths: paths, Into: into, Options: o})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustOpenAll(t *testing.T, path string, o Options) []*Series {
	t.Helper()
	source, err := Open(path, o)
	if err != nil {
		t.Fatal(err)
	}
	all, err := source.All()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// sameMarket compares all that a backtest can see, but for where the bars came from.
func sameMarket(t *testing.T, store, folder string, o Options) {
	t.Helper()
	describe := func(path string) (all []string) {
		for _, s := range mustOpenAll(t, path, o) {
			calendar, _ := s.Calendar.MarshalBinary()
			info := s.Info
			info.File, info.Calendar, info.Location, info.Adjustment = "", nil, nil, ""
			text, _ := json.Marshal(info)
			var found []string
			for _, f := range s.Findings {
				found = append(found, fmt.Sprint(f.Kind, f.Severity, f.Count, f.Time, msg.Chinese.Of(f.Detail)))
			}
			all = append(all, fmt.Sprint(string(text), s.Location, found, s.Columns, string(calendar)))
		}
		return all
	}
	got, want := describe(store), describe(folder)
	if len(got) != len(want) {
		t.Fatalf("the store has %d symbols, and the folder %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("the store gives\n%.1500s\nand the folder\n%.1500s", got[i], want[i])
		}
	}
}

// contentOf returns every file below a folder.
func contentOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// rowsForOthers counts the rows as pandas would, with no thought of the manifest, and fails if one is there twice.
func rowsForOthers(t *testing.T, store string) int {
	t.Helper()
	type row struct {
		Symbol string `parquet:"symbol"`
		Time   int64  `parquet:"time,timestamp(millisecond:local)"`
	}
	seen := map[row]bool{}
	files, _ := filepath.Glob(filepath.Join(store, "bars", "1d", "*"))
	for _, file := range files {
		rows, err := parquet.ReadFile[row](file)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range rows {
			if seen[r] {
				t.Fatalf("%v is there twice", r)
			}
			seen[r] = true
		}
	}
	return len(seen)
}

func TestAStoreGivesItsFolderAndTopsUpOneFile(t *testing.T) {
	store, early, late := filepath.Join(t.TempDir(), "new", "store"), synthMarket(t, 40, 600), synthMarket(t, 40, 601)
	if r := mustImport(t, store, Options{}, early); r.Symbols != 40 || r.BarsAdded != 24000 || len(r.Failed) > 0 {
		t.Fatalf("%+v", r)
	}
	sameMarket(t, store, early, ofStocks)
	sameMarket(t, store, early, Options{})
	sameMarket(t, store, early, Options{Market: "cn-stock", Symbol: "600007.SH", To: "2023-06-30"})
	before := contentOf(t, store)
	if r := mustImport(t, store, Options{}, early, early); r.BarsAdded != 0 || !maps.Equal(before, contentOf(t, store)) {
		t.Errorf("a second import changed the store: %+v", r)
	}
	open, _ := Open(store, ofStocks)

	if r := mustImport(t, store, ofStocks, late); r.BarsAdded != 40 || r.BarsCorrected != 0 || r.StoredBars != 24040 || rowsForOthers(t, store) != 24040 {
		t.Errorf("%+v", r)
	}
	var changed []string
	for name, text := range contentOf(t, store) {
		if before[name] != text {
			changed = append(changed, name)
		}
	}
	if slices.Sort(changed); fmt.Sprint(changed) != "[bars/1d/2024.parquet chanlun-store.json series.parquet]" {
		t.Errorf("a top-up wrote %v", changed)
	}
	sameMarket(t, store, late, ofStocks)
	if s, err := open.Series("sh600039"); err != nil || s.Len() != 600 {
		t.Errorf("a Source that was open saw the change: %v", err)
	}
	if mustImport(t, store, Options{}, early); rowsForOthers(t, store) != 24040 {
		t.Error("older files took bars away")
	}
	other := t.TempDir()
	mustImport(t, other, Options{}, store)
	sameMarket(t, other, late, ofStocks)
}

const (
	plainHead = "date,open,high,low,close,volume\n"
	firstWeek = "2024-03-04,10,11,9,10,100\n2024-03-05,10,11,9,10.1,100\n2024-03-06,10,11,9,10.2,100\n2024-03-07,10,11,9,10.3,100\n2024-03-08,10,11,9,10.4,100\n"
)

func TestAStoreKeepsWhatFilesSay(t *testing.T) {
	for name, c := range map[string]struct {
		file, text string
		o          Options
	}{
		"a repair":           {"sh600000.csv", plainHead + firstWeek + "2024-03-11,10,9.5,9,10.4,100\n", ofStocks},
		"no volume":          {"abc.csv", "date,open,high,low,close\n2024-03-04,1,2,1,2\n2024-03-05,1,2,1,2\n", Options{}},
		"lots and pre_close": {"x.csv", "ts_code,trade_date,open,high,low,close,pre_close,vol,amount\n000001.SZ,20240305,9,9.2,9,9.1,9,10.5,9.55\n000001.SZ,20240304,10,10,10,10,,20,20\n", ofStocks},
		"flags":              {"sz000001.csv", "date,open,high,low,close,volume,isST\n2023-12-29,1,2,1,2,5,1\n2024-01-02,1,2,1,2,5,0\n", ofStocks},
		"minutes":            {"sh600000.csv", plainHead + "2024-02-29 14:55,10,11,9,10,100\n2024-02-29 15:00,10,11,9,10,100\n2024-03-01 09:35,10,11,9,10,100\n", ofStocks},
		"instants":           {"BTCUSDT.csv", plainHead + "2024-02-29T23:00:00Z,10,11,9,10,1.5\n2024-03-01T00:00:00Z,10,11,9,10,0.25\n", Options{Market: "crypto-spot"}},
		"China in UTC":       {"sh600000.csv", plainHead + "2024-03-04T16:00:00Z,10,11,9,10,100\n2024-03-05T16:00:00Z,10,11,9,10,100\n", ofStocks},
		"a night":            {"rb2410.csv", plainHead + "2024-03-01 14:55,10,11,9,10,1\n2024-03-01 15:00,10,11,9,10,1\n2024-03-01 21:05,10,11,9,10,1\n2024-03-04 09:05,10,11,9,10,1\n", Options{Market: "cn-future"}},
	} {
		t.Run(name, func(t *testing.T) {
			folder, store := folderOf(t, c.file, c.text), t.TempDir()
			mustImport(t, store, Options{}, folder)
			sameMarket(t, store, folder, c.o)
		})
	}
}

func TestCorrectionsAreMadeAndReported(t *testing.T) {
	store := t.TempDir()
	actions := func(rows string) Options {
		return Options{Actions: filepath.Join(folderOf(t, "a.csv", "symbol,date,dividend\n"+rows), "a.csv")}
	}
	mustImport(t, store, actions("600000,2024-03-05,0.1\n600000,2024-03-07,0.2\n600000,2024-03-08,0.1\n"), folderOf(t, "sh600000.csv", plainHead+firstWeek, "sh600001.csv", plainHead+firstWeek))
	r := mustImport(t, store, actions("600000,2024-03-05,0.1\n600000,2024-03-08,0.3\n"),
		folderOf(t, "600000.SH.csv", "date,open,high,low,close,volume,amount\n2024-03-06,10,11,9,10.25,100,1000\n2024-03-07,10,11,9,10.3,100,1000\n"))
	want := "[{sh600000 1d 2024-03-06 close 10.2 10.25} {sh600000  2024-03-07 dividend 0.2 0} {sh600000  2024-03-08 dividend 0.1 0.3}]"
	if got := fmt.Sprint(r.Corrections); got != want || r.BarsAdded != 0 || r.BarsCorrected != 1 || r.ActionsCorrected != 2 {
		t.Errorf("got %+v, want %s", r, want)
	}
	all := mustOpenAll(t, store, ofStocks)
	if got := fmt.Sprint(all[0].Close, all[0].Amount, all[0].Dividend, all[1].Amount == nil); got != "[10 10.1 10.25 10.3 10.4] [NaN NaN 1000 1000 NaN] [0 0.1 0 0 0.3] true" {
		t.Error(got)
	}
}

func TestBarsThatWouldSpoilASeriesAreLeftOut(t *testing.T) {
	withPreClose := "date,open,high,low,close,volume,pre_close\n2024-03-01,10,11,9,10,100,10\n"
	for want, c := range map[string]struct {
		first, second string
		o             Options
	}{
		"5 of 5 closes are far": {plainHead + firstWeek, plainHead + strings.ReplaceAll(firstWeek, ",10,11,9,10", ",20,21,19,20"), Options{}},
		"only some of its bars": {withPreClose, plainHead + firstWeek, Options{}},
		"prices are adjusted":   {plainHead + firstWeek, plainHead + firstWeek, Options{Adjusted: ForwardAdjusted}},
		"stamped at their":      {plainHead + "2024-03-04 09:35,1,1,1,1,1\n2024-03-04 09:40,1,1,1,1,1\n", plainHead + "2024-03-05 09:30,1,1,1,1,1\n2024-03-05 09:35,1,1,1,1,1\n", Options{Label: LabelOpen}},
	} {
		store := t.TempDir()
		mustImport(t, store, Options{}, folderOf(t, "sh600000.csv", c.first))
		before := contentOf(t, store)
		_, err := Import(t.Context(), ImportInput{Paths: []string{folderOf(t, "sh600000.csv", c.second)}, Into: store, Options: c.o})
		if err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(before, contentOf(t, store)) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
	r := mustImport(t, t.TempDir(), Options{}, folderOf(t, "sh600000.csv", plainHead+firstWeek, "sh600001.csv", "no bars here\n"))
	if r.BarsAdded != 5 || len(r.Failed) != 1 || filepath.Base(r.Failed[0].File) != "sh600001.csv" {
		t.Errorf("%+v", r)
	}
}

// A stock at 20 splits in two on the 6th and again on the 8th. Each export is pinned to its last day.
func TestForwardAdjustedExportsAreStoredRaw(t *testing.T) {
	const head = "date,open,high,low,close,volume,factor\n"
	store, o := t.TempDir(), Options{Adjusted: ForwardAdjusted}
	mustImport(t, store, o, folderOf(t, "sh600000.csv", head+"2024-03-04,10,10,10,10,200,0.5\n2024-03-05,10,10,10,10,200,0.5\n2024-03-06,10,10,10,10,200,1\n"))
	if _, err := Import(t.Context(), ImportInput{Paths: []string{folderOf(t, "sh600000.csv", head+"2024-03-08,5,5,5,5,400,1\n")}, Into: store, Options: o}); err == nil {
		t.Error("a split could be lost between two exports")
	}
	r := mustImport(t, store, o, folderOf(t, "sh600000.csv", head+"2024-03-06,5,5,5,5,400,0.5\n2024-03-07,5,5,5,5,400,0.5\n2024-03-08,5,5,5,5,400,1\n"))
	o.Market = "cn-stock"
	s := mustOpenAll(t, store, o)[0]
	if got := fmt.Sprint(s.Close, s.Volume, s.Factor, r.BarsCorrected); got != "[20 20 10 10 5] [100 100 200 200 400] [1 1 2 2 4] 0" {
		t.Error(got)
	}
}

func TestMinutesTakeTheExRightsDaysOfTheirDays(t *testing.T) {
	store := t.TempDir()
	mustImport(t, store, Options{},
		folderOf(t, "sh600000.csv", "date,open,high,low,close,volume,pre_close,isST\n2024-03-04,20,20,20,20,100,20,0\n2024-03-05,10,10,10,10,100,10,1\n"),
		folderOf(t, "sh600000.csv", plainHead+"2024-03-04 14:55,20,20,20,20,1\n2024-03-04 15:00,20,20,20,20,1\n2024-03-05 09:35,10,10,10,10,1\n"))
	if s := mustOpenAll(t, store, ofStocks)[0]; s.Period != Day {
		t.Errorf("got %v", s.Period)
	}
	s := mustOpenAll(t, store, Options{Market: "cn-stock", Levels: []Period{30 * Minute, Day}})[0]
	if got := fmt.Sprint(s.Period, s.Factor, s.ST); got != "5m [1 1 2] [false false true]" {
		t.Error(got)
	}
}

func TestEveryPeriodAndTableOfATongDaXinFolderIsStored(t *testing.T) {
	record := func(values ...any) string {
		var out bytes.Buffer
		for _, v := range values {
			_ = binary.Write(&out, binary.LittleEndian, v)
		}
		return out.String()
	}
	daily := func(date, cents uint32) string {
		return record(date, [4]uint32{cents, cents, cents, cents}, float32(cents), uint32(100), uint32(0))
	}
	minute := func(at uint16) string {
		return record(uint16(20*2048+304), at, [5]float32{20, 20, 20, 20, 2000}, uint32(100), uint32(0))
	}
	folder := folderOf(t, "vipdoc/sh/lday/sh600000.day", daily(20240304, 2000)+daily(20240305, 1000),
		"vipdoc/sh/lday/sh000001.day", daily(20240304, 300000)+daily(20240305, 300000), "vipdoc/sh/fzline/sh600000.lc5", minute(575)+minute(580),
		"gbbq.csv", "market,code,datetime,category,hongli_panqianliutong,peigujia_qianzongguben,songgu_qianzongguben,peigu_houzongguben\n1,600000,20240305,1,0,0,10,0\n")
	store := t.TempDir()
	if r := mustImport(t, store, Options{}, folder); r.BarsAdded != 6 || r.Symbols != 2 {
		t.Fatalf("%+v", r)
	}
	sameMarket(t, store, folder, ofStocks)
	sameMarket(t, store, folder, Options{Market: "cn-stock", Levels: []Period{5 * Minute}})
	if all := mustOpenAll(t, store, ofStocks); len(all) != 1 || all[0].Factor[1] != 2 {
		t.Errorf("got %v", all)
	}
	for _, path := range []string{folder, store} {
		list, err := List(t.Context(), path, Options{})
		if want := "&{[{sh000001 index  1d 2024-03-04 2024-03-05 2} {sh600000 stock  1d 2024-03-04 2024-03-05 2}] [1d 5m] []}"; err != nil || strings.ReplaceAll(fmt.Sprint(list), "上证指数", "") != want {
			t.Errorf("got %v, %v", list, err)
		}
	}
}

func TestAStoreGivesARealMarket(t *testing.T) {
	folder := filepath.Join(os.Getenv("CHANLUN_MARKET"), "tdx", "vipdoc", "*", "lday", "*00?.day")
	if files, _ := filepath.Glob(folder); len(files) == 0 {
		t.Skip("$CHANLUN_MARKET holds no market")
	}
	store := t.TempDir()
	mustImport(t, store, Options{}, folder)
	sameMarket(t, store, folder, ofStocks)
}

func TestWhatIsNotTheStoresIsLeftAlone(t *testing.T) {
	source := folderOf(t, "sh600000.csv", plainHead+firstWeek)
	spoilt := func(name string, spoil func(string) string) string {
		store := t.TempDir()
		mustImport(t, store, Options{}, folderOf(t, "sh600000.csv", plainHead+"2023-12-29,10,11,9,10,100\n"))
		if err := os.WriteFile(filepath.Join(store, name), []byte(spoil(contentOf(t, store)[name])), 0o666); err != nil {
			t.Fatal(err)
		}
		return store
	}
	for want, into := range map[string]string{
		"is not a store":    folderOf(t, "notes.txt", "mine"),
		"is within":         source,
		"of format 2":       folderOf(t, manifestName, `{"format": 2, "files": "of another shape"}`),
		"store.json cannot": folderOf(t, manifestName, `{"for`),
		"is in the way":     spoilt("bars/1d/2024.parquet", func(string) string { return "mine" }),
		"as chanlun wrote":  spoilt("bars/1d/2023.parquet", func(text string) string { return text + "edited" }),
	} {
		before := contentOf(t, into)
		_, err := Import(t.Context(), ImportInput{Paths: []string{source}, Into: into})
		if err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(before, contentOf(t, into)) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
}

func TestADamagedFileGivesAnErrorOrTheSameBars(t *testing.T) {
	store := t.TempDir()
	mustImport(t, store, Options{}, folderOf(t, "sh600000.csv", plainHead+firstWeek))
	const name = "bars/1d/2024.parquet"
	sound, refused := contentOf(t, store)[name], 0
	for at := range len(sound) {
		text := []byte(sound)
		text[at] ^= 1 << (at % 8)
		if err := os.WriteFile(filepath.Join(store, name), text, 0o666); err != nil {
			t.Fatal(err)
		}
		if s, err := Load(store, Options{}); err != nil {
			refused++
		} else if got := fmt.Sprint(s.Close, s.Volume, s.FormatTime(s.Time[4])); got != "[10 10.1 10.2 10.3 10.4] [100 100 100 100 100]2024-03-08" {
			t.Errorf("byte %d: got %s", at, got)
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

// The child imports, and is killed by its parent at one of the steps that it announces.
func TestAKilledImportLosesAndDoublesNothing(t *testing.T) {
	if job := filepath.SplitList(os.Getenv("CHANLUN_TEST_IMPORT")); len(job) == 3 {
		var mu sync.Mutex
		left, _ := strconv.Atoi(job[0])
		atStep = func() {
			mu.Lock()
			defer mu.Unlock()
			if left--; left < 0 {
				fmt.Print("!")
				time.Sleep(time.Hour)
			}
		}
		if _, err := Import(t.Context(), ImportInput{Paths: job[1:2], Into: job[2], Progress: func(done, _ int64) {
			if done == 2 {
				atStep()
			}
		}}); err != nil {
			t.Fatal(err)
		}
		return
	}
	early, late := synthMarket(t, 3, 100), synthMarket(t, 4, 400)
	for _, had := range []int{0, 300} {
		outcomes := map[int]bool{}
		for step, killed := 0, true; killed; step++ {
			store := t.TempDir()
			if had > 0 {
				mustImport(t, store, Options{}, early)
			}
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), "CHANLUN_TEST_IMPORT="+strings.Join([]string{strconv.Itoa(step), late, store}, string(filepath.ListSeparator)))
			out, _ := child.StdoutPipe()
			if err := child.Start(); err != nil {
				t.Fatal(err)
			}
			var said [1]byte
			_, _ = out.Read(said[:])
			if killed = said[0] == '!'; killed {
				_ = child.Process.Kill()
			}
			_ = child.Wait()

			has := 0
			if IsStore(store) {
				for _, s := range mustOpenAll(t, store, Options{}) {
					has += s.Len()
				}
			}
			if outcomes[has] = true; has != had && has != 1600 || rowsForOthers(t, store) < had {
				t.Fatalf("killed at step %d, the store has %d bars", step, has)
			}
			if r := mustImport(t, store, Options{}, late); r.BarsAdded != 1600-has || rowsForOthers(t, store) != 1600 || len(contentOf(t, store)) != 11 {
				t.Fatalf("after step %d: %+v, with the files %v", step, r, slices.Sorted(maps.Keys(contentOf(t, store))))
			}
			sameMarket(t, store, late, ofStocks)
		}
		if len(outcomes) != 2 {
			t.Errorf("the kills left only %v", outcomes)
		}
	}
}

func TestImportsAtOnceTakeTurnsAndACancelledOneAddsNothing(t *testing.T) {
	store, folder := t.TempDir(), synthMarket(t, 5, 300)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Import(ctx, ImportInput{Paths: []string{folder}, Into: store, Progress: func(int64, int64) { cancel() }}); err == nil || IsStore(store) {
		t.Fatalf("got %v", err)
	}
	added := make(chan int)
	for range 3 {
		go func() {
			r, err := Import(t.Context(), ImportInput{Paths: []string{folder}, Into: store})
			if err != nil {
				t.Error(err)
				r = &Imported{}
			}
			added <- r.BarsAdded
		}()
	}
	if total := <-added + <-added + <-added; total != 1500 || rowsForOthers(t, store) != 1500 {
		t.Errorf("added %d", total)
	}
}

func TestMembersBecomeSpells(t *testing.T) {
	f := &Facts{Members: map[string][]Member{}}
	f.setMembers("i", 10, []string{"a", "b"})
	f.setMembers("i", 20, []string{"a", "c"})
	f.setMembers("i", 15, []string{"a", "b"}) // a top-up goes over old ground
	f.setMembers("i", 20, []string{"a", "c"})
	f.setMembers("i", 30, []string{"a", "b"})
	if got, want := f.Members["i"], []Member{{"a", 10, market.Never}, {"b", 10, 19}, {"c", 20, 29}, {"b", 30, market.Never}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOlderTableOfActionsTakesNothingAway(t *testing.T) {
	c := &storeChange{facts: &Facts{Actions: actionsClaim{}.table()}, result: newImported("")}
	table := func(through int32, days ...int32) Actions {
		t := Actions{BySymbol: map[string][]Action{}, From: 1, Through: through}
		for _, day := range days {
			t.BySymbol["sh600000"] = append(t.BySymbol["sh600000"], Action{Day: day, Dividend: 1})
		}
		return t
	}
	for _, fresh := range []Actions{table(20, 10, 25), table(40, 10, 26, 35), table(20, 10, 25)} { // the 25th was put off a day
		c.addActions(fresh)
	}
	if got, want := fmt.Sprint(c.facts.Actions), fmt.Sprint(table(40, 10, 26, 35)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The server is a synthetic Tushare for a free account. Its stock splits in two on 2024-03-06.
func TestDownloadFillsResumesAndTopsUp(t *testing.T) {
	const token = "made-up-token"
	var (
		mu         sync.Mutex
		asked      []string
		refuse     = "20240307"
		lateVolume = 10.0
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			API    string `json:"api_name"`
			Params map[string]string
		}
		_ = json.NewDecoder(r.Body).Decode(&call)
		mu.Lock()
		defer mu.Unlock()
		day, price := call.Params["trade_date"], 20
		if day >= "20240306" {
			price = 10
		}
		if call.API != "daily" || day == refuse {
			fmt.Fprint(w, `{"code":40203,"msg":"抱歉，您每天最多访问该接口1次","data":null}`)
			return
		}
		asked = append(asked, day[4:])
		fmt.Fprintf(w, `{"code":0,"data":{"has_more":false,"fields":["ts_code","trade_date","open","high","low","close","pre_close","vol","amount"],
			"items":[["600000.SH",%q,%[2]d,%[2]d,%[2]d,%[2]d,%[2]d,%v,%[2]d]]}}`, day, price, map[bool]float64{true: lateVolume, false: 10}[day == "20240308"])
	}))
	defer server.Close()
	defer func() { now = time.Now }()
	store := t.TempDir()
	mustImport(t, store, Options{}, folderOf(t, "600000.SH.csv", plainHead+"2024-03-04,20,20,20,20,1000\n"))
	run := func(day int) (*Imported, error) {
		now = func() time.Time { return zone.Date(zone.DayOf(2024, time.March, day)).Add(12 * time.Hour) }
		return Download(t.Context(), DownloadInput{Into: store, Service: Tushare, Address: server.URL, Token: token, From: time.Date(2024, 3, 6, 0, 0, 0, 0, time.UTC)})
	}
	if _, err := run(8); err == nil || rowsForOthers(t, store) != 1 {
		t.Fatalf("a download that was stopped gave %v", err)
	}
	for name, text := range contentOf(t, store) {
		if strings.Contains(text, token) {
			t.Errorf("%s holds the token", name)
		}
	}
	refuse = ""
	r, err := run(8)
	if err != nil || r.BarsAdded != 4 || len(r.Skipped) != 4 || fmt.Sprint(asked) != "[0304 0305 0306 0307 0308]" {
		t.Fatalf("%+v, %v, after asking for %v", r, err, asked)
	}
	asked, refuse, lateVolume = nil, "20240311", 10.05
	if _, err := run(11); err == nil {
		t.Fatal("the limit was not reported")
	}
	refuse = "" // the next day finishes that download, and makes its own
	if r, err = run(12); err != nil || r.BarsAdded != 2 || fmt.Sprint(r.Corrections) != "[{600000.SH 1d 2024-03-08 volume 1000 1005}]" {
		t.Fatalf("%+v, %v", r, err)
	}
	s := mustOpenAll(t, store, ofStocks)[0]
	if got := fmt.Sprint(s.Factor, s.Amount[0], len(contentOf(t, store))); got != "[1 1 2 2 2 2 2] 20000 10" {
		t.Error(got)
	}
}

// A file's pre_close that never steps may be a mere copy of the close. A service's is the exchange's.
func TestADownloadedStockMayGoYearsWithoutADividend(t *testing.T) {
	store := t.TempDir()
	w, err := lockStore(t.Context(), store, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer w.unlock()
	service := download.Service{Fetch: func(_ context.Context, r download.Request) (*download.Result, error) {
		var bars []download.Bar
		for day := zone.DayOf(2019, time.January, 1); len(bars) < 1000; day++ {
			if zone.Weekday(day)%6 != 0 {
				bars = append(bars, download.Bar{Time: day * zone.Day, Open: 10, High: 10, Low: 10, Close: 10, Volume: 100, Amount: 1000, PreClose: 10, ST: 1})
			}
		}
		return &download.Result{
			Through: 19000, Securities: []download.Security{{Symbol: "sh600001", Name: "退市甲", Listed: 10000, Delisted: 19300}},
			Rolls: []download.Roll{{Index: "sh000300", From: 18000, Symbols: []string{"sh600001"}}, {Index: "sh000300", From: 18002, Symbols: []string{"sh600002"}}},
		}, r.Bars("sh600001", bars)
	}}
	if _, err := w.update(t.Context(), DownloadInput{Into: store, Period: Day}, service, download.Request{}, newImported(store)); err != nil {
		t.Fatal(err)
	}
	const members = "members/sh000300.csv"
	if got := contentOf(t, store)[members]; !strings.HasSuffix(strings.ReplaceAll(got, "\r", ""), "sh600001,2019-04-14,2019-04-15\nsh600002,2019-04-16,\n") {
		t.Errorf("got %q", got)
	}
	if err := os.WriteFile(filepath.Join(store, members), []byte("edited"), 0o666); err != nil {
		t.Fatal(err)
	}
	copied := t.TempDir()
	mustImport(t, copied, Options{}, store)
	for _, path := range []string{store, copied} {
		if s := mustOpenAll(t, path, ofStocks)[0]; s.Factor == nil || !s.HasST || !s.ST[999] || s.Name != "退市甲" || s.Delisted != 19300 {
			t.Errorf("got %+v, %v", s.Info, s.Findings)
		}
	}
}
