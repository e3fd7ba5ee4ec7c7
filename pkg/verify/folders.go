package verify

import (
	"path/filepath"
	"slices"
	"strings"
)

// hideFolders takes the folders of the spec's absolute paths out of a report. They often hold the name of
// a person or a firm, and mean nothing to whoever is sent the report.
func hideFolders(r *Report) {
	var folders []string
	for _, rule := range r.Rules {
		for _, path := range []string{rule.File, rule.Value} {
			if dir := filepath.Dir(path); filepath.IsAbs(path) && dir != filepath.Dir(dir) {
				folders = append(folders, path[:strings.LastIndex(path, filepath.Base(path))])
			}
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) }) // a folder before its parent
	var pairs []string
	for _, folder := range folders {
		pairs = append(pairs, folder, "…/")
	}
	hide := strings.NewReplacer(pairs...).Replace
	r.Rules = slices.Clone(r.Rules)
	for i := range r.Rules {
		r.Rules[i].File, r.Rules[i].Value = hide(r.Rules[i].File), hide(r.Rules[i].Value)
	}
	for _, findings := range [][]Finding{r.Facts, r.Assumptions, r.Risks} {
		for i := range findings {
			findings[i].Text = hide(findings[i].Text)
		}
	}
}
