package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mode is the file mode of a tree or index entry.
type Mode string

// The modes. The zero value means that there is no entry.
const (
	Plain      Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
	// Unmerged is not a mode of git's. It marks an index entry with an unresolved conflict.
	Unmerged Mode = "unmerged"
)

// ApplyTo returns permissions with the executable bits that a checkout of m gives a file.
func (m Mode) ApplyTo(permissions uint32) uint32 {
	if m == Executable {
		return permissions | permissions&0o444>>2
	}
	return permissions &^ 0o111
}

// Version is the entry that a commit or the index has for a path.
type Version struct {
	Mode Mode
	Blob string
}

// String returns "MODE BLOB", or "" for the zero Version.
func (v Version) String() string { return strings.TrimSpace(string(v.Mode) + " " + v.Blob) }

// ParseVersion reverses [Version.String]. A mode or an ID of zeros is empty.
func ParseVersion(text string) Version {
	mode, blob, _ := strings.Cut(text, " ")
	return Version{Mode: Mode(emptyIfZero(mode)), Blob: emptyIfZero(blob)}
}

// Delta is how two commits differ at a path.
type Delta struct{ From, To Version }

// Diff returns how the commits from and to differ, by relative path. "" stands for the empty tree.
func (r *Repo) Diff(ctx context.Context, from, to string) (map[string]Delta, error) {
	return r.runDiff(ctx, "diff-tree", "-r", r.resolveTree(ctx, from), r.resolveTree(ctx, to))
}

// DiffIndex returns how the index differs from commit, by relative path. It omits
// paths that are only marked as intended to be added. An unmerged path has the mode [Unmerged].
func (r *Repo) DiffIndex(ctx context.Context, commit string) (map[string]Delta, error) {
	return r.runDiff(ctx, "diff-index", "--cached", "--ita-invisible-in-index", r.resolveTree(ctx, commit))
}

func (r *Repo) runDiff(ctx context.Context, command string, args ...string) (map[string]Delta, error) {
	output, err := r.run(ctx, "", slices.Concat([]string{command, "-z", "--raw", "--no-abbrev", "--no-renames"}, args, []string{"--"})...)
	return parseRawDiff(output), err
}

func parseRawDiff(output string) map[string]Delta {
	deltas := map[string]Delta{}
	for record := range slices.Chunk(splitFields(output), 2) {
		// :MODE MODE BLOB BLOB STATUS, and then the path
		words := strings.Fields(strings.TrimLeft(record[0], "\n:"))
		if len(words) < 5 || len(record) < 2 {
			continue
		}
		delta := Delta{From: ParseVersion(words[0] + " " + words[2]), To: ParseVersion(words[1] + " " + words[3])}
		if words[4] == "U" {
			delta.To.Mode = Unmerged
		}
		deltas[record[1]] = delta
	}
	return deltas
}

// ReadIndexEntries returns every entry of the index, by relative path.
func (r *Repo) ReadIndexEntries(ctx context.Context) (map[string]Version, error) {
	output, err := r.run(ctx, "", "ls-files", "-z", "--stage")
	entries := map[string]Version{}
	for _, record := range splitFields(output) {
		// MODE BLOB STAGE, a tab, and the path
		header, path, _ := strings.Cut(record, "\t")
		if version, isMerged := strings.CutSuffix(header, " 0"); isMerged {
			entries[path] = ParseVersion(version)
		} else {
			entries[path] = Version{Mode: Unmerged}
		}
	}
	return entries, err
}

func (r *Repo) resolveTree(ctx context.Context, commit string) string {
	if commit == "" {
		return r.runLine(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	return commit
}

// DiffIncoming returns the changes that the unfinished merge or rebase of state wrote to
// the work tree. If git has not recorded those, it returns the changes that were being merged.
func (r *Repo) DiffIncoming(ctx context.Context, state HeadState) (map[string]Delta, error) {
	if state.MergeResult != "" {
		return r.Diff(ctx, state.Commit, state.MergeResult)
	}
	if state.Merging != "" {
		return r.Diff(ctx, r.runLine(ctx, "merge-base", state.Commit, state.Merging), state.Merging)
	}
	return r.Diff(ctx, r.runLine(ctx, "rev-parse", "--quiet", "--verify", state.Picking+"^"), state.Picking)
}

// ListFiltered returns those of the relative paths whose checked-out bytes differ from
// their blobs in more than line endings.
func (r *Repo) ListFiltered(ctx context.Context, paths []string) (map[string]bool, error) {
	output, err := r.run(ctx, strings.Join(paths, "\x00"), "check-attr", "-z", "--stdin", "filter", "ident", "working-tree-encoding")
	filtered := map[string]bool{}
	for record := range slices.Chunk(splitFields(output), 3) {
		value := record[len(record)-1]
		if value != "unspecified" && value != "unset" {
			filtered[record[0]] = true
		}
	}
	return filtered, err
}

// BlobReader reads a repository's blobs, one at a time.
type BlobReader struct {
	cmd       *exec.Cmd
	start     func() error // runs once
	requests  io.Writer
	responses *bufio.Reader
}

// NewBlobReader returns a reader, which starts git on its first use and must be closed.
func (r *Repo) NewBlobReader(ctx context.Context) *BlobReader {
	b := &BlobReader{cmd: r.newCommand(ctx, "cat-file", "--batch")}
	b.start = sync.OnceValue(func() error {
		requests, requestsErr := b.cmd.StdinPipe()
		responses, responsesErr := b.cmd.StdoutPipe()
		b.requests = requests
		b.responses = bufio.NewReaderSize(responses, 64<<10)
		return errors.Join(requestsErr, responsesErr, b.cmd.Start())
	})
	return b
}

// Read calls use with the content and size of the blob id. use need not read all of it.
func (b *BlobReader) Read(id string, use func(blob io.Reader, size int64) error) error {
	if err := b.start(); err != nil {
		return err
	} else if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return err
	}
	header, err := b.responses.ReadString('\n')
	if err != nil {
		return err
	}
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, id+" blob ")), 10, 64)
	if err != nil {
		return fmt.Errorf("the repository has no blob %s", id)
	}
	blob := &io.LimitedReader{R: b.responses, N: size}
	err = use(blob, size)
	// Skip the unread bytes and the newline that ends the response.
	_, discardErr := b.responses.Discard(int(blob.N) + 1)
	return cmp.Or(discardErr, err)
}

// ReadAll returns the content of the blob id, or an error if that is larger than limit.
func (b *BlobReader) ReadAll(id string, limit int64) (data []byte, err error) {
	err = b.Read(id, func(blob io.Reader, size int64) error {
		if size > limit {
			return fmt.Errorf("blob %s has %d bytes, more than the limit of %d", id, size, limit)
		}
		data, err = io.ReadAll(blob)
		return err
	})
	return data, err
}

// Close stops the git process.
func (b *BlobReader) Close() {
	if b.cmd.Process != nil {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
	}
}
