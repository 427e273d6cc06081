package export_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/fixedpoint"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/program"
)

func integerSource(f fixture, scales map[string]float64) (source string, notes []string, err error) {
	var content strings.Builder
	note := func(text string) { notes = append(notes, text) }
	err = export.Write(&content, f.model, export.Options{Format: "c", Name: f.name, Integer: true, Scale: scales, Note: note})
	return content.String(), notes, err
}

// addInteger adds a model's integer export, and rows to run it on: extreme ones, or else ones within the training ranges.
func (w *firmware) addInteger(f fixture, rows int, extreme bool) {
	w.Helper()
	source, _, err := integerSource(f, nil)
	must(w, err)
	w.write(f.name+".c", source)
	fixed, err := fixedpoint.Lower(program.Lower(f.model), nil)
	must(w, err)
	random := rand.New(rand.NewPCG(2, 2))
	var table []string
	for range rows {
		cells := make([]int32, len(fixed.Cells))
		for i, c := range fixed.Cells {
			if cells[i] = int32(int64(c.Min) + random.Int64N(int64(c.Max)-int64(c.Min)+1)); extreme {
				cells[i] = pick(random, append(c.Codes, cells[i], cells[i], c.Min, c.Max, c.Max+1, 0, -1, int32(random.Uint32()), math.MaxInt32, -math.MaxInt32, fixedpoint.Missing)...)
			}
			if !c.Unused {
				table = append(table, fmt.Sprintf("%#x", uint32(cells[i])))
			}
		}
		results, status := fixed.Predict(cells)
		w.want = append(w.want, uint32(status))
		for _, result := range results {
			for _, value := range append([]int32{result.Value}, result.Probabilities...) {
				w.want = append(w.want, uint32(value))
			}
		}
	}
	var prints strings.Builder
	for _, field := range regexp.MustCompile(`(?m)^    int(?:32_t)? (\w+)(\[\d+\])?;`).FindAllStringSubmatch(source[strings.Index(source, "} "+f.name+"_row;"):strings.Index(source, "} "+f.name+"_answer;")], -1) {
		if field[2] == "" {
			fmt.Fprintf(&prints, "print(answer.%s);", field[1])
		} else {
			fmt.Fprintf(&prints, "for (unsigned i = 0; i < sizeof answer.%[1]s / 4; i++) print(answer.%[1]s[i]);", field[1])
		}
	}
	w.add(f.name, fmt.Sprintf(`static const uint32_t cells[] FLASH = {%[2]s};
		for (const uint32_t *cell = cells; cell < cells + sizeof cells / 4;) {
			union { %[1]s_row row; uint32_t cells[sizeof(%[1]s_row) / 4]; } given;
			%[1]s_answer answer;
			for (unsigned i = 0; i < sizeof given / 4; i++) given.cells[i] = READ(cell++);
			print(%[1]s_predict(&given.row, &answer));
			%[3]s
		}`, f.name, strings.Join(table, ","), prints.String()))
}

// everyOperation has each kind of column and target that the integer export takes.
func everyOperation() design {
	bent, coded, days, snapshot, years := numeric("bent", 5, 2), flagged(numeric("coded", 20, 4)), numeric("born", 9000, 2000), date("seen"), numeric("years", 1, 0.4)
	bent.Number.Bend, coded.Number.MissingCodes = 0.3, []float64{-99}
	days.Role, days.Number.Before, snapshot.Number.NoValue = feature.Date, "seen", true
	years.Role, years.Number.NoValue = feature.Exposure, true
	return design{
		columns: feature.Transform{
			bent, coded, days, snapshot, years, decades("dose", 1), date("day", 86400, 7*86400), yesOrNo("paid"),
			curved(numeric("spiky", 0, 50), 2, -2, -0.02, 0, 0.001, 0.8, 2), curved(numeric("level", 3, 1), 1, 0),
			category("site", feature.Category{Levels: []string{"", "north", "quay"}}),
			vectors("model", 3, numbered("m", 7)...),
		},
		hidden: []int{5},
		targets: []objective.Target{
			classes("state", "a", "b", "c"), {Name: "late", Classes: []string{"no", "yes"}, Threshold: 0.3},
			{Name: "rain", Center: 0.5, Scale: 2, NonNegative: true},
			{Name: "price", Scale: 300, Link: objective.LogLink, Ceiling: 5000},
			{Name: "claims", Scale: 0.2, Link: objective.LogLink, Ceiling: 8, Exposure: "years"},
			{Name: "net", Center: 3, Scale: 2, Exposure: "years"},
		},
	}
}

func integerFixtures() []fixture {
	committee, huge := everyOperation(), design{columns: numerics(3), hidden: []int{6, 6}, targets: []objective.Target{amount("y", 0, 1)}}.build("huge")
	committee.extra, committee.sigmoid = 2, true
	for i := range huge.model.Networks[0].Weights {
		huge.model.Networks[0].Weights[i] *= 5
	}
	fixtures := []fixture{everyOperation().build("all"), committee.build("committee"), huge, learnedFixtures()[0]}
	for seed := range uint64(8) {
		fixtures = append(fixtures, randomDesign(seed).build(fmt.Sprint("random", seed)))
	}
	return fixtures
}

func TestIntegerCIsDefinedAndExactAtExtremeInputs(t *testing.T) {
	skipWhenShort(t)
	require(t, "gcc", "--version")
	w := newFirmware(t)
	for _, f := range append(integerFixtures(), hostileDesign().build("hostile"), hostileTargetsDesign().build("targets")) {
		w.addInteger(f, 200, true)
	}
	// Refusing every floating-point register shows that the code has no use for one.
	w.build("gcc -mgeneral-regs-only -fsanitize=undefined,address -fno-sanitize-recover=all", "")
	w.check("./firmware")
}

func TestIntegersAddLittleError(t *testing.T) {
	skipWhenShort(t)
	for _, f := range slices.DeleteFunc(integerFixtures(), func(f fixture) bool { return f.name == "huge" }) {
		fixed, err := fixedpoint.Lower(program.Lower(f.model), nil)
		must(t, err)
		added, err := fixed.Measure(f.model)
		must(t, err)
		for i, target := range f.model.Targets {
			size := max(target.Scale, target.Ceiling)
			if target.Classes != nil {
				size = 1
			} else if target.Exposure != "" {
				size *= f.model.Transform[f.model.Transform.Index(target.Exposure)].Number.Max
			}
			if a := added[i]; !(a.Largest > 0 && a.Largest < 2e-4*size && a.RMS <= a.Largest) || a.Changed > a.Rows/2000 {
				t.Errorf("%s: %+v, for a size of %g", f.name, a, size)
			}
		}
	}
}

func TestIntegerExportRefusesToBreakTheGoal(t *testing.T) {
	f := design{columns: numerics(2), hidden: []int{4}, targets: []objective.Target{amount("y", 0, 1)}}.build("model")
	for _, c := range []struct {
		limits model.Limits
		scale  float64
		breaks bool
	}{
		{model.Limits{MaxError: 0.1, LargestError: 0.06}, 100, false},
		{model.Limits{MaxError: 0.1, LargestError: 0.06}, 10, true}, // rounds by up to 0.05
		{model.Limits{MaxError: 0.1, LargestError: 0.2}, 10, false}, // was never met
		{model.Limits{Tolerance: 0.05, Error: 0.03}, 10, false},
		{model.Limits{Tolerance: 0.05, Error: 0.045}, 10, true},
	} {
		c.limits.Target = "y"
		f.model.Summary.Goal = []model.Limits{c.limits}
		source, notes, err := integerSource(f, map[string]float64{"y": c.scale})
		if (err != nil) != c.breaks || (source == "") != c.breaks || !c.breaks && !strings.Contains(notes[0], fmt.Sprint("at most ", 0.5/c.scale)) {
			t.Errorf("%+v: notes %q, error %v", c, notes, err)
		}
	}
}

func TestIntegerExportNamesWhatItCannotTake(t *testing.T) {
	f := design{columns: append(numerics(1), yesOrNo("paid")), targets: []objective.Target{amount("y", 0, 1)}}.build("model")
	for name, scale := range map[string]float64{"paid": 10, "absent": 10, "x0": 1e12, "y": -1} {
		if _, _, err := integerSource(f, map[string]float64{name: scale}); err == nil || !strings.Contains(err.Error(), strconv.Quote(name)) {
			t.Errorf("a scale of %g for %s: %v", scale, name, err)
		}
	}
	f.model.Transform[0] = feature.Feature{Column: "remarks", Role: feature.Text, Words: &feature.Words{Words: []string{"leak"}, Table: randomTable(1, 1)}}
	if _, _, err := integerSource(f, nil); err == nil || !strings.Contains(err.Error(), `"remarks"`) {
		t.Errorf("words: %v", err)
	}
}

// The row is made with the file's own macros, so this checks what a user would write.
func TestIntegerScalesAreAsStated(t *testing.T) {
	require(t, "gcc", "--version")
	f := design{columns: feature.Transform{numeric("adc", 2000, 900), numeric("hertz", 9.2e9, 20)}, targets: []objective.Target{amount("y", 20, 10)}}.build("model")
	f.model.Networks[0].Weights = []float32{1, -0.5, 0.25}
	source, _, err := integerSource(f, map[string]float64{"adc": 1, "y": 16})
	must(t, err)
	w := newFirmware(t)
	w.write("model.c", source)
	w.add("model", `model_row row = {2450, (9200000030 - MODEL_ROW_HERTZ_OFFSET) * MODEL_ROW_HERTZ_SCALE};
		model_answer answer;
		print(model_predict(&row, &answer)), print(answer.y), print(MODEL_ANSWER_Y_SCALE);
		row.adc = 3801, print(model_predict(&row, &answer));
		row.hertz = MODEL_MISSING, print(model_predict(&row, &answer));`)
	w.want = []uint32{0, 16 * (20 + 10*(0.5-0.75+0.25)), 16, 2, 3}
	w.build("gcc", "")
	w.check("./firmware")
}

func TestIntegersTakeATenthOfTheInstructionsOnCortexM0(t *testing.T) {
	skipWhenShort(t)
	const rows = 3
	f := design{columns: numerics(2), hidden: []int{6, 6}, targets: []objective.Target{amount("a", 0, 1), amount("b", 5, 2)}}.build("model")
	integer, float := newFirmware(t), newFirmware(t)
	integer.addInteger(f, rows, false)
	integer.check(integer.buildForCortexM0())
	float.write("model.c", exported(t, f, "c"))
	float.add("model", `static const model_row rows[] = {{-1.2f, 0.3f}, {0.4f, 2.9f}, {1.7f, -0.8f}};
		model_answer answer;
		for (int i = 0; i < 3; i++) print(model_predict(rows + i, &answer));`)
	float.want = make([]uint32, rows)
	float.check(float.buildForCortexM0())
	few, many := integer.instructions()/rows, float.instructions()/rows
	t.Logf("2-6-6-2: %d instructions with integers, and %d with floats", few, many)
	if few < 60 || 10*few > many {
		t.Errorf("integers take %d instructions, and floats %d", few, many)
	}
}

func TestSmallIntegerNetworkTakesUnderTwoKilobytes(t *testing.T) {
	require(t, "arm-none-eabi-gcc", "--version")
	source, _, err := integerSource(design{columns: numerics(8), hidden: []int{8}, targets: []objective.Target{amount("y", 0, 1)}}.build("model"), nil)
	must(t, err)
	w := newFirmware(t)
	w.write("model.c", source)
	size := flashSize(w.workspace, cortexM0)
	t.Logf("8-8-1: %d bytes on Cortex-M0", size)
	if size >= 2000 {
		t.Errorf("it takes %d bytes", size)
	}
}

func TestIntegerCRunsOnATmega328P(t *testing.T) {
	skipWhenShort(t)
	for _, f := range []fixture{largeForAVR(), everyOperation().build("all")} {
		w := newFirmware(t)
		w.addInteger(f, 4, false)
		w.check(w.buildForATmega328P())
		t.Logf("%s:\n%s", f.name, w.run("avr-size firmware"))
		w = newFirmware(t)
		w.addInteger(f, 12, true)
		w.check(w.buildForATmega328P())
	}
}
