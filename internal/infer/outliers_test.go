package infer_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/infer"
	"github.com/mostnet/mostnet/internal/objective"
)

func TestWildTargetValuesAreRefusedByLine(t *testing.T) {
	eachSeed(t, "far out", 400, func(t *testing.T, s *sheet) {
		s.amounts(nothing)
		s.column("y")[40] = "91415"
		_, err := infer.Analyse(s.table(t), infer.Options{Targets: []string{"y"}})
		wantWords(t, fmt.Sprint(err), "line 42", `"91415"`, `Columns.Keep "y"`)
		if kept := analyse(t, s.table(t), infer.Options{Keep: []string{"y"}}); kept.Rows != 400 {
			t.Errorf("Columns.Keep used %d rows", kept.Rows)
		}
	})
}

func TestAFarTargetValueThatMayBeRealIsWarnedOf(t *testing.T) {
	s := newSheet(0, 400)
	s.amounts(nothing)
	s.column("y")[40] = "95"
	wantWords(t, strings.Join(analyse(t, s.table(t), infer.Options{}).Warnings, "\n"), "line 42", "far out")
}

func TestHeavyTailedTargetsAreAccepted(t *testing.T) {
	for name, draw := range map[string]func(s *sheet) float64{
		"log-normal":  func(s *sheet) float64 { return math.Exp(3 * s.NormFloat64()) },
		"Pareto":      func(s *sheet) float64 { return 1 / s.Float64() },
		"Cauchy":      func(s *sheet) float64 { return s.NormFloat64() / s.NormFloat64() },
		"mostly zero": func(s *sheet) float64 { return choose(s.IntN(50) == 0, 1e6*s.Float64(), 0) },
		"two regimes": func(s *sheet) float64 { return choose(s.IntN(10) == 0, 1e4, 1) * (1 + s.Float64()) },
	} {
		eachSeed(t, name, 400, func(t *testing.T, s *sheet) {
			s.normal("x")
			s.numbers("y", func(int) float64 { return draw(s) })
			if a := analyse(t, s.table(t), infer.Options{Task: objective.Regression}); a.Rows != 400 {
				t.Errorf("%d rows are used", a.Rows)
			}
		})
	}
}

func TestAnUnlabelledTotalIsSkipped(t *testing.T) {
	s := newSheet(0, 201)
	y := s.amounts(nothing)
	s.column("y")[200] = fmt.Sprintf("%.2f", floats.Sum(y[:200]))
	a := analyse(t, s.table(t), infer.Options{})
	if a.Rows != 200 {
		t.Errorf("%d rows are used", a.Rows)
	}
	wantWords(t, strings.Join(a.Notes, "\n"), "line 202", "totals")
}

func TestATickBoxIsATwoClassTarget(t *testing.T) {
	for _, tick := range []string{"x", "1"} {
		s := newSheet(0, 60)
		s.normal("x")
		s.text("y", func(row int) string { return choose(row%3 == 0, tick, "") })
		a := analyse(t, s.table(t), infer.Options{})
		truth, err := a.Targets[0].Read(s.table(t))
		if err != nil || a.Rows != 60 || !slices.Equal(a.Targets[0].Classes, []string{"(blank)", tick}) || !slices.Equal(truth[:3], []float64{1, 0, 0}) {
			t.Errorf("%d rows of %v, with truth %v, %v", a.Rows, a.Targets[0].Classes, truth, err)
		}
	}
}
