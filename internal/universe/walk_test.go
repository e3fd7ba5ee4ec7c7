package universe

import (
	"slices"
	"testing"

	"github.com/chanlun-go/chanlun/pkg/data"
)

func TestAVipdocTreeGivesOnePeriod(t *testing.T) {
	files := []string{"v/cw/gpcw.dat", "v/sh/fzline/sh600000.lc5", "v/sh/lday/sh600000.day", "v/sh/minline/sh600000.lc1", "v/sz/lday/sz000001.day"}
	for _, c := range []struct {
		levels []data.Period
		want   []string
	}{
		{nil, []string{files[2], files[4]}},
		{[]data.Period{data.Day, data.Week}, []string{files[2], files[4]}},
		{[]data.Period{30 * data.Minute, data.Day}, files[1:2]},
		{[]data.Period{3 * data.Minute}, files[3:4]},
	} {
		if got := onePeriod(files, c.levels); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.levels, got, c.want)
		}
	}
}
