package sketch

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// draw hashes rows from a source that has so many equally likely ones.
func draw(random *rand.Rand, count int, kinds uint64) []uint64 {
	rows := make([]uint64, count)
	for i := range rows {
		rows[i] = Mix(0, random.Uint64N(kinds))
	}
	return rows
}

func TestOverlapIsFoundHoweverTheRowsAreCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ training, copies, shared, fresh int }{
		{50, 1, 49, 0}, {200, 1, 200, 20}, {200, 1, 200, 1000}, {5000, 1, 30, 0}, {5000, 1, 150, 850},
		{300, 2, 100, 50}, {300, 5, 100, 0}, {100_000, 1, 500, 0}, {100_000, 1, 2000, 6000},
	} {
		for range 5 {
			training := draw(random, c.training, math.MaxUint64)
			rows := append(draw(random, c.fresh, math.MaxUint64), training[:c.shared]...)
			got, want := New(slices.Repeat(training, c.copies)).Overlap(rows), float64(c.shared)/float64(len(rows))
			if !got.Found || got.Blind || math.Abs(got.Share-want) > 0.3 {
				t.Errorf("%+v: got %+v", c, got)
			}
		}
	}
}

func TestFreshRowsAreNotTakenForOverlapEvenWhenRowsRepeatByChance(t *testing.T) {
	random, found, runs := rand.New(rand.NewPCG(2, 1)), 0, 0
	for _, kinds := range []uint64{8, 100, 500, 2000, 20_000, math.MaxUint64} {
		for _, fresh := range []int{100, 500, 5000} {
			for range 30 {
				runs++
				if New(draw(random, 500, kinds)).Overlap(draw(random, fresh, kinds)).Found {
					found++
				}
			}
		}
	}
	if found > 3 {
		t.Errorf("overlap was found in %d of %d runs", found, runs)
	}
}

func TestNoSingleRowIsConfirmedOrRuledOut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for _, size := range []int{400, 8000} {
		training := draw(random, size, math.MaxUint64)
		s := New(training)
		matching := func(rows []uint64) (share float64) {
			for _, row := range rows[:400] {
				if s.Overlap([]uint64{row}).Found {
					t.Fatal("one row was confirmed")
				}
				if s.has(bitOf(row)) {
					share += 1.0 / 400
				}
			}
			return share
		}
		if members, strangers := matching(training), matching(draw(random, 400, math.MaxUint64)); members > 0.9 || strangers < 0.14 {
			t.Errorf("of %d rows: %.2f of members and %.2f of strangers match", size, members, strangers)
		}
	}
}

func TestTheSketchSaysWhenItCannotTell(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	large, coarse := draw(random, 1_000_000, math.MaxUint64), draw(random, 1000, 12)
	if got := New(large).Overlap(large[:100]); !got.Blind {
		t.Errorf("100 of a million rows: %+v", got)
	}
	if got := New(coarse).Overlap(coarse[:900]); !got.Blind || got.Found {
		t.Errorf("12 distinct rows: %+v", got)
	}
	reordered := slices.Sorted(slices.Values(coarse))
	if !New(coarse).Overlap(reordered).Found || !reflect.DeepEqual(New(coarse), New(reordered)) {
		t.Error("the order of the rows matters")
	}
}
