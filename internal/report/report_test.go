package report

import (
	"encoding/json"
	"flag"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/internal/words"
)

var damageRounds = flag.Int("damage", 60, "how many ways to damage each model file")

var markup = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)

// wantText checks that a page says each of some things, in order.
func wantText(t *testing.T, page string, wanted ...string) {
	t.Helper()
	text := html.UnescapeString(strings.Join(strings.Fields(markup.ReplaceAllString(page, " ")), " "))
	for _, want := range wanted {
		_, rest, found := strings.Cut(text, want)
		if !found {
			t.Fatalf("no %q in: %.600s", want, text)
		}
		text = rest
	}
}

func TestPagesHoldEveryPart(t *testing.T) {
	for name, parts := range map[string][]string{
		"classes": {
			"Predicting “ring”", "the model gets “ring” right",
			"Confusion matrix", "ROC curve", "Precision and recall", "Calibration", "Lift", "Column importance", "How the columns move", "How each column was read",
			"Error against size", "The network", "(chosen)", "The search, step by step", "is better",
		},
		"linear":                   {"misses “fuel” by", "relies mostly on “mass”", "Predicted against actual", "Residuals", "Coefficients for “fuel”"},
		"many classes and columns": {"Commonest mistakes", "all classes together", "more columns"},
		"dates":                    {"rows later than", "per day after 2024-", "Time of day"},
		"extreme scales":           {"(counted from -400,000,000)", "(counted from 9,200,000,000)"},
		"no signal":                {"Read this first", "no better than a constant", "a lift of", "Ranking (AUC)", "Area under ROC", "Accuracy", "Choosing a threshold", "It flags nobody"},
		"hostile":                  {"On the 300 holdout rows", "Validation Holdout"},
		"criterion":                {"BIC; lower is better"},
		"study":                    {"Search strategies on 2 datasets", "ranks best", "Result against effort", "How the settings matter", "Where each strategy ended"},
		"comparison":               {"Methods compared on 2 datasets", "came most often from", "of 2 datasets", "Error, size and time"},
	} {
		t.Run(name, func(t *testing.T) {
			page := samplePages(t)[name]
			wantText(t, page, parts...)
			if odd := regexp.MustCompile(`NaN|Inf\b|ZgotmplZ|%!|<script|<img|\x1b|\x{202e}|https?:`).FindString(page); odd != "" {
				t.Errorf("the page holds %q", odd)
			}
		})
	}
}

func TestVerdictGivesTheModelsFigures(t *testing.T) {
	m := trained(t, "classes")
	scores := m.Summary.Estimate[0]
	wantText(t, render(t, m), "right "+words.Percent(scores.Value), "would be right "+words.Percent(scores.Baseline), model.Describe(m.Summary.Hidden), m.Summary.Why)
}

// The sample's fuel is 40 + 0.025·mass, and 3 more at night.
func TestCoefficientsAreInTheColumnsUnits(t *testing.T) {
	value := func(rows []row, column, meaning string) float64 {
		i := slices.IndexFunc(rows, func(r row) bool { return r.Cells[0].Text == column && strings.HasPrefix(r.Cells[0].Detail, meaning) })
		if i < 0 {
			t.Fatalf("no line for %s %s", column, meaning)
		}
		x, err := strconv.ParseFloat(strings.ReplaceAll(rows[i].Cells[1].Text, ",", ""), 64)
		check(t, err)
		return x
	}
	linear := trained(t, "linear")
	fuel, offset := coefficientFigures(linear)[0].Table.Rows, coefficientFigures(trained(t, "extreme scales"))[0].Table.Rows
	for name, c := range map[string]struct{ got, want float64 }{
		"mass":      {value(fuel, "mass", "per unit"), 0.025},
		"night":     {value(fuel, "shift", "is night") - value(fuel, "shift", "is day"), 3},
		"start":     {value(fuel, "Starting value", "") + value(fuel, "shift", "is day"), 40 + 0.025*linear.Transform[0].Number.Center},
		"frequency": {value(offset, "frequency", "per unit"), 0.1},
		"charge":    {value(offset, "charge", "per unit"), 1e13},
	} {
		if math.Abs(c.got/c.want-1) > 0.15 {
			t.Errorf("%s: got %v, want about %v", name, c.got, c.want)
		}
	}
}

func TestCoefficientsFollowThePositiveClass(t *testing.T) {
	m := trained(t, "no signal")
	m.Networks[0].Weights = []float32{0, 2} // class 1 has log-odds of 2
	for positive, want := range []string{"-2.00", "2.00"} {
		m.Targets[0].Positive = positive
		if got := coefficientFigures(m)[0].Table.Rows[0].Cells[1].Text; got != want {
			t.Errorf("class %d starts at %s, want %s", positive, got, want)
		}
	}
}

func TestCurves(t *testing.T) {
	c := newCurves(model.Ranking{Probability: []float64{0.9, 0.5, 0.1}, Hits: []float64{30, 15, 5}, Misses: []float64{10, 25, 115}})
	for name, want := range map[string]struct{ curve, through []point }{
		"ROC":         {c.roc, []point{{0, 0}, {10.0 / 150, 0.6}, {35.0 / 150, 0.9}, {1, 1}}},
		"precision":   {c.precision, []point{{0, 0.75}, {0.6, 0.75}, {0.9, 45.0 / 80}, {1, 0.25}}},
		"lift":        {c.lift, []point{{0.2, 3}, {0.4, 2.25}, {1, 1}}},
		"calibration": {c.calibration, []point{{0.9, 0.75}, {0.5, 0.375}, {0.1, 5.0 / 120}}},
	} {
		for _, p := range want.through {
			if !slices.ContainsFunc(want.curve, func(q point) bool { return math.Hypot(p.x-q.x, p.y-q.y) < 1e-9 }) {
				t.Errorf("%s misses %v: %v", name, p, want.curve)
			}
		}
	}
}

func TestConfusionReadsTruthByRow(t *testing.T) {
	c := newConfusion(&model.Grid{Size: 2, Cells: []int{0, 1, 3}, Rows: []float64{6, 2, 8}}, []string{"cat", "dog"})
	var written strings.Builder
	check(t, (&page{Sections: []section{{Figures: []figure{{Table: c.matrix()}, c.classFigure()}}}}).write(&written))
	wantText(t, written.String(), "cat dog cat 6 2 dog 0 8", "cat 8 75.0% 100.0% dog 8 100.0% 80.0%")
}

func TestFoldInterval(t *testing.T) {
	// The deviation is √2.5, and t at 0.975 with 4 degrees of freedom is 2.7764.
	if mean, margin := meanAndMargin([]float64{1, 2, 3, 4, 5}); mean != 3 || math.Abs(margin-2.7764*math.Sqrt(0.5)) > 1e-4 {
		t.Errorf("got %v ± %v", mean, margin)
	}
}

func TestAxisLabelsAreDistinctAndTrue(t *testing.T) {
	origin := regexp.MustCompile(`counted from (.*)\)`)
	rapid.Check(t, func(t *rapid.T) {
		read := func(text string) float64 {
			x, err := strconv.ParseFloat(strings.NewReplacer(",", "", "M", "e6").Replace(text), 64)
			if err != nil {
				t.Fatal(err)
			}
			return x
		}
		width := rapid.Float64Range(1, 10).Draw(t, "width") * math.Pow10(rapid.IntRange(-30, 30).Draw(t, "size"))
		low := width * rapid.Float64Range(-1, 1).Draw(t, "start") * math.Pow10(rapid.IntRange(0, 10).Draw(t, "distance"))
		a, from := numberAxis("", model.Range{Low: low, High: low + width}), 0.0
		if match := origin.FindStringSubmatch(a.Title); match != nil {
			from = read(match[1])
		}
		if len(a.Ticks) < 2 || len(a.Ticks) > mostTicks+1 {
			t.Fatalf("ticks %v", a.Ticks)
		}
		for _, tick := range a.Ticks {
			if at := 100 * (from + read(tick.Text) - low) / width; math.Abs(at-tick.At) > 0.1 {
				t.Fatalf("%q %s belongs at %v, not %v", a.Title, tick.Text, at, tick.At)
			}
		}
	})
}

func TestModelWithoutDiagnostics(t *testing.T) {
	m := trained(t, "linear")
	m.Diagnostics = model.Diagnostics{}
	wantText(t, render(t, m), "misses “fuel”", "Scores", "Coefficients")
}

func TestUnfinishedExperiments(t *testing.T) {
	ending := study.Ending{Stopped: model.TimeLimit, Unfinished: []string{"north"}}
	north := study.Table{Name: "north"}
	var studied, compared strings.Builder
	check(t, Study(&studied, &study.Study{Ending: ending, Datasets: []study.Searched{{Table: north}}}))
	check(t, Comparison(&compared, &study.Comparison{Ending: ending, Datasets: []study.Compared{{Table: north, Methods: []study.Method{{Name: "dnc"}}}}}))
	wantText(t, studied.String(), "time ran out. Unfinished: north.", nothingFinished)
	wantText(t, compared.String(), "time ran out. Unfinished: north.", nothingFinished, "dnc is the only method scored")
}

func TestWinnerIsNamedOnlyAsTheTestsAllow(t *testing.T) {
	methods := []study.Method{{Name: "a", Error: 0.2, Parameters: 10}, {Name: "b", Error: 0.1, Parameters: 90}, {Name: "c", Error: 0.5, Parameters: 5}}
	for want, groups := range map[string][][]string{
		"b had the lowest error, clearly below every other method's.":                                      {{"b"}, {"a", "c"}},
		"b had the lowest error, with no clear difference from a. Of these, a made the smallest networks.": {{"b", "a"}, {"c"}},
		"b had the lowest error, though the differences could not be tested.":                              nil,
	} {
		if got := describeWinner(&study.Compared{Methods: methods, Groups: groups}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStandings(t *testing.T) {
	dataset := func(a, b float64, groups ...[]string) study.Compared {
		return study.Compared{Methods: []study.Method{{Name: "a", Error: a}, {Name: "b", Error: b}}, Groups: groups}
	}
	aWins, bWins, level := dataset(1, 2, []string{"a"}, []string{"b"}), dataset(2, 1, []string{"b"}, []string{"a"}), dataset(2, 1, []string{"b", "a"})
	for want, datasets := range map[string][]study.Compared{
		"from a and b: on 1 of 2 datasets. Every method was clearly beaten somewhere.": {aWins, bWins},
		"from b: on 2 of 2 datasets. No method was clearly beaten on any of them.":     {level, level},
		"from b: on 2 of 3 datasets. Only a went without a clear defeat.":              {level, aWins, level},
	} {
		if got := describeStandings(standings(datasets), len(datasets)); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end %q", got, want)
		}
	}
}

// Whatever is done to a file, the page is either refused or drawn within its plots.
func TestDamagedFiles(t *testing.T) {
	part := regexp.MustCompile(`-?\d[\d.e+-]*|\[[^\[\]{}]*\]|\{[^{}]*\}`)
	number := regexp.MustCompile(`-?\d[\d.e+-]*`)
	badMark := regexp.MustCompile(`="[^"]*(NaN|Inf|Zgotmpl)`)
	damage := []string{"0", "-1", "1", "2", "99999", "9223372036854775807", "1e308", "-1e308", "5e-324", "null", "[]", "{}"}
	random, drawn, refused := rand.New(rand.NewPCG(3, 4)), 0, 0
	for _, name := range []string{"classes", "linear", "dates", "no signal"} {
		m := trained(t, name)
		file, err := json.Marshal(m)
		check(t, err)
		places := append(part.FindAllIndex(file, -1), number.FindAllIndex(file, -1)...)
		for range *damageRounds {
			place, with := places[random.IntN(len(places))], damage[random.IntN(len(damage))]
			var damaged model.Model
			if json.Unmarshal(slices.Concat(file[:place[0]], []byte(with), file[place[1]:]), &damaged) != nil {
				continue
			}
			var page strings.Builder
			if Model(&page, &damaged) != nil {
				refused++
				continue
			}
			drawn++
			if bad := badMark.FindString(page.String()); bad != "" {
				t.Fatalf("%s, with %s after %s: %s", name, with, file[max(place[0]-40, 0):place[0]], bad)
			}
		}
	}
	if drawn == 0 || refused == 0 {
		t.Errorf("%d pages were drawn and %d refused; both should happen", drawn, refused)
	}
}

func BenchmarkModel(b *testing.B) {
	m := trained(b, "many classes and columns")
	for b.Loop() {
		check(b, Model(io.Discard, m))
	}
}
