package snapshot_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

// makeScannedTree returns a journal and a scanned tree with fileCount files, and the path of one of them.
func makeScannedTree(b *testing.B, fileCount, filesPerDirectory int) (j *journal.Journal, root, file string) {
	base := fsops.Canonical(b.TempDir())
	root = filepath.Join(base, "work")
	for i := range fileCount {
		file = filepath.Join(root, fmt.Sprint("dir", i/filesPerDirectory), fmt.Sprint("file", i))
		if i%filesPerDirectory == 0 {
			treetest.Must(b, os.MkdirAll(filepath.Dir(file), 0o755))
		}
		treetest.Must(b, os.WriteFile(file, nil, 0o644))
	}
	j, err := journal.Open(filepath.Join(base, "state"), journal.Options{})
	treetest.Must(b, err)
	b.Cleanup(j.Close)
	waitForStableFingerprints()
	_, err = j.Scan(b.Context(), root)
	treetest.Must(b, err)
	b.ReportAllocs()
	return j, root, file
}

func BenchmarkScanOneChangedFile(b *testing.B) {
	for _, size := range [][2]int{{12_800, 20}, {200_000, 100}, {200_000, 200_000}} {
		b.Run(fmt.Sprintf("files=%d/perDirectory=%d", size[0], size[1]), func(b *testing.B) {
			j, root, file := makeScannedTree(b, size[0], size[1])
			for version := 0; b.Loop(); version++ {
				treetest.Must(b, os.WriteFile(file, fmt.Append(nil, version), 0o644))
				if result, err := j.Scan(b.Context(), root); err != nil || len(result.Changes) != 1 {
					b.Fatalf("Scan = %v, %v; expected one change", result, err)
				}
			}
		})
	}
}

func BenchmarkListUnsaved(b *testing.B) {
	j, root, _ := makeScannedTree(b, 300_000, 100)
	for b.Loop() {
		_, err := j.ListUnsaved(b.Context(), root)
		treetest.Must(b, err)
	}
}

func BenchmarkExplicitCall(b *testing.B) {
	const fileCount = 20_000
	j, root, _ := makeScannedTree(b, fileCount, 100)
	for _, targetCount := range []int{1, 300, 3000} {
		call := types.Capture{Session: "agent", Call: "call", Project: root, Effects: types.CommandEffects{Class: types.ExplicitCall}}
		for i := range targetCount {
			path := filepath.Join(root, fmt.Sprint("dir", i/100), fmt.Sprint("file", i))
			call.Effects.Targets = append(call.Effects.Targets, types.Target{Path: path, Destroys: true})
		}
		b.Run(fmt.Sprint("targets=", targetCount), func(b *testing.B) {
			for version := 0; b.Loop(); version++ {
				_, err := j.BeginCapture(b.Context(), call)
				for _, target := range call.Effects.Targets {
					err = errors.Join(err, os.WriteFile(target.Path, fmt.Append(nil, targetCount, version), 0o644))
				}
				_, endErr := j.EndCapture(b.Context(), types.Capture{Call: call.Call}, types.CallResult{})
				treetest.Must(b, errors.Join(err, endErr))
			}
		})
	}
}
