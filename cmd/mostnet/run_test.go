package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"gonum.org/v1/gonum/stat"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
)

// TestMain puts this binary on the path as mostnet, so tests run real processes.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mostnet": main})
}

// An output is what one command printed.
type output struct{ stdout, stderr string }

func execute(t *testing.T, args ...string) (output, error) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "mostnet", args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	return output{stdout.String(), stderr.String()}, err
}

func run(t *testing.T, args ...string) output {
	t.Helper()
	out, err := execute(t, args...)
	if err != nil {
		t.Fatalf("mostnet %v: %v\n%s", args, err, out.stderr)
	}
	return out
}

// refuses checks for a failure, one plain message and no output, and returns the message.
func refuses(t *testing.T, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "output")
	out, err := execute(t, append(args, "-o", file)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("mostnet %v: got %v, want exit code 1", args, err)
	}
	if _, err := os.Stat(file); err == nil || out.stdout != "" || strings.Count(out.stderr, "\n") != 1 {
		t.Errorf("want one message and no output, got %+v", out)
	}
	return out.stderr
}

// A trained is one run of train on a file of a case.
type trained struct {
	*testing.T
	model.Summary
	output
	folder, model string
}

func caseFile(folder, name string) string { return filepath.Join("../../testdata/cases", folder, name) }

func train(t *testing.T, folder, file string, flags ...string) *trained {
	t.Helper()
	r := &trained{T: t, folder: folder, model: filepath.Join(t.TempDir(), "model.json")}
	r.output = run(t, append([]string{"train", caseFile(folder, file), "-o", r.model}, flags...)...)
	if err := json.Unmarshal([]byte(run(t, "show", r.model, "--json").stdout), &r.Summary); err != nil {
		t.Fatal(err)
	}
	return r
}

// said checks that training printed all the words.
func (r *trained) said(words ...string) {
	r.Helper()
	mentions(r.T, r.stdout+r.stderr, words...)
}

// warned checks that one printed warning has all the words.
func (r *trained) warned(words ...string) {
	r.Helper()
	oneMentions(r.T, warnings(r.stderr), words...)
}

func (r *trained) column(name string) feature.Column {
	r.Helper()
	i := slices.IndexFunc(r.Columns, func(c feature.Column) bool { return c.Name == name })
	if i < 0 {
		r.Fatalf("no column %s among %v", name, r.Columns)
	}
	return r.Columns[i]
}

// uses checks the columns' role, and that any which are left out were named.
func (r *trained) uses(role feature.Role, names ...string) {
	r.Helper()
	for _, name := range names {
		if c := r.column(name); c.Role != role {
			r.Errorf("%s is %s (%s), want %s", name, c.Role, c.Reason, role)
		}
		if role == feature.Ignored {
			r.said(name)
		}
	}
}

// answers are predictions, or the truth, by column name.
type answers struct {
	cells  map[string][]string
	stderr string
}

func parseAnswers(t *testing.T, out output) answers {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(out.stdout)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	a := answers{cells: map[string][]string{}, stderr: out.stderr}
	for _, record := range records[1:] {
		for i, name := range records[0] {
			a.cells[name] = append(a.cells[name], record[i])
		}
	}
	return a
}

func (r *trained) read(file string) string {
	r.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		r.Fatal(err)
	}
	return string(text)
}

func (r *trained) file(name string) answers {
	r.Helper()
	return parseAnswers(r.T, output{stdout: r.read(caseFile(r.folder, name))})
}

func (r *trained) predictFile(path string, flags ...string) answers {
	r.Helper()
	if r.Task == objective.Classification {
		flags = append(flags, "--probabilities")
	}
	return parseAnswers(r.T, run(r.T, append([]string{"predict", r.model, path}, flags...)...))
}

func (r *trained) predict(flags ...string) answers {
	r.Helper()
	return r.predictFile(caseFile(r.folder, "predict.csv"), flags...)
}

// beside gives a target's predictions and its truth.
func (r *trained) beside(target string) (predicted, truth []string) {
	r.Helper()
	predicted, truth = r.predict().cells[target], r.file("truth.csv").cells[target]
	if len(predicted) != len(truth) || len(truth) == 0 {
		r.Fatalf("%d predictions of %s for %d rows", len(predicted), target, len(truth))
	}
	return predicted, truth
}

func (r *trained) accuracy(target string) float64 {
	r.Helper()
	predicted, truth := r.beside(target)
	return share(len(truth), func(row int) bool { return predicted[row] == truth[row] })
}

func (r *trained) rSquared(target string) float64 {
	r.Helper()
	predicted, truth := r.beside(target)
	return stat.RSquaredFrom(numbers(r.T, predicted), numbers(r.T, truth), nil)
}

func share(rows int, holds func(row int) bool) float64 {
	count := 0.0
	for row := range rows {
		if holds(row) {
			count++
		}
	}
	return count / float64(rows)
}

// numbers parses cells, all of which must be finite.
func numbers(t *testing.T, cells []string) []float64 {
	t.Helper()
	values := make([]float64, len(cells))
	for row, cell := range cells {
		var err error
		if values[row], err = strconv.ParseFloat(cell, 64); err != nil || math.IsNaN(values[row]-values[row]) {
			t.Fatalf("row %d is %q, not a finite number", row, cell)
		}
	}
	return values
}

// same checks that got has want's labels, and its numbers within the tolerance, on all but the given lines.
func same(t *testing.T, got, want answers, tolerance float64, exceptLines ...int) {
	t.Helper()
	for name, cells := range want.cells {
		if len(got.cells[name]) != len(cells) {
			t.Fatalf("%s has %d rows, want %d", name, len(got.cells[name]), len(cells))
		}
		for row, cell := range cells {
			other := got.cells[name][row]
			if other == cell || slices.Contains(exceptLines, row+2) {
				continue
			}
			if both := numbers(t, []string{other, cell}); math.Abs(both[0]-both[1]) > tolerance {
				t.Fatalf("%s on line %d is %s, want %s", name, row+2, other, cell)
			}
		}
	}
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	t.Logf("%s: %.4g", what, got)
	if got < low || got > high || math.IsNaN(got) {
		t.Errorf("%s is %.4g, want %g to %g", what, got, low, high)
	}
}

func atLeast(t *testing.T, what string, got, low float64) {
	t.Helper()
	between(t, what, got, low, math.Inf(1))
}

func hasAll(text string, words []string) bool {
	text = strings.Join(strings.Fields(text), " ") // undoes wrapping
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	if !hasAll(text, words) {
		t.Errorf("want all of %q in:\n%s", words, text)
	}
}

func warnings(stderr string) []string { return strings.Split(stderr, "Warning:")[1:] }

func oneMentions(t *testing.T, texts []string, words ...string) {
	t.Helper()
	if matching := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !hasAll(text, words) }); len(matching) != 1 {
		t.Errorf("want all of %q in exactly one of %q", words, texts)
	}
}
