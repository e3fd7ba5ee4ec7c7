package market

import (
	"regexp"
	"strings"
)

// This file tells what a symbol stands for from its form alone.

var (
	contractCode    = regexp.MustCompile(`(?i)(?:^|[^0-9a-z])(?:[a-z]{1,2}(?:\d{3,4}|l[89]|0)|shfe?|c?zce|dce|cffex|cfx|ine|gfex)(?:$|[^0-9a-z])`)
	listedCode      = regexp.MustCompile(`(?:^|[^0-9A-Za-z])\d{6}(?:$|[^0-9A-Za-z])`)
	sixDigits       = regexp.MustCompile(`^\d{6}$`)
	futuresExchange = regexp.MustCompile(`(?i)(^|[^a-z])(cffex|shfe|dce|czce|gfex|ccfx|xsge|xdce|xzce)($|[^a-z])`)
	futuresContract = regexp.MustCompile(`(?i)^[a-z]{1,2}(\d{3,4}|l[89]|88|99)(\.[a-z]+)?$`)
	coinPair        = regexp.MustCompile(`(?i)^([a-z0-9]{2,10}[-_/]?(usdt|usdc|busd)|(btc|eth|xbt)[-_/]?usd)($|[^a-z])`)
	usTicker        = regexp.MustCompile(`(?i)^([a-z]{1,5}\.us|us\.[a-z]{1,5}|(nasdaq|nyse)[_:.][a-z.]{1,6})$`)
	usLetters       = regexp.MustCompile(`^[A-Z]{1,5}$`)
	currencyPair    = regexp.MustCompile(`(?i)^(eur|gbp|usd|aud|nzd|xau)[-_/]?(usd|jpy|cny|cnh|cad|chf|gbp)$`)
	hongKongCode    = regexp.MustCompile(`(?i)^(\d{4,5}\.hk|hk[._]?\d{5})$`)
)

// Presets returns the presets that can trade a symbol, the likeliest first, or nil if its form does not tell.
func Presets(symbol string) []string {
	switch {
	case IsStockCode(symbol), sixDigits.MatchString(symbol) && Key(symbol) != symbol:
		return []string{"cn-stock", "cn-etf"}
	case futuresExchange.MatchString(symbol), futuresContract.MatchString(symbol) && knownProduct(symbol) != "":
		return []string{"cn-future"}
	case coinPair.MatchString(symbol):
		return []string{"crypto-spot", "crypto-perp"}
	case usTicker.MatchString(symbol):
		return []string{"us-stock"}
	case hongKongCode.MatchString(symbol), currencyPair.MatchString(symbol):
		return []string{"plain"}
	}
	return nil
}

// knownProduct returns the Chinese futures product in a symbol, in lower case, or "".
func knownProduct(symbol string) string {
	if _, known := ProductHours(symbol); !known {
		return ""
	}
	return Product(symbol)
}

// SameTerms reports whether a file's symbol, which is of the market home, trades on the terms of the stated one.
func SameTerms(own, stated, home string) bool {
	switch home {
	case "cn-stock":
		_, code := Split(stated)
		isLabel := code == "" && Presets(stated) == nil && !usLetters.MatchString(stated)
		return isLabel || SameSymbol(own, stated) || !IsStockCode(stated) && Key(own) == Key(stated)
	case "cn-future":
		return knownProduct(own) == "" || knownProduct(own) == Product(stated)
	}
	homes := Presets(stated)
	return homes == nil || homes[0] == home
}

// IsStockCode reports whether a symbol is a Chinese code with its exchange, which no file is named by chance.
func IsStockCode(symbol string) bool {
	exchange, _ := Split(symbol)
	return exchange != ""
}

// KindOf returns the kind of a Chinese security or future, or "" if the symbol is neither.
func KindOf(symbol string) Kind {
	switch {
	case IsStockCode(symbol) || listedCode.MatchString(symbol):
		return chineseInstrument([]string{symbol}, "", false).Kind
	case contractCode.MatchString(symbol):
		return Future
	}
	return ""
}

// IsTicker tells a symbol from a mere name, such as that of bars.csv.
func IsTicker(symbol string) bool {
	if IsStockCode(symbol) {
		return true
	}
	_, isProduct := ProductHours(symbol)
	return KindOf(symbol) != "" || isProduct && len(symbol) > 1 ||
		symbol == strings.ToUpper(symbol) && symbol != strings.ToLower(symbol) || len(symbol) >= 4 && strings.Trim(symbol, "0123456789") == ""
}

var (
	specialName    = regexp.MustCompile(`^(XD|XR|DR)?[NCSG]?\*?[SP]T`)
	unreformedName = regexp.MustCompile(`^(XD|XR|DR)?S\P{Latin}`)
)

// IsST reports whether a stock that had a name on a day traded under the limits of special treatment.
// From 2007-01-08 so did one whose share reform was pending, which an S marks.
func IsST(name string, day int32) bool {
	const narrowedForS = 13521
	if !strings.ContainsAny(name, "SP") { // as with most, which the patterns would be slow to tell
		return false
	}
	return specialName.MatchString(name) || day >= narrowedForS && unreformedName.MatchString(name)
}
