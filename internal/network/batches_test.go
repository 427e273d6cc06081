package network

import (
	"math"
	"slices"
	"testing"

	"github.com/mostnet/mostnet/internal/resample"
)

func TestEachEpochDealsEveryRowOnceInEvenBatches(t *testing.T) {
	for n := range 140 {
		for _, limit := range []int{32, 64} {
			b := newBatches(resample.AllRows(n), limit, uint64(n))
			var previous []int32
			for range 3 {
				var dealt []int32
				for range b.perEpoch {
					batch := b.next()
					if len(batch) > limit || len(batch) < n/b.perEpoch || len(batch) > n/b.perEpoch+1 {
						t.Fatalf("%d rows, limit %d: a batch of %d", n, limit, len(batch))
					}
					dealt = append(dealt, batch...)
				}
				if !slices.Equal(slices.Sorted(slices.Values(dealt)), resample.AllRows(n)) || n > 12 && slices.Equal(dealt, previous) {
					t.Fatalf("%d rows, limit %d: dealt %v after %v", n, limit, dealt, previous)
				}
				previous = dealt
			}
		}
	}
}

func TestEveryOrderIsEquallyLikely(t *testing.T) {
	const orders, each = 24, 1000
	counts := map[[4]int32]int{}
	for seed := range uint64(orders * each) {
		b := newBatches(resample.AllRows(4), 32, seed)
		counts[[4]int32(b.next())]++
	}
	for order, count := range counts {
		if len(counts) != orders || math.Abs(float64(count-each)) > 4*math.Sqrt(each) {
			t.Errorf("order %v, one of %d, came %d times, want about %d", order, len(counts), count, each)
		}
	}
}
