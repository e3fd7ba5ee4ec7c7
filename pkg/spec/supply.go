package spec

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/pkg/backtest"
	"github.com/chanlun-go/chanlun/pkg/data"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// This file finds what a strategy reads beyond its own prices.

// Supply is [Spec.Source] for a setup. It returns the market with the columns that setup.Inputs names, and
// adds the other symbols to setup.References. If asked is true, the strategy is a Go one, which is shown the
// first symbol to learn its plan, and may read every file of data.others.
func (s *Spec) Supply(given *data.Source, setup *backtest.Setup, asked bool) (source *data.Source, err error) {
	defer func() { err = s.Locate(err) }()
	reading := *s
	reading.Data.Extra = setup.Inputs.Columns() // standard input cannot be read again for them
	if source, err = reading.Source(given); err != nil || !asked && setup.Inputs == nil {
		return source, err
	}
	first := firstOf(source)
	if first == nil { // the job meets the fault itself
		return source, nil
	}
	u := &supplier{Spec: s, source: source, setup: setup, own: &first.Info}
	if asked {
		if err := u.referToFiles(); err != nil {
			return nil, err
		}
		around := backtest.Surround(context.Background(), setup.References, backtest.Members{})
		setup.Inputs = slices.Concat(setup.Inputs, backtest.InputsOf(setup.Strategy(around.Around(first))))
	}
	for _, step := range []func() error{u.addColumns, u.addSymbols, u.check} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return u.source, nil
}

func firstOf(source *data.Source) (first *data.Series) {
	_ = source.Any(func(s *data.Series) error {
		first = s
		return nil
	})
	return first
}

type supplier struct {
	*Spec
	source *data.Source
	setup  *backtest.Setup
	own    *data.Info
	tables *data.Tables
}

// referToFiles adds each file of data.others that holds one symbol, under that symbol.
func (u *supplier) referToFiles() error {
	for _, path := range u.Data.Others {
		source, err := data.Open(path, data.Options{})
		if err != nil {
			return &setting.Error{Key: "data.others", Cause: err}
		}
		if symbols := source.Symbols(); len(symbols) == 1 {
			if err := u.refer(symbols[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *supplier) addColumns() (err error) {
	names := u.setup.Inputs.Columns()
	if names == nil {
		return nil
	}
	if u.tables, err = data.ReadTables(u.Data.Tables, names); err != nil {
		return &setting.Error{Key: "data.tables", Cause: err}
	}
	u.source, err = u.source.WithColumns(names, u.tables)
	return err
}

func (u *supplier) addSymbols() error {
	for _, name := range withOwnIndices(u.setup.Inputs.Symbols(), u.source) {
		if err := u.refer(name); err != nil {
			return err
		}
	}
	return nil
}

// refer loads a symbol, in place of any that was loaded under its name before its columns were known.
func (u *supplier) refer(name string) error {
	other, foreign, err := u.find(name)
	if err == nil {
		other, err = u.tables.Join(other)
	}
	if err != nil {
		return err
	}
	ref := backtest.Reference{Role: backtest.Read(name), Series: other, Apart: foreign}
	u.setup.References = append(slices.DeleteFunc(slices.Clone(u.setup.References), func(r backtest.Reference) bool { return r.Role == ref.Role }), ref)
	return backtest.CheckPrices(other)
}

// find looks in data.others, and then in the market. apart says that it was the former.
func (u *supplier) find(name string) (other *data.Series, apart bool, err error) {
	for _, path := range u.Data.Others {
		options := u.OptionsOfOther(path)
		options.Extra = u.setup.Inputs.Columns()
		if other, err = data.LoadOther(path, name, u.own, options); err != nil {
			return nil, false, &setting.Error{Key: "data.others", Cause: err}
		} else if other != nil {
			return other, true, nil
		}
	}
	if other, err = u.source.Other(name, u.own); err != nil || other != nil {
		return other, false, err
	}
	known := u.source.Everything().Symbols()
	for _, path := range u.Data.Others {
		known = append(known, market.SymbolFromName(path))
	}
	if near := setting.Nearest(name, known); near != "" && !market.IsStockCode(name) {
		return nil, false, msg.Errorf("the rules read symbol(%q), which is neither in the data nor in data.others; did you mean %q?", name, near)
	}
	return nil, false, msg.Errorf("the rules read symbol(%q), which is neither in the data nor in data.others; add its file of bars to data.others", name)
}

// check refuses an input that no symbol has.
func (u *supplier) check() error {
	if u.setup.Inputs.Across() && len(u.source.Symbols()) < 2 {
		return msg.Errorf("across compares a market's symbols, and the data has one; name a folder of them in data.path, without market.symbol")
	}
	around := backtest.Surround(context.Background(), u.setup.References, backtest.Members{})
	for on, in := range u.setup.Inputs.All() {
		lacking := func(s *data.Series) error { return in.Lacking(s, u.Market) }
		var err error
		if on != "" {
			err = lacking(around.Symbol(on))
		} else if in.Of == nil {
			if err = u.source.Any(lacking); err != nil && in.Column != "" && len(u.source.Symbols()) > 1 {
				return msg.Errorf("no symbol has the column %q: %w", in.Column, err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Surroundings returns what a supplied setup may read of a market, or nil if it reads none. Files that
// cannot be used are no members.
func Surroundings(ctx context.Context, source *data.Source, setup backtest.Setup) *backtest.Surroundings {
	if !setup.ReadsOthers() {
		return nil
	}
	parts := source.Parts()
	return backtest.Surround(ctx, setup.References, backtest.Members{Count: len(parts), Part: func(i int) (usable []*data.Series, _ error) {
		_, err := data.Map(ctx, parts[i], nil, func(s *data.Series) (*data.Series, error) { return s, backtest.CheckPrices(s) }, func(s *data.Series) error {
			usable = append(usable, s)
			return nil
		})
		return usable, cmp.Or(err, ctx.Err())
	}})
}

// WithoutColumns returns the spec whose rules leave out the conditions that read the user's columns.
func (s *Spec) WithoutColumns() *Spec {
	without := *s
	without.withoutColumns = true
	return &without
}
