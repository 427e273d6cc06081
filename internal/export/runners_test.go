package export_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/table"
)

// A result is what a runner reports of one fixture.
type result struct {
	Records     []record            // from Python and JavaScript
	Values      [][]json.RawMessage // from the rest: each target's answer and probabilities, then any notes
	Nanoseconds []float64           // for each repeat of all the rows
	Tensors     []string            // from ONNX
	Metadata    map[string]string
}

// A record holds each field of a prediction as JSON.
type record map[string]json.RawMessage

// A runner exports fixtures and runs them with the real tools. After answering
// each row once, it times so many repeats.
type runner struct {
	format   string
	hasNotes bool
	run      func(t testing.TB, fixtures []fixture, repeats int) []result
}

var (
	python     = runner{"python", true, runPython}
	javaScript = runner{"js", true, runJavaScript}
	runners    = []runner{{"onnx", false, runONNX}, {"c", false, runC}, {"go", true, runGo}, python, javaScript}
)

// require skips the test if a command fails, unless every tool is meant to be there.
func require(t testing.TB, command ...string) {
	t.Helper()
	if err := exec.CommandContext(t.Context(), command[0], command[1:]...).Run(); err != nil {
		if os.Getenv("MOSTNET_REQUIRE_TOOLS") != "" {
			t.Fatalf("MOSTNET_REQUIRE_TOOLS is set, but %q fails: %v", command, err)
		}
		t.Skipf("a tool is missing: %q fails: %v", command, err)
	}
}

// A workspace is a temporary directory.
type workspace struct {
	testing.TB
	path string
}

// exportAll writes each fixture to the file that layout makes of its name.
func exportAll(t testing.TB, fixtures []fixture, format, layout string) (w workspace, files []string) {
	t.Helper()
	w = workspace{t, t.TempDir()}
	for _, f := range fixtures {
		file := strings.ReplaceAll(layout, "NAME", f.name)
		w.write(file, exported(t, f, format))
		files = append(files, file)
	}
	return w, files
}

func exported(t testing.TB, f fixture, format string) string {
	t.Helper()
	var content strings.Builder
	must(t, export.Write(&content, f.model, export.Options{Format: format, Name: f.name, Interval: f.interval}))
	return content.String()
}

func (w workspace) write(file, content string) {
	w.Helper()
	path := filepath.Join(w.path, file)
	must(w, os.MkdirAll(filepath.Dir(path), 0o700))
	must(w, os.WriteFile(path, []byte(content), 0o600))
}

func (w workspace) copyIn(file string) {
	w.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", file))
	must(w, err)
	w.write(file, string(content))
}

// run splits command at spaces, and returns its standard output. A warning fails the test too.
func (w workspace) run(command string, arguments ...string) string {
	w.Helper()
	output, warnings := w.runNoisy(command, arguments...)
	if warnings != "" {
		w.Fatalf("%s: %.3000s", command, warnings)
	}
	return output
}

func (w workspace) runNoisy(command string, arguments ...string) (stdout, stderr string) {
	w.Helper()
	words := append(strings.Fields(command), arguments...)
	process := exec.CommandContext(w.Context(), words[0], words[1:]...)
	var complaints bytes.Buffer
	process.Dir, process.Stderr = w.path, &complaints
	output, err := process.Output()
	if err != nil {
		w.Fatalf("%s: %v\n%.3000s\n%.3000s", command, err, &complaints, output)
	}
	return string(output), complaints.String()
}

// drive gives each fixture's input to a driver, in a file named after it.
func (w workspace) drive(command string, fixtures []fixture, repeats int, input func(testing.TB, fixture) json.RawMessage) []result {
	w.Helper()
	arguments := []string{strconv.Itoa(repeats)}
	for _, f := range fixtures {
		w.write(f.name+".json", string(input(w, f)))
		arguments = append(arguments, f.name)
	}
	return decodeResults(w, w.run(command, arguments...), len(fixtures))
}

func decodeResults(t testing.TB, output string, count int) []result {
	t.Helper()
	results, decoder := make([]result, count), json.NewDecoder(strings.NewReader(output))
	for i := range results {
		must(t, decoder.Decode(&results[i]))
	}
	return results
}

func rawRows(_ testing.TB, f fixture) json.RawMessage { return toJSON(f.rows) }

func typedRows(t testing.TB, f fixture) json.RawMessage { return toJSON(typedCells(t, f)) }

// typedCells is for formats that take numbers and labels: it leaves labels as
// they are, and spells out numbers and dates' seconds.
func typedCells(t testing.TB, f fixture) [][]string {
	t.Helper()
	rows := make([][]string, len(f.rows))
	for i, cells := range f.rows {
		rows[i] = []string{}
		parsed, err := cells.table()
		must(t, err)
		for _, feature := range f.columns() {
			var text string
			if feature.Number == nil {
				if cell := cells[feature.Column]; json.Unmarshal(cell, &text) != nil {
					text = string(cell)
				}
			} else {
				text = fmt.Sprint(readNumber(t, parsed, feature))
			}
			rows[i] = append(rows[i], text)
		}
	}
	return rows
}

func readNumber(t testing.TB, parsed *table.Table, f feature.Feature) float64 {
	t.Helper()
	column, err := parsed.Column(f.Column)
	must(t, err)
	values, err := column.Numbers()
	if f.Role == feature.Date {
		values, err = column.Dates(table.Unknown)
	}
	must(t, err)
	return values[0]
}

func runPython(t testing.TB, fixtures []fixture, repeats int) []result {
	require(t, "python3", "--version")
	w, _ := exportAll(t, fixtures, "python", "NAME.py")
	w.copyIn("run.py")
	return w.drive("python3 -S -W error run.py", fixtures, repeats, rawRows) // -S hides every installed package
}

func runJavaScript(t testing.TB, fixtures []fixture, repeats int) []result {
	require(t, "node", "--version")
	w, _ := exportAll(t, fixtures, "js", "NAME.mjs")
	w.copyIn("run.mjs")
	return w.drive("node run.mjs", fixtures, repeats, rawRows)
}

func runONNX(t testing.TB, fixtures []fixture, repeats int) []result {
	require(t, "python3", "-c", "import onnx, onnxruntime")
	w, _ := exportAll(t, fixtures, "onnx", "NAME.onnx")
	w.copyIn("run_onnx.py")
	return w.drive("python3 run_onnx.py", fixtures, repeats, typedRows)
}

func runGo(t testing.TB, fixtures []fixture, repeats int) []result {
	require(t, "go", "version")
	w, files := exportAll(t, fixtures, "go", "NAME/model.go")
	var imports, calls strings.Builder
	for _, f := range fixtures {
		fmt.Fprintf(&imports, "import \"driver/%s\"\n", f.name)
		fmt.Fprintf(&calls, "run(%q, %[1]s.Predict)\n", f.name)
	}
	w.copyIn("run.go")
	w.write("go.mod", "module driver\ngo 1.26\n")
	w.write("main.go", fmt.Sprintf("package main\n%sfunc main() {\n%s}\n", &imports, &calls))
	if unformatted := w.run("gofmt -s -l", files...); unformatted != "" {
		t.Errorf("gofmt would change %s", unformatted)
	}
	w.run("go vet -trimpath ./...")
	return w.drive("go run -trimpath .", fixtures, repeats, typedRows)
}

const strictC = " -std=c99 -Wall -Wextra -Werror -pedantic -Wconversion -Wdouble-promotion -Wshadow -Wmissing-prototypes "

// A member is a field of a C struct.
type member struct{ kind, name string }

// members reads a struct's declaration, as someone calling the export would.
func members(source, structName string) []member {
	before, _, _ := strings.Cut(source, "\n} "+structName+";")
	body := before[strings.LastIndex(before, "\ntypedef struct {"):]
	var list []member
	for _, match := range regexp.MustCompile(`(?m)^    (const char \*|\w+ )(\w+)`).FindAllStringSubmatch(body, -1) {
		list = append(list, member{strings.TrimSpace(match[1]), match[2]})
	}
	return list
}

// runC links every fixture into one program, and without libm.
func runC(t testing.TB, fixtures []fixture, repeats int) []result {
	require(t, "gcc", "--version")
	w, files := exportAll(t, fixtures, "c", "NAME.c")
	w.run("gcc -O2 -c"+strictC, files...)
	var declarations, calls strings.Builder
	for i, f := range fixtures {
		source := exported(t, f, "c")
		fmt.Fprintf(&declarations, "#define %s_DECLARATIONS_ONLY\n#include \"%s.c\"\nstatic const %[2]s_row rows%d[] = {\n%s};\n",
			strings.ToUpper(f.name), f.name, i, cRows(typedCells(t, f), members(source, f.name+"_row")))
		fmt.Fprintf(&calls, "RUN(%s, rows%d, %s);\n", f.name, i, cPrints(f, members(source, f.name+"_answer")))
		files[i] = f.name + ".o"
	}
	w.copyIn("run.c")
	w.write("main.c", fmt.Sprintf("#include \"run.c\"\n%sint main(int argc, char **argv) {\n%s}\n", &declarations, &calls))
	w.run("gcc -std=gnu99 -o driver main.c", files...)
	return decodeResults(t, w.run("./driver", strconv.Itoa(repeats)), len(fixtures))
}

func cRows(rows [][]string, fields []member) string {
	var text strings.Builder
	for i, cells := range rows {
		literals := slices.Clone(cells)
		for column, cell := range cells {
			switch kind := fields[column].kind; {
			case kind == "const char *" && cell == "" && i%2 == 0:
				literals[column] = "NULL"
			case kind == "const char *":
				literals[column] = `"` + strings.ReplaceAll(fmt.Sprintf("% #x", cell), "0x", `\x`) + `"`
				literals[column] = strings.ReplaceAll(literals[column], " ", "")
			case cell == "NaN":
				literals[column] = "NAN"
			case kind == "float":
				literals[column] = "NARROW(" + cell + ")"
			}
		}
		fmt.Fprintf(&text, "{%s},\n", cmp.Or(strings.Join(literals, ", "), "0"))
	}
	return text.String()
}

func cPrints(f fixture, fields []member) string {
	var text strings.Builder
	for _, target := range f.model.Targets {
		if len(target.Classes) == 0 {
			count := map[bool]int{false: 1, true: 3}[f.interval > 0]
			for _, field := range fields[:count] {
				fmt.Fprintf(&text, "print_number(answer.%s);", field.name)
			}
			fields = fields[count:]
			continue
		}
		fmt.Fprintf(&text, "print_class(%s_%s_classes[answer.%[2]s], answer.%s, %d);", f.name, fields[0].name, fields[1].name, len(target.Classes))
		fields = fields[2:]
	}
	return text.String()
}
