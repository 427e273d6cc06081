package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
)

// Options says how to read a file. The zero value works everything out from the content.
type Options struct {
	Separator rune      // between fields, an ASCII character; 0 means detect it
	Decimal   rune      // '.' or ',', for numbers such as 1.234 that their column does not settle
	DateOrder DateOrder // for dates such as 01/02/2024 that their column does not settle
	Encoding  string    // such as "windows-1252"; "" means UTF-8. A byte-order mark overrides it
	Sheet     string    // a workbook's sheet, by name or number; "" means the one that holds the table
	NoHeader  bool      // the first row is data, and the columns are column1, column2, …
	Formats   []Format  // further formats to accept, such as xlsx.Format and parquet.Format

	// Layouts are the column names to expect in a file that turns out to have no
	// header. The first with as many names as the file has fields is used.
	Layouts [][]string
}

func (o Options) judge() (judge, error) {
	j := judge{order: way(o.DateOrder)}
	switch o.Decimal {
	case 0:
	case '.':
		j.mark = firstWay
	case ',':
		j.mark = secondWay
	default:
		return j, fmt.Errorf("the decimal mark must be a point or a comma, not %q", o.Decimal)
	}
	if s := o.Separator; s < 0 || s > '~' || s == '"' || s == '\n' || s == '\r' {
		return j, fmt.Errorf("%q cannot separate fields; use an ASCII character such as a comma or a tab", s)
	}
	if o.DateOrder > MonthFirst {
		return j, fmt.Errorf("there is no date order %d", o.DateOrder)
	}
	return j, nil
}

// A Reader reads a table, whole or in chunks. It is for one goroutine.
type Reader struct {
	input   *input
	batches batcher
	judge   judge
	skipped skips

	held     *batch // rows from taken on have not been handed out
	blanks   batch  // rows of blanks, which count only if a filled row follows
	fields   []int  // of the latest header, if it changed the order
	taken    int
	rowsRead int
	isLast   bool // no batch follows the held one
	err      error
}

// ReadFile reads a whole table, from any path that [Open] takes.
func ReadFile(path string, o Options) (*Table, error) {
	r, err := Open(path, o)
	if err != nil {
		return nil, err
	}
	t, err := r.ReadAll()
	return t, errors.Join(err, r.Close())
}

// Open starts to read a file, or a folder of Parquet parts, in which the names of
// folders such as region=north are columns too. The path "-" is standard input.
func Open(path string, o Options) (*Reader, error) {
	if path == "-" {
		return NewReader(os.Stdin, "standard input", o)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return started(openFolder(path, o))
	}
	return started(openFile(path, o))
}

// NewReader starts to read a stream, which messages call name. It reads far
// enough to know the format and the columns, and never closes the stream.
func NewReader(stream io.Reader, name string, o Options) (*Reader, error) {
	return started(openStream(stream, name, o))
}

func openFile(path string, o Options) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named(path, err)
	}
	r, err := openStream(file, path, o)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	r.input.closers = append(r.input.closers, file)
	return r, nil
}

func openStream(stream io.Reader, name string, o Options) (*Reader, error) {
	j, err := o.judge()
	if err != nil {
		return nil, err
	}
	r := &Reader{input: newInput(stream), judge: j}
	if r.batches, err = r.input.open(name, o); err != nil {
		_ = r.Close()
		return nil, named(name, err)
	}
	r.judge.separator = r.batches.describe().separator
	return r, nil
}

// started fetches the first rows of a reader that has just been opened.
func started(r *Reader, err error) (*Reader, error) {
	if err != nil {
		return nil, err
	}
	if r.fetch(); r.err != nil {
		_ = r.Close()
		return nil, r.err
	}
	return r, nil
}

// named makes an error name its file exactly once.
func named(file string, err error) error {
	if located, ok := errors.AsType[*CellError](err); ok {
		return located
	}
	if already, ok := errors.AsType[*fileError](err); ok {
		return already
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &fileError{file, err}
}

// Names lists the columns. In JSON, later rows may add to them.
func (r *Reader) Names() []string { return slices.Clone(r.batches.describe().names) }

// Notes says what has been skipped or decided so far, in plain sentences.
func (r *Reader) Notes() []string {
	return slices.Concat(r.batches.describe().notes, r.skipped.notes(), r.judge.notes)
}

// Close releases the file.
func (r *Reader) Close() error { return r.input.close() }

// Next reads up to maxRows more rows, and returns [io.EOF] when there are none.
// A cell is read as [Reader.ReadAll] would read it. Where that depends on rows
// yet to come, asking for the column's values fails, in this chunk or a later one.
func (r *Reader) Next(maxRows int) (*Table, error) {
	t, err := r.read(max(maxRows, 1))
	if err == nil && t.Rows() == 0 {
		return nil, io.EOF
	}
	return t, err
}

// ReadAll reads all remaining rows. A file with only a header gives a table with no rows.
func (r *Reader) ReadAll() (*Table, error) { return r.read(math.MaxInt) }

func (r *Reader) read(maxRows int) (*Table, error) {
	var out batch
	reserved := 0
	for out.rows < maxRows {
		if r.err != nil {
			return nil, r.err
		}
		count := min(r.held.rows-r.taken, maxRows-out.rows)
		if count == 0 {
			if r.isLast {
				break
			}
			r.fetch()
			continue
		}
		if needed := out.rows + count; needed > reserved {
			reserved = min(maxRows, r.expectedRows(needed))
			out.widen(len(r.held.columns))
			out.reserve(reserved, maxRows)
		}
		out.addRange(r.held, r.taken, r.taken+count)
		r.taken += count
	}
	t := out.table(r.batches.describe(), &r.judge)
	t.Notes = r.Notes()
	return t, nil
}

// expectedRows guesses how long a table that has so many rows will get. A good
// guess saves copying, and the garbage that would double the peak of memory.
func (r *Reader) expectedRows(rows int) int {
	if r.isLast {
		return rows
	}
	if sized, ok := r.batches.(interface{ share() float64 }); ok {
		if share := sized.share(); share > 0 && share <= 1 {
			const mostGrowth = 1 << 14 // bounds the harm of a file whose first rows mislead
			return rows + int(float64(r.rowsRead)*(min(1.03/share, mostGrowth)-1))
		}
	}
	return rows * 3 / 2
}

func (r *Reader) fetch() {
	s := r.batches.describe()
	rows, last, err := r.batches.next()
	if err != nil {
		r.err = named(s.file, err)
		return
	}
	for reason, skip := range rows.skipped {
		r.skipped.add(skipReason(reason), skip.count, skip.firstLine)
	}
	if s.isGrid {
		rows = r.withoutEnding(r.inFirstOrder(rows), last)
	}
	r.held, r.taken, r.isLast = rows, 0, last
	r.rowsRead += rows.rows
}

// withoutEnding leaves out the totals and the rows of blanks that end a table.
// Blanks at the end of a batch wait for the next one to show which they are.
func (r *Reader) withoutEnding(rows *batch, last bool) *batch {
	all, hasBlankRows := rows.rows, len(rows.columns) > 1
	if hasBlankRows {
		rows.rows = rows.filledRows()
	}
	totals := -1
	if last && endsInTotals(rows, r.rowsRead == 0) {
		rows.rows--
		totals = rows.rows
		r.skipped.add(totalsRow, 1, rows.lines.line(totals))
		if hasBlankRows {
			rows.rows = rows.filledRows()
		}
	}
	kept := rows
	if rows.rows > 0 && r.blanks.rows > 0 {
		joined := r.blanks
		joined.addRange(rows, 0, rows.rows)
		kept, r.blanks = &joined, batch{}
	}
	if last {
		r.skipped.add(emptyLine, r.blanks.rows, r.blanks.lines.line(0))
		for row := rows.rows; row < all; row++ {
			if row != totals {
				r.skipped.add(emptyLine, 1, rows.lines.line(row))
			}
		}
	} else if rows.rows < all {
		r.blanks.addRange(rows, rows.rows, all)
	}
	return kept
}
