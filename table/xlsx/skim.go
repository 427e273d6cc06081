package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// A survey is what must be known of a whole sheet before its first row is read.
type survey struct {
	merges     []merge       // from the top down
	formats    []formatTally // by column, of the numbers below the header
	hasZero    bool          // some formula saved 0
	hasResults bool          // some formula saved anything else
}

// A skimmer follows a sheet's tags, which is many times faster than decoding them.
type skimmer struct {
	survey
	styles      styles
	header      int
	row, column int
	format      numberFormat // of the latest cell
	isNumber    bool
	hasFormula  bool
}

func (w *workbook) skim(t tab, header int) (survey, error) {
	part, err := w.open(t.part)
	if err != nil {
		return survey{}, err
	}
	defer func() { _ = part.Close() }()
	s := skimmer{styles: w.styles, header: header}
	for tags := bufio.NewReaderSize(part, 64<<10); ; {
		piece, err := tags.ReadSlice('<')
		if errors.Is(err, io.EOF) {
			slices.SortFunc(s.merges, func(a, b merge) int { return cmp.Or(a.top-b.top, a.column-b.column) })
			return s.survey, nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return survey{}, err
		}
		if piece[0] != '/' {
			tag, text, _ := bytes.Cut(piece[:len(piece)-1], []byte(">"))
			s.add(tag, text)
		}
	}
}

// add takes a start tag, without its brackets, and the text that follows it.
func (s *skimmer) add(tag, text []byte) {
	name := tag
	if end := slices.IndexFunc(tag, func(b byte) bool { return b <= ' ' || b == '/' }); end >= 0 {
		name = tag[:end]
	}
	switch string(name[bytes.IndexByte(name, ':')+1:]) {
	case "row":
		number, _ := strconv.Atoi(string(skimAttribute(tag, "r")))
		s.row, s.column = max(number, s.row+1), 0
	case "c":
		s.column++
		if name := skimAttribute(tag, "r"); len(name) > 0 {
			s.column, _ = excelize.ColumnNameToNumber(string(bytes.TrimRight(name, "0123456789")))
		}
		kind := string(skimAttribute(tag, "t"))
		s.format, s.isNumber, s.hasFormula = s.styles.format(string(skimAttribute(tag, "s"))), kind == "" || kind == "n", false
	case "f":
		s.hasFormula = true
	case "v":
		s.addValue(text)
	case "mergeCell":
		if m, ok := parseMerge(string(skimAttribute(tag, "ref"))); ok {
			s.merges = append(s.merges, m)
		}
	}
}

func (s *skimmer) addValue(text []byte) {
	if len(text) == 0 {
		return
	}
	if s.hasFormula {
		isZero := string(text) == "0"
		s.hasZero, s.hasResults = s.hasZero || isZero, s.hasResults || !isZero
	}
	if s.isNumber && s.row > s.header && s.column > 0 && s.column <= excelize.MaxColumns {
		s.formats = append(s.formats, make([]formatTally, max(s.column-len(s.formats), 0))...)
		s.formats[s.column-1].add(s.format)
	}
}

// skimAttribute finds an attribute's value in a start tag.
func skimAttribute(tag []byte, name string) []byte {
	for {
		before, after, found := bytes.Cut(tag, []byte("="))
		if after = bytes.TrimSpace(after); !found || len(after) == 0 {
			return nil
		}
		value, rest, _ := bytes.Cut(after[1:], after[:1])
		before = bytes.TrimSpace(before)
		if start := len(before) - len(name); start >= 0 && string(before[start:]) == name && (start == 0 || before[start-1] <= ' ') {
			return value
		}
		tag = rest
	}
}
