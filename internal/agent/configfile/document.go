// Package configfile edits other programs' JSON and TOML files.
//
// An edit replaces a range of the text, so it preserves comments, order, indentation, line endings and a byte order mark.
// Setting the current value changes nothing. Removing what was added restores the text, except for tables that were empty before.
package configfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"strings"
)

// Document is a file that is being edited. A path is the sequence of keys from the root to a value, in which a decimal
// index selects an element of a JSON array. After an error, edits do nothing, and [Edit] returns that error.
type Document struct {
	// text has no byte order mark, and ends with newline.
	text, newline string
	parse         func(text, newline string) (syntaxTree, error)
	tree          syntaxTree
	err           error
}

// syntaxTree is one parsed version of the text. set and remove return the next version.
type syntaxTree interface {
	get(path []string) any
	set(path []string, value any) (string, error)
	remove(path []string) string
}

const byteOrderMark = "\uFEFF"

// Edit returns data, the content of the file name, after fn has edited it. The result is nil if fn has removed everything.
// An error includes the line number.
func Edit(name string, data []byte, fn func(*Document)) ([]byte, error) {
	text, hasMark := strings.CutPrefix(string(data), byteOrderMark)
	if strings.Contains(text, "\x00") {
		return nil, errors.New("line 1: the file is not saved as UTF-8")
	}
	d := &Document{newline: "\n", parse: parseJSON}
	if filepath.Ext(name) == ".toml" {
		d.parse = parseTOML
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	var addedNewline string
	if text != "" && !strings.HasSuffix(text, "\n") {
		addedNewline = d.newline
	}
	if d.replaceText(text+addedNewline, nil); d.err == nil {
		fn(d)
	}
	switch {
	case d.err != nil || d.text == text+addedNewline:
		return data, d.err
	case isBlank(d.text):
		return nil, nil
	case hasMark:
		d.text = byteOrderMark + d.text
	}
	return []byte(strings.TrimSuffix(d.text, addedNewline)), nil
}

func (d *Document) replaceText(text string, editErr error) {
	tree, err := d.parse(text, d.newline)
	if d.err = cmp.Or(d.err, editErr, err); d.err == nil {
		d.text, d.tree = text, tree
	}
}

// Get returns the value at path, or nil. A table is a map[string]any, and an array is a []any.
func (d *Document) Get(path ...string) any { return d.tree.get(path) }

// Set sets the value at path, and creates missing parent tables. In TOML, value must not be a table, and the keys must be bare.
func (d *Document) Set(value any, path ...string) {
	// The comparison ignores layout, escapes and the order of keys, which clients change when they save a file.
	var decoded any
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &decoded) != nil || !reflect.DeepEqual(decoded, d.Get(path...)) {
		d.replaceText(d.tree.set(path, value))
	}
}

// Append appends value to the JSON array at path, and creates the array if it is missing.
func (d *Document) Append(value any, path ...string) { d.Set(value, append(path, endOfArray)...) }

// Remove removes the value at path, and the parent tables that become empty.
func (d *Document) Remove(path ...string) { d.replaceText(d.tree.remove(path), nil) }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func getLineNumber(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
