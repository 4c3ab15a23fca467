// Package systemtest tests the built binary as a black box: under kills, power cuts, full disks, contention and corruption.
//
// The tests that mount disk images need Linux and root, and skip elsewhere.
// UNDOFS_LONG=1 runs everything at full size, and -v prints the counts.
package systemtest
