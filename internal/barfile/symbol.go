package barfile

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	extensions = strings.Fields(".gz .zip .zst .bz2 .csv .tsv .txt .dat .json .jsonl .ndjson .xlsx .xlsm .xls .parquet .pq .arrow .arrows .ipc .feather .day .lc1 .lc5 .5 .01")
	stockCode  = regexp.MustCompile(`(?i)(?:^|[^0-9a-z])((sh|sz|bj)[#._]?(\d{6})|(\d{6})[._](sh|sz|bj|ss|xshg|xshe|sse|szse))(?:$|[^0-9a-z])`)
	// A period or a date follows the symbol in a file's name, perhaps with more after it.
	nameTail  = regexp.MustCompile(`(?i)(?:[-_ .](?:\d{1,3}(?:s|m|min|h|d|w|mo)|[mhd]\d{1,2}|daily|day|trades|aggtrades|ticks?|(?:19|20)\d\d(?:-?\d\d){0,2}))+([-_ .].*)?$`)
	bareCode  = regexp.MustCompile(`^[-_ .](\d{6})$`)
	exchanges = map[string]string{"ss": "sh", "xshg": "sh", "sse": "sh", "xshe": "sz", "szse": "sz"}
)

// SymbolFromName returns the symbol in a file's name: sh600000 from sh600000_1d_raw.csv, BTCUSDT
// from BTCUSDT-1m-2024-01.zip.
func SymbolFromName(name string) string {
	stem := path.Base(filepath.ToSlash(name))
	for ext := path.Ext(stem); ext != stem && slices.Contains(extensions, strings.ToLower(ext)); ext = path.Ext(stem) {
		stem = strings.TrimSuffix(stem, ext)
	}
	if match := stockCode.FindStringSubmatch(stem); match != nil {
		if match[2] != "" {
			return match[2] + match[3]
		}
		return match[4] + "." + match[5]
	}
	if _, code, found := strings.Cut(stem, "#"); found && code != "" { // TongDaXin puts a market's number first
		stem = code
	}
	tail := nameTail.FindStringSubmatch(stem)
	if tail == nil || tail[0] == stem {
		return stem
	}
	head, rest := strings.TrimSuffix(stem, tail[0]), tail[1]
	if code := bareCode.FindStringSubmatch(rest); code != nil {
		return code[1]
	}
	if rest != "" && head == strings.ToLower(head) && !strings.ContainsAny(head, "0123456789") {
		return stem // as in prices_1d_aapl, where the head may be the same for every symbol
	}
	return head
}

// SameSymbol reports whether two spellings can name one symbol, as sh.600000, 600000.SH and 600000 do.
func SameSymbol(a, b string) bool {
	codeA, exchangeA := splitSymbol(a)
	codeB, exchangeB := splitSymbol(b)
	return codeA == codeB && (exchangeA == exchangeB || exchangeA == "" || exchangeB == "")
}

func splitSymbol(symbol string) (code, exchange string) {
	symbol = strings.ToLower(symbol)
	match := stockCode.FindStringSubmatch(symbol)
	if match == nil {
		return strings.TrimLeft(strings.Join(words(symbol), ""), "0"), ""
	}
	exchange = match[2] + match[5]
	return strings.TrimLeft(match[3]+match[4], "0"), cmp.Or(exchanges[exchange], exchange)
}
