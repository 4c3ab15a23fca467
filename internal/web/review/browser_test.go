package review

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/internal/web/report"
	"undofs/journal/types"
)

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	for _, scenario := range []func(pageDriver){
		decideOnHunks, decideOnFiles, undoAMovedDirectory, decideOnTurns, undoUnkeptHunks, undoWithConflict, showSkippedFiles,
		clickOnAStaleDiff, useATimeline, showLiveChanges, changeTheView, readALargeTurn, readMarkup, showDisconnection,

		keepOneOfEqualHunks, showRepeatedEditAsNew, keepAcrossRenamesAndDeletions, findTurnBeforeBranchSwitch,
		overwriteKeptWorkByForce, undoARename, doubleClickUndo, pressUndoAfterLastHunk, foldAndUnfoldBeforeUndo,
		typeInTheFilterAsWorkArrives, redoAnyUndo, useANarrowWindow, undoUnconflictedFiles, commentOnLines, stageKeptWork,

		showTimelineOfOutsideEdit, findADeletedFile, preserveScrollPosition, showTwoEditsInMinifiedLine,
		showImagesAndNotebooks, showConversionsAndGeneratedFiles, showRenameWithEdit,
	} {
		t.Run(getFunctionName(scenario), func(t *testing.T) {
			defer func() {
				for _, message := range browser.takeConsoleErrors() {
					t.Error(message)
				}
			}()
			runScenario(t, browser, scenario)
		})
	}
}

func decideOnHunks(r pageDriver) {
	r.runTurn("Edit three lines", treetest.Tree{"a": makeLines(60, 3, 5, 20)})
	r.openPage()
	r.waitForText("h1", "Edit three lines")
	r.waitForText(".hunk.current .changed", "edited")
	r.pressKeys("y")
	r.waitForText(".hunk.current", "line 5")
	r.assertTree(treetest.Tree{"a": makeLines(60, 3, 5, 20)})
	r.pressKeys("u")
	r.assertTree(treetest.Tree{"a": makeLines(60, 3, 20)})
	r.waitForText(".hunk.current", "line 20")
	r.pressKeys("r")
	r.assertTree(treetest.Tree{"a": makeLines(60, 3, 5, 20)})
	r.waitForCount(".hunk", 3)
	r.click(".hunk.current " + selectByName("undo-hunk"))
	r.assertTree(treetest.Tree{"a": makeLines(60, 3, 5)})

	r.openPage()
	r.waitForText(".hunk.kept", "line 3")
	r.waitForText(".hunk.current", "line 5")
	r.click(".hunk.current " + selectByName("keep-hunk"))
	r.waitForText("#heading", "1 of 1 file kept")
	r.openPage()
	r.waitForText("#files", "Nothing new to review")

	r.runCall(func() { r.writeFiles(treetest.Tree{"a": makeLines(60, 3, 5, 9)}) })
	r.waitForText(".hunk.current", "line 9")
	r.waitForCount(".hunk.kept", 2)
}

func decideOnFiles(r pageDriver) {
	r.writeFiles(treetest.Tree{"gone/b": "b\n", "c": "c\n"})
	r.runTurn("Rearrange", treetest.Tree{"a": makeLines(60, 1, 60), "new/deep/d": "d\n", "e": "\x00"})
	r.runCall(func() {
		r.must(os.RemoveAll(filepath.Join(r.dir, "gone")))
		r.must(os.Rename(filepath.Join(r.dir, "c"), filepath.Join(r.dir, "f")))
	})
	r.openPage()
	r.waitForCount(".file", 5)
	r.waitForText(".file.current .hunk.current", "b")
	r.pressKeys("u")
	r.waitForText(".file.current", "new/deep/d")
	r.pressKeys("U")
	r.click(selectInFile("a", selectByName("keep-file")))
	r.waitForText(".file.current", "binary")
	r.click(selectInFile("f", selectByName("undo-file")))
	r.waitForCount(".file", 2)
	r.assertTree(treetest.Tree{"a": makeLines(60, 1, 60), "gone": treetest.Directory, "gone/b": "b\n", "c": "c\n", "e": "\x00"})
	r.click("#toast " + selectByName("take-back"))
	r.assertTree(treetest.Tree{"a": makeLines(60, 1, 60), "gone": treetest.Directory, "gone/b": "b\n", "f": "c\n", "e": "\x00"})
	r.waitForText("#heading", "1 of 3 files kept")
	r.click(selectInFile("a", selectByName("keep-file")))
	r.waitForText("#heading", "0 of 3 files kept")
}

func undoAMovedDirectory(r pageDriver) {
	r.writeFiles(treetest.Tree{"old/b": "b\n", "old/c": "c\n"})
	r.runTurn("Rename", nil)
	r.runCall(func() { r.must(os.Rename(filepath.Join(r.dir, "old"), filepath.Join(r.dir, "new"))) })
	r.openPage()
	r.click(selectInFile("new/b", selectByName("undo-file")))
	r.waitForText("dialog", "new → old/")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60), "old": treetest.Directory, "old/b": "b\n", "old/c": "c\n"})
}

func decideOnTurns(r pageDriver) {
	r.runTurn("First", treetest.Tree{"a": makeLines(60, 1)})
	r.runTurn("Second", treetest.Tree{"a": makeLines(60, 1, 30), "b": "b\n"})
	both := treetest.Tree{"a": makeLines(60, 1, 30), "b": "b\n"}
	r.openPage()
	r.pressKeys("X")
	r.waitForText("dialog", "This changes 2 files")
	r.pressKeys(escape)
	r.assertTree(both)
	r.pressKeys("X" + enter)
	r.assertTree(treetest.Tree{"a": makeLines(60, 1)})
	r.waitForText(".turn.undone", "Second")
	r.click(selectByName("redo"))
	r.click(selectByName("approve"))
	r.assertTree(both)

	r.pressKeys("a")
	r.openPage()
	r.waitForText("h1", "First")
	r.waitForText(".turn.kept", "Second")
	r.pressKeys("s")
	r.waitForText("#heading", "1 of 2 files kept")
	r.click(selectByName("undo-all"))
	r.click(selectByName("approve"))
	r.assertTree(treetest.Tree{"a": makeLines(60)})
	r.pressKeys("r" + enter)
	r.assertTree(both)
	r.click(selectByName("keep-all"))
	r.waitForCount(".turn.kept", 2)
	r.pressKeys("g")
	r.waitForText("#files", "Nothing new to review")
}

func undoUnkeptHunks(r pageDriver) {
	r.runTurn("Mixed", treetest.Tree{"a": makeLines(60, 2, 8), "b": "b\n", "c": "c\n"})
	r.openPage()
	r.waitForText(".hunk.current", "line 2")
	r.pressKeys("y")
	r.click(selectInFile("b", selectByName("keep-file")))
	r.pressKeys("X")
	r.click(selectByName("spare"))
	r.waitForText("dialog", "This changes 2 files")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60, 2), "b": "b\n"})
}

func undoWithConflict(r pageDriver) {
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 3)})
	later := strings.Replace(makeLines(60, 50), "line 3\n", "mine\n", 1)
	r.writeFiles(treetest.Tree{"a": later})
	r.openPage()
	r.waitForText(".note", "has changed since")
	r.pressKeys("u")
	r.waitForText(".overlap", "mine")
	r.assertTree(treetest.Tree{"a": later})
	r.click(selectByName("force"))
	r.waitForText("dialog", "Undo anyway")
	r.assertTree(treetest.Tree{"a": later})
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60, 50)})
}

func showSkippedFiles(r pageDriver) {
	r.writeFiles(treetest.Tree{".gitignore": ".env\n", ".env": "PORT=1\n"})
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 3), ".env": "PORT=2\n"})
	r.writeFiles(treetest.Tree{".env": "PORT=3\n"})
	r.openPage()
	r.waitForText(".file.folded", "ignored")
	r.pressKeys("X")
	r.waitForText("dialog", ".env: ignored by git, and changed since")
	r.waitForText("dialog .command", "undofs undo 1 --path .env")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60), ".gitignore": ".env\n", ".env": "PORT=3\n"})
}

func clickOnAStaleDiff(r pageDriver) {
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 3)})
	r.openPage()
	r.waitForText(".hunk.current", "line 3")
	r.writeFiles(treetest.Tree{"a": "top\n" + makeLines(60, 3)})
	r.pressKeys("u")
	r.waitForText("#toast", "nothing was done")
	r.assertTree(treetest.Tree{"a": "top\n" + makeLines(60, 3)})
	r.waitForText(".note", "has changed since")

	// An approval is valid only for the preview that was shown.
	r.pressKeys("X")
	r.runCall(func() { r.writeFiles(treetest.Tree{"b": "b\n"}) })
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": "top\n" + makeLines(60, 3), "b": "b\n"})
	r.waitForCount(".file", 2)
	r.pressKeys("u")
	r.assertTree(treetest.Tree{"a": "top\n" + makeLines(60), "b": "b\n"})
}

func useATimeline(r pageDriver) {
	r.runTurn("First", treetest.Tree{"a": makeLines(60, 1)})
	r.writeFiles(treetest.Tree{"a": makeLines(60, 1, 2)})
	r.runTurn("Second", treetest.Tree{"a": makeLines(60, 1, 2, 3)})
	r.openPage()
	r.waitForText(".hunk.current", "line 3")
	r.pressKeys("h")
	r.waitForCount(".timeline .turn", 4)
	r.pressKeys("j")
	r.waitForText(".timeline .outside[aria-current]", "An outside edit")
	r.waitForText(".timeline .add", "line 2 edited")
	r.pressKeys("j2")
	r.waitForCount(".timeline .add", 2)
	r.pressKeys("3")
	r.waitForCount(".timeline .row.same", 60)
	r.pressKeys("R")
	r.assertTree(treetest.Tree{"a": makeLines(60, 1, 2, 3)})
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60, 1)})
	r.waitForCount(".timeline .turn", 5)
	r.click(".timeline li:last-child button")
	r.waitForCount(".timeline .row.same", 60)
	r.click(selectByName("restore"))
	r.click(selectByName("approve"))
	r.assertTree(treetest.Tree{"a": makeLines(60)})
	r.click("#toast " + selectByName("take-back"))
	r.assertTree(treetest.Tree{"a": makeLines(60, 1)})
}

func showLiveChanges(r pageDriver) {
	r.runTurn("Work", treetest.Tree{"a": makeLines(60, 1), "m": makeLines(300)})
	r.openPage()
	r.waitForText(".add", "line 9")
	r.evaluateNumber(`document.getElementById("files").scrollTop = 2000`)
	const line = `[...document.querySelectorAll(".row")].find((row) => row.textContent === "line 100")`
	r.waitUntil(line)
	before := r.evaluateNumber(line + ".getBoundingClientRect().top")

	r.runCall(func() {
		r.writeFiles(treetest.Tree{"a": makeLines(60, 1, 20, 40), "b": makeLines(30), "m": makeLines(300, 101)})
	})
	r.runTurn("More", treetest.Tree{"z": "z\n"})
	r.waitForText(".turn.new", "More")
	r.waitForText(".add", "line 101 edited")
	r.waitForCount(".file", 3)
	r.waitForText("h1", "Work")
	if after := r.evaluateNumber(line + ".getBoundingClientRect().top"); after != before {
		r.t.Errorf("the line that was being read moved from %v to %v", before, after)
	}
}

func changeTheView(r pageDriver) {
	r.runTurn("Edit\nin two lines", treetest.Tree{"a": makeLines(60, 30), "sub/b": "b\n"})
	r.openPage()
	r.waitForCount(".row.same", 6)
	r.pressKeys("j")
	r.waitForText(".hunk.current", "line 30")
	r.pressKeys("e")
	r.waitForCount(".row.same", 46)
	r.click(".gap " + selectByName("all"))
	r.waitForCount(".row.same", 52)
	r.pressKeys("E")
	r.waitForCount(".row.same", 59)
	r.pressKeys("v")
	r.waitForCount(".row.split", 60)
	r.pressKeys("vt")
	r.waitUntil(`getComputedStyle(document.body).backgroundColor === "rgb(14, 17, 22)"`)
	r.pressKeys("t?")
	r.waitForText("dialog", "Keep the hunk")
	r.pressKeys(escape + "i")
	r.waitForText("dialog .prompt", "Edit\nin two lines")
	r.pressKeys(escape + "/\bsub") // the driver types a key even after the page has taken it
	r.waitForCount(".file", 1)
	r.pressKeys(escape)
	r.waitForCount(".file", 2)

	r.must(r.browser.resize(640, 800))
	r.waitUntil(`!document.getElementById("sidebar").checkVisibility() && document.body.scrollWidth === 640`)
	r.click(selectByName("sidebar"))
	r.click(`#tree [title="a"]`)
	r.waitForText(".file.current .name", "a")
	r.waitUntil(`!document.getElementById("sidebar").checkVisibility()`)
}

func readALargeTurn(r pageDriver) {
	tree := treetest.Tree{"z": makeLines(50_000)}
	for i := range 300 {
		tree[fmt.Sprintf("many/%03d", i)] = makeLines(5)
	}
	r.runTurn("Generate", tree)
	r.openPage()
	r.waitForText(".hunk.current", "line 1")
	r.waitUntil(`(document.getElementById("files").scrollTop = 1e9) && document.getElementById("files").textContent.includes("line 50000")`)
	r.waitUntil(`document.querySelectorAll("*").length < 6000`)
}

func readMarkup(r pageDriver) {
	const markup = "\"'><img src=x>\u202e\x1b\xff"
	name := "a&lt;\u202e"
	if runtime.GOOS == "linux" { // other systems refuse such names
		name += markup
	}
	r.agent = types.Agent{Session: markup, Client: markup}
	r.runTurn("<script>alert(1)</script>\u202e", treetest.Tree{name: "</code><script>" + markup + "\n"})
	onlyText := func() {
		r.t.Helper()
		r.waitForText("code", `a&lt;\u202e`)
		r.waitForText(".prompt, h1", `<script>alert(1)</script>\u202e`)
		r.waitForText(".add", `</code><script>"'><img src=x>\u202e\x1b\xff`)
		r.waitForCount(`body script, img[src=x]`, 0)
		r.waitUntil(`!/[\u202e\x1b\ufffd]/.test(document.body.textContent)`)
		r.waitUntil(`getComputedStyle(document.querySelector(".row")).display === "grid"`)
	}

	boundary, err := r.journal.Boundary(fsops.Rules{Allowed: []string{r.dir}})
	r.must(err)
	var page strings.Builder
	options := report.Options{Query: types.Query{Scope: types.Scope{Boundary: boundary, Paths: []string{r.dir}}}, Dir: r.dir}
	_, err = report.Write(r.t.Context(), &page, r.journal, options)
	r.must(err)
	saved := filepath.Join(r.t.TempDir(), "report.html")
	r.must(os.WriteFile(saved, []byte(page.String()), 0o600))
	r.must(r.browser.navigate((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(saved), "/")}).String()))
	onlyText()

	r.openPage()
	onlyText()
	r.pressKeys("h")
	r.waitForText(".timeline .add", "<img")
	r.pressKeys(escape + "U")
	r.assertTree(treetest.Tree{"a": makeLines(60)})
}

func showDisconnection(r pageDriver) {
	r.openPage()
	r.waitForText("#files", "No changes are recorded here yet")
	r.runTurn("At last", treetest.Tree{"a": makeLines(60, 1)})
	r.waitForText(".hunk.current", "line 1")
	r.stop()
	r.waitForText("#offline", "undofs review has stopped")
	r.pressKeys("u")
	r.waitForText("#toast .failed", "has stopped")
	r.assertTree(treetest.Tree{"a": makeLines(60, 1)})
}
