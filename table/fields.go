package table

import (
	"errors"
	"math/bits"
	"strings"
)

var (
	errOpenQuote  = errors.New("a quote opens here and is never closed")
	errAfterQuote = errors.New("a quote opens here, and where it closes on a later line the field does not end")
)

// A splitter cuts delimited text into records. Unlike encoding/csv, it can start
// on any block of a file, keeps empty lines, and allows padding around quotes.
type splitter struct {
	separator byte // a space stands for any run of spaces
	newline   byte
	rest      string
	line      int // of rest
	cells     []Cell
}

// next returns a record whose cells are valid until the next call. With an error, only its line is set.
func (s *splitter) next() (record, error) {
	r := record{cells: s.cells[:0], line: s.line}
	text := s.rest
	end := s.lineEnd(text)
	hasQuote := strings.IndexByte(text[:end], '"') >= 0
	if !hasQuote && s.separator != ' ' && end <= MaxColumns {
		var split int
		r.cells, split = appendFields(r.cells, text, end, s.separator)
		text, end = text[split:], end-split
	}
	for {
		if s.separator == ' ' {
			padding := end - len(strings.TrimLeft(text[:end], " \r"))
			if text, end = text[padding:], end-padding; end == 0 && len(r.cells) > 0 {
				break
			}
		}
		field, size := "", -1
		if hasQuote {
			var err error
			if field, size, err = s.quoted(text, end); err != nil {
				return record{line: r.line}, err
			}
			if size > end {
				s.line += strings.Count(text[:size], string(s.newline))
				end = size + s.lineEnd(text[size:])
			}
		}
		if size < 0 {
			if size = strings.IndexByte(text[:end], s.separator); size < 0 {
				size = end
			}
			field = text[:size]
		}
		if r.cells = append(r.cells, Cell{Text: field}); size == end {
			break
		}
		if len(r.cells) > MaxColumns {
			return record{line: r.line}, errTooManyColumns
		}
		text, end = text[size+1:], end-size-1
	}
	s.rest, s.cells = text[min(end+1, len(text)):], r.cells
	s.line++
	return r, nil
}

// appendFields appends fields that end in a separator before text[end], and says where
// the rest starts. It marks 64 bytes' separators at once, since a search for each
// costs more than reading a short field does. So it may stop short near the end of text.
func appendFields(cells []Cell, text string, end int, separator byte) (_ []Cell, rest int) {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for at := 0; at < end && at+64 <= len(text); at += 64 {
		var marks uint64
		for word := 0; word < 64 && at+word < end; word += 8 {
			differences := eightBytes(text[at+word:]) ^ ones*uint64(separator)
			equal := ^(differences&low7 + low7 | differences | low7) // the top bit of each byte that is 0
			marks |= equal >> 7 * 0x0102040810204080 >> 56 << (word & 63)
		}
		if end-at < 64 {
			marks &= 1<<(end-at) - 1
		}
		for ; marks != 0; marks &= marks - 1 {
			stop := at + bits.TrailingZeros64(marks)
			cells, rest = append(cells, Cell{Text: text[rest:stop]}), stop+1
		}
	}
	return cells, rest
}

// eightBytes reads the start of text as a little-endian number.
func eightBytes(text string) uint64 {
	b := text[:8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func (s *splitter) lineEnd(text string) int {
	if end := strings.IndexByte(text, s.newline); end >= 0 {
		return end
	}
	return len(text)
}

// quoted reads a quoted field from the start of text, up to the separator or line
// end after it. The size is -1 if the field is not quoted, or if its quotes are
// only part of it, as in: "Big" Bob.
func (s *splitter) quoted(text string, lineEnd int) (field string, size int, err error) {
	open := s.skipPadding(text, 0)
	if open == len(text) || text[open] != '"' {
		return "", -1, nil
	}
	closing, doubled := open, false
	for {
		step := strings.IndexByte(text[closing+1:], '"')
		if step < 0 {
			return "", 0, errOpenQuote
		}
		if closing += step + 1; closing+1 == len(text) || text[closing+1] != '"' {
			break
		}
		closing, doubled = closing+1, true
	}
	if size = s.skipPadding(text, closing+1); size < len(text) && text[size] != s.separator && text[size] != s.newline {
		if closing > lineEnd {
			return "", 0, errAfterQuote
		}
		return "", -1, nil
	}
	if field = text[open+1 : closing]; doubled {
		field = strings.ReplaceAll(field, `""`, `"`)
	}
	if closing > lineEnd {
		field = strings.ReplaceAll(strings.ReplaceAll(field, "\r\n", "\n"), string(s.newline), "\n")
	}
	return field, size, nil
}

func (s *splitter) skipPadding(text string, at int) int {
	const byteOrderMark = "\ufeff" // where two exports were joined
	for at < len(text) && text[at] != s.separator && text[at] != s.newline {
		if b := text[at]; b == ' ' || b == '\t' || b == '\r' {
			at++
		} else if strings.HasPrefix(text[at:], byteOrderMark) {
			at += len(byteOrderMark)
		} else {
			break
		}
	}
	return at
}

// wholeRecords is the length of the start of text that holds only whole records
// and does not end in empty lines, which at the end of a file are not rows.
func (s splitter) wholeRecords(text string) int {
	text = text[:strings.LastIndexByte(text, s.newline)+1]
	if strings.IndexByte(text, '"') >= 0 {
		s.cells = nil
		for s.rest = text[s.lateRecord(text):]; s.rest != ""; {
			if _, err := s.next(); errors.Is(err, errOpenQuote) {
				text = text[:len(text)-len(s.rest)]
				break
			} else if err != nil {
				return len(text) // to be reported, with its line, when the block is read
			}
		}
	}
	filled := len(strings.TrimRight(text, " \r\n"))
	if filled == 0 {
		return 0
	}
	return filled + s.lineEnd(text[filled:]) + 1
}

// lateRecord finds where a whole record starts near the end of text, without reading
// up to it, or else gives 0. If a line's first quote cannot close a field, then
// either the line is not within one, or the text is malformed up to there.
func (s splitter) lateRecord(text string) int {
	const mostLines = 16
	for start, lines := len(text), 0; start > 0 && lines < mostLines; lines++ {
		end := start
		start = strings.LastIndexByte(text[:end-1], s.newline) + 1
		quote := strings.IndexByte(text[start:end], '"')
		if quote < 0 {
			continue
		}
		if after := text[s.skipPadding(text, start+quote+1)]; after == '"' || after == s.separator || after == s.newline {
			continue
		}
		s.rest = text[start:]
		if _, err := s.next(); err == nil {
			return start
		}
	}
	return 0
}
