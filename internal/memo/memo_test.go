package memo

import "testing"

func TestGetComputesEachKeyOnce(t *testing.T) {
	var cache Map[int, int]
	var fibonacci func(n int) int
	callCount := 0
	fibonacci = func(n int) int {
		return cache.Get(n, func() int {
			if callCount++; n < 2 {
				return n
			}
			return fibonacci(n-1) + fibonacci(n-2)
		})
	}
	if actual := fibonacci(10); actual != 55 || callCount != 11 {
		t.Errorf("actual %d in %d calls, expected 55 in 11", actual, callCount)
	}
}
