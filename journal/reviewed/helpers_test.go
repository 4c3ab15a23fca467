package reviewed

import (
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

func toLines(words string) []byte { return []byte(strings.ReplaceAll(words, " ", "\n") + "\n") }

func toWords(lines []byte) string { return strings.Join(strings.Fields(string(lines)), " ") }

// fixture is the steps on one file. Its versions are written with one word for each line.
type fixture struct {
	file
	contents map[fsops.Hash][]byte
}

// newFixture returns a file with one step, numbered from 1, between any two consecutive versions.
func newFixture(versions ...string) *fixture {
	f := &fixture{contents: map[fsops.Hash][]byte{}}
	for i := range versions[1:] {
		f.addStep(versions[i], versions[i+1])
	}
	return f
}

func (f *fixture) addStep(before, after string) *step {
	toState := func(words string) fsops.State {
		content := fsops.ContentOf(toLines(words))
		f.contents[content.Hash] = toLines(words)
		return fsops.State{Kind: fsops.File, Content: content}
	}
	ref := store.Ref{ID: uint64(len(f.steps) + 1)}
	s := &step{RecordedStep: &history.RecordedStep{Before: toState(before), After: toState(after), Ref: ref}}
	f.steps = append(f.steps, s)
	return s
}

// attribute returns the attribution of one patch over the steps up to lastID.
func (f *fixture) attribute(lastID int) (*attribution, error) {
	patch := types.FilePatch{
		Old: f.contents[f.steps[0].Before.Content.Hash], New: f.contents[f.steps[lastID-1].After.Content.Hash],
		LastStep: types.StepID{Change: uint64(lastID)},
	}
	read := func(content fsops.Content) ([]byte, error) { return f.contents[content.Hash], nil }
	return newAttribution(&f.file, []types.FilePatch{patch}, read)
}
