package decode

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/tabular"
	"github.com/chanlun-go/chanlun/pkg/market"
)

// source is bytes that can be read in any order, and more than once.
type source struct {
	io.ReaderAt
	size int64
	name string
}

func (s source) stream() io.Reader { return io.NewSectionReader(s, 0, s.size) }

// bytesAt returns n bytes, or an error if the source does not have them.
func (s source) bytesAt(offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || offset > s.size || n > s.size-offset {
		return nil, io.ErrUnexpectedEOF
	}
	data := make([]byte, n)
	return data, s.fill(data, offset)
}

// fill reads all of data from an offset.
func (s source) fill(data []byte, offset int64) error {
	switch n, err := s.ReadAt(data, offset); {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	default:
		return err
	}
}

// ReadFile returns the tables in a file: one, unless it is an archive of several.
func ReadFile(name string, o Options) ([]*Table, error) {
	if ext := path.Ext(name); ext == ".day" || ext == ".lc5" || ext == ".lc1" {
		if file, size, err := OpenRegular(name); err == nil { // any fault is met again below
			defer file.Close()
			return read(source{file, size, name}, o, 0)
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, named(name, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, named(name, err)
	}
	if !info.Mode().IsRegular() {
		return Read(file, name, o)
	}
	return read(source{file, info.Size(), name}, o, 0)
}

// Regular is an open file that is no pipe, folder or device.
type Regular interface {
	io.ReaderAt
	io.Closer
}

// Read returns the tables in a stream. name is used in messages, and for the symbol.
func Read(r io.Reader, name string, o Options) ([]*Table, error) {
	return readCopy(r, name, maxUnpacked, func(s source) ([]*Table, error) { return read(s, o, 0) })
}

// named makes sure that err names a file, once.
func named(name string, err error) error {
	if _, done := errors.AsType[*Error](err); done || err == nil {
		return err
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == name {
		err = cause.Err
	}
	return &Error{File: name, Cause: err}
}

func errDamaged(format string, cause any) error { return tabular.Damaged(format, cause) }

// guard turns a library's panic on a damaged file into an error.
func guard(format string, err *error) {
	if cause := recover(); cause != nil {
		if _, isError := cause.(error); !isError {
			cause = shown(msg.English.Of(cause), 200)
		}
		*err = errDamaged(format, cause)
	}
}

// heads hold the start of a file, which is all of most of TongDaXin's.
var heads = sync.Pool{New: func() any { return new([2048 * tdxRecordSize]byte) }}

// read recognises a source by its first bytes.
func read(s source, o Options, depth int) (tables []*Table, err error) {
	defer func() { err = named(s.name, err) }()
	buffer := heads.Get().(*[2048 * tdxRecordSize]byte)
	defer heads.Put(buffer)
	head := buffer[:min(s.size, int64(len(buffer)))]
	if err := s.fill(head, 0); err != nil {
		return nil, err
	}
	start := head[:min(len(head), 1024)]
	enc, err := tabular.Encoding(o.Encoding)
	if err != nil {
		return nil, err
	}
	is := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	switch {
	case s.size == 0:
		return nil, msg.Errorf("it is empty; export it again")
	case depth > maxNesting:
		return nil, msg.Errorf("it is packed more than %d times over; unpack it first", maxNesting)
	case is("\x1f\x8b\x08"), is("\x28\xb5\x2f\xfd"), is("BZh") && bytes.Index(start, []byte("1AY&SY")) == 4:
		return readPacked(s, start[0], o, depth)
	case is("PK\x03\x04"), is("PK\x05\x06"):
		return readZip(s, o, depth)
	case is("PAR1"):
		return one(readParquet(s, o))
	case is(arrowMagic), is("\xff\xff\xff\xff"):
		return one(readArrow(s, o))
	case is("FEA1"):
		return nil, msg.Errorf("it is in the first Feather format, which is not read; write it again with a current pandas or pyarrow")
	case is(tabular.XLSMagic):
		return one(readWorkbook(s, o))
	}
	if daily, minutes := tdxKind(start); (daily || minutes) && tabular.DecodesToZero(start, enc) { // UTF-16 digits can pass for its dates
		return one(readTDX(s, head, daily))
	}
	return readText(s, start, enc, o, depth)
}

func one(t *Table, err error) ([]*Table, error) {
	if err != nil {
		return nil, err
	}
	return []*Table{t}, nil
}

func readText(s source, start []byte, enc encoding.Encoding, o Options, depth int) ([]*Table, error) {
	again := func(r io.Reader) ([]*Table, error) {
		return readCopy(r, s.name, maxUnpacked, func(s source) ([]*Table, error) { return read(s, o, depth+1) })
	}
	switch {
	case bytes.IndexByte(start, 0) >= 0: // UTF-16 is copied as UTF-8, in which lines can be found byte by byte
		if tabular.DecodesToZero(start, enc) {
			return nil, msg.Errorf("it is not in a format that can be read: CSV or other text, JSON, xlsx, xls, Parquet, Arrow or TongDaXin, alone or in gzip or zip; UTF-16 without a byte-order mark needs data.encoding")
		}
		o.Encoding = ""
		return again(transform.NewReader(s.stream(), tabular.Decoder(start, enc)))
	case isJSON(start):
		return one(readJSON(s, o))
	case hasBareReturns(start):
		return again(&newlineReader{Reader: s.stream()})
	}
	o.fileDay = market.DayOfName(s.name)
	return readLines(s, start, text{head: head{options: o}, encoding: enc, firstLine: 1})
}

// spool is a copy of a stream, in memory while it is small and in a temporary file after that.
type spool struct {
	memory      []byte
	file        *os.File
	size, limit int64
}

const spoolMemory = 32 << 20

func (s *spool) Write(p []byte) (n int, err error) {
	if s.size += int64(len(p)); s.size > s.limit {
		return 0, tabular.TooLarge(s.limit)
	}
	if s.size <= spoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "chanlun-*"); err != nil {
			return 0, err
		}
		_ = os.Remove(s.file.Name()) // where the system allows it, nothing is left even after a kill
		if _, err = s.file.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	return s.file.Write(p)
}

// withCopy calls use on what write produces, which may be at most limit bytes.
func withCopy[T any](name string, limit int64, write func(*bufio.Writer) error, use func(source) (T, error)) (result T, err error) {
	s := &spool{limit: limit}
	defer func() {
		if s.file != nil {
			_ = s.file.Close()
			_ = os.Remove(s.file.Name())
		}
	}()
	w := bufio.NewWriterSize(s, 32<<10)
	if err = write(w); err == nil {
		err = w.Flush()
	}
	if err != nil {
		return result, named(name, err)
	}
	if s.file != nil {
		return use(source{s.file, s.size, name})
	}
	return use(source{bytes.NewReader(s.memory), s.size, name})
}

func readCopy(r io.Reader, name string, limit int64, use func(source) ([]*Table, error)) ([]*Table, error) {
	return withCopy(name, limit, func(w *bufio.Writer) error { _, err := w.ReadFrom(r); return err }, use)
}

// unpacker names the format in the errors of a decompressing reader.
type unpacker struct {
	io.Reader
	format string
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errDamaged(u.format, err)
	}
	return n, err
}

// progressReader reports how much of a packed file has been read.
type progressReader struct {
	io.Reader
	done, total int64
	report      func(done, total int64)
}

func (p *progressReader) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	if p.done += int64(n); p.report != nil && p.done < p.total {
		p.report(p.done, p.total)
	}
	return n, err
}

func readPacked(s source, firstByte byte, o Options, depth int) ([]*Table, error) {
	packed := bufio.NewReaderSize(&progressReader{Reader: s.stream(), total: s.size, report: o.Progress}, 64<<10)
	var u unpacker
	switch firstByte {
	case 'B':
		u = unpacker{bzip2.NewReader(packed), "bzip2"}
	case 0x1f:
		r, err := gzip.NewReader(packed)
		if err != nil {
			return nil, errDamaged("gzip", err)
		}
		u = unpacker{r, "gzip"}
	default:
		r, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		u = unpacker{r, "zstd"}
	}
	return readCopy(u, s.name, tabular.UnpackLimit(s.size), func(s source) ([]*Table, error) { return read(s, o, depth+1) })
}

func readZip(s source, o Options, depth int) (tables []*Table, err error) {
	archive, err := zip.NewReader(s, s.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written under a member's name
		return nil, errDamaged("zip/xlsx", err)
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		return one(readWorkbook(s, o))
	}
	if err := tabular.CheckSize(archive, s.size); err != nil {
		return nil, err
	}
	for _, member := range archive.File {
		name := string(readable([]byte(member.Name), nil))
		if member.FileInfo().IsDir() || strings.HasPrefix(name, "__MACOSX/") || !MayHoldBars(path.Base(name)) {
			continue
		}
		r, err := member.Open()
		if err != nil {
			return nil, errDamaged("zip", err)
		}
		found, err := readCopy(unpacker{r, "zip"}, s.name+"/"+name, tabular.UnpackLimit(s.size), func(s source) ([]*Table, error) { return read(s, o, depth+1) })
		if err = errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
		tables = append(tables, found...)
	}
	if len(tables) == 0 {
		return nil, errNoRows()
	}
	return tables, nil
}

// MayHoldBars reports whether a file in a folder or archive is worth reading. Hidden files, editors'
// locks and documents are not.
func MayHoldBars(base string) bool {
	base = strings.ToLower(base)
	for _, prefix := range []string{".", "~$", "readme", "license", "licence", "_success", "_metadata", "_common_metadata", "thumbs.db"} {
		if strings.HasPrefix(base, prefix) {
			return false
		}
	}
	if slices.ContainsFunc([]string{"说明", "必读", "声明"}, func(word string) bool { return strings.Contains(base, word) }) {
		return false
	}
	return !slices.Contains(otherExtensions, path.Ext(base))
}

var otherExtensions = strings.Fields(".md .pdf .doc .docx .html .htm .url .lnk .bat .exe .png .jpg .jpeg .gif .svg .py .ipynb .sh .go .ini .yaml .yml .toml .log .tmp .bak .checksum .crc .sha256")
