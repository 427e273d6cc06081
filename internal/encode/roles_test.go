package encode_test

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/encode"
)

type scenario struct {
	name   string // of the scenario, and after the colon of the column that it is about
	invent func(s *sheet, column string)
}

func (sc scenario) column() string {
	_, column, _ := strings.Cut(sc.name, ": ")
	return column
}

var misleading = []scenario{
	{"counter in a file sorted by class: lfd", func(s *sheet, c string) {
		yes := s.classes(0)
		s.sortBy(func(a, b int) int { return choose(yes(a), 1, 0) - choose(yes(b), 1, 0) })
		s.numbers(c, func(row int) float64 { return float64(row + 1) })
	}},
	{"counter in a file sorted by amount: pos", func(s *sheet, c string) {
		y := s.amounts(nothing)
		s.sortBy(func(a, b int) int { return cmp.Compare(y[b], y[a]) })
		s.numbers(c, func(row int) float64 { return float64(row + 1001) })
	}},
	{"shuffled counter: n", func(s *sheet, c string) {
		s.amounts(nothing)
		order := s.Perm(s.rows)
		s.numbers(c, func(row int) float64 { return float64(order[row]) })
	}},
	{"customer numbers: Customer No", func(s *sheet, c string) {
		s.classes(0)
		s.numbers(c, func(row int) float64 { return float64(1000 + s.IntN(50)*s.rows + row) })
	}},
	{"long numbers under an unknown name: kundennr", func(s *sheet, c string) {
		s.classes(0)
		s.numbers(c, func(int) float64 { return float64(40_000_000 + s.IntN(9_000_000)) })
	}},
	{"hashes: token", func(s *sheet, c string) {
		s.classes(0)
		s.text(c, func(int) string { return fmt.Sprintf("x%016x", s.Uint64()) })
	}},
	{"free text: remark", func(s *sheet, c string) {
		s.classes(0)
		s.text(c, func(int) string {
			return fmt.Sprintf("rang about the %s on floor %d", s.pick("door", "lift"), s.IntN(900))
		})
	}},
	{"constant but for blanks: gain", func(s *sheet, c string) {
		s.classes(0)
		s.text(c, func(row int) string { return choose(row%200 == 7, "", "0.1") })
	}},
	{"the class as 0 and 1: flag", func(s *sheet, c string) {
		yes := s.classes(0)
		s.numbers(c, func(row int) float64 { return choose(yes(row), 1.0, 0) })
	}},
	{"finer classes, one of them mistaken: status", func(s *sheet, c string) {
		yes := s.classes(0)
		s.text(c, func(row int) string {
			return choose(yes(row) || row == 9, s.pick("moved", "lapsed"), s.pick("active", "paused"))
		})
	}},
	{"3% leavers, with a leaving date: left_on", func(s *sheet, c string) {
		yes := s.classes(3.2)
		s.text(c, func(row int) string { return choose(yes(row), dayAfter(s.IntN(700)), "") })
	}},
	{"3% leavers, with a refund or 0: refund", func(s *sheet, c string) {
		yes := s.classes(3.2)
		s.numbers(c, func(row int) float64 { return choose(yes(row), 20+90*s.Float64(), 0) })
	}},
	{"filled for most of one class, else a marker: reason", func(s *sheet, c string) {
		yes := s.classes(1)
		s.text(c, func(row int) string { return choose(yes(row) && s.IntN(10) < 6, s.pick("price", "service"), "N/A") })
	}},
	{"the score that the class was cut from: score", func(s *sheet, c string) {
		a := s.normal("a")
		score := s.numbers(c, func(row int) float64 { return a[row] + s.NormFloat64() })
		s.text("y", func(row int) string { return choose(score[row] > 0.5, "pass", "fail") })
	}},
	{"the target in other units: cents", func(s *sheet, c string) {
		y := s.amounts(nothing)
		s.numbers(c, func(row int) float64 { return math.Round(100 * y[row]) })
	}},
	{"the target's reciprocal: rate", func(s *sheet, c string) {
		y := s.amounts(nothing)
		s.numbers(c, func(row int) float64 { return 1000 / y[row] })
	}},
	{"bands of the target: band", func(s *sheet, c string) {
		y := s.amounts(nothing)
		s.text(c, func(row int) string { return choose(y[row] < 19, "low", choose(y[row] < 22, "fair", "high")) })
	}},
	{"filled when the amount is not 0: assessor_fee", func(s *sheet, c string) {
		a := s.normal("a")
		y := s.numbers("y", func(row int) float64 { return max(0, a[row]+s.NormFloat64()-0.5) })
		s.numbers(c, func(row int) float64 { return choose(y[row] > 0, 50*s.Float64(), math.NaN()) })
	}},
	{"timestamp of a sweep: logged", func(s *sheet, c string) {
		s.text(c, minuteAfter)
		heat := s.numbers("heat", func(row int) float64 { return 80 - 0.1*float64(row) + 0.3*s.NormFloat64() })
		s.amounts(func(row int) float64 { return 9 * math.Sin(heat[row]/8) })
	}},
	{"timestamp of a stepped sweep: at", func(s *sheet, c string) {
		s.text(c, func(row int) string { return minuteAfter(30 * row) })
		heat := s.numbers("heat", func(row int) float64 { return float64(row / 100 * 10) })
		s.amounts(func(row int) float64 { return heat[row] * heat[row] / 200 })
	}},
}

func TestMisleadingColumnsAreLeftOutWithoutTrace(t *testing.T) {
	for _, sc := range misleading {
		eachSeed(t, sc.name, 800, func(t *testing.T, s *sheet) {
			column := sc.column()
			sc.invent(s, column)
			a := analyse(t, s.table(t), encode.Options{})
			wantRole(t, a, column, encode.Ignored)
			wantWords(t, columnOf(a, column).Reason, "--keep")
			wantSameTraining(t, a, analyse(t, s.table(t, column), encode.Options{}))

			kept := analyse(t, s.table(t), encode.Options{Keep: []string{column}})
			if c := columnOf(kept, column); c.Role == encode.Ignored {
				t.Errorf("--keep left it out: %s", c.Reason)
			}
		})
	}
}

var honest = []scenario{
	{"all-different whole numbers: hours", func(s *sheet, c string) {
		order := s.Perm(9000)
		hours := s.numbers(c, func(row int) float64 { return float64(order[row]) })
		s.amounts(func(row int) float64 { return hours[row] / 9000 })
	}},
	{"long whole numbers that matter: hertz", func(s *sheet, c string) {
		hertz := s.numbers(c, func(int) float64 { return float64(9_200_000_000 + s.IntN(100_000)) })
		s.amounts(func(row int) float64 { return (hertz[row] - 9.2e9) / 20_000 })
	}},
	{"a quantity stepped by one: depth", func(s *sheet, c string) {
		s.numbers(c, func(row int) float64 { return float64(row + 1) })
		s.amounts(func(row int) float64 { return 5 * math.Sin(float64(row)/150) })
	}},
	{"noiseless function of one input on a grid: volts", func(s *sheet, c string) {
		volts := s.numbers(c, func(row int) float64 { return float64(row / 20) })
		s.numbers("angle", func(row int) float64 { return float64(row % 20) })
		s.numbers("echo", func(row int) float64 { return volts[row] + 9*s.NormFloat64() })
		s.numbers("y", func(row int) float64 { return 3*volts[row] + 1 })
	}},
	{"noiseless function of one random input: x", func(s *sheet, c string) {
		x := s.normal(c)
		s.normal("noise")
		s.numbers("y", func(row int) float64 { return math.Exp(x[row]) })
	}},
	{"an angle beside its sine: angle", func(s *sheet, c string) {
		angle := s.numbers(c, func(row int) float64 { return float64(row / 20) })
		s.numbers("sine", func(row int) float64 { return math.Sin(angle[row] / 10) })
		s.amounts(nothing)
	}},
	{"explains 99.5% among related inputs: mass", func(s *sheet, c string) {
		mass := s.normal(c)
		s.numbers("length", func(row int) float64 { return mass[row] + s.NormFloat64() })
		s.numbers("y", func(row int) float64 { return mass[row] + 0.07*s.NormFloat64() })
	}},
	{"right 95% of the time: test", func(s *sheet, c string) {
		yes := s.classes(0)
		s.text(c, func(row int) string { return choose(yes(row) != (row%20 == 0), "positive", "negative") })
	}},
	{"classes that lie apart: width", func(s *sheet, c string) {
		s.text("y", func(row int) string { return choose(row%2 == 0, "oak", "elm") })
		s.numbers(c, func(row int) float64 { return float64(row%2)*7 + s.NormFloat64() })
		s.numbers("height", func(row int) float64 { return float64(row%2) + s.NormFloat64() })
	}},
	{"a category with far-apart amounts: plan", func(s *sheet, c string) {
		plan := s.text(c, func(int) string { return s.pick("basic", "full") })
		s.amounts(func(row int) float64 { return choose(plan[row] == "full", 16.0, 0) })
	}},
	{"mostly blank, beside 3% leavers: fax", func(s *sheet, c string) {
		s.classes(3.2)
		s.numbers(c, func(int) float64 { return choose(s.IntN(20) == 0, s.Float64(), math.NaN()) })
	}},
	{"a tick box: insured", func(s *sheet, c string) {
		s.classes(0)
		s.text(c, func(int) string { return s.pick("x", "", "") })
	}},
	{"sixty districts drawn at random: ward", func(s *sheet, c string) {
		s.amounts(nothing)
		s.text(c, func(int) string { return fmt.Sprintf("W%02d", s.IntN(60)) })
	}},
	{"a few stores by number: store_id", func(s *sheet, c string) {
		s.amounts(nothing)
		s.numbers(c, func(int) float64 { return float64(s.IntN(8)) })
	}},
	{"a price under a noun's name: ticket", func(s *sheet, c string) {
		s.amounts(nothing)
		s.numbers(c, func(int) float64 { return float64(20 + s.IntN(150)) })
	}},
	{"how recently each customer came: last_login", func(s *sheet, c string) {
		ago := s.draws(s.rows)
		s.text(c, func(row int) string { return dayAfter(-int(20 * math.Abs(ago[row]))) })
		s.amounts(func(row int) float64 { return math.Abs(ago[row]) })
	}},
	{"birth dates by name: DateOfBirth", func(s *sheet, c string) {
		s.amounts(func(row int) float64 { return float64(row) / 100 })
		s.text(c, func(row int) string { return dayAfter(row - 9000) })
	}},
	{"birth dates by their spread: syntynyt", func(s *sheet, c string) {
		s.amounts(func(row int) float64 { return float64(row) / 100 })
		s.text(c, func(row int) string { return dayAfter(25*row + s.IntN(25) - 27_000) })
		s.shuffle()
	}},
}

func TestHonestColumnsStayInputsAndLeaveTheFoldsAlone(t *testing.T) {
	for _, sc := range honest {
		eachSeed(t, sc.name, 800, func(t *testing.T, s *sheet) {
			sc.invent(s, sc.column())
			a := analyse(t, s.table(t), encode.Options{})
			for _, c := range a.Columns {
				if c.Role == encode.Ignored || c.Role == encode.Group {
					t.Errorf("%s is %s: %s", c.Name, c.Role, c.Reason)
				}
			}
			if a.Scheme != encode.Random {
				t.Errorf("the scheme is %s: %v", a.Scheme, a.Notes)
			}
		})
	}
}

func TestALeakIsWarnedOf(t *testing.T) {
	s := newSheet(0, 200)
	yes := s.classes(0)
	s.text("action\u202e", func(row int) string { return choose(yes(row), "replace", "keep") })
	warnings := strings.Join(analyse(t, s.table(t), encode.Options{}).Warnings, "\n")
	wantWords(t, warnings, `--keep "action\u202e"`, `"y"`)
}
