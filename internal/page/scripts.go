package page

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed web/*.js web/page.css web/chart.css web/page.html
var web embed.FS

var (
	importLine = regexp.MustCompile(`(?m)^import \{.*\} from "\./(.+)";\n`)
	exportWord = regexp.MustCompile(`(?m)^export `)
)

// script returns the modules in web/ as one, each after those that it imports. A file has no way
// to import from itself, so they share one scope, and their top-level names must differ.
var script = sync.OnceValue(func() string {
	var joined strings.Builder
	seen := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		text := asset(name)
		for _, imported := range importLine.FindAllStringSubmatch(text, -1) {
			add(imported[1])
		}
		joined.WriteString(exportWord.ReplaceAllString(importLine.ReplaceAllString(text, ""), ""))
	}
	add("main.js")
	return joined.String()
})

// asset returns an embedded file. A checkout with Windows line ends must give the same page.
func asset(name string) string {
	text, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err) // the names are in the source
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
