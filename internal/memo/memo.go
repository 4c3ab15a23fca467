// Package memo caches the results of a function by its argument.
package memo

// Map holds computed values by key. The zero value is empty. It is not safe for concurrent use.
type Map[K comparable, V any] map[K]V

// Get returns the value of key. If there is none, it stores the result of compute, which may call Get for other keys.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, isCached := (*m)[key]
	if !isCached {
		if *m == nil {
			*m = Map[K, V]{}
		}
		value = compute()
		(*m)[key] = value
	}
	return value
}
