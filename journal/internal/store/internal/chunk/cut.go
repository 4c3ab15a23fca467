package chunk

import (
	"math/rand/v2"
	"sync"
)

const (
	minSize = 4 << 10
	// MaxSize is the size of the largest chunk.
	MaxSize = 32 << 10
	cutMask = uint64(1<<12-1) << 52
)

var gear = sync.OnceValue(func() *[256]uint64 {
	table, random := new([256]uint64), rand.NewPCG(1, 2)
	for i := range table {
		table[i] = random.Uint64()
	}
	return table
})

// FindCut returns the size of the first chunk of data.
func FindCut(data []byte) int {
	data = data[:min(len(data), MaxSize)]
	table, rolling := gear(), uint64(0)
	for i := minSize; i < len(data); i++ {
		rolling = rolling<<1 + table[data[i]]
		if rolling&cutMask == 0 {
			return i + 1
		}
	}
	return len(data)
}
