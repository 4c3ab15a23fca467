package review

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"

	"undofs/internal/testing/treetest"
)

// The browser scenarios in this file check what the page shows of files and their timelines.

func showTimelineOfOutsideEdit(r pageDriver) {
	r.writeFiles(treetest.Tree{"notes": "first\n"})
	r.runTurn("One", treetest.Tree{"a": makeLines(60, 1)})
	r.writeFiles(treetest.Tree{"notes": "second\n"})
	r.runTurn("Two", treetest.Tree{"a": makeLines(60, 1, 2)})
	r.writeFiles(treetest.Tree{"notes": "third\n"})
	r.openPage()
	r.click("#filter")
	r.pressKeys("notes" + enter)
	r.waitForText(".timeline [aria-current]", "On disk now")
	r.waitForText(".timeline .add", "third")
	r.waitForCount(".timeline .turn", 3)
	r.pressKeys("jj")
	r.waitForText(".timeline .row.same", "first")
	r.pressKeys("R" + enter)
	r.assertTree(treetest.Tree{"a": makeLines(60, 1, 2), "notes": "first\n"})
}

func findADeletedFile(r pageDriver) {
	r.writeFiles(treetest.Tree{"docs/old-notes.md": "main\n"})
	r.commitAll()
	r.runGit("switch", "-qc", "other")
	r.writeFiles(treetest.Tree{"docs/old-notes.md": "other\n"})
	r.commitAll()
	r.runTurn("Switch", nil)
	r.runCall(func() { r.runGit("switch", "-q", "main") })
	r.runCall(func() { r.remove("docs") })
	r.runTurn("Edit", treetest.Tree{"a": makeLines(60, 1)})
	r.openPage()
	r.click("#filter")
	r.pressKeys("notes")
	r.waitForText(".matches li", "docs/old-notes.mddeleted")
	r.click(selectByName("match"))
	r.waitForText(".timeline li:nth-child(1) .tag", "deleted")
	r.waitForText(".timeline li:nth-child(2) .tag", "checkout")
}

func preserveScrollPosition(r pageDriver) {
	r.runTurn("Write", treetest.Tree{"m": makeLines(300), "n": "n\n"})
	r.openPage()
	r.waitForText(".add", "line 9")
	r.evaluate(`document.getElementById("files").scrollTop = 2000`)
	const row = `[...document.querySelectorAll(".row")].find((row) => row.textContent === "line 110")`
	r.waitUntil(row)
	isInPlace := fmt.Sprintf("Math.abs(%s?.getBoundingClientRect().top - %s) < 1", row, r.evaluate(row+".getBoundingClientRect().top"))

	r.runCall(func() { r.writeFiles(treetest.Tree{"m": strings.Repeat("above\n", 130) + makeLines(300)}) })
	r.waitForCount(`[data-line="240"]`, 1)
	r.waitUntil(isInPlace)
	r.runCall(func() { r.rename("m", "z") })
	r.waitForText(".file .name", "z")
	r.waitUntil(isInPlace)
	r.evaluate("(window.isOld = true) && location.reload()")
	r.waitUntil("!window.isOld && " + isInPlace)
}

func showTwoEditsInMinifiedLine(r pageDriver) {
	filler := strings.Repeat("f(x);", 10_000)
	r.writeFiles(treetest.Tree{"a": filler + "one;" + filler + "two;" + filler})
	r.runTurn("Edit", treetest.Tree{"a": filler + "FIRST;" + filler + "SECOND;" + filler})
	r.openPage()
	r.waitForText(".add .changed", "FIRST")
	r.waitForText(".add .changed", "SECOND")
}

func encodeImage(width int) string {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, 10)))
	return encoded.String()
}

func showImagesAndNotebooks(r pageDriver) {
	const notebook = `{"cells": [{"cell_type": "code", "source": ["x = 1\n", "print('%s')"], "outputs": [{"text": ["%[1]s out\n"]}]}]}`
	r.writeFiles(treetest.Tree{"b.png": encodeImage(20), "c.ipynb": fmt.Sprintf(notebook, "before")})
	r.runTurn("Edit", treetest.Tree{"b.png": encodeImage(30), "c.ipynb": fmt.Sprintf(notebook, "after")})
	r.openPage()
	r.waitForText("figure.old", "20 × 10")
	r.waitForText("figure.new", "30 × 10")
	r.waitForText(".add", "print('after')")
	r.waitForCount(".add", 1)
	r.click(selectByName("unfold"))
	r.waitForText(".add", "after out")
	r.click(".hunk code")
	r.pressKeys("u")
	r.waitForText("dialog", "Undo c.ipynb?")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60), "b.png": encodeImage(30), "c.ipynb": fmt.Sprintf(notebook, "before")})
}

func showConversionsAndGeneratedFiles(r pageDriver) {
	toCRLF := strings.NewReplacer("\n", "\r\n").Replace
	r.runTurn("Convert", treetest.Tree{"a": toCRLF(makeLines(60, 3, 9)), "go.sum": "x\n", "z.go": "// Code generated. DO NOT EDIT.\n"})
	r.openPage()
	r.waitForText(".note", "line endings LF → CRLF")
	r.waitForText(selectInFile("go.sum", ".tag"), "lock file")
	r.waitForText(selectInFile("z.go", ".tag"), "generated")
	r.waitForCount(".add", 2)
	r.pressKeys("u")
	r.assertTree(treetest.Tree{"a": toCRLF(makeLines(60, 9)), "go.sum": "x\n", "z.go": "// Code generated. DO NOT EDIT.\n"})
}

func showRenameWithEdit(r pageDriver) {
	r.runTurn("Rename", nil)
	r.runCall(func() {
		r.writeFiles(treetest.Tree{"b": makeLines(60, 3)})
		r.remove("a")
	})
	r.openPage()
	r.waitForText(".file .name", "a → b")
	r.waitForCount(".add", 1)
	r.pressKeys("U")
	r.waitForText("dialog", "Undo b?")
	r.pressKeys(enter)
	r.assertTree(treetest.Tree{"a": makeLines(60)})
}
