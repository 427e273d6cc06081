package mostnet_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

type address struct {
	Town string
	Zip  uint32
}

type home struct {
	*address
	Area   float32 `mostnet:"floor area"`
	Rooms  *int
	Garden bool
	Built  time.Time
	Tax    sql.NullFloat64
	Wait   time.Duration
	Agent  struct{ Fee float64 }
	Photos []string `mostnet:"-"`
	Price  float64
	Band   string
}

func homes(rows int, seed uint64) []home {
	r, all := rand.New(rand.NewPCG(seed, 0)), make([]home, rows)
	for i := range all {
		h := &all[i]
		h.Area, h.Garden, h.Wait, h.Agent.Fee = 50+100*r.Float32(), r.IntN(2) == 0, time.Duration(r.Int64N(1e12)), r.Float64()
		h.Built, h.Tax = time.Unix(r.Int64N(1e9), 0), sql.NullFloat64{Float64: r.Float64(), Valid: r.IntN(9) > 0}
		h.Price = float64(h.Area) + 50*h.Agent.Fee + h.Wait.Seconds()/20 + float64(h.Built.Unix())/2e7 + r.NormFloat64()
		if h.Tax.Valid {
			h.Price += 40 * h.Tax.Float64
		}
		if h.Garden {
			h.Price += 30
		}
		if r.IntN(9) > 0 {
			town, zip := r.IntN(3), r.IntN(4)
			h.address, h.Rooms = &address{[]string{"Ashby", "Brill", "Côte"}[town], uint32(10_000 + zip)}, new(r.IntN(30))
			h.Price += float64(25*town + 30*(zip%2) + 2**h.Rooms)
		}
		h.Band = []string{"low", "high"}[min(int(h.Price/330), 1)]
	}
	return all
}

func trainHomes(t testing.TB, target, other string, threshold float64) *mostnet.Model {
	t.Helper()
	return train(t, must(table.FromStructs("homes", homes(400, 1)))(t), mostnet.Options{
		Targets: []string{target}, Effort: mostnet.Quick, Goal: mostnet.Goal{Threshold: threshold}, Method: mostnet.Method{Hidden: []int{0}},
		Columns: mostnet.Columns{Ignore: []string{other}, Categorical: []string{"Zip"}, RandomSplit: true},
	})
}

func TestStructsMakeTheTableOfTheirFile(t *testing.T) {
	full := home{address: &address{"Brill", 7}, Area: 0.1, Rooms: new(3), Garden: true, Wait: 1500 * time.Millisecond, Band: "low"}
	full.Built, full.Tax = time.Date(2020, 1, 2, 3, 0, 0, 0, time.FixedZone("", 3*3600)), sql.NullFloat64{Float64: 2.5, Valid: true}
	var got strings.Builder
	if err := table.NewCSVWriter(&got).Write(must(table.FromStructs("homes", []*home{&full, {Price: math.NaN()}}))(t)); err != nil {
		t.Fatal(err)
	}
	const want = "Town,Zip,floor area,Rooms,Garden,Built,Tax,Wait,Agent.Fee,Price,Band\nBrill,7,0.1,3,true,2020-01-02T03:00:00+03:00,2.5,1.5,0,0,low\n,,0,,false,,,0,0,,\n"
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
	type node struct {
		Serial int64
		Next   *node
	}
	if _, err := table.FromStructs("nodes", []node{}); err == nil || !strings.Contains(err.Error(), "Next") {
		t.Errorf("a list gave %v", err)
	}
	if serials := must(table.FromStructs("serials", []struct{ Serial int64 }{{1<<62 + 1}}))(t); serials.Columns[0].Text(0) != "4611686018427387905" {
		t.Errorf("a long identifier became %s", serials.Columns[0].Text(0))
	}
}

func TestStructsAreAnsweredAsTheirTableIs(t *testing.T) {
	rows := homes(200, 2)
	rows[0].address, rows[1].Area, rows[2].Built = &address{"Moon", 5}, 900, time.Time{}
	for _, m := range []*mostnet.Model{trainHomes(t, "Price", "Band", 0), trainHomes(t, "Band", "Price", 0.9)} {
		p := must(mostnet.NewPredictor[home](m))(t)
		want := must(m.Predict(must(table.FromStructs("homes", rows))(t), mostnet.PredictOptions{Notes: true}))(t)
		var group sync.WaitGroup
		for i := range rows {
			group.Go(func() {
				answer, err := p.Predict(&rows[i])
				number, isNumber := want.Columns[0].Number(i)
				if err != nil || isNumber && math.Abs(answer.Number-number) > 1e-3 || !isNumber && answer.Class != want.Columns[0].Text(i) {
					t.Errorf("row %d gave %+v, %v and not %s", i, answer, err, want.Columns[0].Text(i))
				}
				notes, _ := p.AppendNotes(nil, &rows[i])
				var spelt []string
				for _, note := range notes {
					spelt = append(spelt, fmt.Sprintf("%s: %s", note.Column, note.Kind))
				}
				// A table's note on a date says instead when training began or ended.
				text := regexp.MustCompile(`(before|after) training [^;]*`).ReplaceAllString(want.Columns[1].Text(i), "out of range")
				if strings.Join(spelt, "; ") != text {
					t.Errorf("row %d has the notes %q and not %q", i, spelt, text)
				}
			})
		}
		group.Wait()
		if notes := want.Columns[1]; !strings.Contains(notes.Text(0), "Town: unseen") || !strings.Contains(notes.Text(1), "floor area: out of range") {
			t.Errorf("the odd rows have the notes %q and %q", notes.Text(0), notes.Text(1))
		}
	}
}

func TestPredictingAStructDoesNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, empties pools at random")
	}
	p, out, notes := must(mostnet.NewPredictor[home](trainHomes(t, "Band", "Price", 0)))(t), make([]float64, 2), make([]mostnet.Note, 0, 16)
	sample := homes(1, 3)[0]
	allocations := testing.AllocsPerRun(100, func() {
		row := sample // which must be able to stay on the stack
		_, _ = p.Predict(&row)
		_ = p.PredictInto(&row, out)
		_, _ = p.AppendNotes(notes, &row)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAZoneIsRefusedOnlyIfTrainingHadNone(t *testing.T) {
	type shift struct {
		Start time.Time
		Y     float64
	}
	var shifts []shift
	var starts []time.Time
	var hours []float64
	for i := range 100 {
		starts, hours = append(starts, time.Unix(int64(i*37%100)*3600, 0).UTC()), append(hours, float64(i*37%100)+math.Sin(float64(i)))
		shifts = append(shifts, shift{starts[i], hours[i]})
	}
	options := mostnet.Options{Columns: mostnet.Columns{RandomSplit: true, Keep: []string{"Start"}}, Method: mostnet.Method{Hidden: []int{0}}}
	zoned := must(mostnet.NewPredictor[shift](train(t, must(table.FromStructs("shifts", shifts))(t), options)))(t)
	plain := must(mostnet.NewPredictor[shift](train(t, must(table.New("shifts", table.Times("Start", starts), table.Numbers("y", hours)))(t), options)))(t)
	eastern := shift{Start: starts[1].In(time.FixedZone("", 9*3600))}
	if got, want := must(zoned.Predict(&eastern))(t), must(plain.Predict(&shifts[1]))(t); got != want {
		t.Errorf("one instant gave %v and %v", got, want)
	}
	if _, err := plain.Predict(&eastern); err == nil || !strings.Contains(err.Error(), "has a time zone") {
		t.Errorf("got %v", err)
	}
}

type pumpNumbers struct{ Speed, Vibration, Temperature, Power float64 }

func TestFieldsAreMatchedUpFront(t *testing.T) {
	m := must(mostnet.Load(pumpModel))(t)
	_, err := mostnet.NewPredictor[struct {
		pumpNumbers
		Sight string
	}](m)
	if missing, ok := errors.AsType[*table.NoColumnError](err); !ok || missing.Name != "site" {
		t.Errorf("a missing field gave %v", err)
	}
	for want, err := range map[string]error{
		"does not suit": failure(mostnet.NewPredictor[struct {
			pumpNumbers
			Site int
		}](m)),
		"could both be": failure(mostnet.NewPredictor[struct {
			pumpNumbers
			Site, SITE string
		}](m)),
		"not a struct": failure(mostnet.NewPredictor[int](m)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStringFieldIsParsed(t *testing.T) {
	type typed struct {
		pumpNumbers
		Site  string
		Speed string // hides the other
	}
	m, row := must(mostnet.Load(pumpModel))(t), typed{pumpNumbers{0, 2, 60, 5}, "north", " 1500 "}
	p, got, want := must(mostnet.NewPredictor[typed](m))(t), make([]float64, 2), make([]float64, 2)
	if err := errors.Join(p.PredictInto(&row, got), m.PredictRow([]float64{1500, 2, 60, 5}, []string{"north"}, want)); err != nil || got[1] != want[1] {
		t.Errorf("got %v, want %v: %v", got, want, err)
	}
	row.Speed = "fast"
	if cell, ok := errors.AsType[*table.CellError](failure(p.Predict(&row))); !ok || cell.Text != "fast" {
		t.Errorf("a word for a number gave %v", cell)
	}
}

func BenchmarkPredictStruct(b *testing.B) {
	p, row := must(mostnet.NewPredictor[home](trainHomes(b, "Price", "Band", 0)))(b), homes(1, 3)[0]
	for b.Loop() {
		_, _ = p.Predict(&row)
	}
}
