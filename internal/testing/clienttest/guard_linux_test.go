package clienttest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// prepareRemoval writes files to ~/Documents, and installs undofs with a limit of 1 MiB for what a change saves.
// It returns a function that reads that directory.
func (f *fixture) prepareRemoval(files treetest.Tree) (readDocuments func() treetest.Tree) {
	documents := filepath.Join(f.home, "Documents")
	treetest.Write(f, documents, files)
	treetest.Write(f, f.project, treetest.Tree{"opencode.json": `{"permission": {"external_directory": "allow"}}`})
	f.runUndofs("install", f.name, "--yes", "--max-saved=1MiB")
	return func() treetest.Tree { return treetest.Read(f, documents) }
}

func TestARemovalInTheHomeDirectoryIsSaved(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		readDocuments := f.prepareRemoval(treetest.Tree{"thesis/chapter.txt": "words\n"})
		expected := readDocuments()
		f.sendPrompt(slices.Concat(f.unconfined, f.unattended), "prompt-to-remove", f.shell("rm -r ~/Documents/thesis"))
		treetest.Equal(f, treetest.Tree{}, readDocuments())
		f.runUndofs("undo", "--turn", "last", "--all")
		treetest.Equal(f, expected, readDocuments())
	})
}

// A headless client cannot prompt the user, so it denies the call.
func TestARemovalThatCannotBeSavedIsStopped(t *testing.T) {
	forEachClient(t, func(f *fixture) {
		readDocuments := f.prepareRemoval(treetest.Tree{"videos/large.mov": strings.Repeat("x", 3<<20)})
		f.sendRefusedPrompt(slices.Concat(f.unconfined, f.unattended), "prompt-to-remove", f.shell("rm -r ~/Documents/videos"))
		if readDocuments()["videos/large.mov"] == "" {
			f.Error("the command ran")
		}
		if !f.model.hasReceived(" MiB") {
			f.Error("the model did not receive a reason with the size")
		}
	})
}
