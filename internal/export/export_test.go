package export_test

import (
	"bytes"
	"encoding/json"
	"html"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/table"
)

func TestBadFormatsAndNamesAreRefused(t *testing.T) {
	m := design{columns: numerics(1), targets: []objective.Target{amount("y", 0, 1)}}.build("model").model
	for _, o := range []export.Options{
		{Format: "rust"}, {Format: "c", Name: "2pumps"}, {Format: "c", Name: "_pump"}, {Format: "c", Name: "a-b"}, {Format: "c", Name: "größe"},
		{Format: "js", Name: "a\nb"}, {Format: "c", Name: strings.Repeat("a", 41)}, {Format: "go", Name: "func"}, {Format: "c", Table: "pumps"},
		{Format: "sql", Table: "pumps"}, {Format: "sql", Dialect: "sqlite"}, {Format: "sql", Dialect: "sqlite", Table: "main."},
		{Format: "js", Interval: 90}, {Format: "js", Interval: 0.9}, {Format: "c", Integer: true, Interval: 0.9},
	} {
		var output bytes.Buffer
		if err := export.Write(&output, m, o); err == nil || output.Len() > 0 {
			t.Errorf("%+v: wrote %d bytes, error %v", o, output.Len(), err)
		}
	}
	for _, r := range runners {
		must(t, export.Write(io.Discard, m, export.Options{Format: r.format}))
	}
}

func TestExportsAreRepeatableAndSafeToPrint(t *testing.T) {
	for _, f := range []fixture{hostileDesign().build("hostile"), hostileTargetsDesign().build("targets"), lettersFixture()} {
		for _, r := range runners {
			content := exported(t, f, r.format)
			if content != exported(t, f, r.format) {
				t.Errorf("two %s exports of %s differ", r.format, f.name)
			}
			isControl := func(c rune) bool { return c != '\n' && c != '\t' && !unicode.IsPrint(c) }
			if r.format != "onnx" && strings.ContainsFunc(content, isControl) {
				t.Errorf("the %s export of %s has a control character", r.format, f.name)
			}
		}
	}
}

// With no weights every probability is exactly even, which tests the rules for ties.
func TestTiesAreSettledAsPredictDoes(t *testing.T) { checkAgreement(t, []fixture{tiedFixture()}) }

func tiedFixture() fixture {
	second, first, above := classes("second", "a", "b"), classes("first", "a", "b"), classes("above", "a", "b")
	first.Positive, above.Threshold = 0, 0.5+1e-12
	f := design{columns: numerics(1), targets: []objective.Target{second, first, above, classes("many", "a", "b", "c")}}.build("ties")
	clear(f.model.Networks[0].Weights)
	return f
}

func TestONNXTensorsFollowTheContract(t *testing.T) {
	columns := feature.Transform{numeric("temp", 0, 1), category("site", feature.Category{Levels: []string{"a"}}), date("day")}
	inputs := []string{"temp tensor(double) ['N', 1]", "site tensor(string) ['N', 1]", "day tensor(double) ['N', 1]"}
	state := classes("state", "sound", "worn")
	results := runONNX(t, []fixture{
		design{columns: columns, targets: []objective.Target{state}}.build("one"),
		design{columns: columns, targets: []objective.Target{amount("cost", 0, 1), state}}.build("two"),
		design{columns: feature.Transform{numeric("label", 0, 1)}, targets: []objective.Target{state}}.build("clash"),
	}, 0)
	for i, want := range []struct {
		tensors []string
		classes string
	}{
		{slices.Concat(inputs, []string{"label tensor(string) ['N']", "probabilities tensor(float) ['N', 2]"}), "probabilities"},
		{slices.Concat(inputs, []string{"cost tensor(double) ['N', 1]", "state tensor(string) ['N']", "state_probabilities tensor(float) ['N', 2]"}), "state_probabilities"},
		{[]string{"label tensor(double) ['N', 1]", "label_2 tensor(string) ['N']", "probabilities tensor(float) ['N', 2]"}, "probabilities"},
	} {
		if got := results[i]; !slices.Equal(got.Tensors, want.tensors) || got.Metadata[want.classes] != `["sound","worn"]` {
			t.Errorf("got %q with metadata %q, want %q", got.Tensors, got.Metadata, want.tensors)
		}
	}
}

func TestONNXMetadataSaysWhatTheTensorsHold(t *testing.T) {
	cost, local := amount("cost", 0, 1), date("local")
	cost.Unit, local.Number.Zones = "€", feature.NoZones
	f := design{targets: []objective.Target{cost}, columns: feature.Transform{
		coded(inUnit(numeric("mass", 0, 1), "kg"), -999), inUnit(numeric("lap", 0, 1), table.Clock), vectors("site", 2, "hill", "quay"), date("day"), local,
	}}.build("notes")
	f.rows = []row{{"mass": toJSON(1), "lap": toJSON(1), "site": toJSON("hill"), "day": toJSON("2024-01-31"), "local": toJSON("2024-01-31")}}
	want := map[string]string{
		"inputs": `[{"tensor":"mass","column":"mass","role":"numeric","unit":"kg","missing_codes":[-999]},` +
			`{"tensor":"lap","column":"lap","role":"numeric","unit":"seconds"},` +
			`{"tensor":"site","column":"site","role":"categorical","levels":["hill","quay"]},` +
			`{"tensor":"day","column":"day","role":"date","unit":"seconds since 1970-01-01 00:00 UTC"},` +
			`{"tensor":"local","column":"local","role":"date","unit":"seconds since 1970-01-01 00:00 on the clock of training, which had no time zone"}]`,
		"outputs": `[{"tensor":"cost","column":"cost","role":"target","unit":"€"}]`,
	}
	if got := runONNX(t, []fixture{f}, 0)[0].Metadata; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestONNXRefusesWordsByName(t *testing.T) {
	f := design{columns: feature.Transform{numeric("x", 0, 1), text("review", "", "good")}, targets: []objective.Target{amount("y", 0, 1)}}.build("model")
	if err := export.Write(io.Discard, f.model, export.Options{Format: "onnx"}); err == nil || !strings.Contains(err.Error(), `"review"`) {
		t.Errorf("got %v, want an error that names the column", err)
	}
}

func TestPythonTakesManyRows(t *testing.T) {
	require(t, "python3", "--version")
	f := design{columns: feature.Transform{numeric("x", 0, 1), vectors("site", 2, "hill", "quay")}, targets: []objective.Target{amount("y", 0, 1)}}.build("model")
	w, _ := exportAll(t, []fixture{f}, "python", "NAME.py")
	w.write("main.py", `from model import predict, predict_many
rows = [{"x": 1.5, "site": "hill"}, {"x": None, "site": "delta"}]
one_by_one = [predict(row) for row in rows]
print(predict_many(rows) == predict_many(iter(rows)) == predict_many({"site": ["hill", "delta"], "x": (1.5, None), "id": []}) == one_by_one)
for bad in [*rows, {"x": "a", "site": ""}], {"x": [1]}, {"x": [1, 2], "site": ["hill"]}:
    try:
        predict_many(bad)
    except ValueError as error:
        print(str(error)[:26])
`)
	want := "True\nrow 2: column 'x': 'a' is \nthere is no column 'site'\nrow 1: zip() argument 2 is\n"
	if got := w.run("python3 -S main.py"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPythonPassesItsLinters(t *testing.T) {
	require(t, "ruff", "--version")
	require(t, "mypy", "--version")
	w, files := exportAll(t, inventedFixtures(), "python", "NAME.py")
	w.run("ruff check --isolated --no-cache", files...)
	w.run("mypy --strict --python-version 3.10", files...)
}

func TestJavaScriptRunsInsideAPage(t *testing.T) {
	require(t, "chromium", "--version")
	f := hostileDesign().build("hostile")
	w := workspace{t, t.TempDir()}
	w.write("page.html", `<!doctype html><meta charset="utf-8"><pre></pre><script type="module">`+exported(t, f, "js")+
		`document.querySelector("pre").textContent = JSON.stringify(predict(JSON.parse(`+string(toJSON(string(toJSON(f.rows[0]))))+`)));</script>`)
	page, _ := w.runNoisy("chromium --headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir="+filepath.Join(w.path, "profile"), "file://"+filepath.Join(w.path, "page.html"))
	_, shown, _ := strings.Cut(page, "<pre>")
	shown, _, _ = strings.Cut(shown, "</pre>")
	var got record
	must(t, json.Unmarshal([]byte(html.UnescapeString(shown)), &got))
	want, err := predictor(t, f)(f.rows[0])
	must(t, err)
	_, err = difference(f, got, want)
	must(t, err)
}

func TestAnAbsentColumnIsNamed(t *testing.T) {
	columns := feature.Transform{numeric("__proto__", 0, 1), category("constructor", feature.Category{Levels: []string{"a"}})}
	f := design{columns: columns, targets: []objective.Target{amount("y", 0, 1)}}.build("absent")
	f.rows = []row{{"constructor": toJSON("a")}, {"__proto__": toJSON(1)}}
	for _, r := range []runner{python, javaScript} {
		t.Run(r.format, func(t *testing.T) {
			records := r.run(t, []fixture{f}, 0)[0].Records
			for i, column := range columns {
				if refusal := string(records[i]["refused"]); !strings.Contains(refusal, "no column") || !strings.Contains(refusal, column.Column) {
					t.Errorf("without %s, got %s", column.Column, toJSON(records[i]))
				}
			}
		})
	}
}
