package cli

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
	"github.com/mostnet/mostnet/table/parquet"
	"github.com/mostnet/mostnet/table/xlsx"
)

// withFormats accepts every format that the command reads, unless a table would have to be typed in.
func withFormats(o table.Options, paths ...string) (table.Options, error) {
	if slices.Contains(paths, standard) && newConsole(os.Stdin).terminal {
		return o, usagef("no table to read: name a file, or pipe one in")
	}
	o.Formats = []table.Format{xlsx.Format, parquet.Format}
	return o, nil
}

func openTable(path string, o table.Options) (*table.Reader, error) {
	o, err := withFormats(o, path)
	if err != nil {
		return nil, err
	}
	reader, err := table.Open(path, o)
	return reader, readError(err)
}

func readTable(path string, o table.Options) (*table.Table, error) {
	return readTables([]string{path}, o)
}

// readTables joins files by column name.
func readTables(paths []string, o table.Options) (*table.Table, error) {
	o, err := withFormats(o, paths...)
	if err != nil {
		return nil, err
	}
	data, err := table.ReadFiles(paths, o)
	if err != nil {
		return nil, readError(err)
	}
	collectEarly(data)
	return data, nil
}

// collectEarly stops garbage from doubling the memory that a large table takes.
// Its cells hold few pointers, so the extra collections cost next to nothing.
func collectEarly(data *table.Table) {
	const largeCells, garbagePercent, leastPercent = 4 << 20, 30, 5
	if cells := data.Rows() * len(data.Columns); cells >= largeCells && os.Getenv("GOGC") == "" {
		// The share falls as the table grows, so that the garbage stays about as large as on a million rows.
		debug.SetGCPercent(min(max(garbagePercent*5*largeCells/cells, leastPercent), garbagePercent))
	}
}

// forTable returns o with its lists of columns split up to suit data.
func forTable(o mostnet.Options, data *table.Table) mostnet.Options {
	c, names := &o.Columns, data.Names()
	for _, list := range []*[]string{&o.Targets, &c.Ignore, &c.Keep, &c.Numeric, &c.Categorical, &c.Text} {
		*list = splitColumns(*list, names)
	}
	return o
}

// splitColumns splits each of lists at its commas, except those inside one of
// names. A list with no known name in it stays whole, to be reported as typed.
func splitColumns(lists, names []string) []string {
	known := func(text string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(text)) })
	}
	var split []string
	for _, list := range lists {
		var found []string
		for pieces := strings.Split(list, ","); len(pieces) > 0; {
			longest := len(pieces)
			for longest > 1 && !known(strings.Join(pieces[:longest], ",")) {
				longest--
			}
			found = append(found, strings.Join(pieces[:longest], ","))
			pieces = pieces[longest:]
		}
		if !slices.ContainsFunc(found, known) {
			found = []string{list}
		}
		split = append(split, found...)
	}
	return split
}
