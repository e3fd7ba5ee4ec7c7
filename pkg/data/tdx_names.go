package data

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/width"

	"github.com/chanlun-go/chanlun/internal/literal"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// nameTable is one of TongDaXin's lists of names, and the day up to which it holds.
type nameTable[T any] struct {
	byKey map[string]T
	day   int32
}

// formerName is a name, and the first day on which the security no longer had it.
type formerName struct {
	name string
	end  int32
}

// tdxNames is all that a folder says of names. A table that is absent or unreadable is empty.
type tdxNames struct {
	former  nameTable[[]formerName]
	present map[string]nameTable[string] // by exchange, and still in GBK, since most are of no use
	dead    map[string]string
}

var (
	formerNames  tabular.FileCache[nameTable[[]formerName]]
	presentNames [3]tabular.FileCache[nameTable[string]]
	deadNames    tabular.FileCache[map[string]string]
)

func (f *tdxFolder) names() tdxNames {
	n := tdxNames{present: map[string]nameTable[string]{}}
	n.former, _ = loadTable(f, &formerNames, f.find(tdxTables+"profile.dat"), readFormerNames)
	n.dead, _ = loadTable(f, &deadNames, f.find(tdxTables+"pttab.dat"), readDeadNames)
	for i, exchange := range [...]string{"sh", "sz", "bj"} {
		for _, file := range [...]string{exchange + "m.tnf", exchange + "s.tnf"} { // an upgrade leaves the older one behind
			if t, _ := loadTable(f, &presentNames[i], f.find(tdxTables+file), readPresentNames); t.day > n.present[exchange].day {
				n.present[exchange] = t
			}
		}
	}
	return n
}

// of returns the names of a symbol, or nil. Each table holds only up to its own day, so a stretch that none
// of them reaches has the name "". The market's bars run to the day end.
func (n tdxNames) of(key string, end int32) (names market.Dated[string]) {
	const grace = 30 // days for which a table still counts as current: few stocks are renamed in them
	add := func(from int32, name string) {
		if len(names) == 0 && name != "" || len(names) > 0 && names[len(names)-1].Rule != name {
			names = append(names, market.Since[string]{From: from, Rule: name})
		}
	}
	since := market.Always
	for _, former := range n.former.byKey[key] {
		add(since, former.name)
		since = former.end
	}
	exchange, code := market.Split(key)
	list := n.present[exchange]
	name, on := tdxName([]byte(list.byKey[code])), list.day
	if last, dead := n.dead[key]; dead && (name == "" || on < since) {
		name, on = last, max(n.former.day, since)
	}
	switch {
	case name == "" || on < since:
		add(since, "")
		return names
	case n.former.day+grace < on: // it may have had others in between
		add(since, "")
		add(on, name)
	default:
		add(since, name)
	}
	if known := max(on, n.former.day) + grace; known < end {
		add(known, "")
	}
	return names
}

// readFormerNames reads profile.dat: records of 64 bytes, with the market at 0, the code at 1, the name at 8
// and the day on which it stopped at 17.
func readFormerNames(_ string, content []byte) (t nameTable[[]formerName], _ error) {
	t.byKey = map[string][]formerName{}
	for record := range slices.Chunk(content, 64) {
		if len(record) < 64 {
			break
		}
		if day := tdxDay(record[17:]); day != 0 && literal.LeadingDigits(record[1:7]) == 6 {
			key := tdxExchanges[strconv.Itoa(int(record[0]))] + string(record[1:7])
			t.byKey[key], t.day = append(t.byKey[key], formerName{tdxName(record[8:17]), day}), max(t.day, day)
		}
	}
	for _, names := range t.byKey {
		slices.SortStableFunc(names, func(a, b formerName) int { return cmp.Compare(a.end, b.end) })
	}
	return t, nil
}

// readPresentNames reads a .tnf, by code: a header of 50 bytes with its date at 42, then records that start
// with the code. Their length, and the padding before the name, have grown from one release to the next.
func readPresentNames(_ string, content []byte) (t nameTable[string], _ error) {
	const header, shortest, longest = 50, 250, 512
	if len(content) < header+shortest {
		return t, nil
	}
	t.byKey, t.day = map[string]string{}, tdxDay(content[42:])
	records := content[header:]
	for size := shortest; size <= longest; size++ {
		if len(records)%size != 0 || literal.LeadingDigits(records[len(records)-size:]) != 6 || literal.LeadingDigits(records[size%len(records):]) != 6 {
			continue
		}
		for record := range slices.Chunk(records, size) {
			t.byKey[string(record[:6])] = string(bytes.Trim(record[23:63], "\x00"))
		}
		break
	}
	return t, nil
}

// readDeadNames reads pttab.dat: lines of market, code and last name.
func readDeadNames(_ string, content []byte) (map[string]string, error) {
	names := map[string]string{}
	for line := range bytes.Lines(content) {
		if cells := bytes.Split(line, []byte(",")); len(cells) >= 3 {
			names[tdxExchanges[string(cells[0])]+string(cells[1])] = tdxName(cells[2])
		}
	}
	return names, nil
}

// tdxDay reads a word that holds yyyymmdd, and returns 0 if it is no date.
func tdxDay(b []byte) int32 {
	word := int64(binary.LittleEndian.Uint32(b))
	day, ok := literal.CivilDay(word/10000, word/100%100, word%100)
	if !ok || word < 19900101 || word > 21000101 {
		return 0
	}
	return int32(day)
}

// tdxName reads GBK up to a zero byte. Its field may have cut the last character in half.
func tdxName(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	name, _ := simplifiedchinese.GBK.NewDecoder().Bytes(b) // it replaces what it cannot read
	return strings.Map(func(r rune) rune {
		if r == utf8.RuneError || unicode.IsSpace(r) || unicode.IsControl(r) {
			return -1
		}
		return cmp.Or(width.LookupRune(r).Folded(), r)
	}, string(name))
}
