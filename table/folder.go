package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	errNoParts    = errors.New("the folder holds no Parquet files; to read other files together, name each of them")
	errVersioned  = errors.New("this is a Delta, Hudi or Iceberg table, whose files also hold deleted rows; export it as plain Parquet")
	errNotParquet = errors.New("only Parquet files are read from a folder; to read other files together, name each of them")
)

// A folderBatcher reads the parts of a dataset, as Spark, Arrow and DuckDB write them, one after another.
type folderBatcher struct {
	schema
	options Options
	parts   []folderPart // from the current one on
	current *Reader      // nil between parts
	rows    batch
	claimed int // rows in all the parts
	given   int
}

type folderPart struct {
	path   string
	places []int    // of the file's columns, and then of its partition's
	values []string // from folder names such as region=north
}

func openFolder(folder string, o Options) (*Reader, error) {
	j, err := o.judge()
	if err != nil {
		return nil, err
	}
	paths, err := listParts(folder)
	if err != nil {
		return nil, named(folder, err)
	}
	f := &folderBatcher{options: o}
	f.origin = origin{file: folder, inRows: true}
	var u union
	for _, path := range paths {
		if err := f.addPart(path, &u); err != nil {
			return nil, err
		}
	}
	f.names, f.notes = u.names, append(u.notes(), f.notes...)
	return &Reader{input: &input{closers: []io.Closer{f}}, batches: f, judge: j}, nil
}

var digitRuns = regexp.MustCompile(`\d+`)

// listParts passes over bookkeeping, such as _SUCCESS, and puts part-2 before part-10.
func listParts(folder string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := entry.Name()
		isHidden := name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=")
		switch extension := strings.ToLower(filepath.Ext(name)); {
		case name == "_delta_log" || name == ".hoodie" || strings.HasSuffix(name, ".metadata.json"):
			return errVersioned
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir() && slices.Contains([]string{".parquet", ".parq", ".pq", ""}, extension) && name != "README" && name != "LICENSE":
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = errNoParts
	}
	padded := make(map[string]string, len(paths))
	for _, path := range paths {
		padded[path] = digitRuns.ReplaceAllStringFunc(path, func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(padded[a], padded[b]) })
	return paths, err
}

// addPart learns the columns of a part, given its path within the folder.
func (f *folderBatcher) addPart(inside string, u *union) error {
	p := folderPart{path: filepath.Join(f.file, inside)}
	r, err := openFile(p.path, f.options)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	columns, isParquet := r.batches.(*columnBatcher)
	if !isParquet {
		return named(p.path, errNotParquet)
	}
	f.claimed += columns.source.Rows()
	names := r.Names()
	folders, _ := path.Split(inside)
	for folder := range strings.SplitSeq(folders, "/") {
		name, value, found := strings.Cut(folder, "=")
		if name = unescapePartition(name); found && name != "" && !slices.Contains(names, name) {
			names, p.values = append(names, name), append(p.values, unescapePartition(value))
		}
	}
	for _, note := range columns.notes {
		if !slices.Contains(f.notes, note) {
			f.notes = append(f.notes, note)
		}
	}
	p.places, err = u.add(p.path, names)
	f.parts = append(f.parts, p)
	return err
}

func unescapePartition(text string) string {
	if text == "__HIVE_DEFAULT_PARTITION__" {
		return ""
	}
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (f *folderBatcher) next() (_ *batch, last bool, err error) {
	p := f.parts[0]
	if f.current == nil {
		if f.current, err = openFile(p.path, f.options); err != nil {
			return nil, false, err
		}
	}
	rows, last, err := f.current.batches.next()
	if err == nil && len(rows.columns)+len(p.values) != len(p.places) {
		err = errors.New("the file changed while it was being read")
	}
	if err != nil {
		return nil, false, named(p.path, err)
	}
	f.rows.reset(len(f.names))
	for i := range rows.columns {
		f.rows.columns[p.places[i]].addRange(&rows.columns[i], 0, rows.rows)
	}
	for i, value := range p.values {
		for range rows.rows {
			f.rows.columns[p.places[len(rows.columns)+i]].addWritten(value)
		}
	}
	for i := range f.rows.columns {
		f.rows.columns[i].padTo(rows.rows)
	}
	f.rows.lines.addRange(0, &origin{file: p.path, inRows: true, jumps: rows.lines.jumps}, 0, rows.rows)
	f.rows.rows, f.given = rows.rows, f.given+rows.rows
	if last {
		f.parts, err = f.parts[1:], f.Close()
	}
	return &f.rows, len(f.parts) == 0, err
}

func (f *folderBatcher) share() float64 { return float64(f.given) / float64(max(f.claimed, 1)) }

// Close releases the current part.
func (f *folderBatcher) Close() (err error) {
	if f.current != nil {
		err, f.current = f.current.Close(), nil
	}
	return err
}
