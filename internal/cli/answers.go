package cli

import (
	"cmp"
	"compress/gzip"
	"io"
	"path/filepath"
	"strings"

	"github.com/mostnet/mostnet/table"
	"github.com/mostnet/mostnet/table/parquet"
	"github.com/mostnet/mostnet/table/xlsx"
)

var answerFormats = []string{"csv", "tsv", "jsonl", "xlsx", "parquet"}

// An answerFormat is how predictions are written.
type answerFormat struct {
	name    string
	gzipped bool
}

// chooseAnswerFormat follows the --format flag, or else the output's name.
func chooseAnswerFormat(flag, output string) (answerFormat, error) {
	name, gzipped := strings.CutSuffix(strings.ToLower(output), ".gz")
	var implied string
	switch extension := filepath.Ext(name); extension {
	case ".tsv", ".jsonl", ".xlsx", ".parquet":
		implied = extension[1:]
	case ".ndjson":
		implied = "jsonl"
	case ".json", ".xls", ".ods", ".arff": // CSV under such a name would only fail later
		if flag == "" {
			return answerFormat{}, usagef("answers are not written as %s files: end the name in one of .%s", extension, strings.Join(answerFormats, " ."))
		}
	}
	return answerFormat{cmp.Or(flag, implied, "csv"), gzipped}, nil
}

// write passes fill a writer of this format onto w, and finishes the file.
func (f answerFormat) write(w io.Writer, fill func(table.Writer) error) error {
	if f.gzipped {
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		if err := (answerFormat{name: f.name}).write(packed, fill); err != nil {
			return err
		}
		return packed.Close()
	}
	_, onScreen := w.(screen)
	if onScreen && (f.name == "xlsx" || f.name == "parquet") {
		return usagef("the format %s is not text: name a file with -o", f.name)
	}
	var answers table.Writer
	switch f.name {
	case "jsonl":
		answers = table.NewJSONLinesWriter(w)
	case "tsv":
		answers = table.NewTSVWriter(w)
	case "xlsx":
		answers = xlsx.NewWriter(w)
	case "parquet":
		answers = parquet.NewWriter(w)
	default:
		answers = table.NewCSVWriter(w)
	}
	if onScreen && f.name != "jsonl" {
		answers = visibleCells{answers}
	}
	if err := fill(answers); err != nil {
		return err
	}
	return answers.Close()
}

// visibleCells spells out the line breaks and escapes in names and cells.
type visibleCells struct{ table.Writer }

func (v visibleCells) Warnings() []string { return table.Warnings(v.Writer) }

func (v visibleCells) Write(t *table.Table) error {
	shown := make([]*table.Column, len(t.Columns))
	for i, column := range t.Columns {
		cells, changed := make([]string, t.Rows()), drivesTerminal(column.Name)
		for row := range cells {
			text := column.Text(row)
			cells[row] = visible(text)
			changed = changed || cells[row] != text
		}
		shown[i] = column
		if changed {
			shown[i] = table.Texts(visible(column.Name), cells)
		}
	}
	safe, err := table.New(t.Name, shown...)
	if err != nil {
		return err
	}
	return v.Writer.Write(safe)
}
