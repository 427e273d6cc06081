package export_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/table"
)

// A fixture is a model and rows to predict. Its name is the export's too.
type fixture struct {
	name  string
	model *model.Model
	rows  []row
	// interval is the coverage that is exported and predicted, if any.
	interval float64
}

// columns lists what the fixture's export reads.
func (f fixture) columns() feature.Transform {
	return slices.Concat(f.model.Transform, f.model.IntervalColumns())
}

// A row holds each column's cell as JSON.
type row map[string]json.RawMessage

// table adds a column that no model reads, so that a row with no cells is still a row.
func (r row) table() (*table.Table, error) {
	cells := maps.Clone(r)
	cells["row number"] = toJSON(1)
	return table.ParseJSON("row", toJSON([]row{cells}))
}

func toJSON[T any](value T) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func numeric(name string, center, scale float64) feature.Feature {
	return feature.Feature{Column: name, Role: feature.Numeric, Number: &feature.Number{
		Min: center - 2*scale, Max: center + 2*scale, Low: center - 4*scale, High: center + 5*scale, Center: center, Scale: scale,
	}}
}

func date(name string, periods ...float64) feature.Feature {
	f := numeric(name, 1.7e9, 3e7)
	f.Role, f.Number.Periods = feature.Date, periods
	return f
}

// decades spans a thousandth of center to a thousand times it.
func decades(name string, center float64) feature.Feature {
	return feature.Feature{Column: name, Role: feature.Numeric, Number: &feature.Number{
		Max: 1e3 * center, High: 2e3 * center, Center: center, Scale: 3, Log: center / 1e3,
	}}
}

func inUnit(f feature.Feature, unit string) feature.Feature {
	f.Number.Unit = unit
	return f
}

func yesOrNo(name string) feature.Feature {
	return category(name, feature.Category{Levels: []string{"No", "Yes"}, Signed: true, Center: -0.875, Boolean: true})
}

func category(name string, c feature.Category) feature.Feature {
	return feature.Feature{Column: name, Role: feature.Categorical, Category: &c}
}

func flagged(f feature.Feature) feature.Feature {
	f.Number.FlagMissing = true
	return f
}

func randomTable(rows, width int) feature.Table {
	random, table := rand.New(rand.NewPCG(uint64(rows), uint64(width))), feature.Table{Width: width}
	for range rows * width {
		table.Values = append(table.Values, float32(random.NormFloat64()))
	}
	return table
}

// curved puts knots at so many deviations from a number's centre.
func curved(f feature.Feature, width int, deviations ...float64) feature.Feature {
	f.Number.Curve = &feature.Curve{Table: randomTable(len(deviations)+1, width)}
	for _, deviation := range deviations {
		f.Number.Curve.Knots = append(f.Number.Curve.Knots, f.Number.Center+deviation*f.Number.Scale)
	}
	return f
}

func vectors(name string, width int, levels ...string) feature.Feature {
	table := randomTable(len(levels), width)
	return category(name, feature.Category{Levels: levels, Vectors: &table})
}

func text(name, separators string, words ...string) feature.Feature {
	return feature.Feature{Column: name, Role: feature.Text, Words: &feature.Words{Words: words, Separators: separators, Table: randomTable(len(words), 3)}}
}

func pruned(f feature.Feature) feature.Feature {
	f.Words.Pruned = true
	return f
}

func coded(f feature.Feature, codes ...float64) feature.Feature {
	f.Number.MissingCodes = codes
	return f
}

func daysBefore(name, snapshot string) feature.Feature {
	f := numeric(name, 0, 500)
	f.Role, f.Number.Before = feature.Date, snapshot
	return f
}

// unused keeps a column that makes no inputs.
func unused(f feature.Feature) feature.Feature {
	f.Number.NoValue = true
	return f
}

func classes(name string, labels ...string) objective.Target {
	t := objective.Target{Name: name, Classes: labels}
	if len(labels) == 2 {
		t.Positive, t.Threshold = 1, 0.5
	}
	return t
}

func amount(name string, center, scale float64) objective.Target {
	return objective.Target{Name: name, Center: center, Scale: scale}
}

// logLinked has a ceiling that some rows reach.
func logLinked(name string, scale float64, exposure string) objective.Target {
	return objective.Target{Name: name, Scale: scale, Link: objective.LogLink, Ceiling: 1.5 * scale, NonNegative: true, Exposure: exposure}
}

func floored(name, exposure string) objective.Target {
	return objective.Target{Name: name, Center: 0.1, Scale: 2, NonNegative: true, Exposure: exposure}
}

func exposure(name string) feature.Feature {
	f := unused(numeric(name, 0.7, 0.2))
	f.Role = feature.Exposure
	return f
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

func numerics(count int) feature.Transform {
	var transform feature.Transform
	for i, name := range numbered("x", count) {
		transform = append(transform, numeric(name, float64(i%7), 1+float64(i)/3))
	}
	return transform
}

// A design is a model but for its weights.
type design struct {
	columns feature.Transform
	targets []objective.Target
	hidden  []int
	sigmoid bool
	extra   int // networks besides the first
}

// build gives the design random weights and rows.
func (d design) build(name string) fixture {
	random := rand.New(rand.NewPCG(1, uint64(len(name))))
	shape := network.Shape{Inputs: d.columns.Width(), Hidden: d.hidden, Activation: network.SiLU}
	if d.sigmoid {
		shape.Activation = network.Sigmoid
	}
	for _, target := range d.targets {
		shape.Heads = append(shape.Heads, target.Head())
	}
	f := fixture{name: name, model: &model.Model{Transform: d.columns, Targets: d.targets}}
	for range d.extra + 1 {
		net := network.Network{Shape: shape}
		for _, layer := range shape.Layers() {
			for range (layer.Inputs + 1) * layer.Units {
				net.Weights = append(net.Weights, float32(random.NormFloat64()/math.Sqrt(float64(min(max(layer.Inputs, 1), 50)))))
			}
		}
		f.model.Networks = append(f.model.Networks, net)
	}
	if d.targets[0].Margins != nil {
		f.interval = 0.9
	}
	for range 150 {
		cells := row{}
		for _, column := range f.columns() {
			cells[column.Column] = randomCell(column, random)
		}
		f.rows = append(f.rows, cells)
	}
	if exposure := d.targets[0].Exposure; exposure != "" {
		for _, none := range []int{0, -1} {
			cells := maps.Clone(f.rows[0])
			cells[exposure] = toJSON(none)
			f.rows = append(f.rows, cells)
		}
	}
	return f
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomCell(f feature.Feature, random *rand.Rand) json.RawMessage {
	if random.IntN(12) == 0 {
		return pick(random, json.RawMessage("null"), toJSON(""), toJSON(" \t"), toJSON("NA"), toJSON(" #DIV/0!"))
	}
	if w := f.Words; w != nil {
		var cell strings.Builder
		for range random.IntN(6) {
			word := pick(random, append([]string{"never", "温"}, w.Words...)...)
			cell.WriteString(pick(random, word, word, strings.ToUpper(word), " "+word, word+"s", norm.NFD.String(word)))
			cell.WriteString(pick(random, " ", ", ", ";", " ; ", "|", "_", "—", "\u00a0", "'", "\n", "²", ""))
		}
		return toJSON(cell.String())
	}
	if c := f.Category; c != nil {
		label := pick(random, slices.Concat(c.Levels, c.Pooled, []string{"never seen"}, slices.Sorted(maps.Keys(c.Synonyms())))...)
		return toJSON(pick(random, label, label, label, strings.ToUpper(label), strings.ToLower(label),
			" "+label+"\r\n", "\ufeff"+label+"\u00a0 ", label+"\x00", label+"x", label+" x", "\x1f"+label,
			label+"0", label+".0", label+".00 ", label+".", label+" .0", strings.ReplaceAll(label, " ", "\u00a0")))
	}
	value := f.Number.Center + f.Number.Scale*random.NormFloat64()*pick(random, 1.0, 1, 1, 5)
	if f.Number.Log > 0 {
		value = f.Number.Center * math.Exp(f.Number.Scale*random.NormFloat64())
	}
	if n := f.Number; n.Before != "" {
		value = 1.7e9 - value*feature.Day
	} else if n.Curve != nil && random.IntN(5) == 0 {
		value = pick(random, n.Curve.Knots...)
	} else if n.MissingCodes != nil && random.IntN(5) == 0 {
		value = pick(random, n.MissingCodes...)
	}
	if f.Role == feature.Date {
		zone := time.FixedZone("", pick(random, 0, 3600, -1800, -9*3600-1800))
		layout := pick(random, time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, "2006-01-02T15:04-0700")
		return toJSON(time.UnixMilli(int64(1000 * pick(random, value, value, value, -value, random.NormFloat64()))).In(zone).Format(layout))
	}
	if random.IntN(20) == 0 && f.Role != feature.Exposure {
		return toJSON(pick(random, 1e300, -1e300, 0))
	}
	return pick(random, toJSON(value), toJSON(value), toJSON(" "+string(toJSON(value))))
}

func randomDesign(seed uint64) design {
	random := rand.New(rand.NewPCG(seed, 0))
	d := design{
		hidden:  pick(random, nil, []int{1}, []int{6}, []int{9, 4}, []int{3, 5, 2}),
		sigmoid: random.IntN(2) == 0,
		extra:   pick(random, 0, 0, 2),
	}
	for _, name := range numbered("column ", 1+random.IntN(6)) {
		scale := pick(random, 1, 0.03, 250, 1e-12, 1e-60, 1e60)
		f := pick(random, numeric(name, scale*pick(random, 0, -3, 14, 40, 1e8), scale), numeric(name, 0, 1), date(name), date(name, 86400),
			category(name, feature.Category{Levels: numbered("Level ", 1+random.IntN(9)), Pooled: []string{"rare"}}),
			category(name, feature.Category{Levels: []string{"", "yes"}, Signed: true}))
		if n := f.Number; n != nil {
			n.FlagMissing, n.Bend, n.NoValue = random.IntN(2) == 0, pick(random, 0, 0.2), n.Periods != nil && random.IntN(2) == 0
		}
		d.columns = append(d.columns, f)
	}
	for _, name := range numbered("target ", 1+random.IntN(3)) {
		d.targets = append(d.targets, pick(random, classes(name, "no", "yes"), classes(name, "a", "b", "c", "d"),
			amount(name, 20, 3), amount(name, -4e8, 10), amount(name, 0, 1e-50)))
	}
	return d
}

// hostile is texts that would end a comment, a string or a script, or that collide once made identifiers.
var hostile = []string{
	"</script><!--", "*/ x /*", `"; x`, `"""`, "'''", "??/", "??=x??)", `a\`, `\u0041`, "line\nbreak", "a\rb", "\x1b[2Jescape",
	"a\u2028b", "a\u202eb", "`${x}`", "{{.}}", "%s%n", "(a|b)*[", "int", "func", "class", "None", "NULL", "errno", "linux",
	"__proto__", "constructor", "toString", "größe", "温度", "湿度", "😀", "a b", "a_b", "A-B", "a_b_2", "1", "0", "_",
	"label", "probabilities", "constant1", "Gemm9", "coding: rot13", "# type: int", "go:build x", strings.Repeat("long", 1100),
}

func hostileDesign() design {
	d := design{hidden: []int{3}}
	for _, name := range hostile {
		d.columns = append(d.columns, numeric(name, 0, 1))
	}
	d.columns = append(d.columns, category("*/\\", feature.Category{Levels: hostile}))
	d.targets = []objective.Target{classes("y", hostile...)}
	return d
}

func hostileTargetsDesign() design {
	d := design{columns: feature.Transform{numeric("x", 0, 1), numeric("y_probabilities", 0, 1)}}
	d.targets = []objective.Target{classes("y", "</script>", `"\`), amount("notes", 0, 1), amount("y probabilities", 0, 1), amount("Notes", 0, 1)}
	for i, name := range hostile {
		d.targets = append(d.targets, [...]objective.Target{amount(name, 0, 1), classes(name, "a", "b"), classes(name, "a", "b", "c")}[i%3])
	}
	return d
}

func lettersFixture() fixture {
	labels := []string{"", "True", "FALSE", "10", "Café", "ΟΔΟΣ", "οδος", "İzmir", "ıs", "straße", "Kelvin", "ǅ", "𐐀"}
	f := design{
		columns: feature.Transform{category("word", feature.Category{Levels: labels})},
		targets: []objective.Target{amount("y", 0, 1)},
	}.build("letters")
	for _, label := range []string{"Cafe\u0301", "CAFE\u0301", "cafe", "οδοσ", "izmir", "IS", "STRASSE", "STRAẞE", "ſtraße", "\u212aelvin", "010"} {
		f.rows = append(f.rows, row{"word": toJSON(label)})
	}
	for _, cell := range []string{"true", "false", "10", "11", "1.5"} {
		f.rows = append(f.rows, row{"word": json.RawMessage(cell)})
	}
	return f
}

func learnedFixtures() []fixture {
	y, state := amount("y", 0, 1), classes("state", "a", "b", "c")
	var many []float64
	for knot := range 48 {
		many = append(many, float64(knot)/8-3)
	}
	return []fixture{
		design{hidden: []int{6}, extra: 1, targets: []objective.Target{y, state}, columns: feature.Transform{
			curved(numeric("step", 0, 1), 2, -1, -0.01, 0, 2), curved(numeric("fine", 3, 2), 3, many...), curved(numeric("flat", 5, 1), 1, 0),
			curved(numeric("freq", 9.2e9, 20), 1, -1, 0, 1), curved(numeric("tiny", 0, 1e-50), 1, -1, 1), curved(date("day", 86400), 2, -1, 0, 1),
			vectors("shop", 4, append(numbered("Shop ", 300), "", "Café")...), vectors("code", 2, "14", "1.5", "1.500", "-3", "20.0", "007", "7", "0", "100"),
		}}.build("curves"),
		design{hidden: []int{4}, targets: []objective.Target{y}, columns: feature.Transform{
			flagged(daysBefore("login", "as of")), unused(date("as of")), curved(daysBefore("joined", "as of"), 2, -1, 0, 0.5),
			flagged(coded(numeric("depth", 20, 5), -999, 0)), coded(decades("dose", 2), -1), curved(coded(numeric("age", 40, 9), 999999999), 1, -1, 1),
		}}.build("adjusted"),
		design{hidden: []int{4}, targets: []objective.Target{state}, columns: feature.Transform{
			text("review", "", append(numbered("word", 70), "good", "café", "οδοσ", "温度", "14", "हिन्दी")...), numeric("stars", 3, 1),
			text("tags", ";|—", "red wine", "c++", "it's", "größe", "a, b", "100%"),
		}}.build("words"),
		design{targets: []objective.Target{y}, columns: feature.Transform{text("tags", ",", "red", "blue"), pruned(text("extras", "|", "pool"))}}.build("tags"),
		design{targets: []objective.Target{y, state}}.build("constant"),
		design{hidden: []int{3}, extra: 1, columns: feature.Transform{numeric("x", 0, 1), exposure("years")}, targets: []objective.Target{
			logLinked("price", 300, ""), logLinked("claims", 0.1, "years"), logLinked("mass", 1e-50, "years"), floored("rain", ""), floored("cost", "years"),
		}}.build("amounts"),
		design{columns: feature.Transform{exposure("years")}, targets: []objective.Target{logLinked("claims", 0.1, "years")}}.build("rate"),
	}
}

// bounded gives a target intervals, which the columns' tables and a curve of the answer stretch.
func bounded(t objective.Target, knots []float64, columns ...feature.Feature) objective.Target {
	t.Margins = []objective.Margin{{Coverage: 0.5, Error: t.Scale / 9}, {Coverage: 0.95, Error: t.Scale / 8, Shift: t.Scale / 30}}
	if knots != nil || columns != nil {
		t.Spread = &objective.Spread{Columns: columns}
	}
	if knots != nil {
		t.Spread.Answer = curved(numeric("", t.Center, t.Scale), 2, knots...).Number.Curve
	}
	return t
}

func intervalFixtures() []fixture {
	columns := feature.Transform{curved(numeric("area", 90, 20), 3, -1, 0, 1), vectors("town", 3, "", "Bath", "York"), numeric("rooms", 4, 1), exposure("years")}
	return []fixture{
		design{columns: columns, hidden: []int{4}, extra: 1, targets: []objective.Target{
			bounded(logLinked("price", 300, "years"), []float64{0.2, 0.5, 0.9}, curved(numeric("area", 90, 20), 2, -2, 1), vectors("town", 2, "", "Bath", "York"),
				curved(daysBefore("sold", "as of"), 1, -1, 1), unused(date("as of")), vectors("agent", 1, "Ann", "Bo")),
			classes("price_low", "no", "yes"),
			bounded(amount("offset", -4e8, 10), []float64{-1, 1}, vectors("agent", 2, "Ann", "Bo")),
			bounded(floored("rain", ""), []float64{0}), bounded(amount("even", 0, 1), nil),
		}}.build("intervals"),
		design{targets: []objective.Target{bounded(amount("y", 0, 1), nil, curved(numeric("noise", 0, 1), 1, -1, 1))}}.build("only_intervals"),
	}
}

func inventedFixtures() []fixture {
	cautious := classes("fault", "yes", "no")
	cautious.Positive, cautious.Threshold = 0, 0.3
	mixed := feature.Transform{
		flagged(numeric("temp", 60, 12)),
		category("site", feature.Category{Levels: []string{"", "North", "quay", "NA"}, Pooled: []string{"Islet"}}),
		flagged(date("day", 60, 86400, 7*86400, 365.2425*86400)),
		category("genotype", feature.Category{Levels: []string{"AA", "Aa", "aa"}, ExactCase: true}),
		category("on", feature.Category{Levels: []string{"no", "yes"}, Signed: true}),
		numeric("freq", 9.2e9, 20),
	}
	fixtures := []fixture{
		design{columns: mixed, hidden: []int{7, 5}, extra: 2, targets: []objective.Target{
			amount("cost", 100, 30), cautious, classes("grade", "a", "b", "c"), amount("offset", -4e8, 10),
		}}.build("everything"),
		design{columns: mixed, targets: []objective.Target{cautious}}.build("threshold"),
		hostileDesign().build("hostile"),
		hostileTargetsDesign().build("hostile_targets"),
		lettersFixture(),
		design{hidden: []int{5}, targets: []objective.Target{amount("y", 0, 1)}, columns: feature.Transform{
			decades("dose", 0.5), inUnit(numeric("mass", 70, 9), "kg"), flagged(decades("count", 4e4)), decades("tiny", 1e-50), decades("huge", 1e50),
			yesOrNo("member"), yesOrNo("paid"), category("asked", feature.Category{Levels: []string{"", "maybe", "true"}, Blanks: []string{"NA"}, Boolean: true}),
		}}.build("decades"),
	}
	fixtures = slices.Concat(fixtures, learnedFixtures(), intervalFixtures())
	var long []string
	for _, label := range numbered("Straße Ärger, long label number ", 250) {
		long = append(long, strings.Repeat(label, 3))
	}
	wordy := feature.Transform{category("c", feature.Category{Levels: long})}
	fixtures = append(fixtures, design{columns: wordy, targets: []objective.Target{amount("y", 0, 1)}}.build("long_labels"))
	for seed := range uint64(12) {
		fixtures = append(fixtures, randomDesign(seed).build(fmt.Sprint("random", seed)))
	}
	return fixtures
}

// trainedFixture trains on one of the awkward tables, and takes the cells of its predict.csv as text.
func trainedFixture(t *testing.T, directory, target string) fixture {
	t.Helper()
	path := filepath.Join("..", "..", "testdata", "cases", directory)
	data, err := table.ReadFile(filepath.Join(path, "train.csv"), table.Options{})
	must(t, err)
	trained, err := mostnet.Train(t.Context(), data, mostnet.Options{Targets: []string{target}})
	must(t, err)
	f := fixture{name: "case" + directory[:2]}
	f.model, err = model.Parse(trained.Bytes())
	must(t, err)
	text, err := os.ReadFile(filepath.Join(path, "predict.csv"))
	must(t, err)
	lines, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	must(t, err)
	for _, line := range lines[1:] {
		cells := row{}
		for i, name := range lines[0] {
			cells[name] = toJSON(line[i])
		}
		f.rows = append(f.rows, cells)
	}
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
