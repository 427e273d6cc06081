package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/table"
)

// A database is a real engine. run takes a script, carries on after errors, and returns what it printed.
type database struct {
	dialect string
	run     func(script string) (output, errors string)
}

var dialects = []string{"sqlite", "postgres", "duckdb"}

// inEachDatabase runs a test in all three engines, each with an empty database.
func inEachDatabase(t *testing.T, test func(t *testing.T, db database)) {
	if testing.Short() {
		t.Skip("it starts three databases")
	}
	for _, dialect := range dialects {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			test(t, openDatabase(t, dialect))
		})
	}
}

func openDatabase(t testing.TB, dialect string) database {
	command := map[string][]string{"sqlite": {"sqlite3", "-noheader"}, "duckdb": {"duckdb", "-noheader", "-list"}, "postgres": {"postgres"}}[dialect]
	require(t, command[0], "--version")
	if dialect == "postgres" {
		command = []string{"psql", "-XqAt", "-U", "test", "-d", "postgres", "-h", startPostgres(t)}
	}
	return database{dialect, func(script string) (string, string) {
		process := exec.CommandContext(t.Context(), command[0], command[1:]...)
		var output, errors bytes.Buffer
		process.Stdin, process.Stdout, process.Stderr = strings.NewReader(script), &output, &errors
		if err := process.Run(); err != nil && errors.Len() == 0 {
			t.Fatal(err)
		}
		return output.String(), errors.String()
	}}
}

// startPostgres starts a server that listens only on a Unix socket, and returns the socket's folder.
// Its time zone is not UTC, which no answer may depend on.
func startPostgres(t testing.TB) string {
	folder, err := os.MkdirTemp("", "pg") //nolint:usetesting // a socket's path must be short, and within another user's reach
	must(t, err)
	var prefix string
	if os.Geteuid() == 0 { // the server refuses to run as root
		nobody, err := user.Lookup("nobody")
		must(t, err)
		id, err := strconv.Atoi(nobody.Uid)
		must(t, err)
		must(t, os.Chown(folder, id, -1))
		prefix = "setpriv --clear-groups --reuid " + nobody.Uid + " --regid " + nobody.Gid + " "
	}
	w := workspace{t, folder}
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	w.runNoisy(prefix + "initdb --no-sync -D data -U test -A trust -E UTF8 --no-locale")
	w.runNoisy(prefix+"pg_ctl start -w -D data -l log -o", "-F -h '' -c timezone=Asia/Kolkata -c client_min_messages=error -k "+folder)
	t.Cleanup(func() {
		stop := strings.Fields(prefix + "pg_ctl stop -m immediate -D " + filepath.Join(folder, "data"))
		must(t, exec.Command(stop[0], stop[1:]...).Run()) //nolint:noctx // the test's context has ended
	})
	return folder
}

func sqlName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// literal spells text in hexadecimal, so as to share nothing with the export's own quoting.
func (db database) literal(cell json.RawMessage, typed bool) string {
	text := string(cell)
	if text == "null" {
		return "NULL"
	}
	if json.Unmarshal(cell, &text) != nil && typed {
		return "'" + text + "'"
	}
	return fmt.Sprintf(map[string]string{
		"sqlite": "CAST(x'%x' AS TEXT)", "postgres": "convert_from(decode('%x', 'hex'), 'UTF8')", "duckdb": "decode(unhex('%x'))",
	}[db.dialect], text)
}

// fill puts some rows in the table step1. A column has a
// numeric type if all its cells are JSON numbers or null, and is otherwise text.
func (db database) fill(f fixture, rows []row) string {
	columns, values := []string{"row_id INTEGER"}, make([]string, len(rows))
	for i := range rows {
		values[i] = strconv.Itoa(i)
	}
	for _, name := range f.columns().Columns() {
		typed := !slices.ContainsFunc(rows, func(r row) bool { return json.Unmarshal(r[name], new(float64)) != nil })
		columns = append(columns, sqlName(name)+map[bool]string{true: " DOUBLE PRECISION", false: " TEXT"}[typed])
		for i, cells := range rows {
			values[i] += ", " + db.literal(cells[name], typed)
		}
	}
	return fmt.Sprintf("DROP TABLE IF EXISTS step1;\nCREATE TABLE step1 (%s);\nINSERT INTO step1 VALUES (%s);\n",
		strings.Join(columns, ", "), strings.Join(values, "),\n("))
}

// query prints the export's rows as JSON arrays. It reads the table step1, whose name its own steps must avoid.
func (db database) query(t testing.TB, f fixture) string {
	var query strings.Builder
	must(t, export.Write(&query, f.model, export.Options{Format: "sql", Dialect: db.dialect, Table: "step1", Keys: []string{"row_id"}, Interval: f.interval}))
	var names, fields []string
	for i := range len(sqlFields(f)) + 1 {
		names = append(names, fmt.Sprint("f", i))
		fields = append(fields, fmt.Sprintf(map[string]string{
			"sqlite": "CASE typeof(f%d) WHEN 'real' THEN printf('%%!.17g', f%[1]d) ELSE json_quote(f%[1]d) END", "postgres": "to_json(f%d)::text", "duckdb": "to_json(f%d)::text",
		}[db.dialect], i))
	}
	return fmt.Sprintf("WITH answers(%s) AS (\n%s) SELECT '[' || %s || ']' FROM answers ORDER BY f0;\n",
		strings.Join(names, ", "), &query, strings.Join(fields, " || ',' || "))
}

func sqlFields(f fixture) []string {
	var answers, details []string
	for _, fields := range f.fields() {
		answers, details = append(answers, fields[0]), append(details, fields[1:]...)
	}
	return append(answers, details...)
}

// sqlRecords names the values that query printed.
func sqlRecords(t testing.TB, f fixture, decoder *json.Decoder, count int) (records []record) {
	for range count {
		var values []json.RawMessage
		must(t, decoder.Decode(&values))
		named := record{}
		for i, field := range sqlFields(f) {
			named[field] = values[i+1]
		}
		records = append(records, named)
	}
	return records
}

// forSQL leaves out what a database cannot hold: NUL in a cell, and names that are empty, have
// control characters, or are the same to the engine. Every other fixture has numeric columns.
func forSQL(fixtures []fixture) []fixture {
	for i, f := range fixtures {
		for _, cells := range f.rows {
			for _, column := range f.columns() {
				cell := bytes.ReplaceAll(cells[column.Column], []byte(`\u0000`), nil)
				if i%2 == 0 && column.Role != feature.Date && column.Number != nil && json.Unmarshal(cell, new(float64)) != nil {
					cell = []byte("null")
				}
				cells[column.Column] = cell
			}
		}
	}
	return fixtures
}

func TestSQLAgreesWithPredict(t *testing.T) {
	isRefused := func(name string) bool {
		return strings.Contains(name, "{{") || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) && r != '\n' })
	}
	names := slices.DeleteFunc(append(slices.Clone(hostile), "x'; DROP TABLE step1; --", "$1", ":name", "source", "padding0", "a\n.quit\n\\q"), isRefused)
	awkward := design{hidden: []int{3}, targets: []objective.Target{classes("select", names...), amount(`"; --`, 0, 1)}}
	for _, name := range names {
		awkward.columns = append(awkward.columns, numeric(name, 0, 1))
	}
	awkward.columns = append(awkward.columns, category(`*/\`, feature.Category{Levels: append(slices.Clone(hostile), `\'`, "$2")}), text("tags", `\]^-`, "a", "b"))
	fixtures := slices.DeleteFunc(inventedFixtures(), func(f fixture) bool { return strings.HasPrefix(f.name, "hostile") })
	fixtures = append(fixtures, awkward.build("awkward"), tiedFixture())
	for i := range fixtures {
		fixtures[i].rows = fixtures[i].rows[len(fixtures[i].rows)-60:]
	}
	fixtures = append(forSQL(fixtures), trainedFixture(t, "10-missing-markers", "state"), trainedFixture(t, "18-time-ordered", "demand"))
	inEachDatabase(t, func(t *testing.T, db database) {
		var script strings.Builder
		for _, f := range fixtures {
			script.WriteString(db.fill(f, f.rows) + db.query(t, f))
		}
		output, errors := db.run(script.String())
		if errors != "" {
			t.Fatalf("%.2000s", errors)
		}
		decoder, largest := json.NewDecoder(strings.NewReader(output)), 0.0
		for _, f := range fixtures {
			largest = max(largest, checkFixture(t, runner{}, f, result{Records: sqlRecords(t, f, decoder, len(f.rows))}))
		}
		t.Logf("largest difference: %.2g", largest)
	})
}

func TestSQLReadsCellsAsPredictDoesOrStops(t *testing.T) {
	// SQL reads no unit where training had none.
	unread := []string{`"$1,234.50"`, `"-€3"`, `"12.5%"`, `1e999`, `"1e999"`, "1" + strings.Repeat("0", 400)}
	inEachDatabase(t, func(t *testing.T, db database) {
		for i, r := range readings() {
			f := design{columns: feature.Transform{r.column}, targets: []objective.Target{amount("y", 0, 1)}}.build(fmt.Sprint("reading", i))
			mustRead := slices.DeleteFunc(splitCells(t, r.read), func(cells row) bool { return slices.Contains(unread, string(cells["cell"])) })
			f.rows = slices.Concat(mustRead, splitCells(t, r.refused))
			f.rows = append(f.rows, mutate(f.rows, 20)...)
			var script strings.Builder
			for _, cells := range f.rows {
				script.WriteString(db.fill(f, []row{cells}) + db.query(t, f) + "SELECT 'end';\n")
			}
			output, errors := db.run(script.String())
			predict, answers := predictor(t, f), strings.Split(output, "end\n")
			for row, cells := range f.rows {
				want, err := predict(cells)
				switch {
				case answers[row] == "" && row < len(mustRead):
					t.Errorf("%s is refused: %.1000s", toJSON(cells), errors)
				case answers[row] == "":
				case err != nil:
					t.Errorf("%s is not refused; predict says: %v", toJSON(cells), err)
				default:
					delete(want, "notes")
					if _, err := difference(f, sqlRecords(t, f, json.NewDecoder(strings.NewReader(answers[row])), 1)[0], want); err != nil {
						t.Errorf("%s: %v", toJSON(cells), err)
					}
				}
			}
			if r.column.Number != nil && r.refused != "" && !strings.Contains(errors, `column "cell": `) {
				t.Errorf("no error names the column: %.1000s", errors)
			}
		}
	})
}

func TestSQLReadsEachEnginesOwnTypes(t *testing.T) {
	bits, local := numeric("paid", 0.5, 0.5), date("local", feature.Day)
	bits.Number.Boolean, local.Number.Zones = true, feature.NoZones
	f := design{hidden: []int{3}, targets: []objective.Target{amount("y", 0, 1)}, columns: feature.Transform{
		date("day", feature.Week), local, date("instant", feature.Day), inUnit(numeric("opens", 4e4, 1e4), table.Clock), bits, yesOrNo("member"),
		numeric("price", 20, 5), numeric("count", 3, 2), flagged(coded(numeric("depth", 3, 2), -99.9)), vectors("code", 2, "14", "15"),
	}}.build("types")
	f.rows = splitRows(t, `{"day": "2024-01-31", "local": "2024-01-31 08:30:15.25", "instant": "2024-01-31T08:30:00-03:00", "opens": "09:15",
		"paid": true, "member": false, "price": 19.99, "count": 4, "depth": -99.9, "code": 14}`)
	inEachDatabase(t, func(t *testing.T, db database) {
		output, errors := db.run(`CREATE TABLE step1 (row_id INTEGER, day DATE, local TIMESTAMP, instant TIMESTAMPTZ, opens TIME,
				paid BOOLEAN, member BOOLEAN, price NUMERIC(8, 2), count BIGINT, depth REAL, code DOUBLE PRECISION);
			INSERT INTO step1 VALUES (1, '2024-01-31', '2024-01-31 08:30:15.25', '2024-01-31 08:30:00-03:00', '09:15', TRUE, FALSE, 19.99, 4, -99.9, 14);
			` + db.query(t, f) + "ALTER TABLE step1 RENAME COLUMN code TO other;\n" + db.query(t, f))
		if !strings.Contains(errors, "code") || strings.Count(output, "\n") != 1 {
			t.Fatalf("want one row, and then an error for the absent column; got %q and %.1000s", output, errors)
		}
		checkFixture(t, runner{}, f, result{Records: sqlRecords(t, f, json.NewDecoder(strings.NewReader(output)), 1)})
	})
}

func splitRows(t *testing.T, object string) (rows []row) {
	must(t, json.Unmarshal([]byte("["+object+"]"), &rows))
	return rows
}

func TestSQLNamesItsColumnsAsPredictDoes(t *testing.T) {
	f := design{columns: numerics(1), targets: []objective.Target{classes("state", "sound", "worn")}}.build("names")
	var query strings.Builder
	must(t, export.Write(&query, f.model, export.Options{Format: "sql", Dialect: "sqlite", Table: `main."new.pumps"`, Keys: []string{"x0", "state"}}))
	output, errors := openDatabase(t, "sqlite").run(".headers on\nCREATE TABLE \"new.pumps\" AS SELECT 1 AS x0, 'worn' AS state;\n" + query.String())
	if !strings.HasPrefix(output, "x0|state_given|state|probability_sound|probability_worn\n1|worn|") {
		t.Errorf("got %q and %q", output, errors)
	}
}

func TestSQLRefusesResultsThatAnEngineCannotTellApart(t *testing.T) {
	long := strings.Repeat("n", 60)
	for dialect, labels := range map[string][]string{"sqlite": {"AA", "Aa"}, "duckdb": {"AA", "Aa"}, "postgres": {long + "a", long + "b"}} {
		f := design{columns: numerics(1), targets: []objective.Target{classes("y", labels...)}}.build("model")
		err := export.Write(io.Discard, f.model, export.Options{Format: "sql", Dialect: dialect, Table: "t"})
		if err == nil || !strings.Contains(err.Error(), "probability_"+labels[1]) {
			t.Errorf("%s: got %v", dialect, err)
		}
	}
}

func TestSQLLabelsAreNotJinjaTemplates(t *testing.T) {
	f := design{columns: feature.Transform{vectors("site", 1, "{{ a }}", "{% b %}", "{# c")}, targets: []objective.Target{amount("y", 0, 1)}}.build("model")
	var query strings.Builder
	must(t, export.Write(&query, f.model, export.Options{Format: "sql", Dialect: "postgres", Table: "t"}))
	if strings.Contains(query.String(), "{") {
		t.Errorf("the query has a brace:\n%s", query.String())
	}
}

func TestSQLRefusesWhatAnEngineCannotTake(t *testing.T) {
	long := strings.Repeat("n", 63)
	for _, c := range []struct {
		dialect, says string
		columns       feature.Transform
	}{
		{"sqlite", `"Mass"`, feature.Transform{numeric("mass", 0, 1), numeric("Mass", 0, 1)}},
		{"postgres", long + "b", feature.Transform{numeric(long+"a", 0, 1), numeric(long+"b", 0, 1)}},
		{"duckdb", `"\x1b[2J"`, feature.Transform{numeric("\x1b[2J", 0, 1)}},
		{"duckdb", `"a\x00b"`, feature.Transform{vectors("site", 1, "a\x00b")}},
		{"postgres", "follows {{", feature.Transform{numeric("a {{ b }}", 0, 1)}},
		{"duckdb", "follows {%", feature.Transform{numeric("{% if b %}", 0, 1)}},
		{"sqlite", "follows {#", feature.Transform{numeric("{# of rooms}", 0, 1)}},
		{"postgres", "allows 1664", numerics(1700)},
	} {
		f := design{columns: c.columns, targets: []objective.Target{amount("y", 0, 1)}}.build("model")
		if err := export.Write(io.Discard, f.model, export.Options{Format: "sql", Dialect: c.dialect, Table: "t"}); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want an error with %s", c.dialect, err, c.says)
		}
	}
}
