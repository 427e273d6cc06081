package infer_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/infer"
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
	{"issued with gaps, in a file sorted by class: tracking_number", func(s *sheet, c string) {
		yes := s.classes(0)
		s.sortBy(func(a, b int) int { return choose(yes(a), 1, 0) - choose(yes(b), 1, 0) })
		s.numbers(c, func(row int) float64 { return float64(50_000 + 17*row + s.IntN(17)) })
	}},
	{"long numbers of no use: phone_number", func(s *sheet, c string) {
		s.classes(0)
		s.numbers(c, func(int) float64 { return float64(40_000_000 + s.IntN(9_000_000)) })
	}},
	{"hashes: token", func(s *sheet, c string) {
		s.classes(0)
		s.text(c, func(int) string { return fmt.Sprintf("x%016x", s.Uint64()) })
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
	{"the target rounded: billed", func(s *sheet, c string) {
		y := s.amounts(nothing)
		s.numbers(c, func(row int) float64 { return math.Round(1.2 * y[row]) })
	}},
	{"a function of a target with one cause: grown", func(s *sheet, c string) {
		a := s.normal("a")
		y := s.numbers("y", func(row int) float64 { return a[row] + s.NormFloat64() })
		s.numbers(c, func(row int) float64 { return 1e4 * math.Exp(y[row]) })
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
			a := analyse(t, s.table(t), infer.Options{})
			wantRole(t, a, column, feature.Ignored)
			wantWords(t, columnOf(a, column).Reason, "Columns.Keep")
			wantSameTraining(t, a, analyse(t, s.table(t, column), infer.Options{}))

			kept := analyse(t, s.table(t), infer.Options{Keep: []string{column}})
			if c := columnOf(kept, column); c.Role == feature.Ignored {
				t.Errorf("Columns.Keep left it out: %s", c.Reason)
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
	{"amounts of one length, named as numbers: population_number", func(s *sheet, c string) {
		people := s.numbers(c, func(int) float64 { return float64(100_000 + s.IntN(900_000)) })
		s.amounts(func(row int) float64 { return people[row] / 1e6 })
	}},
	{"sorted amounts, named as numbers: population_number", func(s *sheet, c string) {
		people := s.numbers(c, func(row int) float64 { return math.Round(9e8 / float64(row+9)) })
		s.normal("a")
		s.text("y", func(row int) string { return choose(math.Log(people[row])+s.NormFloat64() > 15, "city", "town") })
	}},
	{"a sensor in outages that all sensors share: ozone", func(s *sheet, c string) {
		for _, name := range []string{c, "humidity", "heat"} {
			s.numbers(name, func(row int) float64 {
				return choose(row%20 == 0, -200, choose(name == c, math.Round(1000+100*s.NormFloat64()), s.Float64()))
			})
		}
		s.amounts(nothing)
	}},
	{"ranks in several subjects: art", func(s *sheet, c string) {
		for _, name := range []string{c, "maths", "music", "sport"} {
			order := s.Perm(s.rows)
			s.numbers(name, func(row int) float64 { return float64(order[row] + 1) })
		}
		s.amounts(nothing)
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
	{"a sensor beside a loose echo of the target: adc", func(s *sheet, c string) {
		y := s.numbers("y", func(int) float64 { return 100 * s.Float64() })
		s.numbers(c, func(row int) float64 { return 4000/(1+math.Exp(y[row]/40)) + 2*s.NormFloat64() })
		s.numbers("board", func(row int) float64 { return 0.3*y[row] + 4*s.NormFloat64() })
		s.numbers("air", func(row int) float64 { return 0.1*y[row] + 4*s.NormFloat64() })
	}},
	{"the main cause, beside two small ones that it depends on: flow", func(s *sheet, c string) {
		a, b := s.normal("a"), s.normal("b")
		flow := s.numbers(c, func(row int) float64 { return a[row] + b[row] + s.NormFloat64() })
		s.numbers("y", func(row int) float64 { return flow[row] + 0.02*a[row] + 0.01*s.NormFloat64() })
	}},
	{"the score that decides, beside an echo of it: score", func(s *sheet, c string) {
		score := s.numbers(c, func(int) float64 { return float64(300 + s.IntN(550)) })
		s.numbers("income", func(row int) float64 { return 50*score[row] + 5000*s.NormFloat64() })
		s.text("y", func(row int) string { return choose(score[row] >= 640, "approve", "deny") })
	}},
	{"0 for most rows, and more often for one class: claims", func(s *sheet, c string) {
		yes := s.classes(0)
		s.numbers(c, func(row int) float64 { return choose(s.IntN(10) < choose(yes(row), 7, 1), 90*s.Float64(), 0) })
	}},
	{"every whole number once, with a mild effect: hours", func(s *sheet, c string) {
		order := s.Perm(s.rows)
		hours := s.numbers(c, func(row int) float64 { return float64(100 + order[row]) })
		s.text("y", func(row int) string { return choose(hours[row]/400+s.NormFloat64() > 1.2, "worn", "sound") })
		s.normal("a")
	}},
	{"long numbers that matter only with another input: price", func(s *sheet, c string) {
		price, b := s.numbers(c, func(int) float64 { return float64(100_000 + s.IntN(900_000)) }), s.normal("b")
		s.text("y", func(row int) string { return choose((price[row]-550_000)*b[row] > 0, "up", "down") })
	}},
	{"forty stores that recur in any order: store_id", func(s *sheet, c string) {
		s.rows *= 2
		s.numbers(c, func(int) float64 { return float64(s.IntN(40)) })
		s.amounts(nothing)
	}},
	{"sorted by an input with a wavy effect: depth", func(s *sheet, c string) {
		depth := s.numbers(c, func(row int) float64 { return float64(row) / 2 })
		s.amounts(func(row int) float64 { return 4 * math.Sin(depth[row]/6) })
	}},
	{"a nested sweep with no clock: heat", func(s *sheet, c string) {
		heat := s.numbers(c, func(row int) float64 { return float64(row/50) + 0.02*s.NormFloat64() })
		duty := s.numbers("duty", func(row int) float64 { return float64(row%50) + 0.02*s.NormFloat64() })
		s.amounts(func(row int) float64 { return duty[row] * math.Sin(heat[row]) })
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
			a := analyse(t, s.table(t), infer.Options{})
			for _, c := range a.Columns {
				if c.Role == feature.Ignored || c.Role == feature.Group {
					t.Errorf("%s is %s: %s", c.Name, c.Role, c.Reason)
				}
			}
			if a.Scheme != infer.Random {
				t.Errorf("the scheme is %s: %v", a.Scheme, a.Notes)
			}
		})
	}
}

func TestALeakIsWarnedOf(t *testing.T) {
	s := newSheet(0, 200)
	yes := s.classes(0)
	s.text("action\u202e", func(row int) string { return choose(yes(row), "replace", "keep") })
	warnings := strings.Join(analyse(t, s.table(t), infer.Options{}).Warnings, "\n")
	wantWords(t, warnings, `Columns.Keep "action\u202e"`, `"y"`)
}

func TestAColumnThatNearlyGivesTheTargetIsKeptWithAWarning(t *testing.T) {
	for _, sc := range []scenario{
		{"the class renamed, with 2% flipped: action", func(s *sheet, c string) {
			yes := s.classes(0)
			s.text(c, func(row int) string { return choose(yes(row) != (row%50 == 0), "refund", "none") })
		}},
		{"the score that the class was cut from: score", func(s *sheet, c string) {
			a := s.normal("a")
			score := s.numbers(c, func(row int) float64 { return a[row] + s.NormFloat64() })
			s.text("y", func(row int) string { return choose(score[row] > 0.5, "pass", "fail") })
		}},
		{"filled when the amount is not 0: assessor_fee", func(s *sheet, c string) {
			a := s.normal("a")
			y := s.numbers("y", func(row int) float64 { return max(0, a[row]+s.NormFloat64()-0.5) })
			s.numbers(c, func(row int) float64 { return choose(y[row] > 0, 50*s.Float64(), math.NaN()) })
		}},
		{"the target measured again, beside its causes: check", func(s *sheet, c string) {
			y := s.amounts(nothing)
			s.numbers(c, func(row int) float64 { return y[row] + 0.02*s.NormFloat64() })
		}},
		{"issued by class, then shuffled: nummer", func(s *sheet, c string) {
			yes := s.classes(0)
			s.numbers(c, func(row int) float64 { return float64(choose(yes(row), 5000, 1000) + s.IntN(4000)) })
		}},
		{"an amount for most of one class, else 0: refund", func(s *sheet, c string) {
			yes := s.classes(0)
			s.numbers(c, func(row int) float64 { return choose(yes(row) && s.IntN(10) < 7, 10+90*s.Float64(), 0) })
		}},
		{"a reason for most of one class, else a phrase: grund", func(s *sheet, c string) {
			yes := s.classes(0)
			s.text(c, func(row int) string { return choose(yes(row) && s.IntN(10) < 8, s.pick("Preis", "Umzug"), "entfällt") })
		}},
		{"a cause of zeros: payment", func(s *sheet, c string) {
			fare := s.numbers("fare", func(int) float64 { return 3 + 10*s.ExpFloat64() })
			payment := s.text(c, func(int) string { return s.pick("card", "card", "cash") })
			s.numbers("y", func(row int) float64 {
				return choose(payment[row] == "cash", 0, max(0, fare[row]*(0.2+0.07*s.NormFloat64())))
			})
		}},
		{"the town that settles the region: town", func(s *sheet, c string) {
			s.normal("a")
			town := s.text(c, func(int) string { return string(rune('a'+s.IntN(15))) + "ton" })
			s.text("y", func(row int) string { return choose(town[row] < "h", "north", "south") })
		}},
		{"the target measured twice more: check", func(s *sheet, c string) {
			y := s.amounts(nothing)
			for _, name := range []string{c, "recheck"} {
				s.numbers(name, func(row int) float64 { return y[row] + 0.1*s.NormFloat64() })
			}
		}},
		{"blank for cash, which is never tipped: card", func(s *sheet, c string) {
			s.normal("fare")
			card := s.text(c, func(int) string { return s.pick("visa", "amex", "") })
			s.text("y", func(row int) string { return choose(card[row] != "" && s.IntN(10) > 0, "tip", "none") })
		}},
		{"classes far apart: fee", func(s *sheet, c string) {
			yes := s.classes(0)
			s.numbers(c, func(row int) float64 { return choose(yes(row), 60.0, 0) + 10*s.Float64() })
		}},
		{"a price by quantity, beside a weight: quantity", func(s *sheet, c string) {
			quantity := s.numbers(c, func(int) float64 { return math.Exp(3 + s.NormFloat64()) })
			s.numbers("weight", func(row int) float64 { return quantity[row] * (0.5 + s.Float64()) })
			s.numbers("y", func(row int) float64 { return quantity[row] * (5 + 0.1*s.NormFloat64()) })
		}},
	} {
		eachSeed(t, sc.name, 800, func(t *testing.T, s *sheet) {
			sc.invent(s, sc.column())
			a := analyse(t, s.table(t), infer.Options{})
			wantWords(t, strings.Join(a.Warnings, "\n"), "is kept", fmt.Sprintf("Columns.Ignore %q", sc.column()))
		})
	}
}

func TestADateThatWillAgeIsNoted(t *testing.T) {
	s := newSheet(0, 300)
	s.text("last_login", func(int) string { return dayAfter(s.IntN(90)) })
	s.classes(0)
	wantWords(t, strings.Join(analyse(t, s.table(t), infer.Options{}).Notes, "\n"), `"last_login"`, "stale", "number of days")
}

func TestWholeNumbersThatRepeatMayBeCodes(t *testing.T) {
	s := newSheet(0, 3000)
	for name, values := range map[string]int{"department": 60, "area": 600, "declared": 60, "flag": 2, "cents": 1_000_000} {
		s.numbers(name, func(int) float64 { return float64(s.IntN(values)) })
	}
	s.amounts(nothing)
	got := analyse(t, s.table(t), infer.Options{Numeric: []string{"declared"}}).MayBeCodes()
	slices.Sort(got)
	if !slices.Equal(got, []string{"area", "department"}) {
		t.Errorf("%v may be codes", got)
	}
}
