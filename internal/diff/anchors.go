package diff

import (
	"slices"
	"sort"
)

// findAnchors returns the longest chain of items that occur once in a, once in b,
// and in the same order in both. They cut a long comparison into short ones.
func (m *matcher) findAnchors(a, b []item) []run {
	chain := findLongestChain(m.findUniquePairs(a, b))

	// A few moved lines among many repeated ones give a chain that prevents far more
	// matches than it contains.
	unmatchable, i, j := min(len(a), len(b)), 0, 0
	for _, r := range chain {
		unmatchable -= min(r.i-i, r.j-j)
		i, j = r.i, r.j
	}
	unmatchable -= min(len(a)-i, len(b)-j)
	const maxStrandedPerAnchor = 64
	if unmatchable > len(chain)*maxStrandedPerAnchor {
		return nil
	}
	return chain
}

// findUniquePairs pairs the items that occur once on each side, in the order of a.
func (m *matcher) findUniquePairs(a, b []item) []run {
	inA, inB := m.findUniqueIndexes(a, a), m.findUniqueIndexes(a, b)
	var pairs []run
	for i := range a {
		if inA[i] >= 0 && inB[i] >= 0 {
			pairs = append(pairs, run{i, int(inB[i]), 1})
		}
	}
	return pairs
}

// findUniqueIndexes returns the index in list of each item of targets, or a negative
// number unless it occurs exactly once.
func (m *matcher) findUniqueIndexes(targets, list []item) []int32 {
	const repeated = -1
	for i, it := range list {
		if m.scratch[it.id] == 0 {
			m.scratch[it.id] = int32(i + 1)
		} else {
			m.scratch[it.id] = repeated
		}
	}
	defer m.clearScratch(list)
	indexes := make([]int32, len(targets))
	for i, it := range targets {
		indexes[i] = m.scratch[it.id] - 1
	}
	return indexes
}

// findLongestChain returns the longest subsequence of pairs in which j rises.
func findLongestChain(pairs []run) []run {
	var ends []int // ends[n] is the pair with the lowest j that ends a chain of n+1
	previous := make([]int, len(pairs))
	for p, pair := range pairs {
		n := len(ends)
		if n > 0 && pairs[ends[n-1]].j > pair.j {
			n = sort.Search(n, func(k int) bool { return pairs[ends[k]].j > pair.j })
			ends[n] = p
		} else {
			ends = append(ends, p)
		}
		if n > 0 {
			previous[p] = ends[n-1]
		}
	}
	chain := make([]run, len(ends))
	for n := range slices.Backward(chain) {
		chain[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return chain
}
