package barfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/width"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
)

const byteOrderMark = "\ufeff"

// namedEncoding returns the encoding in data.encoding, or nil if none is stated.
func namedEncoding(name string) (encoding.Encoding, error) {
	switch strings.ToLower(name) {
	case "":
		return nil, nil
	case "cp936", "gbk", "gb2312":
		name = "gb18030"
	case "utf-8-sig":
		name = "utf-8"
	}
	enc, err := htmlindex.Get(name)
	if err != nil {
		return nil, setting.Invalid("data.encoding", "%q is not an encoding; write one such as utf-8, gb18030, big5, utf-16le or windows-1252", name)
	}
	return enc, nil
}

// wideEncoding returns UTF-16 if the text starts like it, and otherwise nil. Without a byte-order
// mark, the sign is that digits have a zero byte on one side.
func wideEncoding(head []byte) encoding.Encoding {
	var digits [2]int
	for i := 0; i+1 < len(head); i += 2 {
		if head[i+1] == 0 && isDigit(head[i]) {
			digits[0]++
		} else if head[i] == 0 && isDigit(head[i+1]) {
			digits[1]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}) || digits[0]*8 > len(head):
		return utf16.UTF16(utf16.LittleEndian, utf16.UseBOM)
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}) || digits[1]*8 > len(head):
		return utf16.UTF16(utf16.BigEndian, utf16.UseBOM)
	}
	return nil
}

// readable returns a line as UTF-8, with full-width digits and punctuation made plain. Unless an
// encoding is stated, a line that is not UTF-8 is GB18030.
func readable(line []byte, enc encoding.Encoding) []byte {
	line = bytes.TrimRight(line, "\r\n\x1a")
	if !bytes.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return line
	}
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	if enc == nil && !utf8.Valid(line) {
		enc = simplifiedchinese.GB18030
	}
	if enc != nil {
		line, _ = enc.NewDecoder().Bytes(line) // decoders replace what they cannot read
	}
	return width.Fold.Bytes(line)
}

// scanLines is a bufio.SplitFunc that keeps line ends, so that offsets can be counted.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func newLineScanner(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, maxLine)
	scanner.Split(scanLines)
	return scanner
}

func errLongLine() error {
	return msg.Errorf("a line is longer than %d bytes, which is the limit; this is not a table of bars", maxLine)
}

func scanError(scanner *bufio.Scanner) error {
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return errLongLine()
	}
	return scanner.Err()
}

// hasBareReturns reports whether lines end in a carriage return alone.
func hasBareReturns(head []byte) bool {
	for {
		i := bytes.IndexByte(head, '\r')
		if i < 0 || i == len(head)-1 {
			return false
		}
		if head = head[i+1:]; head[0] != '\n' && head[0] != '\r' {
			return true
		}
	}
}

// newlineReader ends every line with a line feed alone.
type newlineReader struct {
	io.Reader
	afterReturn bool
}

func (r *newlineReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			kept = append(kept, '\n')
		} else if c != '\n' || !r.afterReturn {
			kept = append(kept, c)
		}
		r.afterReturn = c == '\r'
	}
	return len(kept), err
}

// split appends the trimmed cells of a line to cells. A space stands for any run of blanks. The
// separator does not count inside quotes; closed is false if a quote never ends.
func split(cells row, line []byte, separator byte) (_ row, closed bool) {
	closed = true
	if separator == ' ' {
		line = bytes.TrimSpace(bytes.ReplaceAll(line, []byte("\t"), []byte(" ")))
	}
	for more := true; more && len(cells) <= maxColumns; {
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t' && separator != '\t') {
			line = line[1:]
		}
		from := 0
		if quoted := bytes.TrimPrefix(line, []byte("=")); len(quoted) > 0 && quoted[0] == '"' {
			end := closingQuote(quoted)
			closed = closed && end > 0
			from = len(line) - len(quoted) + end
		}
		end := bytes.IndexByte(line[from:], separator)
		if more = end >= 0; !more {
			end = len(line) - from
		}
		cells = append(cells, bareCell(line[:from+end]))
		line = line[min(from+end+1, len(line)):]
	}
	return cells, closed
}

// closingQuote returns the index of the quote that ends the one at b[0], or 0.
func closingQuote(b []byte) int {
	for i := 1; i < len(b); i++ {
		if b[i] == '"' {
			if i+1 == len(b) || b[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return 0
}

// bareCell strips blanks, quotes, and the marks that keep a spreadsheet from touching a value:
// '000001 and ="000001".
func bareCell(cell []byte) []byte {
	if n := len(cell); n > 0 && isDigit(cell[0]) && isDigit(cell[n-1]) {
		return cell
	}
	cell = bytes.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'\u200b\ufeff", r) })
	if rest, found := bytes.CutPrefix(cell, []byte(`="`)); found {
		return bytes.TrimLeft(rest, `"`)
	}
	return cell
}

// separators are tried in this order. Blanks come last, since cells may hold them.
const separators = "\t;|, "

// separatorOf returns the separator that cuts the most numbers and times, and the fewest fragments,
// out of a line, and how many values that gives.
func separatorOf(line []byte) (best byte, values int) {
	var (
		format    stampFormat
		cells     row
		bestScore int
	)
	for _, separator := range []byte(separators) {
		if bytes.IndexByte(line, separator) < 0 || separator == ' ' && bestScore >= 2 {
			continue
		}
		cells, _ = split(cells[:0], line, separator)
		good, bad := 0, 0
		for _, cell := range cells {
			_, isClock := format.parseClock(cell)
			if isClock || isNumber(bytes.TrimSuffix(cell, []byte("%"))) || format.parse(cell).kind != notAStamp {
				good++
			} else if bytes.ContainsAny(cell, separators[:4]) {
				bad++
			}
		}
		if score := good - 2*bad; score > bestScore {
			best, values, bestScore = separator, good, score
		}
	}
	return best, values
}

func isComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("```"))
}

func isBlank(line []byte) bool { return len(bytes.Trim(line, separators+"\"\u00a0")) == 0 }
