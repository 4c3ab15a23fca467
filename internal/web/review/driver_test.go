package review

import (
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"undofs/internal/testing/treetest"
)

const enter, escape = "\r", "\x1b"

// browserTimeout allows for a busy machine.
const browserTimeout = time.Minute

type browser interface {
	navigate(address string) error
	resize(width, height int64) error
	pressKey(key rune) error
	// clickAt makes the click that is number count in a quick series.
	clickAt(x, y float64, count int) error
	// evaluate returns the value of a JavaScript expression, converted to a string.
	evaluate(expression string) (string, error)
}

// pageDriver operates the page of a fixture as a user does.
type pageDriver struct {
	*fixture
	browser browser
}

func getFunctionName(function any) string {
	return filepath.Ext(runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name())[1:]
}

// runScenario runs scenario in a directory whose file "a" has 60 lines.
func runScenario(t *testing.T, b browser, scenario func(pageDriver)) {
	r := pageDriver{newFixture(t, treetest.Tree{"a": makeLines(60)}), b}
	r.must(b.resize(1280, 800))
	scenario(r)
	r.must(b.navigate("about:blank"))
}

// openPage restarts the server and loads its page.
func (r pageDriver) openPage() {
	r.t.Helper()
	r.startServer(r.dir)
	r.must(r.browser.navigate(r.server.Address()))
	r.waitUntil(`document.getElementById("live")?.textContent === "Live"`)
}

func (r pageDriver) evaluate(expression string) string {
	r.t.Helper()
	value, err := r.browser.evaluate(expression)
	r.must(err)
	return value
}

func (r pageDriver) evaluateNumber(expression string) float64 {
	r.t.Helper()
	value, err := strconv.ParseFloat(r.evaluate(expression), 64)
	r.must(err)
	return value
}

func (r pageDriver) waitUntil(condition string) {
	r.t.Helper()
	for start := time.Now(); r.evaluate("Boolean("+condition+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > browserTimeout {
			r.t.Fatalf("timeout waiting for %s\nThe page shows:\n%.3000s", condition, r.evaluate(`document.body.innerText.replaceAll("\n", " | ")`))
		}
	}
}

// waitUntilIdle waits until a decision has been applied and shown, or asks a question.
func (r pageDriver) waitUntilIdle() {
	r.t.Helper()
	r.waitUntil(`!document.body.ariaBusy || document.querySelector("dialog.confirm[open]")`)
}

func (r pageDriver) pressKeys(keys string) {
	r.t.Helper()
	for _, key := range keys {
		r.must(r.browser.pressKey(key))
		r.waitUntilIdle()
	}
}

// findCenter waits for an element, scrolls it into view and returns its center.
func (r pageDriver) findCenter(selector string) (x, y float64) {
	r.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	r.waitUntil(element + "?.checkVisibility()")
	_, err := fmt.Sscanf(r.evaluate(`((element) => {
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+element+`)`), "%f,%f", &x, &y)
	r.must(err)
	return x, y
}

// click uses the mouse, so an element that covers the selected one gets the click.
func (r pageDriver) click(selector string) {
	r.t.Helper()
	x, y := r.findCenter(selector)
	r.must(r.browser.clickAt(x, y, 1))
	r.waitUntilIdle()
}

func (r pageDriver) waitForText(selector, text string) {
	r.t.Helper()
	r.waitUntil(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))`, selector, text))
}

func (r pageDriver) waitForCount(selector string, count int) {
	r.t.Helper()
	r.waitUntil(fmt.Sprintf(`document.querySelectorAll(%q).length === %d`, selector, count))
}

// selectTurn opens the turn with a prompt.
func (r pageDriver) selectTurn(prompt string) {
	r.t.Helper()
	r.click(fmt.Sprintf(".turn[title=%q]", prompt))
	r.waitForText("h1", prompt)
	r.waitForCount("#heading .bottom", 1)
}

func selectByName(name string) string { return "[data-name=" + name + "]" }

func selectInFile(name, selector string) string {
	return `.file[aria-label="` + name + `"] ` + selector
}
