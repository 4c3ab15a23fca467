package systemtest

import (
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// readPeakMemory returns the most bytes that a process has had in memory, mapped
// pages included, or 0 once it has ended. Its rusage would count this process's too.
func readPeakMemory(process *os.Process) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}

func (p *workspace) checkPeak(description string, peak, bound int64) {
	p.Helper()
	p.Logf("%s: %d MB resident at most", description, peak/1e6)
	if peak == 0 || peak > bound {
		p.Errorf("the bound is %d MB", bound/1e6)
	}
}

// measurePeakMemory runs a command that must succeed, and returns its peak.
func (p *workspace) measurePeakMemory(stdout io.Writer, args ...string) (peak int64) {
	p.Helper()
	command := p.newCommand(args...)
	command.Stdout, command.Stderr = stdout, p.Output()
	p.must(command.Start())
	for now := readPeakMemory(command.Process); now > 0; now = readPeakMemory(command.Process) {
		peak = now
		time.Sleep(time.Millisecond)
	}
	p.must(command.Wait())
	return peak
}

func TestLargeFileUsesBoundedMemory(t *testing.T) {
	const bound = 200e6
	size := chooseSize[int64](224<<20, 1<<30)
	p := newWorkspace(t, nil)
	file, err := os.Create(p.path("large"))
	p.must(err)
	expected := crc32.NewIEEE()
	_, err = io.CopyN(io.MultiWriter(file, expected), rand.NewChaCha8([32]byte{}), size)
	p.must(err)
	p.must(file.Close())

	s := p.serve()
	s.mustCall(writeCall("large", "small"))
	p.checkPeak("overwrite", readPeakMemory(s.process.Process), bound)
	p.checkPeak("prune", p.measurePeakMemory(io.Discard, "prune", "--yes", "--older-than", "1h"), bound)
	p.checkPeak("verify", p.measurePeakMemory(io.Discard, "verify"), bound)
	printed := crc32.NewIEEE()
	p.checkPeak("cat", p.measurePeakMemory(printed, "cat", "1", "large", "--before"), bound)
	s.mustCall(undoCall())
	p.checkPeak("overwrite and undo", readPeakMemory(s.process.Process), bound)

	file, err = os.Open(p.path("large"))
	p.must(err)
	defer file.Close()
	restored := crc32.NewIEEE()
	_, err = io.Copy(restored, file)
	p.must(err)
	if printed.Sum32() != expected.Sum32() || restored.Sum32() != expected.Sum32() {
		t.Errorf("checksums: the file had %x, cat printed %x, undo restored %x", expected.Sum32(), printed.Sum32(), restored.Sum32())
	}
}

func TestPartialReadOfAHugeFileUsesBoundedMemory(t *testing.T) {
	p := newWorkspace(t, nil)
	file, err := os.Create(p.path("huge"))
	p.must(err)
	defer file.Close()
	// Line 2001 is the hole.
	for offset, text := range map[int64]string{0: strings.Repeat("first\nsecond\n", 1000), 5 << 30: "\nnext to last\nlast"} {
		_, err := file.WriteAt([]byte(text), offset)
		p.must(err)
	}
	parts := map[string]args{"first": {"head": 1}, "last": {"tail": 1}, "second": {"offset": 2, "limit": 1}}
	if chooseSize(false, true) {
		parts["next to last"] = args{"offset": 2002, "limit": 1}
	}
	s := p.serve()
	for expected, part := range parts {
		part["path"] = "huge"
		if actual := s.mustCall(call{"read_text_file", part}).Text; actual != expected {
			t.Errorf("%v: got %.100q, expected %q", part, actual, expected)
		}
	}
	p.checkPeak("head, tail and range", readPeakMemory(s.process.Process), 50e6)
	for _, tooMuch := range []args{{"path": "huge"}, {"path": "huge", "head": 2001}, {"path": "huge", "tail": 3}} {
		s.expectRefusal(call{"read_text_file", tooMuch}, "limit")
	}
	p.checkPeak("refusing the rest", readPeakMemory(s.process.Process), 100e6)
}
