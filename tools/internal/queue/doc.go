// Package queue restores the order in which calls arrived, which the SDK loses
// by running each on its own goroutine.
//
// Writes take effect in that order, and a read sees the writes before it.
// Consecutive waiting writes are committed as one group.
package queue
