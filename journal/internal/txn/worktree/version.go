package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"undofs/fsops"
	"undofs/internal/diff"
	"undofs/internal/git"
)

// maxText is the size up to which a file is held in memory, to be merged or converted.
const maxText = 16 << 20

// loadDelta returns the two sides of a delta as git writes them into the work tree, unless either cannot be determined.
func (s *splitter) loadDelta(delta git.Delta) (from, to fsops.State, ok bool) {
	before := s.step.Before
	from, fromOK := s.loadVersion(delta.From)
	to, toOK := s.loadVersion(delta.To)
	if from.SameContent(before) {
		from.Meta = before.Meta
	}
	// A chmod that the commits do not explain is the agent's own.
	if delta.From.Mode == delta.To.Mode && to.Kind == before.Kind && to.Meta.Mode&0o100 != before.Meta.Mode&0o100 {
		to.Meta = before.Meta
	}
	return from, to, fromOK && toOK
}

func (s *splitter) loadVersion(version git.Version) (state fsops.State, ok bool) {
	if version.Blob == "" || version.Mode == git.Submodule {
		return state, true
	}
	err := s.blobs.Read(version.Blob, func(blob io.Reader, size int64) error {
		if size > maxText {
			content, err := fsops.HashContent(context.Background(), blob)
			state, ok = s.findState(func(state fsops.State) bool { return state.Content == content })
			return err
		}
		data, err := io.ReadAll(blob)
		state, ok = s.convert(version.Mode, data), true
		return err
	})
	return state, ok && err == nil
}

// convert returns blob as a checkout writes it. Whether line endings are converted is inferred from the
// file itself, since both configuration and attributes affect that. So is the Meta, which no scan has seen.
func (s *splitter) convert(mode git.Mode, blob []byte) fsops.State {
	const maxPointerSize = 1024
	if link, found := s.findState(func(state fsops.State) bool { return state.Kind == fsops.Symlink }); found && mode == git.Symlink {
		link.Target = string(blob)
		return link
	}
	isLFSTarget := func(state fsops.State) bool {
		return len(blob) <= maxPointerSize && bytes.Contains(blob, fmt.Appendf(nil, "\noid sha256:%x\n", state.Content.Hash[:]))
	}
	if state, found := s.findState(isLFSTarget); found {
		return state
	}
	file, found := s.findState(func(state fsops.State) bool { return state.Kind == fsops.File })
	if !found {
		file.Meta = fsops.NewMeta(fsops.File)
		file.Meta.Mode = mode.ApplyTo(file.Meta.Mode)
	}
	plain := s.addVersion(blob, file.Meta)
	if s.contents[plain.Content.Hash] == nil || diff.IsBinary(blob) || bytes.Contains(blob, crlf) {
		return plain
	}
	if s.step.Before.Exists() {
		file = s.step.Before
	}
	sample, _ := s.readText(file)
	converted := s.addVersion(bytes.ReplaceAll(blob, []byte("\n"), crlf), plain.Meta)
	if s.contents[converted.Content.Hash] == nil || bytes.Contains(sample, crlf) {
		return converted
	}
	return plain
}

var crlf = []byte("\r\n")

// addVersion returns the state of the step that has the content data, or else a new one with meta.
func (s *splitter) addVersion(data []byte, meta fsops.Meta) fsops.State {
	version := fsops.State{Kind: fsops.File, Content: fsops.ContentOf(data), Meta: meta}
	if state, found := s.findState(version.SameContent); found {
		return state
	}
	s.contents[version.Content.Hash] = data
	return version
}

// findState returns the step's After or else its Before, whichever satisfies test.
func (s *splitter) findState(test func(fsops.State) bool) (state fsops.State, found bool) {
	if test(s.step.After) {
		return s.step.After, true
	}
	return s.step.Before, test(s.step.Before)
}

// readText returns the bytes of state, unless it is not a readable text file of at most maxText bytes.
func (s *splitter) readText(state fsops.State) (data []byte, ok bool) {
	data, ok = s.contents[state.Content.Hash]
	if !ok && state.Kind == fsops.File && state.Content.Size <= maxText {
		var err error
		data, err = s.read(state.Content)
		ok = err == nil || state.Content.Size == 0
	}
	if !ok || state.Kind != fsops.File || diff.IsBinary(data) {
		return nil, false
	}
	return data, true
}
