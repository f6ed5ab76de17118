package timsort

import "sort"

// The searches give the first index that has reached what is looked for, or the end if none has.

// bisect searches from low up to high.
func bisect(low, high int, reached func(int) bool) int {
	return low + sort.Search(high-low, func(i int) bool { return reached(low + i) })
}

// gallopForwards searches from the start, in steps that double.
func gallopForwards(length int, reached func(int) bool) int {
	low := 0
	probe := 0
	for probe < length && !reached(probe) {
		low = probe + 1
		probe = 2*probe + 1
	}
	return bisect(low, min(probe, length), reached)
}

// gallopBackwards searches from the end, in steps that double.
func gallopBackwards(length int, reached func(int) bool) int {
	high := length
	distance := 0
	for distance < length && reached(length-1-distance) {
		high = length - 1 - distance
		distance = 2*distance + 1
	}
	return bisect(max(length-distance, 0), high, reached)
}
