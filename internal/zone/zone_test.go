package zone

import (
	"math/rand/v2"
	"testing"
	"time"
)

func load(t *testing.T, name string) *Table {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return New(location)
}

func TestTableAgreesWithTheTimePackage(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"UTC", "Asia/Shanghai", "America/New_York", "Australia/Lord_Howe", "Africa/Casablanca"} {
		z := load(t, name)
		for range 20_000 {
			at := rng.Int64N(220*365*Day) - 50*365*Day
			local := time.UnixMilli(at).In(z.Location())
			_, seconds := local.Zone()
			wall := z.Wall(at)
			if wall != at+int64(seconds)*1000 || Weekday(FloorDiv(wall, Day)) != local.Weekday() {
				t.Fatalf("%s: wall time at %v is %v", name, local, time.UnixMilli(wall).UTC())
			}
			if back := z.Instant(wall); back > at || z.Wall(back) != wall {
				t.Fatalf("%s: %v comes back as %v", name, local, time.UnixMilli(back))
			}
		}
	}
}

func TestInstantAtClockChanges(t *testing.T) {
	z := load(t, "America/New_York")
	spring, autumn := DayOf(2026, time.March, 8)*Day, DayOf(2026, time.November, 1)*Day
	if got := z.Instant(spring+150*Minute) - spring; got != 7*Hour {
		t.Errorf("the skipped 02:30 is %d minutes into the UTC day, want 420", got/Minute)
	}
	if got := z.Instant(autumn+90*Minute) - autumn; got != 330*Minute {
		t.Errorf("the repeated 01:30 is %d minutes into the UTC day, want 330", got/Minute)
	}
}
