package barfile

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chanlun-go/chanlun/internal/msg"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

func isDigit(c byte) bool { return c-'0' < 10 }

// scanNumber reads a plain decimal at b[i:] and returns where it ends, which is i if there is none.
// A whole number below 2^53 divided by a power of ten is correctly rounded, so it equals what
// strconv gives.
func scanNumber(b []byte, i int, mark byte) (value float64, end int) {
	start := i
	if i < len(b) && b[i] == '-' {
		i++
	}
	first := i
	var mantissa uint64
	for ; uint(i) < uint(len(b)) && isDigit(b[i]); i++ {
		mantissa = mantissa*10 + uint64(b[i]-'0')
	}
	digits, decimals := i-first, 0
	if uint(i) < uint(len(b)) && b[i] == mark {
		point := i
		for i++; uint(i) < uint(len(b)) && isDigit(b[i]); i++ {
			mantissa = mantissa*10 + uint64(b[i]-'0')
		}
		decimals = i - point - 1
	}
	if digits += decimals; digits == 0 || digits > 19 || mantissa > 1<<53 {
		if value, err := strconv.ParseFloat(string(b[start:i]), 64); err == nil {
			return value, i
		}
		return 0, start
	}
	value = float64(int64(mantissa)) / powersOfTen[decimals]
	if first > start {
		value = 0 - value // never a negative zero
	}
	return value, i
}

// isMissing reports whether a cell is one of the ways to write that there is no value.
func isMissing(cell []byte) bool {
	if len(cell) == 0 {
		return true
	}
	if len(cell) > 8 || isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(string(cell)) {
	case "-", "--", "---", "—", "——", "–", "nan", "-nan", "nat", "na", "n/a", "n.a.", "<na>", "null", "none", "nil", `\n`, "无",
		"#n/a", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!":
		return true
	}
	return false
}

var multiples = []struct {
	suffix   string
	exponent int
}{{"万亿", 12}, {"亿", 8}, {"億", 8}, {"百万", 6}, {"万", 4}, {"萬", 4}, {"千", 3}, {"K", 3}, {"k", 3}, {"M", 6}, {"B", 9}, {"T", 12}}

// bareNumber strips a currency sign, a unit and a multiple such as K or 万 from a cell.
func bareNumber(cell []byte) (digits []byte, exponent int) {
	cell = bytes.TrimRight(bytes.TrimLeft(cell, "$¥€£+ "), "元股手€ ")
	for _, m := range multiples {
		if rest, found := bytes.CutSuffix(cell, []byte(m.suffix)); found {
			return bytes.TrimSpace(rest), m.exponent
		}
	}
	return cell, 0
}

// parseNumber reads a cell as people and spreadsheets write numbers. A missing value is NaN.
// Thousands marks count only in their proper places, so that 12,5 is never read as 125.
func parseNumber(cell []byte, comma bool) (float64, bool) {
	mark, grouping := '.', ','
	if comma {
		mark, grouping = ',', '.'
	}
	if value, end := scanNumber(cell, 0, byte(mark)); end == len(cell) && end > 0 {
		return value, true
	}
	if isMissing(cell) {
		return math.NaN(), true
	}
	cell, exponent := bareNumber(cell)
	var buffer [48]byte
	plain := buffer[:0]
	run, grouped, whole := 0, false, true // digits since the last mark; inside the whole part
	for i := 0; i < len(cell); {
		r, size := utf8.DecodeRune(cell[i:])
		i += size
		switch {
		case '0' <= r && r <= '9':
			plain, run = append(plain, byte(r)), run+1
		case r == grouping || strings.ContainsRune(" '’\u00a0\u202f\u2009", r):
			if !whole || run == 0 || run > 3 || grouped && run != 3 || !grouped && plain[len(plain)-run] == '0' {
				return 0, false
			}
			run, grouped = 0, true
		case r == mark || r == 'e' || r == 'E':
			if whole && grouped && run != 3 {
				return 0, false
			}
			if whole = false; r == mark {
				r = '.'
			}
			plain = append(plain, byte(r))
		case r == '-' || r == '−':
			plain = append(plain, '-')
		case r == '+':
			plain = append(plain, '+')
		default:
			return 0, false
		}
	}
	if exponent != 0 {
		plain = strconv.AppendInt(append(plain, 'e'), int64(exponent), 10)
	}
	value, err := strconv.ParseFloat(string(plain), 64)
	return value, err == nil && (!whole || !grouped || run == 3)
}

// isNumber reports whether a cell holds a number under either decimal mark.
func isNumber(cell []byte) bool {
	value, ok := parseNumber(cell, false)
	if !ok {
		value, ok = parseNumber(cell, true)
	}
	return ok && !math.IsNaN(value)
}

// parseFlag reads a cell of the flag f as 1 or 0, or NaN if it is missing.
func parseFlag(cell []byte, f Field) (float64, bool) {
	if value, ok := parseNumber(cell, bytes.IndexByte(cell, ',') >= 0); ok {
		if value == -1 && (f == Suspended || f == trading) { // QMT and Wind mark a day of trading so
			return Flag(f == trading), true
		}
		return value, value == 0 || value == 1 || math.IsNaN(value)
	}
	word := strings.ToLower(string(cell))
	halted := strings.Contains(word, "停牌")
	switch {
	case word == "true" || word == "t" || word == "yes" || word == "y" || word == "是":
		return 1, true
	case word == "false" || word == "f" || word == "no" || word == "n" || word == "否":
		return 0, true
	case f != Suspended && f != trading || !halted && !strings.Contains(word, "交易") && word != "正常" && word != "复牌":
		return 0, false
	case halted == (f == Suspended):
		return 1, true
	}
	return 0, true
}

// fromFloat32 returns the shortest decimal that a float32 stands for: 2.785, not 2.7850000858.
func fromFloat32(x float32) float64 {
	value := float64(x)
	for _, scale := range powersOfTen[:13] {
		if short := math.Round(value*scale) / scale; float32(short) == x {
			return short
		}
	}
	return value
}

// markEvidence gathers what numbers show about the decimal mark.
type markEvidence struct {
	point, comma int    // cells that can be read with that mark alone
	either       []byte // the first cell that reads differently with each
	bothMarks    bool   // such cells occur with a point and with a comma
	ungrouped    bool   // a number of a thousand or more has no thousands mark
}

func (e *markEvidence) add(cell []byte) {
	withPoint, pointOK := parseNumber(cell, false)
	withComma, commaOK := parseNumber(cell, true)
	switch {
	case pointOK && !commaOK:
		e.point++
	case commaOK && !pointOK:
		e.comma++
	case !pointOK || math.IsNaN(withPoint):
	case withPoint == withComma:
		digits, _ := bareNumber(cell)
		e.ungrouped = e.ungrouped || len(digits) > 3 && leadingDigits(digits) == len(digits)
	case e.either == nil:
		e.either = bytes.Clone(cell)
	case bytes.ContainsRune(cell, ',') != bytes.ContainsRune(e.either, ','):
		e.bothMarks = true
	}
}

// settled reports whether enough cells agree that one slip of the hand cannot outvote them.
func (e *markEvidence) settled() bool { return e.point+e.comma >= 12 }

// decide returns whether the mark is a comma. Where no cell proves it, the separator may: a file
// with semicolons is from where commas are decimal, and one with commas is not.
func (e *markEvidence) decide(separator byte) (comma bool, err error) {
	if e.point+e.comma > 0 || e.either == nil {
		return e.comma > e.point, nil
	}
	switch commas := bytes.ContainsRune(e.either, ','); {
	case e.bothMarks:
	case !commas && (separator != ';' || e.ungrouped), commas && separator == ',' && !e.ungrouped:
		return false, nil
	case commas && separator == ';' && e.ungrouped:
		return true, nil
	}
	return false, msg.Errorf("%q may have a decimal mark or a thousands mark, and no other number settles it; set data.decimal to point or comma", e.either)
}

func leadingDigits(b []byte) (n int) {
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return n
}

// atoi reads a run of at most 18 digits.
func atoi(digits []byte) (n int64) {
	for _, c := range digits {
		n = n*10 + int64(c-'0')
	}
	return n
}
