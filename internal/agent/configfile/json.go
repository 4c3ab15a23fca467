package configfile

import (
	"cmp"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// endOfArray is the key that follows an array's last index, as in a JSON Pointer.
const endOfArray = "-"

const whitespace = " \t\r\n"

// jsonTree is a JSON text, which may have comments and trailing commas.
type jsonTree struct {
	text, newline string
	root          hujson.Value
}

// parseJSON treats a blank text as an empty object.
func parseJSON(text, newline string) (syntaxTree, error) {
	if isBlank(text) {
		text = "{}" + newline
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, fmt.Errorf("line %d: the file should be an object", getLineNumber(text, root.StartOffset))
	}
	return &jsonTree{text, newline, root}, nil
}

// item is a member of an object, or an element of an array.
type item struct {
	key   string
	start int // the offset of the member's name
	*hujson.Value
}

// getCommaOffset returns the offset of the comma after the item, if it has one.
func (i item) getCommaOffset() int { return i.EndOffset + len(i.AfterExtra) }

// listItems returns the items of container, and the index of the last one with key, which is the one that parsers use, or -1.
func listItems(container *hujson.Value, key string) (items []item, index int) {
	switch value := container.Value.(type) {
	case *hujson.Object:
		for _, member := range value.Members {
			items = append(items, item{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, &member.Value})
		}
	case *hujson.Array:
		for i, element := range value.Elements {
			items = append(items, item{strconv.Itoa(i), element.StartOffset, &element})
		}
	}
	index = len(items) - 1
	for index >= 0 && items[index].key != key {
		index--
	}
	return items, index
}

// find returns the value at path, or nil if that is missing or null.
func (t *jsonTree) find(path []string) *hujson.Value {
	value := &t.root
	for _, key := range path {
		items, index := listItems(value, key)
		if index < 0 || items[index].Value.Value.Kind() == 'n' {
			return nil
		}
		value = items[index].Value
	}
	return value
}

func (t *jsonTree) get(path []string) (decoded any) {
	if value := t.find(path); value != nil {
		standard := value.Clone()
		standard.Standardize()
		_ = jsonv1.Unmarshal(standard.Pack(), &decoded) // the syntax is valid, and v1 accepts duplicate names
	}
	return decoded
}

func (t *jsonTree) set(path []string, value any) (string, error) {
	parentPath, key := path[:len(path)-1], path[len(path)-1]
	kind, kindName, empty := hujson.Kind('{'), "an object", any(map[string]any{})
	if key == endOfArray {
		kind, kindName, empty = '[', "an array", []any{}
	}
	parent := t.find(parentPath)
	if parent == nil {
		text, err := t.set(parentPath, empty)
		next, parseErr := parseJSON(text, t.newline)
		if err = cmp.Or(err, parseErr); err != nil {
			return "", err
		}
		return next.set(path, value)
	}
	items, index := listItems(parent, key)
	if index < 0 && parent.Value.Kind() != kind {
		return "", fmt.Errorf("line %d: %s should be %s", getLineNumber(t.text, parent.StartOffset), strings.Join(parentPath, "."), kindName)
	}
	lineStart := t.getItemLineStart(parent, len(items))
	rendered, err := t.render(value, lineStart)
	if index >= 0 {
		return t.text[:items[index].StartOffset] + rendered + t.text[items[index].EndOffset:], err
	}
	if key != endOfArray {
		rendered = string(hujson.String(key)) + ": " + rendered
	}
	return t.appendItem(parent, items, lineStart, rendered), err
}

// getIndent returns the indentation of the line that contains offset.
func (t *jsonTree) getIndent(offset int) string {
	line := t.text[strings.LastIndexByte(t.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// getIndentUnit returns one level of the text's indentation.
func (t *jsonTree) getIndentUnit() (unit string) {
	if items, _ := listItems(&t.root, ""); len(items) > 0 {
		unit = t.getIndent(items[0].start)
	}
	return cmp.Or(unit, "  ")
}

// getItemLineStart returns the line ending and the indentation that precede an item of parent, or "" if its items share a line.
func (t *jsonTree) getItemLineStart(parent *hujson.Value, itemCount int) string {
	layout := t.text[parent.StartOffset:parent.EndOffset]
	if itemCount == 0 { // an empty container follows the layout of the text before it
		layout = t.text[t.root.StartOffset:parent.EndOffset]
	}
	if !strings.Contains(layout, "\n") && (itemCount > 0 || parent != &t.root) {
		return ""
	}
	return t.newline + t.getIndent(parent.StartOffset) + t.getIndentUnit()
}

// render formats value as an item that follows lineStart. A list of strings stays on one line.
func (t *jsonTree) render(value any, lineStart string) (string, error) {
	_, isList := value.([]string)
	options := []jsontext.Options{jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true)}
	if lineStart != "" && !isList {
		options = []jsontext.Options{jsontext.WithIndent(t.getIndentUnit())}
	}
	encoded, err := json.Marshal(value, options...)
	return strings.ReplaceAll(string(encoded), "\n", lineStart), err
}

// appendItem inserts text after the items of parent. A comment that follows the last item stays with that one.
func (t *jsonTree) appendItem(parent *hujson.Value, items []item, lineStart, text string) string {
	end := len(strings.TrimRight(t.text[:parent.EndOffset-1], whitespace))
	head, tail := t.text[:end], t.text[end:]
	if len(items) == 0 {
		if lineStart != "" && end == parent.EndOffset-1 {
			text += t.newline + t.getIndent(parent.StartOffset)
		}
		return head + lineStart + text + tail
	}
	if last := items[len(items)-1]; last.AfterExtra != nil { // hujson sets this only before a trailing comma
		text += ","
	} else {
		head = head[:last.EndOffset] + "," + head[last.EndOffset:]
	}
	return head + cmp.Or(lineStart, " ") + text + tail
}

// remove preserves the comments around the item.
func (t *jsonTree) remove(path []string) string {
	if t.find(path) == nil {
		return t.text
	}
	parent := t.find(path[:len(path)-1])
	items, index := listItems(parent, path[len(path)-1])
	removed := items[index]
	head, tail := t.text[:removed.start], t.text[removed.EndOffset:]
	if index < len(items)-1 || removed.AfterExtra != nil {
		tail = t.text[removed.getCommaOffset()+1:]
	} else if index > 0 {
		comma := items[index-1].getCommaOffset()
		head = head[:comma] + head[comma+1:]
	}
	if isBlank(head[parent.StartOffset+1:] + t.text[len(t.text)-len(tail):parent.EndOffset-1]) {
		if len(path) > 1 {
			return t.remove(path[:len(path)-1])
		}
		if isBlank(string(t.root.BeforeExtra) + string(t.root.AfterExtra)) {
			return ""
		}
	}
	// The line ending before the item may end a comment, so it is removed only if another follows.
	trimmed := strings.TrimRight(head, whitespace)
	if strings.HasPrefix(tail, t.newline) || index > 0 && !strings.Contains(head[len(trimmed):], "\n") {
		return trimmed + tail
	}
	return head + strings.TrimLeft(tail, " \t")
}
