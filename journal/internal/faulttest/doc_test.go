// Package faulttest injects kills, errors and concurrent writes at each disk
// call of every kind of change, through the journal's public API.
//
// By default the larger sweeps are sampled. UNDOFS_LONG=1 runs every case, and -v prints the counts.
package faulttest

import (
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

var isLongRun = os.Getenv("UNDOFS_LONG") != ""

// isSampled picks the same one in n cases on every quick run, and all on a long one.
func isSampled(n uint32, key ...any) bool {
	return isLongRun || crc32.ChecksumIEEE(fmt.Appendln(nil, key...))%n == 0
}

var caseCounts = struct {
	sync.Mutex
	byTest map[string]int
}{byTest: map[string]int{}}

func countCase(t *testing.T) {
	test, _, _ := strings.Cut(t.Name(), "/")
	caseCounts.Lock()
	defer caseCounts.Unlock()
	caseCounts.byTest[test]++
}

func TestMain(m *testing.M) {
	flag.Parse()
	m.Run()
	if testing.Verbose() {
		for _, test := range slices.Sorted(maps.Keys(caseCounts.byTest)) {
			fmt.Printf("%7d cases in %s\n", caseCounts.byTest[test], test)
		}
	}
}
