//go:build linux

package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"undofs/internal/testing/treetest"
)

const (
	composed   = "caf\u00e9.txt"
	decomposed = "cafe\u0301.txt"
	nested     = "func f() {\n\tif ok {\n\t\tone()\n\t\ttwo()\n\t}\n}\n"
)

// unusualFiles has the unusual files of the fixture. Servers start in work, which is also their home directory.
var unusualFiles = treetest.Tree{
	"outside/secret.txt": "secret\n",
	"other/notes.md":     "# notes\n",
	"alias":              treetest.Link("work"),

	"work/plain.txt":        "one\ntwo\nthree\nfour\nfive\n",
	"work/crlf.txt":         "one\r\ntwo\r\nthree\r\n",
	"work/cr.txt":           "one\rtwo\rthree\r",
	"work/bom.txt":          "\ufeffone\ntwo\n",
	"work/empty.txt":        "",
	"work/unended.txt":      "one\ntwo\nthree",
	"work/blank.txt":        "\n\none\n\n\n",
	"work/wide.txt":         strings.Repeat("日本語 🙂 <&> \u2028", 900) + "\nend\n",
	"work/fence.md":         "```go\ncode\n```\n",
	"work/nested.go":        nested,
	"work/spaces.py":        "def f():\n    if ok:\n        one()  \n        two()\n",
	"work/.hidden":          "hidden\n",
	"work/.config/a.json":   "{}\n",
	"work/" + decomposed:    "accent\n",
	"work/a b #1 100%.txt":  "reserved\n",
	"work/[id] {a,b}.txt":   "brackets\n",
	"work/name:stream.":     "colon\n",
	"work/NUL.txt":          "device\n",
	"work/Upper.TXT":        "upper\n",
	"work/emoji/🙂.txt":      "smile\n",
	"work/hollow":           treetest.Directory,
	"work/sub/deep/x.log":   "log\n",
	"work/sub/y.log":        "log\n",
	"work/top.log":          "log\n",
	"work/kept/file.txt":    "kept\n",
	"work/kept/inner/a.txt": "inner\n",

	"work/sub/node_modules/m/index.js": "m\n",
	"work/node_modules_old/index.js":   "old\n",

	"work/media/a.png":     "\x89PNG\r\n\x1a\n\x00",
	"work/media/b.JPG":     "\xff\xd8\xff",
	"work/media/c.mp3":     "ID3\x00",
	"work/media/d.svg":     "<svg/>",
	"work/media/e.pdf":     "%PDF-1.4\n",
	"work/media/f.unknown": "\x00\x01\xff",
	"work/media/empty.png": "",

	"work/odd/latin1.txt": "caf\xe9\nplain\n",
	"work/odd/utf16.txt":  "\xff\xfeh\x00i\x00\n\x00",
	"work/odd/mixed.txt":  "one\r\ntwo\nthree\r\n",
	"work/odd/twice.txt":  "same\nother\nsame\n",

	"work/links/file":          treetest.Link("../plain.txt"),
	"work/links/directory":     treetest.Link("../sub"),
	"work/links/out":           treetest.Link("../../outside/secret.txt"),
	"work/links/out-directory": treetest.Link("../../outside"),
	"work/links/dangling":      treetest.Link("../nowhere.txt"),
	"work/links/dangling-out":  treetest.Link("../../outside/nowhere.txt"),
	"work/links/loop":          treetest.Link("loop"),
}

var fixedTime = time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)

// createFixture makes the tree that a server works on, and returns its base.
func createFixture(t *testing.T) string {
	t.Helper()
	base := makeTempDir(t)
	work := func(name string) string { return filepath.Join(base, "work", name) }
	source, err := goSource()
	treetest.Must(t, err)
	treetest.Write(t, base, unusualFiles)
	treetest.Must(t, os.CopyFS(work("src"), os.DirFS(filepath.Join(source, "text"))))
	treetest.Must(t, unix.Mkfifo(work("odd/fifo"), 0o644))
	for name, mode := range map[string]os.FileMode{"script.sh": 0o755, "private.txt": 0o600, "frozen.txt": 0o444} {
		treetest.Must(t, os.WriteFile(work(name), []byte("one\n"), mode))
		treetest.Must(t, os.Chtimes(work(name), fixedTime, fixedTime))
	}
	return base
}
