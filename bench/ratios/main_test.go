package main

import "testing"

func TestRatiosAreToTheFastestCalibration(t *testing.T) {
	got, err := ratios("BenchmarkCalibration 9 1 ns/op 5.0 ns/bar\nBenchmarkCalibration 9 1 ns/op 4.0 ns/bar\nBenchmarkPush 3 1 ns/op 50 ns/bar\n")
	if want := "BenchmarkPush 1 12.50 loops/bar\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyALargeSignificantSlowdownFails(t *testing.T) {
	err := regressions([]byte(",loops/bar,CI,loops/bar,CI,vs base,P\nA,1,0%,2,0%,~,p=0.3\nB,1,0%,1.1,0%,+10.00%,p=0\nC,1,0%,1.5,0%,+50.00%,p=0\ngeomean,1,,1.5,,+50%,\n"))
	if err == nil || err.Error() != "C is 50% slower than the baseline" {
		t.Errorf("got %v", err)
	}
}
