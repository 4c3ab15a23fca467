package review

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"undofs/internal/testing/treetest"
)

// chromium is a headless Chromium with an empty profile and one tab.
type chromium struct {
	tab context.Context

	mutex         sync.Mutex
	consoleErrors []string
}

// startChromium starts a browser that opens no connections of its own.
func startChromium(t *testing.T) *chromium {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	index := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if index < 0 {
		t.Skip("this needs chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[index]), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // it does not start as root otherwise
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopProcess)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	treetest.Must(t, chromedp.Do(tab))
	c := &chromium{tab: tab}
	messages := chromedp.Console(tab)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Source != "network" { // an error status, which the page handles
				c.mutex.Lock()
				c.consoleErrors = append(c.consoleErrors, fmt.Sprintf("%s:%d: %s", message.URL, message.Line+1, message.Text))
				c.mutex.Unlock()
			}
		}
	}()
	return c
}

// takeConsoleErrors returns the exceptions and content policy violations since the last call.
func (c *chromium) takeConsoleErrors() (messages []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	messages, c.consoleErrors = c.consoleErrors, nil
	return messages
}

func (c *chromium) runActions(actions ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.tab, browserTimeout)
	defer cancel()
	return chromedp.Do(ctx, actions...)
}

func (c *chromium) navigate(address string) error { return c.runActions(chromedp.Navigate(address)) }

func (c *chromium) resize(width, height int64) error {
	return c.runActions(chromedp.EmulateViewport(width, height))
}

func (c *chromium) pressKey(key rune) error { return c.runActions(chromedp.KeyEvent(string(key))) }

func (c *chromium) clickAt(x, y float64, count int) error {
	return c.runActions(chromedp.MouseClickXY(x, y, chromedp.ClickCount(count)))
}

func (c *chromium) evaluate(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(c.tab, browserTimeout)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
}
