package market

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/chanlun-go/chanlun/internal/literal"
)

var (
	codePattern = regexp.MustCompile(`(?:^|[^a-z0-9]|([a-z]+)[._#:\- ]?)([0-9]{6})(?:[._\- ]?([a-z]+)|[^0-9]|$)`)
	exchanges   = map[string]string{
		"sh": "sh", "ss": "sh", "sse": "sh", "shse": "sh", "xshg": "sh",
		"sz": "sz", "szse": "sz", "xshe": "sz",
		"bj": "bj", "bse": "bj", "bjse": "bj", "xbei": "bj",
	}
)

// Split finds the six digits of a Chinese security in a name, and its exchange (sh, sz or bj) if that
// is stated before or after them. Digits with an exchange win over earlier ones, which may be a date.
func Split(name string) (exchange, code string) {
	if isPlainCode(name) {
		return name[:2], name[2:]
	}
	for rest := strings.ToLower(name); ; {
		at := codePattern.FindStringSubmatchIndex(rest)
		if at == nil {
			return "", code
		}
		digits, after := rest[at[4]:at[5]], rest[at[5]:]
		if at[2] >= 0 {
			exchange = exchanges[rest[at[2]:at[3]]]
		}
		// In 202401_sh600000 the exchange belongs to the digits that follow it.
		if exchange == "" && at[6] >= 0 && (at[7] == len(rest) || !unicode.IsDigit(rune(rest[at[7]]))) {
			exchange = exchanges[rest[at[6]:at[7]]]
		}
		if exchange != "" {
			return exchange, digits
		}
		if rest = after; code == "" {
			code = digits
		}
	}
}

// isPlainCode reports whether a name is spelt as sh600000 is. A market has thousands, which need no pattern.
func isPlainCode(name string) bool {
	return len(name) == 8 && (name[:2] == "sh" || name[:2] == "sz" || name[:2] == "bj") && literal.LeadingDigits([]byte(name[2:])) == 6
}

// codeRange is one prefix of a row of codes.csv.
type codeRange struct {
	exchange, class, prefix string
	bare                    bool
}

// classify returns a code's exchange and class. With no exchange stated it takes the usual one, and
// returns nothing for digits that may be no code at all.
func classify(stated, code string) (exchange, class string) {
	if code == "" {
		return "", ""
	}
	codes := tables().codes[code[0]-'0']
	for i := range codes {
		if r := &codes[i]; (r.exchange == stated || stated == "" && r.bare) && strings.HasPrefix(code, r.prefix) {
			return r.exchange, r.class
		}
	}
	if stated == "" {
		return "", ""
	}
	return stated, "other"
}

// Key returns a form of a symbol that is the same in all its usual spellings.
func Key(symbol string) string {
	if isPlainCode(symbol) {
		return symbol
	}
	exchange, code := Split(symbol)
	if exchange == "" {
		exchange, _ = classify("", code)
	}
	if exchange == "" {
		return strings.ToLower(symbol)
	}
	return exchange + code
}

// SameSymbol reports whether two spellings can name one symbol, as sh.600000, 600000.SH and 600000 do.
func SameSymbol(a, b string) bool {
	codeA, exchangeA := spelling(a)
	codeB, exchangeB := spelling(b)
	return codeA == codeB && (exchangeA == exchangeB || exchangeA == "" || exchangeB == "")
}

// SymbolCode returns what all the spellings that [SameSymbol] joins have in common, as a key for a map.
func SymbolCode(symbol string) string {
	code, _ := spelling(symbol)
	return code
}

// Find returns a symbol's entry in a table that is keyed by [Key], where either may have lost its
// exchange or its leading zeros. A bare code is the usual exchange's, so 000001 is never the index.
func Find[T any](table map[string]T, symbol string) (entry T, found bool) {
	key := Key(symbol)
	if entry, found = table[key]; found {
		return entry, true
	}
	if exchange, code := Split(key); exchange != "" {
		if Key(code) == key {
			entry, found = table[strings.TrimLeft(code, "0")]
		}
		return entry, found
	}
	if len(key) < 6 && strings.Trim(key, "0123456789") == "" {
		if entry, found = table[Key(strings.Repeat("0", 6-len(key))+key)]; found {
			return entry, true
		}
	}
	for _, other := range slices.Sorted(maps.Keys(table)) {
		if !IsStockCode(other) && SameSymbol(other, key) {
			return table[other], true
		}
	}
	return entry, false
}

// spelling drops punctuation, and the leading zeros that a spreadsheet would.
func spelling(symbol string) (code, exchange string) {
	if exchange, code = Split(symbol); code == "" && hongKongCode.MatchString(symbol) {
		exchange, code = "hk", strings.Trim(symbol, "hkHK._")
	} else if exchange == "" {
		code = strings.Join(strings.FieldsFunc(strings.ToLower(symbol), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	}
	return strings.TrimLeft(code, "0"), exchange
}

// productPattern matches a word such as rb, rb2410, or the continuous RBL9, RB0 and rb88. It does not
// match a period such as 5m, m5 or m15.
var productPattern = regexp.MustCompile(`^(?:([a-z])(?:l[1-9]|0[0-9]?|88|99|[0-9]{3,})?|([a-z]{2})(?:l[0-9]|[0-9]*))$`)

// Product returns, in lower case, the futures product in a name such as cu2510, SHFE.rb.HOT or SRL9.
// It may be one that no table knows.
func Product(name string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '@')+1:])
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if match := productPattern.FindStringSubmatch(word); match != nil {
			return match[1] + match[2]
		}
	}
	return ""
}
