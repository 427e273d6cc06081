package table

import (
	"bytes"
	"slices"
	"strings"
)

// newlineOf tells old Mac line ends from the rest.
func newlineOf(head []byte) byte {
	if bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		return '\r'
	}
	return '\n'
}

// separatorLine reads the first line that Excel takes the separator from: sep=;
func (s *splitter) separatorLine() (separator byte, found bool) {
	end := s.lineEnd(s.rest)
	line := strings.Trim(s.rest[:end], "\"\r")
	if len(line) < 5 || !strings.EqualFold(line[:4], "sep=") || strings.Trim(line[4:], line[4:5]) != "" || line[4] == '"' {
		return 0, false
	}
	s.rest = s.rest[min(end+1, len(s.rest)):]
	s.line++
	return line[4], true
}

// head returns the first filled records, up to any that is malformed.
func (s splitter) head() (records []record, err error) {
	s.cells = nil
	for fields := 0; s.rest != "" && len(records) < headRecords && (fields < cellsPerBatch || len(records) < 4); {
		r, err := s.next()
		if err != nil {
			return records, (&origin{}).errorAt(r.line, "", err)
		}
		if r.filled() > 0 {
			records, fields = append(records, record{slices.Clone(r.cells), r.line}), fields+len(r.cells)
		}
	}
	return records, nil
}

// detectSeparator picks the separator that gives the most records one width.
// Of equals, the one that is rarest in ordinary text wins. It returns 0 for a
// file with one column.
func (s splitter) detectSeparator(noHeader bool) byte {
	s.separator = s.newline
	lines, _ := s.head()
	if !noHeader && isColumnOfValues(lines) {
		return 0
	}
	best, bestScore := byte(0), 0
	for _, s.separator = range []byte("\t;|, ") {
		if s.separator == ' ' && best != 0 && !splitsOnlyHeader(lines, best) {
			break
		}
		head, _ := s.head()
		if score := separatorScore(head, s.separator); score > bestScore {
			best, bestScore = s.separator, score
		}
	}
	return best
}

// splitsOnlyHeader reports a separator that is only part of a name, such as SIGMA(1,1).
func splitsOnlyHeader(lines []record, separator byte) bool {
	return len(lines) > 1 && !slices.ContainsFunc(lines[1:], func(r record) bool { return strings.IndexByte(r.cells[0].Text, separator) >= 0 })
}

// isColumnOfValues reports one name above whole lines such as 1,5 or Jan 2, 2024.
func isColumnOfValues(lines []record) bool {
	if len(lines) < 2 || strings.ContainsAny(trim(lines[0].cells[0].Text), "\t;|,") {
		return false
	}
	// Under two words, lines such as "12 345" are more likely two columns.
	twoWords := strings.Contains(trim(lines[0].cells[0].Text), " ")
	return !slices.ContainsFunc(lines[1:], func(r record) bool {
		kind := kindOf(r.cells[0])
		return kind == Text || twoWords && kind == Number && strings.Contains(trim(r.cells[0].Text), " ")
	})
}

func separatorScore(head []record, separator byte) int {
	head = slices.DeleteFunc(head, func(r record) bool { return isFooter(r) || len(r.cells) == 1 && isRule(r) })
	width, count := usualWidth(head)
	first := slices.IndexFunc(head, func(r record) bool { return len(r.cells) == width })
	if count == 0 || first > 0 && (count == 1 || 2*count <= len(head)-first) {
		return 0
	}
	header := outlineOf(head[first])
	if separator == ' ' { // also found in ordinary text, so it needs a tidy table of numbers
		if first == 1 && hasRowNames(head[0], head[1:], separator) {
			count++
		}
		if last := outlineOf(head[len(head)-1]); count < len(head) || last.typed < 2 && (last.typed == 0 || width < 3) {
			return 0
		}
	}
	// Columns that the first line does not have are more likely lists within one column.
	if first > 0 && header.typed == 0 && !slices.ContainsFunc(head[first:], func(r record) bool { return outlineOf(r).typed > 0 }) &&
		slices.ContainsFunc(head[first:], func(r record) bool { return len(r.cells) != width }) {
		return 0
	}
	score := 2 * count
	if first == 0 || header.typed == 0 {
		score += 3
	}
	return score
}
