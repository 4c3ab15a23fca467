package bench

import (
	"slices"
	"testing"
	"time"
)

// sampler takes one sample. Its setup and checks are outside the duration that it returns.
type sampler func() time.Duration

// comparison names the metrics of a pair of samplers: their medians, and the first divided by the second.
type comparison struct{ first, second, ratio string }

var (
	speedup = comparison{"ms-peer", "ms-undofs", "speedup"}
	growth  = comparison{"ms-large", "ms-small", "growth"}
)

// run is a sub-benchmark. Each iteration takes repeats samples of each side, in alternating order, so that the
// machine's drift affects both equally.
func (c comparison) run(b *testing.B, name string, repeats int, prepare func() (first, second sampler)) {
	b.Run(name, func(b *testing.B) {
		var samples [2][]time.Duration
		err := catchFailure(func() {
			var samplers [2]sampler
			samplers[0], samplers[1] = prepare()
			for round := 0; b.Loop(); round++ {
				for _, side := range []int{round % 2, 1 - round%2} {
					if repeats > 1 {
						samplers[side]() // warms the caches, and flushes what the other side left unsynced
					}
					for range repeats {
						samples[side] = append(samples[side], samplers[side]())
					}
				}
			}
		})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(getMedian(samples[0]), c.first)
		b.ReportMetric(getMedian(samples[1]), c.second)
		b.ReportMetric(getMedian(samples[0])/getMedian(samples[1]), c.ratio)
	})
}

// getMedian is in milliseconds.
func getMedian(times []time.Duration) float64 {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]).Seconds() * 1000 / 2
}

// runGrowth compares the times of one operation at two sizes.
func runGrowth(b *testing.B, name string, prepare func() (small, large sampler)) {
	growth.run(b, name, 1, func() (first, second sampler) {
		small, large := prepare()
		return large, small
	})
}
