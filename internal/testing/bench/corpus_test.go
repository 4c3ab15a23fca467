package bench

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	kiB = 1 << 10
	miB = 1 << 20
)

// corpus is lines of real source code, to fill files of any size with.
type corpus struct{ lines []string }

func loadCorpus(tree string) *corpus {
	const maxCorpusSize = 16 * miB
	var all []byte
	must(filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(all) > maxCorpusSize:
			return fs.SkipAll
		case slices.Contains([]string{"testdata", ".git"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.Type().IsRegular():
			// Files much larger than this are generated tables.
			if data := mustGet(os.ReadFile(path)); len(data) < 128*kiB && utf8.Valid(data) && !bytes.ContainsAny(data, "\x00\r") {
				all = append(all, data...)
			}
		}
		return nil
	}))
	expect(len(all) > 0, "%s holds no text files", tree)
	return &corpus{strings.Split(string(all), "\n")}
}

// fill returns exactly size bytes of whole lines, which come from next.
func fill(size int, next func() string) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(next() + "\n")
	}
	truncated := strings.ToValidUTF8(text.String()[:size-1], "")
	return truncated + strings.Repeat(" ", size-1-len(truncated)) + "\n"
}

// textGenerator returns consecutive parts of the corpus, wrapping around at its end.
type textGenerator struct {
	*corpus
	written int
}

func (p *textGenerator) nextLine() string {
	p.written++
	return p.lines[p.written%len(p.lines)]
}

// generate returns source code as it is.
func (p *textGenerator) generate(size int) string { return fill(size, p.nextLine) }

// generateUnique returns source code with a serial number on every line, so that neither
// a diff nor a store that drops duplicates finds any line that it has seen.
func (p *textGenerator) generateUnique(size int) string {
	return fill(size, func() string { return strconv.FormatInt(int64(p.written), 36) + " " + p.nextLine() })
}

// editedFile is a source file whose middle line is edited repeatedly.
type editedFile struct {
	path, head, tail string
	revision         int
}

func (w workspace) newEditedFile(name string, size int) *editedFile {
	d := &editedFile{head: w.generator.generate(size / 2), tail: w.generator.generate(size / 2)}
	d.path = w.writeFile(name, d.getContent())
	return d
}

func (d *editedFile) getMiddleLine() string {
	return "\tconst draftRevision = " + strconv.Itoa(d.revision) + ";"
}
func (d *editedFile) getContent() string { return d.head + d.getMiddleLine() + "\n" + d.tail }

// nextEdit returns the arguments of the next edit.
func (d *editedFile) nextEdit() args {
	old := d.getMiddleLine()
	d.revision++
	return editArgs(d.path, old, d.getMiddleLine())
}

func editArgs(path, oldText, newText string) args {
	return args{"path": path, "edits": replace(oldText, newText)}
}

func replace(oldText, newText string) []args { return []args{{"oldText": oldText, "newText": newText}} }
