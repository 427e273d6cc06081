package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/table"
)

// trainOnRows trains quickly on rows of comma-separated cells, for the target "y".
func trainOnRows(t *testing.T, header string, rows int, columns infer.Options, row func(random *rand.Rand) string) *model.Summary {
	t.Helper()
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{header}
	for range rows {
		lines = append(lines, row(random))
	}
	reader, err := table.NewReader(strings.NewReader(strings.Join(lines, "\n")), "rows.csv", table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	read, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns.Targets = []string{"y"}
	settings, err := Settings{Columns: columns, Effort: "quick"}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	m, err := Train(t.Context(), read, settings)
	if err != nil {
		t.Fatal(err)
	}
	return &m.Summary
}

// wantFigure checks the number that a pattern's group finds in the warnings.
func wantFigure(t *testing.T, summary *model.Summary, pattern string, low, high float64) {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(strings.Join(summary.Warnings, "\n"))
	if match == nil {
		t.Fatalf("no warning matches %s: %q", pattern, summary.Warnings)
	}
	if figure, _ := strconv.ParseFloat(match[1], 64); figure < low || figure > high {
		t.Errorf("%s: want %g to %g", match[0], low, high)
	}
}

func TestANearPerfectScoreNamesItsSourcesAndTheScoreWithoutThem(t *testing.T) {
	for _, columns := range []infer.Options{{}, {Keep: []string{"guests"}}} {
		summary := trainOnRows(t, "warmth,guests,members,y", 400, columns, func(r *rand.Rand) string {
			warmth := 30 * r.Float64()
			guests, members := 20*warmth+150*r.NormFloat64(), 40*warmth+300*r.NormFloat64()
			return fmt.Sprintf("%.1f,%.0f,%.0f,%.0f", warmth, guests, members, math.Round(guests)+math.Round(members))
		})
		wantFigure(t, summary, `comes from "guests", "members"\..* and an RMSE of ([0-9.]+) without`, 300, 380) // √(150² + 300²) = 335
	}
}

func TestADoubtfulColumnIsScoredWithAndWithout(t *testing.T) {
	summary := trainOnRows(t, "a,b,action,y", 600, infer.Options{}, func(r *rand.Rand) string {
		a := r.NormFloat64()
		yes := a+r.NormFloat64() > 0
		return fmt.Sprintf("%.3f,%.3f,%t,%t", a, r.Float64(), yes != (r.IntN(30) == 0), yes)
	})
	wantFigure(t, summary, `"action".* has an accuracy of ([0-9.]+)% with it`, 94, 99)
	wantFigure(t, summary, `and an accuracy of ([0-9.]+)% without`, 70, 80)
}

func TestAnOrdinaryScoreNamesNoColumn(t *testing.T) {
	summary := trainOnRows(t, "a,b,c,y", 400, infer.Options{}, func(r *rand.Rand) string {
		a, b := r.NormFloat64(), r.NormFloat64()
		return fmt.Sprintf("%.3f,%.3f,%.3f,%.3f", a, b, r.Float64(), a+b+0.2*r.NormFloat64())
	})
	if len(summary.Warnings) > 0 {
		t.Error(summary.Warnings)
	}
}

func TestARecurringIdentifierIsScoredForKnownAndNewValues(t *testing.T) {
	summary := trainOnRows(t, "product_id,x,y", 1200, infer.Options{}, func(r *rand.Rand) string {
		product, x := r.IntN(40), r.NormFloat64()
		return fmt.Sprintf("%d,%.3f,%.3f", 1000+product, x, float64(product%2*10-5)+3*x+r.NormFloat64())
	})
	wantFigure(t, summary, `RMSE of ([0-9.]+) for known values of "product_id"`, 0.9, 1.3)
	wantFigure(t, summary, `RMSE of ([0-9.]+) for new ones`, 4.8, 5.6) // √(5² + 1²) = 5.1
}
