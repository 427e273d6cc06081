package resample_test

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mostnet/mostnet/internal/resample"
)

// drawLayout makes a layout that may have strata, and has groups if asked.
func drawLayout(t *rapid.T, grouped bool) resample.Layout {
	l := resample.Layout{Rows: rapid.IntRange(2, 200).Draw(t, "rows")}
	codes := func(name string, most int32) []int32 {
		return rapid.SliceOfN(rapid.Int32Range(0, most), l.Rows, l.Rows).Draw(t, name)
	}
	if rapid.Bool().Draw(t, "stratified") {
		l.Strata = codes("strata", 6)
	}
	if grouped {
		l.Groups = codes("groups", 60)
		l.Groups[0], l.Groups[1] = 0, 1
	}
	return l
}

func drawAnyLayout(t *rapid.T) resample.Layout { return drawLayout(t, rapid.Bool().Draw(t, "grouped")) }

func split(t *rapid.T, l resample.Layout, p resample.Plan) []resample.Fold {
	seed := rapid.Uint64().Draw(t, "seed")
	folds, err := resample.Split(l, p, seed)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := resample.Split(l, p, seed); !reflect.DeepEqual(folds, again) {
		t.Fatal("one seed gave two results")
	}
	for _, fold := range folds {
		wantApart(t, l, fold)
		if l.Times == nil && len(fold.Train)+len(fold.Test) != l.Rows {
			t.Fatalf("%v does not cover %d rows", fold, l.Rows)
		}
	}
	return folds
}

func wantApart(t *rapid.T, l resample.Layout, fold resample.Fold) {
	if len(fold.Train) == 0 || len(fold.Test) == 0 || !slices.IsSorted(fold.Train) || !slices.IsSorted(fold.Test) {
		t.Fatalf("%v is empty or out of order", fold)
	}
	train, test := fold.Train, fold.Test
	if l.Groups != nil {
		train, test = resample.Gather(l.Groups, train), resample.Gather(l.Groups, test)
	}
	if slices.ContainsFunc(test, func(unit int32) bool { return slices.Contains(train, unit) }) {
		t.Fatalf("%v has a row or group on both sides", fold)
	}
}

func distinct(codes []int32) int { return len(slices.Compact(slices.Sorted(slices.Values(codes)))) }

func countOf(codes []int32, wanted int32) int {
	return len(slices.DeleteFunc(slices.Clone(codes), func(code int32) bool { return code != wanted }))
}

func TestKFoldTestsEveryRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, k := drawAnyLayout(t), rapid.IntRange(2, 12).Draw(t, "k")
		folds := split(t, l, resample.Plan{Folds: k})
		if k = min(k, cmp.Or(distinct(l.Groups), l.Rows)); len(folds) != k {
			t.Fatalf("%d folds, want %d", len(folds), k)
		}
		var tested []int32
		for _, fold := range folds {
			tested = append(tested, fold.Test...)
		}
		if len(tested) != l.Rows || distinct(tested) != l.Rows {
			t.Fatalf("tested %v", tested)
		}
	})
}

func TestKFoldIsBalanced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawLayout(t, false)
		counts := make([][]int, 8) // each stratum, and then all rows
		for _, fold := range split(t, l, resample.Plan{}) {
			for stratum := range int32(7) {
				counts[stratum] = append(counts[stratum], countOf(resample.Gather(l.Strata, fold.Test), stratum))
			}
			counts[7] = append(counts[7], len(fold.Test))
		}
		for _, perFold := range counts {
			if slices.Max(perFold)-slices.Min(perFold) > 1 {
				t.Fatalf("uneven counts %v", perFold)
			}
		}
	})
}

func TestGroupsWithARareClassAreSpread(t *testing.T) {
	l := resample.Layout{Rows: 1000, Strata: make([]int32, 1000), Groups: make([]int32, 1000)}
	for row := range l.Rows {
		if l.Groups[row] = int32(row / 10); row%100 == 9 {
			l.Strata[row] = 1
		}
	}
	folds, err := resample.Split(l, resample.Plan{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, fold := range folds {
		if rare := countOf(resample.Gather(l.Strata, fold.Test), 1); rare != 1 || len(fold.Test) != 100 {
			t.Errorf("a fold tests %d rows, %d of them rare", len(fold.Test), rare)
		}
	}
	if other, _ := resample.Split(l, resample.Plan{}, 1); reflect.DeepEqual(folds, other) {
		t.Error("the seed makes no difference")
	}
}

func TestFiveByTwoSwapsEachHalving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawLayout(t, false)
		folds := split(t, l, resample.Plan{Kind: resample.FiveByTwo})
		for i := 0; i < 10; i += 2 {
			if gap := len(folds[i].Test) - len(folds[i].Train); !slices.Equal(folds[i].Train, folds[i+1].Test) || gap*gap > 1 {
				t.Fatalf("folds %d and %d are not halves swapped", i, i+1)
			}
		}
		if l.Rows > 100 && slices.Equal(folds[0].Test, folds[2].Test) {
			t.Fatal("the halvings are alike")
		}
	})
}

func TestHoldoutTestsItsShareAndTrainsOnEveryClass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, share := drawAnyLayout(t), rapid.Float64Range(0.1, 0.5).Draw(t, "share")
		fold := split(t, l, resample.Plan{Kind: resample.Holdout, Share: share})[0]
		if l.Groups != nil || l.Rows < 20 {
			return
		}
		if math.Abs(float64(len(fold.Test))-share*float64(l.Rows)) > 4 || distinct(resample.Gather(l.Strata, fold.Train)) != distinct(l.Strata) {
			t.Fatalf("got %v", fold)
		}
	})
}

func TestOrderedFoldsTrainOnlyOnThePast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawAnyLayout(t)
		moments := rapid.SampledFrom([]float64{math.NaN(), 1, 2, 3, 4, 5, 6, 7, 8})
		l.Times = rapid.SliceOfN(moments, l.Rows, l.Rows).Draw(t, "times")
		l.Times[0], l.Times[1] = 0, 9
		if l.Groups != nil {
			l.Groups[0] = 99 // something is always left to train on
		}
		kind := rapid.SampledFrom([]resample.Kind{resample.KFold, resample.Holdout}).Draw(t, "kind")
		if _, err := resample.Split(l, resample.Plan{Kind: kind}, 0); err != nil && l.Groups != nil {
			return // the first row may itself be tested, after rows with no time
		}
		var tested []int32
		for _, fold := range split(t, l, resample.Plan{Kind: kind}) {
			latest := slices.MaxFunc(resample.Gather(l.Times, fold.Train), cmp.Compare)
			if earliest := slices.MinFunc(resample.Gather(l.Times, fold.Test), cmp.Compare); !cmp.Less(latest, earliest) {
				t.Fatalf("tested at %g after training at %g", earliest, latest)
			}
			tested = append(tested, fold.Test...)
		}
		if distinct(tested) != len(tested) || l.Groups == nil && !slices.Contains(tested, 1) {
			t.Fatalf("tested %v", tested)
		}
	})
}

func TestSampleKeepsClassesAndWholeGroups(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, size := drawAnyLayout(t), rapid.IntRange(1, 220).Draw(t, "size")
		rows := resample.Sample(l, size, rapid.Uint64().Draw(t, "seed"))
		sampled := l.Select(rows)
		if len(rows) == 0 || !slices.IsSorted(rows) || distinct(rows) != len(rows) {
			t.Fatalf("got %v", rows)
		}
		for _, group := range sampled.Groups {
			if countOf(sampled.Groups, group) != countOf(l.Groups, group) {
				t.Fatalf("group %d is split", group)
			}
		}
		size = min(size, l.Rows)
		if l.Groups == nil && (distinct(sampled.Strata) != distinct(l.Strata) || len(rows) < size-1 || len(rows) > size*3/2+7) {
			t.Fatalf("asked for %d rows and got %v", size, rows)
		}
	})
}

func TestImpossibleSplitsAreRefused(t *testing.T) {
	for want, c := range map[string]struct {
		layout resample.Layout
		plan   resample.Plan
	}{
		"2 rows":              {layout: resample.Layout{Rows: 1}},
		"2 groups":            {layout: resample.Layout{Rows: 2, Groups: []int32{4, 4}}},
		"2 different times":   {layout: resample.Layout{Rows: 2, Times: []float64{4, 4}}},
		"describes 1":         {layout: resample.Layout{Rows: 2, Strata: []int32{0}}},
		"2 folds":             {resample.Layout{Rows: 9}, resample.Plan{Folds: 1}},
		"between 0 and 1":     {resample.Layout{Rows: 9}, resample.Plan{Kind: resample.Holdout, Share: 1}},
		"Columns.RandomSplit": {resample.Layout{Rows: 2, Times: []float64{1, 2}}, resample.Plan{Kind: resample.FiveByTwo}},
	} {
		if _, err := resample.Split(c.layout, c.plan, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %q", err, want)
		}
	}
}

func TestASampleOfLargeGroupsIsSmallAndMeetsThemAll(t *testing.T) {
	l := resample.Layout{Rows: 40_000}
	for row := range int32(l.Rows) {
		l.Groups = append(l.Groups, row/5000)
	}
	rows, whole := resample.SampleAcrossGroups(l, 1000, 0)
	if groups := distinct(l.Select(rows).Groups); len(rows) != 1000 || groups != 8 || whole {
		t.Fatalf("%d rows of %d groups", len(rows), groups)
	}
}
