package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mostnet/mostnet/internal/unpack"
)

var (
	errNotObject  = errors.New("expected a JSON object, with a key for each column")
	errNotArray   = errors.New("expected a JSON array of objects, one for each row")
	errAfterArray = errors.New("there is more after the end of the JSON array")
	errSparse     = errors.New("nearly all rows lack nearly all keys; give each row the same keys")
	errKeyTwice   = errors.New("the key is given twice")
)

// Repeated keys are found more cheaply as cells are added.
var jsonOptions = jsontext.AllowDuplicateNames(true)

// looksLikeJSON tells JSON from a header that starts with a bracket, such as [id],x.
func looksLikeJSON(head []byte) bool {
	const space = " \t\r\n"
	text := strings.TrimLeft(borrow(head), space)
	for strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(text, "\n") // not valid JSON, but better refused as that than misread as CSV
	}
	if rest, isArray := strings.CutPrefix(text, "["); isArray {
		rest = strings.TrimLeft(rest, space)
		return rest == "" || strings.ContainsAny(rest[:1], `{[]"`)
	}
	rest, isObject := strings.CutPrefix(text, "{")
	rest = strings.TrimLeft(rest, space)
	return isObject && (rest == "" || strings.ContainsAny(rest[:1], `"}'`))
}

// A jsonBatcher reads objects, either one after another or in one array.
type jsonBatcher struct {
	schema
	decoder  *jsontext.Decoder
	lines    *lineCounter // nil when rows are counted instead
	input    *input
	inArray  bool
	rows     batch
	rowsRead int
	keys     []string // as written, for each column
	columnOf map[string]int
	unquoted []byte

	firstLines  []int // of each key
	comparisons int   // of keys, so far
}

// A lineCounter counts the line ends read through it, and refuses an endless row.
type lineCounter struct {
	reader       io.Reader
	lines, inRow int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p[:min(len(p), 4096)]) // keeps the decoder's unread bytes few enough to count for each row
	c.lines += bytes.Count(p[:n], []byte("\n"))
	if c.inRow += n; c.inRow > MaxRowSize {
		return n, errRowTooLarge
	}
	return n, err
}

func newJSONBatcher(text io.Reader, name string, in *input) *jsonBatcher {
	j := &jsonBatcher{lines: &lineCounter{reader: text}, input: in}
	j.file, j.decoder = name, jsontext.NewDecoder(j.lines, jsonOptions)
	j.enterArray()
	return j
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// ParseJSON reads a JSON array of objects, one for each row. A key that a row
// lacks is a blank. Errors count rows from 1. The rows may come from different
// sources, so reading by a [Convention] holds no row's spelling against another's.
func ParseJSON(name string, array []byte) (*Table, error) {
	j := jsonBatcher{decoder: decoders.Get().(*jsontext.Decoder)}
	defer decoders.Put(j.decoder)
	j.decoder.Reset(bytes.NewBuffer(array), jsonOptions)
	j.origin = origin{file: name, inRows: true}
	if j.enterArray(); !j.inArray {
		return nil, named(name, errNotArray)
	}
	width := min(bytes.Count(array[:min(len(array), 1024)], []byte(":")), 64)
	j.keys, j.names, j.rows.columns = make([]string, 0, width), make([]string, 0, width), make([]cells, 0, width)
	for {
		if ended, err := j.readRow(); err != nil {
			return nil, err
		} else if ended {
			return j.rows.table(&j.schema, &judge{unrelated: true}), nil
		}
		if j.rowsRead*len(j.names) > max(1<<20, min(4*len(array), 1<<22), len(array)/4) { // stricter than for a file, as a server takes many at once
			return nil, named(name, errSparse)
		}
	}
}

func (j *jsonBatcher) enterArray() {
	if j.inArray = j.decoder.PeekKind() == '['; j.inArray {
		_, _ = j.decoder.ReadToken() // cannot fail after that peek
	}
}

func (j *jsonBatcher) share() float64 { return j.input.shareAt(j.decoder.InputOffset()) }

func (j *jsonBatcher) next() (*batch, bool, error) {
	j.rows.reset(len(j.names))
	for !j.rows.isFull() {
		if ended, err := j.readRow(); ended || err != nil {
			return &j.rows, true, err
		}
	}
	return &j.rows, false, nil
}

// lineAt is the line of an offset that the decoder has not read past.
func (j *jsonBatcher) lineAt(offset int64) int {
	if j.lines == nil {
		return j.rowsRead + 1
	}
	unread := j.decoder.UnreadBuffer()
	unread = unread[min(max(offset-j.decoder.InputOffset(), 0), int64(len(unread))):]
	return 1 + j.lines.lines - bytes.Count(unread, []byte("\n"))
}

func (j *jsonBatcher) readRow() (ended bool, err error) {
	token, err := j.decoder.ReadToken()
	if err == io.EOF { //nolint:errorlint // a wrapped one is a fault, not the end
		return true, nil
	} else if err != nil {
		return false, j.malformed(err, "")
	}
	line := j.lineAt(0)
	if kind := token.Kind(); kind == ']' {
		if _, err := j.decoder.ReadToken(); !errors.Is(err, io.EOF) {
			return false, j.errorAt(j.lineAt(0), "", errAfterArray)
		}
		return true, nil
	} else if kind != '{' {
		return false, j.errorAt(line, "", errNotObject)
	}
	members, known := 0, len(j.names)
	for column := 0; j.decoder.PeekKind() != '}'; column, members = column+1, members+1 {
		if column, err = j.readMember(column, line); err != nil {
			return false, err
		}
	}
	if _, err := j.decoder.ReadToken(); err != nil {
		return false, j.malformed(err, "")
	}
	j.noteRivalKeys(known, line)
	j.rows.endRow(line)
	j.rowsRead++
	if j.lines != nil {
		j.lines.inRow = 0
	}
	if members < len(j.names) {
		for i := range j.rows.columns {
			j.rows.columns[i].padTo(j.rows.rows)
		}
	}
	// Rows that each have keys of their own unpack to mostly blanks.
	if err := unpack.Check(j.decoder.InputOffset(), 8*int64(j.rowsRead)*int64(len(j.names))); err != nil {
		return false, named(j.file, err)
	}
	return false, nil
}

// readMember reads one key and its value. Keys mostly come in the same order, so it tries the guess first.
func (j *jsonBatcher) readMember(guess, line int) (column int, err error) {
	key, err := j.decoder.ReadValue()
	if err != nil {
		return 0, j.malformed(err, "")
	}
	column = guess
	if name := j.unquote(key); guess >= len(j.keys) || j.keys[guess] != name {
		if column = j.findColumn(name); column >= MaxColumns {
			return 0, j.errorAt(line, "", errTooManyColumns)
		}
	}
	value, err := j.decoder.ReadValue()
	switch c := &j.rows.columns[column]; {
	case err != nil:
		return 0, j.malformed(err, j.names[column])
	case len(c.styles) > j.rows.rows:
		return 0, j.errorAt(line, j.names[column], errKeyTwice)
	case len(value) > MaxCellSize:
		return 0, j.errorAt(line, j.names[column], errCellTooLarge)
	case value[0] == '"':
		if text := trim(j.unquote(value)); text != "" {
			c.addText(text)
		}
		c.padTo(j.rows.rows + 1)
	case value[0] == 'n':
		c.padTo(j.rows.rows + 1)
	default: // booleans, arrays and objects stay as their text
		c.addLiteral(borrow(value))
	}
	return column, nil
}

// unquote returns the text of a valid JSON string, until the decoder's next call.
func (j *jsonBatcher) unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return borrow(quoted[1 : len(quoted)-1])
	}
	j.unquoted, _ = jsontext.AppendUnquote(j.unquoted[:0], quoted)
	return borrow(j.unquoted)
}

// findColumn gives the column of a key, adding one if need be.
func (j *jsonBatcher) findColumn(key string) int {
	name := tidy(key)
	if name == "" {
		name = "column1" // what an unnamed first column is called in CSV
	}
	const scanned = 32 // a few names are found faster without a map
	if len(j.names) <= scanned {
		for column, known := range j.names {
			if known == name {
				return column
			}
		}
	} else {
		if j.columnOf == nil {
			j.columnOf = map[string]int{}
		}
		for column := len(j.columnOf); column < len(j.names); column++ {
			j.columnOf[j.names[column]] = column
		}
		if column, known := j.columnOf[name]; known {
			return column
		}
	}
	kept := strings.Clone(key)
	if name == key {
		name = kept
	} else {
		name = strings.Clone(name)
	}
	j.keys, j.names = append(j.keys, kept), append(j.names, name)
	j.rows.widen(len(j.names))
	return len(j.names) - 1
}

func (j *jsonBatcher) malformed(err error, column string) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return j.errorAt(j.lineAt(0), column, err)
	}
	complaint := fmt.Errorf("the JSON is not valid: %s", printable(syntax.Err.Error()))
	if strings.Contains(complaint.Error(), "UTF-8") {
		complaint = errNotUTF8
	} else if column != "" && strings.Contains(complaint.Error(), "start of value") {
		complaint = fmt.Errorf("%w; write null for a missing value", complaint)
	}
	return j.errorAt(j.lineAt(syntax.ByteOffset), column, complaint)
}
