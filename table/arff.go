package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/unpack"
	"github.com/mostnet/mostnet/internal/words"
)

func looksLikeARFF(head []byte) bool {
	comments := 0
	for line := range strings.Lines(borrow(head)) {
		if line = trim(line); strings.HasPrefix(line, "%") {
			comments++
		} else if line != "" {
			keyword := strings.ToLower(strings.Fields(line)[0])
			return keyword == "@relation" || keyword == "@attribute"
		}
	}
	return comments > 0 && len(head) == headSize
}

// An attribute is a column as an ARFF header declares it.
type attribute struct {
	kind    Kind
	layout  string // of a date
	omitted string // the value that a sparse row leaves out
}

// An arffBatcher reads Weka's format, dense or sparse.
type arffBatcher struct {
	grid
	scanner    *bufio.Scanner
	line       int
	bytesRead  int64
	rowsRead   int64
	attributes []attribute
	rows       batch
}

func newARFFBatcher(text io.Reader, name string) (*arffBatcher, error) {
	a := &arffBatcher{scanner: bufio.NewScanner(text)}
	a.file = name
	a.scanner.Buffer(nil, MaxRowSize)
	var names []string
	for {
		line, err := a.readLine()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the ARFF header has no @data line")
		} else if err != nil {
			return nil, err
		}
		switch keyword, _ := line.word(" \t"); strings.ToLower(keyword) {
		case "@relation":
		case "@attribute":
			name, _ := line.word(" \t{")
			declared, err := line.attribute()
			if len(names) == MaxColumns {
				err = errTooManyColumns
			}
			if err != nil {
				return nil, a.errorAt(a.line, name, err)
			}
			names, a.attributes = append(names, name), append(a.attributes, declared)
			a.declared = append(a.declared, declared.kind == Text)
		case "@data":
			return a, a.setNames(names, a.line)
		default:
			return nil, a.errorAt(a.line, "", fmt.Errorf("expected @attribute or @data, but found %s", words.Quote(keyword)))
		}
	}
}

// readLine returns the next line that is not empty or a comment.
func (a *arffBatcher) readLine() (arffLine, error) {
	for a.scanner.Scan() {
		a.line++
		a.bytesRead += int64(len(a.scanner.Bytes()))
		if line := trim(a.scanner.Text()); line == "" || line[0] == '%' {
			continue
		} else if utf8.ValidString(line) {
			return arffLine{rest: line}, nil
		}
		return arffLine{}, a.errorAt(a.line, "", errNotUTF8)
	}
	if err := a.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return arffLine{}, a.errorAt(a.line+1, "", errRowTooLarge)
	} else if err != nil {
		return arffLine{}, err
	}
	return arffLine{}, io.EOF
}

func (a *arffBatcher) next() (*batch, bool, error) {
	for a.rows.reset(len(a.names)); !a.rows.isFull(); a.rows.endRow(a.line) {
		line, err := a.readLine()
		if errors.Is(err, io.EOF) {
			return &a.rows, true, nil
		} else if err != nil {
			return nil, false, err
		}
		if line.take('{') {
			err = a.addSparse(&line)
		} else {
			err = a.addDense(&line)
		}
		if err == nil && line.unclosed {
			err = a.errorAt(a.line, "", errOpenQuote)
		}
		if err != nil {
			return nil, false, err
		}
		a.rowsRead++
	}
	return &a.rows, false, unpack.Check(a.bytesRead, 8*a.rowsRead*int64(len(a.names)))
}

var errRowWeight = errors.New("ARFF row weights in braces are not supported; make them a column and name it in Columns.Weight")

func (a *arffBatcher) addDense(line *arffLine) error {
	stops := ","
	if !strings.Contains(line.rest, ",") && len(a.names) > 1 {
		stops = " \t"
	}
	found := 0
	for ; !line.ended(); found++ {
		if found == len(a.names) && line.take('{') {
			return a.errorAt(a.line, "", errRowWeight)
		}
		text, quoted := line.word(stops)
		if line.take(','); found < len(a.names) {
			if err := a.addValue(found, text, quoted); err != nil {
				return err
			}
		}
	}
	if found != len(a.names) {
		return a.ragged(a.line, found)
	}
	return nil
}

func (a *arffBatcher) addSparse(line *arffLine) error {
	next := 0
	omitUpTo := func(column int) {
		for ; next < column; next++ {
			a.rows.columns[next].addWritten(a.attributes[next].omitted)
		}
	}
	for !line.take('}') {
		position, _ := line.word(" \t,}")
		column, err := strconv.Atoi(position)
		if err != nil || column < next || column >= len(a.names) {
			return a.errorAt(a.line, "", fmt.Errorf("expected } or a column number from %d to %d, but found %s", next, len(a.names)-1, words.Quote(position)))
		}
		omitUpTo(column)
		text, quoted := line.word(",}")
		if err := a.addValue(column, text, quoted); err != nil {
			return err
		}
		line.take(',')
		next++
	}
	omitUpTo(len(a.names))
	if line.take(','); !line.ended() {
		return a.errorAt(a.line, "", errRowWeight)
	}
	return nil
}

func (a *arffBatcher) addValue(column int, text string, quoted bool) error {
	c, declared := &a.rows.columns[column], a.attributes[column]
	misfit := func(complaint string) error {
		err := a.errorAt(a.line, a.names[column], fmt.Errorf("%s %s", words.Quote(text), complaint))
		err.Text = text
		return err
	}
	switch {
	case len(text) > MaxCellSize:
		return a.errorAt(a.line, a.names[column], errCellTooLarge)
	case trim(text) == "" || text == "?" && !quoted:
		c.padTo(a.rows.rows + 1)
	case declared.kind == Text:
		c.addText(trim(text))
	case declared.kind == Date:
		at, err := time.Parse(declared.layout, text)
		if err == nil {
			text = TimeCell(at).Text
		} else if readText(text).kind != Date {
			return misfit("is not a date in the declared format")
		}
		c.addText(text)
	default:
		value, err := strconv.ParseFloat(text, 64)
		if err != nil && !math.IsInf(value, 0) {
			return misfit("is not a number")
		}
		if _, spelling := parsePlain(text); spelling.isNumber() || allDigits(text) && text[0] != '0' {
			c.addLiteral(text)
		} else {
			c.addTyped(value, shortest64) // declared a number, so 007 is not a code
		}
	}
	return nil
}

// An arffLine is what is left of a line.
type arffLine struct {
	rest     string
	unclosed bool // it ended inside quotes
}

func (l *arffLine) ended() bool {
	l.rest = strings.TrimLeft(l.rest, " \t")
	return l.rest == "" || l.rest[0] == '%'
}

func (l *arffLine) take(mark byte) bool {
	if l.ended() || l.rest[0] != mark {
		return false
	}
	l.rest = l.rest[1:]
	return true
}

// word reads a quoted value, or a bare one up to any of the stops or a comment.
func (l *arffLine) word(stops string) (text string, quoted bool) {
	if l.ended() {
		return "", false
	}
	quote := l.rest[0]
	if quote != '\'' && quote != '"' {
		end := strings.IndexAny(l.rest, stops)
		if end < 0 {
			end = len(l.rest)
		}
		if comment := strings.Index(l.rest[:end], " %"); comment >= 0 {
			end = comment
		}
		text, l.rest = l.rest[:end], l.rest[end:]
		return trim(text), false
	}
	var unescaped strings.Builder
	for at := 1; at < len(l.rest); at++ {
		b := l.rest[at]
		if b == quote {
			l.rest = l.rest[at+1:]
			return unescaped.String(), true
		}
		if b == '\\' && at+1 < len(l.rest) {
			at++
			if b = l.rest[at]; b == 'n' || b == 'r' || b == 't' {
				b = "\n\r\t"[strings.IndexByte("nrt", b)]
			}
		}
		unescaped.WriteByte(b)
	}
	l.rest, l.unclosed = "", true
	return unescaped.String(), true
}

// attribute reads the type in an @attribute line.
func (l *arffLine) attribute() (attribute, error) {
	if l.take('{') {
		first, _ := l.word(",}")
		return attribute{kind: Text, omitted: first}, nil
	}
	switch kind, _ := l.word(" \t[("); strings.ToLower(kind) {
	case "numeric", "real", "integer":
		return attribute{kind: Number, omitted: "0"}, nil
	case "string":
		return attribute{kind: Text}, nil
	case "date":
		pattern, _ := l.word("")
		layout := strings.NewReplacer("yyyy", "2006", "yy", "06", "MMMM", "January", "MMM", "Jan", "MM", "01", "M", "1",
			"dd", "02", "d", "2", "EEEE", "Monday", "EEE", "Mon", "HH", "15", "H", "15", "hh", "03", "h", "3", "mm", "04",
			"ss", "05", "SSS", "000", "a", "PM", "XXX", "Z07:00", "'Z'", "Z", "Z", "-0700", "'", "").Replace(pattern)
		return attribute{kind: Date, layout: layout, omitted: "1970-01-01"}, nil
	default:
		return attribute{}, fmt.Errorf("the ARFF type %s is not supported", words.Quote(kind))
	}
}
