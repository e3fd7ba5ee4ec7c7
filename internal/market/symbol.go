package market

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
)

// Instrument is what a symbol stands for.
type Instrument struct {
	Class    string
	Exchange string // of a Chinese share, fund or index: sh, sz or bj
	// Stock is a company's share, and Index cannot be traded. A Derivative is never paid for in full,
	// so nothing scales it on ex-rights days.
	Stock, Index, Derivative bool
	// Guessed says that the symbol did not settle the class, and the market's commonest was taken.
	Guessed bool
}

// Identify tells what is traded from a market preset and a symbol, or failing that from the name of
// its file. board, if given, settles the class of an A-share.
func Identify(preset, board, symbol, file string) Instrument {
	names := []string{symbol, filepath.Base(file)}
	switch preset {
	case "cn-stock", "cn-etf":
		return chineseInstrument(names, board, preset == "cn-etf")
	case "cn-future":
		for _, name := range names {
			if product := futuresProduct(name); product != "" {
				return Instrument{Class: product, Derivative: true}
			}
		}
		return Instrument{Class: "future", Derivative: true, Guessed: true}
	case "crypto-spot", "crypto-perp":
		return Instrument{Class: preset, Derivative: preset == "crypto-perp"}
	case "us-stock":
		index := strings.HasPrefix(symbol, "^")
		return Instrument{Class: preset, Stock: !index, Index: index}
	}
	// The plain market has no rules to choose, but a report should still know an index from a stock.
	for _, name := range names {
		if exchange, code := chineseCode(name); exchange != "" {
			class := chineseClass(exchange, code)
			return Instrument{Class: "plain", Stock: isBoard(class), Index: class == "index"}
		}
	}
	return Instrument{Class: "plain", Index: strings.HasPrefix(symbol, "^")}
}

func chineseInstrument(names []string, board string, fund bool) Instrument {
	var class, exchange string
	guessed := true
	for _, name := range names {
		stated, code := chineseCode(name)
		found := cmp.Or(stated, usualExchange(code))
		if c := chineseClass(found, code); c != "" && guessed {
			// A bare 000001 is both a Shenzhen bank and the Shanghai index, and 000300 is only an index.
			class, exchange, guessed = c, found, stated == "" && strings.HasPrefix(code, "000")
		}
	}
	switch {
	case board != "" && !strings.HasPrefix(class, board):
		class = board
	case fund && !strings.HasPrefix(class, "etf") && class != "index":
		class = "etf"
	}
	if class == "bse" {
		exchange = "bj"
	}
	class = cmp.Or(class, "main")
	return Instrument{
		Class: class, Exchange: cmp.Or(exchange, "sh"),
		Stock: isBoard(class), Index: class == "index", Guessed: guessed && board == "" && !fund,
	}
}

func isBoard(class string) bool {
	return class == "main" || class == "chinext" || class == "star" || class == "bse"
}

var (
	codePattern = regexp.MustCompile(`(?:^|[^a-z0-9]|([a-z]+)[._#:\- ]?)([0-9]{6})(?:[._\- ]?([a-z]+)|[^0-9]|$)`)
	exchanges   = map[string]string{
		"sh": "sh", "ss": "sh", "sse": "sh", "shse": "sh", "xshg": "sh",
		"sz": "sz", "szse": "sz", "xshe": "sz",
		"bj": "bj", "bse": "bj", "bjse": "bj", "xbei": "bj",
	}
)

// chineseCode finds six digits in a name, and the exchange if it is stated before or after them.
func chineseCode(name string) (exchange, code string) {
	match := codePattern.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return "", ""
	}
	return cmp.Or(exchanges[match[1]], exchanges[match[3]]), match[2]
}

// codeRanges maps the leading digits of a code to its class, the first match first.
var codeRanges = []struct{ exchange, class, prefixes string }{
	{"sz", "main", "000 001 002 003 004"},
	{"sz", "chinext", "30"},
	{"sz", "index", "399"},
	{"sz", "etf", "15 16 18"},
	{"sh", "main", "60"},
	{"sh", "star", "688 689"},
	{"sh", "index", "000 880 881 999"},
	{"sh", "etf-star", "588 589"},
	{"sh", "etf-bond-gold", "511 518"},
	{"sh", "etf-cross-border", "513"},
	{"sh", "etf", "5"},
	{"bj", "index", "899"},
	{"bj", "bse", "43 83 87 92"},
}

func usualExchange(code string) string {
	for _, r := range codeRanges {
		if hasAnyPrefix(code, r.prefixes) {
			return r.exchange
		}
	}
	return ""
}

func chineseClass(exchange, code string) string {
	for _, r := range codeRanges {
		if r.exchange == exchange && hasAnyPrefix(code, r.prefixes) {
			return r.class
		}
	}
	return ""
}

func hasAnyPrefix(code, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(code, prefix) {
			return true
		}
	}
	return false
}

// productPattern matches a word such as rb, rb2410, or the continuous RBL9, RB0 and rb88. It does not
// match a period such as 5m or m5.
var productPattern = regexp.MustCompile(`^([a-z]{1,2}?)(?:l[0-9]|0|88|99|[0-9]{3,4})?$`)

func futuresProduct(name string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '@')+1:])
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		match := productPattern.FindStringSubmatch(word)
		if match == nil {
			continue
		}
		for _, product := range []string{match[1], strings.ToUpper(match[1])} {
			if _, known := tables().instruments[product]; known {
				return product
			}
		}
		return "" // another product, so no later word names one
	}
	return ""
}

// Key returns a form of a symbol that is the same in all its usual spellings.
func Key(symbol string) string {
	if exchange, code := chineseCode(symbol); code != "" {
		if exchange = cmp.Or(exchange, usualExchange(code)); exchange != "" {
			return exchange + code
		}
	}
	return strings.ToLower(symbol)
}
