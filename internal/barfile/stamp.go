package barfile

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
)

// stampKind is how a time was written.
type stampKind uint8

const (
	notAStamp   stampKind = iota
	ruinedStamp           // a number rounded by a spreadsheet
	openOrder             // a date whose day and month could be either way round
	wallStamp             // the kinds from here on are times
	serialStamp           // a spreadsheet's count of days, on the wall clock
	epochStamp
	offsetStamp
)

// stamp is one time as read.
type stamp struct {
	ms     int64 // on the wall clock or in Unix time, by kind
	offset int32 // seconds east of UTC, for an offsetStamp
	kind   stampKind
}

func (s stamp) ok() bool   { return s.kind >= wallStamp }
func (s stamp) wall() bool { return s.kind == wallStamp || s.kind == serialStamp }

// stampFormat is what has to be known about a file to read its times.
type stampFormat struct {
	order       string // of a date that does not start with a four-digit year: dmy, mdy or ymd
	pattern     string // stated, for strftime
	unit        int64  // stated, in nanoseconds, for epochs
	clockDigits int    // the full width of a time of day without colons: 4, 6 or 9
	exponents   bool   // numbers in exponent form carry all their digits
	from1904    bool   // serial dates count from 1904
	fileDay     int64  // the date in the file's name, or 0
	clocksOnly  bool   // the cells are times of that day
}

var (
	epochUnits    = map[string]int64{"unix": 1e9, "unix-ms": 1e6, "unix-us": 1e3, "unix-ns": 1}
	patternTokens = strings.NewReplacer("YYYY", "%Y", "yyyy", "%Y", "YY", "%y", "yy", "%y", "MMM", "%b", "MM", "%m",
		"DD", "%d", "dd", "%d", "HH", "%H", "hh", "%H", "mm", "%M", "ss", "%S", "SS", "%S")
)

// newStampFormat reads data.date_format.
func newStampFormat(stated string) (f stampFormat, err error) {
	switch word := strings.ToLower(stated); word {
	case "", "dmy", "mdy", "ymd":
		return stampFormat{order: word}, nil
	case "day-first", "dd/mm/yyyy", "d/m/y":
		return stampFormat{order: "dmy"}, nil
	case "month-first", "mm/dd/yyyy", "m/d/y":
		return stampFormat{order: "mdy"}, nil
	}
	if f.unit = epochUnits[stated]; f.unit != 0 {
		return f, nil
	}
	if f.pattern = stated; !strings.Contains(stated, "%") {
		f.pattern = patternTokens.Replace(stated)
		if !strings.Contains(f.pattern, "%m") && !strings.Contains(f.pattern, "%b") { // mm was the month
			f.pattern = strings.Replace(f.pattern, "%M", "%m", 1)
		}
	}
	probe := time.Date(2021, 11, 23, 0, 0, 0, 0, time.UTC)
	if back, err := strftime.Parse(f.pattern, strftime.Format(f.pattern, probe)); err != nil || !back.Equal(probe) {
		return f, setting.Invalid("data.date_format",
			"%q is not a date format; write dmy, mdy, ymd, unix, unix-ms, unix-us, unix-ns, or a pattern such as %%d/%%m/%%Y %%H:%%M", stated)
	}
	return f, nil
}

// Times outside these years are taken for something else.
var earliest, latest = zone.DayOf(1800, 1, 1) * zone.Day, zone.DayOf(2262, 1, 1) * zone.Day

// parse reads a date, or a date with a time of day.
func (f *stampFormat) parse(cell []byte) (s stamp) {
	if f.clocksOnly {
		if ms, ok := f.parseClock(cell); ok {
			s = stamp{ms: f.fileDay + ms, kind: wallStamp}
		}
	} else if f.pattern != "" {
		s = f.parsePattern(cell)
	} else if s = f.parseNumeric(cell); s.kind == notAStamp {
		s = f.parseWords(cell)
	}
	if s.ok() && (s.ms < earliest || s.ms >= latest) {
		return stamp{}
	}
	return s
}

func (f *stampFormat) parsePattern(cell []byte) stamp {
	t, err := strftime.Parse(f.pattern, string(cell))
	if err != nil {
		return stamp{}
	}
	if !strings.Contains(f.pattern, "%z") {
		return stamp{ms: t.UnixMilli(), kind: wallStamp}
	}
	_, offset := t.Zone()
	return stamp{t.UnixMilli(), int32(offset), offsetStamp}
}

// parseNumeric reads a time that is one number: 20240102, an epoch or a spreadsheet's serial.
func (f *stampFormat) parseNumeric(cell []byte) stamp {
	if f.unit != 0 {
		value, ok := parseNumber(cell, false)
		if ms := value * float64(f.unit) / 1e6; ok && math.Abs(ms) < 1e15 {
			return stamp{ms: int64(math.Round(ms)), kind: epochStamp}
		}
		return stamp{}
	}
	n := leadingDigits(cell)
	fraction := 0.0
	if rest := cell[n:]; len(rest) > 0 {
		if rest[0] == '-' || rest[0] == '/' || n == 0 {
			return stamp{}
		}
		if rest[0] != '.' && rest[0] != ',' || 1+leadingDigits(rest[1:]) < len(rest) {
			return f.parseDressedNumber(cell)
		}
		fraction, _ = scanNumber(rest, 0, rest[0])
	}
	if s := compactStamp(cell[:n]); s.ok() && fraction == 0 {
		return s
	}
	switch whole := atoi(cell[:min(n, 18)]); {
	case n == 5 && whole < 80000:
		return f.serial(float64(whole) + fraction)
	case n == 9 || n == 10:
		return stamp{ms: whole*1000 + int64(math.Round(fraction*1000)), kind: epochStamp}
	case n >= 12 && n <= 19 && n%3 != 2: // milli-, micro- or nanoseconds, from 1973 on
		return stamp{ms: atoi(cell[:n-(n-12)/3*3]), kind: epochStamp}
	}
	return stamp{}
}

// parseDressedNumber reads a number with an exponent or thousands marks.
func (f *stampFormat) parseDressedNumber(cell []byte) stamp {
	exponent := bytes.IndexAny(cell, "eE")
	value, ok := parseNumber(cell, exponent > 1 && cell[1] == ',' || bytes.Count(cell, []byte(".")) > 1)
	switch {
	case ok && exponent < 0 && value < 1e7: // too short to be told from a volume
		return stamp{}
	case !ok || value < 1e4 || value > 1e19:
		return stamp{}
	case exponent >= 0 && exponent <= len("1.70027") && value > 1e6 && !f.exponents:
		return stamp{kind: ruinedStamp}
	}
	return f.parseNumeric(strconv.AppendFloat(nil, value, 'f', -1, 64))
}

// serial reads a spreadsheet's date. Such dates drift by a few milliseconds, and more once saved as
// text, so they are rounded to the second.
func (f *stampFormat) serial(days float64) stamp {
	if days -= 25569; f.from1904 {
		days += 1462
	}
	return stamp{ms: int64(math.Round(days*86400)) * 1000, kind: serialStamp}
}

// compactStamp reads digits such as 20240102, 202401020935, 20240102093500 or 20240102093500000.
func compactStamp(digits []byte) stamp {
	n := len(digits)
	if n != 8 && n != 12 && n != 14 && n != 17 {
		return stamp{}
	}
	year := atoi(digits[:4])
	day, dateOK := civilDay(year, atoi(digits[4:6]), atoi(digits[6:8]))
	ms, clockOK := compactClock(atoi(digits[8:]), max(4, n-8))
	if !dateOK || !clockOK || year < 1850 || year > 2199 {
		return stamp{}
	}
	return stamp{ms: day*zone.Day + ms, kind: wallStamp}
}

// compactClock reads HHMM, HHMMSS or HHMMSSmmm, by its full width.
func compactClock(value int64, digits int) (ms int64, ok bool) {
	switch digits {
	case 4:
		value *= 100_000
	case 6:
		value *= 1000
	}
	return timeOfDay(value/1e7, value/1e5%100, value/1000%100, value%1000)
}

// clockWidth returns the full width of a compact clock that has lost its leading zeros.
func clockWidth(digits int) int {
	switch {
	case digits <= 4:
		return 4
	case digits <= 6:
		return 6
	}
	return 9
}

func timeOfDay(hour, minute, second, milli int64) (ms int64, ok bool) {
	ms = hour*zone.Hour + minute*zone.Minute + second*1000 + milli
	return ms, hour <= 24 && minute < 60 && second < 60 && ms <= zone.Day
}

var daysBeforeMonth = [...]int64{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// civilDay returns a date in days from 1970-01-01, several times faster than time.Date.
func civilDay(year, month, day int64) (days int64, ok bool) {
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	before, length := daysBeforeMonth[month-1], daysBeforeMonth[month]-daysBeforeMonth[month-1]
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		if month == 2 {
			length++
		} else if month > 2 {
			before++
		}
	}
	y := year - 1
	return y*365 + y/4 - y/100 + y/400 - 719162 + before + day - 1, day <= length
}

// parseClock reads a time of day in a column of its own.
func (f *stampFormat) parseClock(cell []byte) (ms int64, ok bool) {
	n := leadingDigits(cell)
	if rest := cell[n:]; n > 0 && n <= 9 && (len(rest) == 0 || string(rest) == ".0") {
		width := f.clockDigits
		if width == 0 {
			width = clockWidth(n)
		}
		return compactClock(atoi(cell[:n]), width)
	}
	if bytes.IndexByte(cell, ':') < 0 { // a spreadsheet's share of a day
		share, ok := parseNumber(cell, bytes.IndexByte(cell, ',') >= 0)
		if ok && share >= 0 && share < 1 {
			return int64(math.Round(share*86400)) * 1000, true
		}
	}
	var w stampWords
	if !w.scan(cell) || !w.hasClock || w.count > 0 || w.hasOffset {
		return 0, false
	}
	return w.timeOfDay()
}

// fault explains why a cell did not give a time.
func (s stamp) fault(cell []byte) msg.Text {
	switch s.kind {
	case ruinedStamp:
		return msg.New("the time %q was rounded by a spreadsheet and cannot be recovered; export the file again, and do not save it from a spreadsheet", shown(cell, 40))
	case openOrder:
		return msg.New("the date %q may have its day or its month first, and nothing settles it; set data.date_format to dmy, mdy or ymd", shown(cell, 40))
	}
	return msg.New("%q is not a time like the others; correct it, or state how times are written in data.date_format", shown(cell, 40))
}

// ParseTime reads a time that a person typed. wall is true if it states no zone.
func ParseTime(text string) (ms int64, wall, ok bool) {
	var f stampFormat
	s := f.parse([]byte(strings.TrimSpace(text)))
	return s.ms, s.wall(), s.ok() && s.kind != serialStamp
}
