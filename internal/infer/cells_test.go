package infer_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/objective"
)

func featureOf(a *infer.Analysis, name string) feature.Feature {
	transform := a.Transform(feature.Standard)
	return transform[transform.Index(name)]
}

func said(a *infer.Analysis) string { return strings.Join(slices.Concat(a.Notes, a.Warnings), "\n") }

type draw func(s *sheet) float64

func sometimes(oneIn int, value float64, otherwise draw) draw {
	return func(s *sheet) float64 { return choose(s.IntN(oneIn) == 0, value, otherwise(s)) }
}

func around(mean, deviation float64) draw {
	return func(s *sheet) float64 { return mean + deviation*s.NormFloat64() }
}

func TestCodesInInputsCountAsMissing(t *testing.T) {
	upTo := func(n int) draw { return func(s *sheet) float64 { return float64(1 + s.IntN(n)) } }
	for name, c := range map[string]struct {
		draw  draw
		codes []float64
	}{
		"nines":            {sometimes(3, -999, around(20, 5)), []float64{-999}},
		"both ends":        {sometimes(9, 9999.9, sometimes(9, -99, around(20, 5))), []float64{-99, 9999.9}},
		"two reasons":      {sometimes(9, -999, sometimes(9, -998, around(20, 5))), []float64{-999, -998}},
		"unknown age":      {sometimes(9, -1, around(45, 8)), []float64{-1}},
		"a rating":         {sometimes(9, 99, upTo(5)), []float64{99}},
		"a sensor's own":   {sometimes(9, -127, around(20, 3)), []float64{-127}},
		"below the tail":   {sometimes(9, -200, around(1000, 200)), []float64{-200}},
		"zeros":            {sometimes(3, 0, around(1000, 50)), nil},
		"a cap":            {func(s *sheet) float64 { return min(99, math.Round(around(80, 15)(s))) }, nil},
		"a floor":          {func(s *sheet) float64 { return max(-100, around(0, 80)(s)) }, nil},
		"small integers":   {func(s *sheet) float64 { return upTo(30)(s) - 2 }, nil},
		"prices like 999":  {func(s *sheet) float64 { return 50*upTo(20)(s) - 1 }, nil},
		"a heavy tail":     {func(s *sheet) float64 { return math.Round(math.Exp(around(3, 2)(s))) }, nil},
		"signs and a zero": {func(s *sheet) float64 { return upTo(3)(s) - 2 }, nil},
	} {
		eachSeed(t, name, 400, func(t *testing.T, s *sheet) {
			s.amounts(nothing)
			s.numbers("x", func(int) float64 { return c.draw(s) })
			a := analyse(t, s.table(t), infer.Options{})
			if got := slices.Sorted(slices.Values(featureOf(a, "x").Number.MissingCodes)); !slices.Equal(got, c.codes) {
				t.Fatalf("the codes are %v, want %v", got, c.codes)
			}
			if c.codes != nil {
				wantWords(t, said(a), fmt.Sprint(c.codes[0]), "not measured")
				wantSameAtPrediction(t, a, s.table(t))
			}
		})
	}
}

func TestKeepAndThePapersTakeACodeAsANumber(t *testing.T) {
	s := newSheet(0, 200)
	s.amounts(nothing)
	s.numbers("x", func(int) float64 { return sometimes(3, -999, around(20, 5))(s) })
	for _, o := range []infer.Options{{Keep: []string{"x"}}, {Literal: true}} {
		if n := featureOf(analyse(t, s.table(t), o), "x").Number; n.MissingCodes != nil || n.Min != -999 {
			t.Errorf("with %+v, x is %+v", o, n)
		}
	}
}

func TestRowsWhoseTargetIsACodeAreSkipped(t *testing.T) {
	for _, code := range []string{"-999", "-200", "-1", "9999"} {
		for _, isOutage := range []bool{false, true} {
			eachSeed(t, fmt.Sprint(code, isOutage), 400, func(t *testing.T, s *sheet) {
				s.amounts(nothing)
				for row := 6; row < s.rows; row += 8 {
					if s.column("y")[row] = code; isOutage {
						s.column("a")[row] = "-200"
					}
				}
				a := analyse(t, s.table(t), infer.Options{})
				wantWords(t, strings.Join(a.Warnings, "\n"), code, "50 rows", "line 8", `Columns.Keep "y"`)
				if truth, err := a.Targets[0].Read(s.table(t)); err != nil || a.Rows != 350 || !math.IsNaN(truth[6]) {
					t.Errorf("%d rows are used, and the truth is %v (%v)", a.Rows, truth[6], err)
				}
			})
		}
	}
}

func TestASpikeThatTheInputsForetellIsData(t *testing.T) {
	for _, spike := range []string{"0", "-200", "999", "5000"} {
		eachSeed(t, spike, 400, func(t *testing.T, s *sheet) {
			s.amounts(nothing)
			s.text("state", func(row int) string {
				if s.IntN(8) > 0 {
					return s.pick("open", "late")
				}
				if s.IntN(5) > 0 {
					s.column("y")[row] = spike
				}
				return "closed"
			})
			if a := analyse(t, s.table(t), infer.Options{}); a.Rows != 400 {
				t.Errorf("%d rows are used: %s", a.Rows, said(a))
			}
		})
	}
}

func TestASpikeThatCouldBeEitherIsRefused(t *testing.T) {
	s := newSheet(0, 400)
	s.amounts(nothing)
	for row := 0; row < s.rows; row += 20 {
		s.column("y")[row] = "5000"
	}
	_, err := infer.Analyse(s.table(t), infer.Options{Targets: []string{"y"}})
	wantWords(t, fmt.Sprint(err), "5000", "line 2", `Columns.Keep "y"`)
}

func TestSlippedDecimalPointsAreSkipped(t *testing.T) {
	for name, c := range map[string]struct {
		factor  func(s *sheet, isOdd bool) float64
		tellsOf bool // an input marks the odd rows
		skipped int
	}{
		"times ten":      {func(_ *sheet, isOdd bool) float64 { return choose(isOdd, 10.0, 1) }, false, 10},
		"either way":     {func(s *sheet, isOdd bool) float64 { return choose(isOdd, choose(s.IntN(2) == 0, 100, 0.1), 1) }, false, 10},
		"by the crate":   {func(_ *sheet, isOdd bool) float64 { return choose(isOdd, 10.0, 1) }, true, 0},
		"any big factor": {func(s *sheet, isOdd bool) float64 { return choose(isOdd, math.Exp(1+4*s.Float64()), 1) }, false, 0},
	} {
		eachSeed(t, name, 600, func(t *testing.T, s *sheet) {
			size := s.normal("size")
			s.text("kind", func(row int) string { return choose(c.tellsOf && row%60 == 7, "crate", fmt.Sprint("k", s.IntN(12))) })
			s.numbers("y", func(row int) float64 { return math.Exp(5+size[row]+0.1*s.NormFloat64()) * c.factor(s, row%60 == 7) })
			a := analyse(t, s.table(t), infer.Options{})
			if a.Rows != s.rows-c.skipped || c.skipped > 0 && !strings.Contains(said(a), "line 9") {
				t.Errorf("%d rows are used: %s", a.Rows, said(a))
			}
		})
	}
}

func TestASlipInAnInputIsNamed(t *testing.T) {
	s := newSheet(0, 300)
	s.amounts(nothing)
	s.numbers("height", func(row int) float64 { return around(170, 10)(s) * choose(row == 9, 10.0, 1) })
	wantWords(t, said(analyse(t, s.table(t), infer.Options{})), `"height"`, "slipped", "line 11")
}

func TestSpellingsMergeUnlessTheDataTellThemApart(t *testing.T) {
	for name, c := range map[string]struct {
		spellings []string
		effects   []float64
		want      []string
	}{
		"case by habit": {[]string{"North", "North", "NORTH", "South", "South", "south"}, []float64{0, 0, 0, 6, 6, 6}, []string{"North", "South"}},
		"case that means something": {
			[]string{"tone-ma", "tone-mA", "rest", "rest", "rest", "REST"}, []float64{0, 6, 12, 12, 12, 12}, []string{"rest", "tone-mA", "tone-ma"},
		},
		"codes as floats": {[]string{"14", "14", "14.0", "15", "15", "15.00", "x"}, []float64{0, 0, 0, 6, 6, 6, 12}, []string{"14", "15", "x"}},
		"versions":        {[]string{"1.1", "1.10", "beta"}, []float64{0, 6, 12}, []string{"1.1", "1.10", "beta"}},
	} {
		eachSeed(t, name, 600, func(t *testing.T, s *sheet) {
			effects := make([]float64, s.rows)
			s.text("label", func(row int) string {
				i := s.IntN(len(c.spellings))
				effects[row] = c.effects[i]
				return c.spellings[i]
			})
			s.amounts(func(row int) float64 { return effects[row] })
			asInput := analyse(t, s.table(t), infer.Options{})
			asTarget := analyse(t, s.table(t), infer.Options{Targets: []string{"label"}, Task: objective.Classification})
			if levels, classes := featureOf(asInput, "label").Category.Levels, asTarget.Targets[0].Classes; !slices.Equal(levels, c.want) || !slices.Equal(classes, c.want) {
				t.Errorf("the levels are %q and the classes %q, want %q", levels, classes, c.want)
			}
			if name != "versions" {
				wantWords(t, said(asTarget), `"label"`, "merged")
			}
			wantSameAtPrediction(t, asInput, s.table(t))
		})
	}
}

func TestLongCodesStayApart(t *testing.T) {
	s := newSheet(0, 40)
	s.normal("x")
	s.text("y", func(row int) string { return fmt.Sprint(1<<62 + row%2) })
	s.text("account_type", func(int) string { return fmt.Sprint(1<<62 + s.IntN(3)) })
	a := analyse(t, s.table(t), infer.Options{})
	if classes, levels := a.Targets[0].Classes, featureOf(a, "account_type").Category.Levels; len(classes) != 2 || len(levels) != 3 {
		t.Errorf("the classes are %q and the levels %q", classes, levels)
	}
}

func TestNothingThatOnlyARowOrTwoHoldIsKept(t *testing.T) {
	s := newSheet(0, 300)
	s.amounts(nothing)
	rarely := func(name, secret string, usual func() string) {
		s.text(name, func(row int) string { return choose(row < 2, secret, usual()) })
	}
	rarely("few", "Secret Ltd", func() string { return s.pick("north", "south") })
	rarely("many", "Secret Inc", func() string { return fmt.Sprint("firm", s.IntN(15)) })
	rarely("dose", "secret dose", func() string { return fmt.Sprint(s.IntN(90)) })
	rarely("mixed", "secret", func() string { return s.pick("1", "2", "3", "4+") })
	rarely("remark", "a secret word here", func() string { return fmt.Sprintf("rang about door %d on floor %d", s.IntN(30), s.IntN(30)) })
	s.text("asked", func(row int) string { return fmt.Sprint("secret", row) })
	a := analyse(t, s.table(t), infer.Options{Categorical: []string{"asked"}})
	for _, part := range []any{a.Transform(feature.Standard), a.Columns, a.Notes, a.Warnings} {
		if stored, err := json.Marshal(part); err != nil || strings.Contains(strings.ToLower(string(stored)), "secret") {
			t.Errorf("stored %s (%v)", stored, err)
		}
	}
}

func TestTagsAndSentencesAreText(t *testing.T) {
	all := strings.Fields("wifi parking pool garden lift balcony sauna gym pets aircon")
	some := func(s *sheet) []string {
		return slices.DeleteFunc(slices.Clone(all), func(string) bool { return s.IntN(3) > 0 })
	}
	for name, c := range map[string]struct {
		cell func(s *sheet) string
		role feature.Role
	}{
		"bars":   {func(s *sheet) string { return strings.Join(some(s), "|") }, feature.Text},
		"commas": {func(s *sheet) string { return strings.ToUpper(strings.Join(some(s), ", ")) }, feature.Text},
		"spaces": {func(s *sheet) string { return strings.Join(some(s), " ") }, feature.Text},
		"a list": {func(s *sheet) string { return `["` + strings.Join(some(s), `", "`) + `"]` }, feature.Text},
		"prose": {func(s *sheet) string {
			return strings.Join(some(s), " ") + " " + s.pick(all...) + ", " + s.pick(all...) + "!"
		}, feature.Text},
		"a place":  {func(s *sheet) string { return fmt.Sprintf("Town %d, Land", s.IntN(20)) }, feature.Categorical},
		"a phrase": {func(s *sheet) string { return fmt.Sprintf("Sales and service, grade g%d of the firm", s.IntN(20)) }, feature.Categorical},
		"a name":   {func(s *sheet) string { return fmt.Sprintf("%s x%d", s.pick(all...), s.Uint32()) }, feature.Ignored},
	} {
		eachSeed(t, name, 400, func(t *testing.T, s *sheet) {
			s.amounts(nothing)
			s.text("x", func(int) string { return c.cell(s) })
			a := analyse(t, s.table(t), infer.Options{})
			if wantRole(t, a, "x", c.role); c.role != feature.Text || t.Failed() {
				return
			}
			if got := featureOf(a, "x").Words.Words; !slices.Equal(got, slices.Sorted(slices.Values(all))) {
				t.Errorf("the words are %q", got)
			}
			if plain := analyse(t, s.table(t), infer.Options{Literal: true}); columnOf(plain, "x").Role == feature.Text {
				t.Error("the papers' presets read text")
			}
		})
	}
}

func TestTextCanBeAskedFor(t *testing.T) {
	s := newSheet(0, 100)
	s.amounts(nothing)
	s.text("x", func(int) string { return s.pick("red", "blue") + " " + s.pick("car", "van") })
	if got := featureOf(analyse(t, s.table(t), infer.Options{Text: []string{"x"}}), "x").Words.Words; !slices.Equal(got, []string{"blue", "car", "red", "van"}) {
		t.Errorf("the words are %q", got)
	}
}

func TestUnixTimesHaveCyclesAndOrderTheFolds(t *testing.T) {
	for name, ticks := range map[string]float64{"timestamp": 1, "created_at": 1e3, "col7": 1} {
		s := newSheet(0, 600)
		s.amounts(nothing)
		s.numbers(name, func(row int) float64 { return ticks * float64(1704067200+3600*row+s.IntN(3000)) })
		a := analyse(t, s.table(t), infer.Options{})
		if got := featureOf(a, name).Number.Periods; a.Scheme != infer.Ordered || !slices.Equal(got, []float64{feature.Day * ticks, feature.Week * ticks}) {
			t.Errorf("%s: %s folds, and the periods %v", name, a.Scheme, got)
		}
	}
	s := newSheet(0, 600)
	s.amounts(nothing)
	s.numbers("seen_at", func(row int) float64 { return choose(row%4 == 0, 0, float64(1.7e9+s.IntN(1e7))) })
	if n := featureOf(analyse(t, s.table(t), infer.Options{}), "seen_at").Number; n.Periods == nil || n.Min < 1.7e9 {
		t.Errorf("with 0 for never, the times are %+v", n)
	}
	s.numbers("revenue", func(int) float64 { return float64(1.5e9 + s.IntN(1e8)) })
	if got := featureOf(analyse(t, s.table(t), infer.Options{}), "revenue").Number.Periods; got != nil {
		t.Errorf("revenue has the periods %v", got)
	}
}

func TestDatesAreCountedBackFromTheSnapshot(t *testing.T) {
	for name, day := range map[string]func(s *sheet, row int) int{
		"as_of":  func(s *sheet, _ int) int { return 400 + s.IntN(300) },
		"pulled": func(*sheet, int) int { return 400 },
		"month":  func(_ *sheet, row int) int { return 400 + 30*(row/50) },
	} {
		s := newSheet(0, 400)
		s.amounts(nothing)
		days := make([]int, s.rows)
		s.text(name, func(row int) string { days[row] = day(s, row); return dayAfter(days[row]) })
		s.text("last_login", func(row int) string { return dayAfter(days[row] - s.IntN(90)) })
		a := analyse(t, s.table(t), infer.Options{})
		if n := featureOf(a, "last_login").Number; n.Before != name || n.Min != 0 || n.Max != 89 || strings.Contains(said(a), "stale") {
			t.Errorf("%s: last_login is %+v; %s", name, n, said(a))
		}
		wantSameAtPrediction(t, a, s.table(t))
	}
	s := newSheet(0, 400)
	s.amounts(nothing)
	s.text("joined", func(int) string { return dayAfter(s.IntN(300)) })
	s.text("last_login", func(int) string { return dayAfter(300 + s.IntN(30)) })
	if before := featureOf(analyse(t, s.table(t), infer.Options{}), "joined").Number.Before; before != "" {
		t.Errorf("%s was taken for a snapshot", before)
	}
}

func TestADateThatMeansNeverCountsAsMissing(t *testing.T) {
	s := newSheet(0, 300)
	s.amounts(nothing)
	s.text("renewed", func(row int) string {
		return choose(row%5 == 0, s.pick("1900-01-01", "9999-12-31"), dayAfter(s.IntN(300)))
	})
	a := analyse(t, s.table(t), infer.Options{})
	if c, n := columnOf(a, "renewed"), featureOf(a, "renewed").Number; c.Missing != 60 || n.Max-n.Min > feature.Year {
		t.Errorf("%d cells are missing, and the dates span %g years", c.Missing, (n.Max-n.Min)/feature.Year)
	}
	wantSameAtPrediction(t, a, s.table(t))
}

func TestFractionsAmongPercentagesAreExpanded(t *testing.T) {
	for name, bare := range map[string]float64{"fractions": 1, "percentages without the sign": 100} {
		s := newSheet(0, 300)
		s.amounts(nothing)
		s.text("rate", func(row int) string {
			share := float64(row%40) / 100
			return choose(row < 200, fmt.Sprintf("%.0f%%", 100*share), fmt.Sprintf("%.2f", bare*share))
		})
		a := analyse(t, s.table(t), infer.Options{})
		if n := featureOf(a, "rate").Number; math.Abs(n.Center-18.83) > 0.01 {
			t.Errorf("%s: the mean is %g", name, n.Center)
		}
		target := analyse(t, s.table(t), infer.Options{Targets: []string{"rate"}, Task: objective.Regression}).Targets[0]
		if truth, err := target.Read(s.table(t)); err != nil || math.Abs(target.Center-18.83) > 0.01 || math.Round(truth[239]) != 39 {
			t.Errorf("%s: as a target, the mean is %g and the truth %v (%v)", name, target.Center, truth[239], err)
		}
		wantSameAtPrediction(t, a, s.table(t))
	}
}

func TestOnlyPlainlySpeltNumbersMayBeCodes(t *testing.T) {
	s := newSheet(0, 300)
	s.amounts(nothing)
	s.text("plain", func(int) string { return s.pick("1", "2.0", "3", "4", "5", "NA", "-999") })
	s.text("grouped", func(int) string { return fmt.Sprintf("%d,200", 1+s.IntN(6)) })
	if got := analyse(t, s.table(t), infer.Options{}).MayBeCodes(); !slices.Equal(got, []string{"plain"}) {
		t.Errorf("%q may be codes", got)
	}
}

func TestASlowInputDoesNotForetellAnOutage(t *testing.T) {
	s := newSheet(0, 600)
	s.amounts(nothing)
	s.numbers("warmth", func(row int) float64 { return math.Sin(float64(row)/200) + s.NormFloat64()/20 })
	for row := 280; row < 350; row++ {
		s.column("y")[row] = "-200"
	}
	_, err := infer.Analyse(s.table(t), infer.Options{Targets: []string{"y"}})
	wantWords(t, fmt.Sprint(err), "-200", "line 282")
}

func TestSlipsAreToldFromHeavyTailsInNoisyAndSignedTargets(t *testing.T) {
	for name, c := range map[string]struct {
		level, slope float64
		noise        draw
		slips        bool
	}{
		"signed":       {0, 10, around(0, 1), true},
		"noisy":        {100, 10, around(0, 28), true},
		"signed tails": {0, 10, func(s *sheet) float64 { return s.NormFloat64() / s.NormFloat64() }, false},
		"only tails":   {0, 0, func(s *sheet) float64 { return s.NormFloat64() / s.NormFloat64() }, false},
		"a long tail":  {100, 10, func(s *sheet) float64 { return 15 * math.Exp(1.3*s.NormFloat64()) }, false},
	} {
		eachSeed(t, name, 800, func(t *testing.T, s *sheet) {
			x := s.normal("x")
			s.numbers("y", func(row int) float64 {
				return (c.level + c.slope*x[row] + c.noise(s)) * choose(c.slips && row%50 == 0, 10.0, 1)
			})
			a, err := infer.Analyse(s.table(t), infer.Options{Targets: []string{"y"}})
			if err != nil {
				t.Fatal(err)
			}
			if skipped := s.rows - a.Rows; c.slips && (skipped < 13 || skipped > 16) || !c.slips && skipped > 0 {
				t.Errorf("%d rows were skipped", skipped)
			}
		})
	}
}
