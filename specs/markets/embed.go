// Package markets embeds the dated tables of market rules. docs/markets.md describes their columns.
package markets

import "embed"

// Tables holds one CSV file for each kind of rule.
//
//go:embed *.csv
var Tables embed.FS
