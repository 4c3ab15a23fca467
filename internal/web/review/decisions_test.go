package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"undofs/internal/spool"
	"undofs/internal/testing/treetest"
)

// The browser scenarios in this file check that a decision stays attached to its lines, and that an action affects only its target.

// makeBlocks returns ten equal blocks of lines, of which those with the given indexes have the same edit.
func makeBlocks(edited ...int) (text string) {
	for i := range 10 {
		value := "old"
		if slices.Contains(edited, i) {
			value = "new"
		}
		text += fmt.Sprintf("block %d\n{\n%s\n}\n", i, value)
	}
	return text
}

func keepOneOfEqualHunks(r pageDriver) {
	r.writeFiles(treetest.Tree{"a": makeBlocks()})
	r.runTurn("Repeat", treetest.Tree{"a": makeBlocks(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)})
	r.openPage()
	r.waitForCount(".hunk", 10)
	r.pressKeys("jjy")
	r.click(".hunk " + selectByName("undo-hunk"))
	r.waitForCount(".hunk", 9)
	r.waitForCount(".hunk.kept", 1)
	r.waitForCount(`.hunk.kept [data-line="11"]`, 2)
	r.pressKeys("X")
	r.click(selectByName("spare"))
	r.waitForText("dialog", "Undo what is not kept?")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeBlocks(2)})
}

func showRepeatedEditAsNew(r pageDriver) {
	r.writeFiles(treetest.Tree{"a": makeBlocks()})
	r.runTurn("First", treetest.Tree{"a": makeBlocks(4, 6)})
	r.openPage()
	r.waitForCount(".hunk", 2)
	r.pressKeys("yu")
	r.assertTree(treetest.Tree{"a": makeBlocks(4)})
	r.runTurn("Second", treetest.Tree{"a": makeBlocks(1, 4, 6)})
	r.selectTurn("Second")
	r.waitForCount(".hunk:not(.kept)", 2)
	r.pressKeys("s")
	r.waitForCount(".hunk", 3)
	r.waitForCount(".hunk.kept", 1)
	r.waitForCount(`.hunk.kept [data-line="19"]`, 2)
}

func keepAcrossRenamesAndDeletions(r pageDriver) {
	r.writeFiles(treetest.Tree{"b": "b\n"})
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 3), "b": "b 2\n", "temporary": "x\n"})
	r.runTurn("Rearrange", nil)
	r.runCall(func() {
		r.rename("a", "z")
		r.remove("b", "temporary")
	})
	r.openPage()
	r.pressKeys("s")
	r.waitForText("#heading", "0 of 2 files kept")
	r.pressKeys("a")
	r.waitForCount(".turn.kept", 2)
	r.pressKeys("a")
	r.waitForCount(".turn.new", 2)
	for _, prompt := range []string{"Edit", "Rearrange"} {
		r.selectTurn(prompt)
		r.pressKeys("a")
	}
	r.pressKeys("s")
	r.waitForText("#heading", "2 of 2 files kept")
}

func findTurnBeforeBranchSwitch(r pageDriver) {
	files := treetest.Tree{}
	for i := range 600 {
		files[fmt.Sprint("many/", i)] = "x\n"
	}
	r.commitAll()
	r.runGit("switch", "-qc", "other")
	r.writeFiles(files)
	r.commitAll()
	r.runGit("switch", "-q", "main")
	r.runTurn("Older", treetest.Tree{"b": "b\n"})
	r.runCall(func() { r.runGit("switch", "-q", "other") })
	r.runTurn("Newer", treetest.Tree{"c": "c\n"})
	r.openPage()
	r.waitForText("h1", "Newer")
	r.pressKeys("a")
	r.openPage()
	r.waitForText("h1", "Older")
}

func overwriteKeptWorkByForce(r pageDriver) {
	r.runTurn("First", treetest.Tree{"a": makeLines(60, 3)})
	r.runTurn("Second", treetest.Tree{"a": strings.Replace(makeLines(60, 3), "edited", "again", 1)})
	r.openPage()
	r.pressKeys("a")
	r.selectTurn("First")
	r.pressKeys("X")
	r.click(selectByName("force"))
	r.waitForText("dialog", "Undo anyway")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60)})
	r.waitForCount(".turn.undone", 2)
	r.selectTurn("Second")
	r.waitForText(".file .tag", "undone")
}

func undoARename(r pageDriver) {
	r.runTurn("Rename", nil)
	r.runCall(func() { r.rename("a", "b") })
	r.runTurn("Edit", treetest.Tree{"b": makeLines(60, 3)})
	r.openPage()
	r.selectTurn("Rename")
	r.pressKeys("X" + enter)
	r.assertTree(treetest.Tree{"a": makeLines(60, 3)})
	r.selectTurn("Edit")
	r.waitForText(selectInFile("a", ".add"), "line 3 edited")
	r.waitForCount(".note", 0)
}

func doubleClickUndo(r pageDriver) {
	r.runTurn("Add", treetest.Tree{"b": "b\n", "c": "c\n"})
	r.openPage()
	r.waitForCount(".hunk", 2)
	x, y := r.findCenter(selectInFile("b", selectByName("undo-file")))
	for count := 1; count <= 2; count++ {
		r.must(r.browser.clickAt(x, y, count))
		r.waitUntilIdle()
	}
	r.assertTree(treetest.Tree{"a": makeLines(60), "c": "c\n"})
}

func pressUndoAfterLastHunk(r pageDriver) {
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 2, 4, 6)})
	r.openPage()
	r.waitForCount(".hunk", 3)
	r.pressKeys("yjuu")
	r.waitForText("dialog", "Undo a hunk of a?")
	r.pressKeys(escape)
	r.assertTree(treetest.Tree{"a": makeLines(60, 2, 4)})
	r.click(".hunk.kept " + selectByName("undo-hunk"))
	r.waitForText("dialog", "work that you have kept")
	r.pressKeys(enter) // the focus is on Cancel
	r.assertTree(treetest.Tree{"a": makeLines(60, 2, 4)})
}

func foldAndUnfoldBeforeUndo(r pageDriver) {
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 2, 4, 6), "b": "b\n"})
	r.openPage()
	r.waitForCount(".hunk", 4)
	r.pressKeys("jo")
	r.waitForCount(".file.folded.current", 1)
	r.pressKeys("o")
	r.waitForText(".hunk.current", "line 4")
	r.pressKeys("u")
	r.assertTree(treetest.Tree{"a": makeLines(60, 2, 6), "b": "b\n"})
}

func typeInTheFilterAsWorkArrives(r pageDriver) {
	r.openPage()
	r.click("#filter")
	r.pressKeys("m")
	r.runTurn("Add", treetest.Tree{"mu": "x\n"})
	r.waitForCount(".hunk", 1)
	r.pressKeys("u")
	r.waitForText(".filter", "“mu”")
	r.assertTree(treetest.Tree{"a": makeLines(60), "mu": "x\n"})
}

func redoAnyUndo(r pageDriver) {
	r.runTurn("Add", treetest.Tree{"a": makeLines(60, 3), "b": "b\n", "c": "c\n", "d": "d\n"})
	r.openPage()
	for _, name := range []string{"b", "c", "d"} {
		r.click(selectInFile(name, selectByName("undo-file")))
	}
	r.waitForCount(".undos li", 3)
	r.click(".undos li:nth-child(2) button")
	r.assertTree(treetest.Tree{"a": makeLines(60, 3), "c": "c\n"})

	r.click(selectInFile("a", selectByName("timeline")))
	r.click(".timeline li:last-child button")
	r.waitForCount(".timeline .row.same", 60)
	r.pressKeys("R" + enter + escape)
	r.assertTree(treetest.Tree{"a": makeLines(60), "c": "c\n"})
	r.waitForText(".undos li:first-child", "restored")
	r.click(".undos li:first-child button")
	r.assertTree(treetest.Tree{"a": makeLines(60, 3), "c": "c\n"})
}

func useANarrowWindow(r pageDriver) {
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 1), "b": "b\n"})
	r.must(r.browser.resize(700, 800))
	r.openPage()
	r.waitForText(".hunk.current", "line 1")
	r.waitUntil(`document.querySelector(".hunk .controls").getBoundingClientRect().bottom <=
		document.querySelector(".hunk .row").getBoundingClientRect().top`)
	r.pressKeys("/\bb" + enter) // the driver types a key even after the page has handled it
	r.waitForText(".filter", "1 of 2 files match “b”")
	r.pressKeys("a")
	r.waitForText("#heading", "1 of 2 files kept")
	r.click(selectByName("clear-filter"))
	r.waitForText(selectInFile("a", selectByName("keep-file")+`[aria-pressed="false"]`), "Keep")
}

func undoUnconflictedFiles(r pageDriver) {
	later := strings.Replace(makeLines(60, 3), "edited", "again", 1)
	r.runTurn("First", treetest.Tree{"a": makeLines(60, 3), "b": "b\n"})
	r.runTurn("Say it again", treetest.Tree{"a": later})
	r.openPage()
	r.selectTurn("First")
	r.pressKeys("X")
	r.waitForText(".conflict", "“Say it again”")
	r.click(selectByName("others"))
	r.waitForText("dialog", "Undo the files without a conflict?")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": later})
}

func commentOnLines(r pageDriver) {
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 3, 9)})
	r.writeFiles(treetest.Tree{"a": "top\n" + makeLines(60, 3, 9)})
	r.openPage()
	r.click(`.row.add [data-line="3"]`)
	r.pressKeys("Why?")
	r.click(selectByName("send"))
	r.waitForText(".hunk .remark", "Why?")
	r.assertNote(", line 4:\n> line 3 edited\nWhy?")

	r.click(`.hunk:has([data-line="9"]) ` + selectByName("comment-hunk"))
	r.pressKeys("No")
	r.click(selectByName("undo-with-reason"))
	r.assertTree(treetest.Tree{"a": "top\n" + makeLines(60, 3)})
	r.assertNote(", line 9 (undone):\n> line 9 edited\nNo")

	r.openPage()
	r.pressKeys("s")
	r.waitForText(".hunk .remark", "Why?")
	r.pressKeys("C")
	r.waitForCount("dialog .remark", 2)
	r.click("dialog " + selectByName("delete-comment"))
	r.waitForCount(".remark", 0)
}

// assertNote checks the one note that is queued for the agent.
func (p *fixture) assertNote(suffix string) {
	p.t.Helper()
	notes := spool.New(p.journal.Dir()).TakeTexts(p.agent.Session)
	if len(notes) != 1 || !strings.HasSuffix(notes[0], suffix) || !strings.Contains(notes[0], filepath.Base(p.dir)) {
		p.t.Errorf("actual notes %q, expected one with the path that ends in %q", notes, suffix)
	}
}

func stageKeptWork(r pageDriver) {
	r.commitAll()
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 3, 9)})
	r.openPage()
	r.waitForCount(".hunk", 2)
	r.pressKeys("yS")
	r.click(selectByName("narrow"))
	r.waitForText("dialog", "Stage what is kept?")
	r.pressKeys(enter)
	r.waitForText("#toast", "Staged 1 file")
	if actual := r.runGit("show", ":a"); actual != makeLines(60, 3) {
		r.t.Errorf("the index has %q, expected only line 3 edited", actual)
	}
}

func (p *fixture) rename(from, to string) {
	p.t.Helper()
	p.must(os.Rename(filepath.Join(p.dir, from), filepath.Join(p.dir, to)))
}

func (p *fixture) remove(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.must(os.RemoveAll(filepath.Join(p.dir, name)))
	}
}
