package diagnose

import (
	"cmp"
	"slices"
)

// upTo lists 0 to n-1.
func upTo(n int) []int {
	places := make([]int, n)
	for i := range places {
		places[i] = i
	}
	return places
}

// descending lists the places of values from the largest down, ties in order.
func descending(values []float64) []int {
	places := upTo(len(values))
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return places
}

// largest lists, in their own order, the places of up to count of the largest values.
func largest(values []float64, count int) []int {
	places := descending(values)[:min(count, len(values))]
	slices.Sort(places)
	return places
}
