package data

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/internal/work"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// tdxFolder is a TongDaXin (通达信) installation, on disk or in a zip, of which some files were named.
//
//	ROOT/vipdoc/{sh,sz,bj}/{lday,fzline,minline}/sh600000.day
//	ROOT/T0002/hq_cache/{profile.dat,shm.tnf,szm.tnf,pttab.dat,gbbq}
//	ROOT/gbbq.csv
type tdxFolder struct {
	vipdoc  string
	files   []string             // of bars
	archive string               // the zip, if it is in one
	members map[string]*zip.File // of that, by the names that they would have if it were a folder
}

var tdxBarFolder = regexp.MustCompile(`(?i)(^|/)(sh|sz|bj|ds)/(lday|fzline|minline)$`)

func isTDXBarFolder(name string) bool {
	whole, err := filepath.Abs(name)
	return err == nil && tdxBarFolder.MatchString(filepath.ToSlash(whole))
}

func isTDXBarName(base string) bool {
	ext := filepath.Ext(base)
	return ext != base && slices.Contains([]string{".day", ".lc5", ".lc1", ".5", ".01"}, strings.ToLower(ext))
}

// vipdocOf returns the folder of bars in a TongDaXin root, and any other path as it is.
func vipdocOf(path string) string {
	vipdoc := filepath.Join(path, "vipdoc")
	if info, err := os.Stat(vipdoc); err == nil && info.IsDir() && path != "" {
		return vipdoc
	}
	return path
}

// findTDX returns the installation that some of the files lie in, or that the only one is a zip of; or nil.
func findTDX(files []string) *tdxFolder {
	f := &tdxFolder{}
	if len(files) == 1 && strings.EqualFold(filepath.Ext(files[0]), ".zip") {
		files = f.openZip(files[0])
	}
	folder, ofBars := "", false
	for i, name := range files {
		dir, base := filepath.Split(name)
		if i == 0 || dir != folder {
			folder, ofBars = dir, isTDXBarFolder(dir)
		}
		if ofBars && isTDXBarName(base) {
			if f.files = append(f.files, name); f.vipdoc == "" {
				f.vipdoc = filepath.Join(name, "..", "..", "..")
			}
		}
	}
	if f.files == nil {
		return nil
	}
	return f
}

// openZip returns the names of an archive's files. A fault is left for the decoder to describe.
func (f *tdxFolder) openZip(path string) (names []string) {
	archive, err := zip.OpenReader(path) // it stays open while the Source is in use, and the collector closes it
	if archive == nil || err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil
	}
	if info, err := os.Stat(path); err != nil || tabular.CheckSize(&archive.Reader, info.Size()) != nil {
		return nil
	}
	f.archive, f.members = path, map[string]*zip.File{}
	for _, member := range archive.File {
		name := strings.ReplaceAll(string(tabular.Decode([]byte(member.Name), nil)), `\`, "/")
		if !member.FileInfo().IsDir() && !strings.HasPrefix(name, "__MACOSX/") {
			f.members[filepath.Join(path, filepath.Clean("/"+name))] = member
		}
	}
	return slices.Sorted(maps.Keys(f.members))
}

// survey returns the files of one period. TongDaXin leaves empty ones for securities that are yet to list.
func (f *tdxFolder) survey(levels []Period) []tdxSecurity {
	files := onePeriod(f.files, levels)
	all := make([]tdxSecurity, len(files))
	_ = work.Each(context.Background(), len(files), func(_, i int) error {
		s, symbol := &all[i], market.SymbolFromName(files[i])
		s.file, s.key, s.kind = files[i], market.Key(symbol), cmp.Or(market.KindOf(symbol), market.Other)
		if !market.IsStockCode(symbol) && s.kind != market.Future { // of the extended markets, in ds
			s.kind = market.Other
		}
		s.first, s.last, s.empty = f.span(s.file)
		return nil
	})
	return slices.DeleteFunc(all, func(s tdxSecurity) bool { return s.empty && (len(f.files) > 1 || f.archive != "") })
}

func (f *tdxFolder) content(name string) ([]byte, error) {
	member := f.members[name]
	if member == nil {
		return os.ReadFile(name)
	}
	r, err := member.Open()
	if err != nil {
		return nil, &decode.Error{File: name, Cause: tabular.Damaged("zip", err)}
	}
	defer r.Close()
	content := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead))
	if _, err := content.ReadFrom(r); err != nil {
		return nil, &decode.Error{File: name, Cause: tabular.Damaged("zip", err)}
	}
	return content.Bytes(), nil
}

func (f *tdxFolder) read(name string, o decode.Options) ([]*decode.Table, error) {
	if f.members[name] == nil {
		return decode.ReadFile(name, o)
	}
	content, err := f.content(name)
	if err != nil {
		return nil, err
	}
	return decode.Read(bytes.NewReader(content), name, o)
}

// span returns the days of a file's first and last bars, or zeros. A fault is met again when it is read.
func (f *tdxFolder) span(name string) (first, last int32, empty bool) {
	var head, tail [32]byte
	if member := f.members[name]; member != nil {
		content, _ := f.content(name)
		first, last = decode.TDXDays(content[:min(len(content), len(head))], content)
		return first, last, member.UncompressedSize64 == 0
	}
	file, size, err := decode.OpenRegular(name)
	if err != nil {
		return 0, 0, false
	}
	defer file.Close()
	_, _ = file.ReadAt(head[:], 0)
	_, _ = file.ReadAt(tail[:], size-int64(len(tail)))
	first, last = decode.TDXDays(head[:], tail[:])
	return first, last, size == 0
}

// find returns the first of some paths from the root that exists, or "". A zip of bars alone may have the
// tables beside it.
func (f *tdxFolder) find(paths ...string) string {
	roots := []string{filepath.Join(f.vipdoc, ".."), f.vipdoc}
	if f.archive != "" {
		roots = append(roots, filepath.Dir(f.archive))
	}
	for _, path := range paths {
		for _, root := range roots {
			name := filepath.Join(root, path)
			if info, err := os.Stat(name); f.members[name] != nil || err == nil && info.Mode().IsRegular() {
				return name
			}
		}
	}
	return ""
}

// loadTable reads one of the folder's tables through a cache, since checking a market opens each file alone.
func loadTable[T any](f *tdxFolder, cache *tabular.FileCache[T], name string, parse func(name string, content []byte) (T, error)) (T, error) {
	onDisk := name
	if f.members[name] != nil {
		onDisk = f.archive
	}
	return cache.Load(onDisk, name, func(string) (table T, err error) {
		content, err := f.content(name)
		if err != nil {
			return table, err
		}
		return parse(name, content)
	})
}
