package configfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlTree is a TOML text.
type tomlTree struct {
	text, newline string
	root          map[string]any
}

func parseTOML(text, newline string) (syntaxTree, error) {
	tree := &tomlTree{text: text, newline: newline}
	err := toml.Unmarshal([]byte(text), &tree.root)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return tree, err
}

func (t *tomlTree) get(path []string) any {
	var value any = t.root
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// statement is a table's header, or a key with its value.
type statement struct {
	// table is the path of the last header, and path is that followed by the key.
	table, path []string
	// The byte offsets of the first line, of the value, and of the end of the last line.
	start, valueStart, valueEnd, end int
}

func (s statement) isHeader() bool { return len(s.path) == len(s.table) }

func hasPrefix(path, prefix []string) bool {
	return slices.Equal(path[:min(len(path), len(prefix))], prefix)
}

func (t *tomlTree) listStatements() (statements []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(t.text)); parser.NextExpression(); {
		node, keyEnd := parser.Expression(), 0
		var key []string
		for names := node.Key(); names.Next(); {
			key = append(key, string(names.Node().Data))
			keyEnd = int(names.Node().Raw.Offset + names.Node().Raw.Length)
		}
		if node.Kind != unstable.KeyValue {
			table, key = key, nil
		}
		s := statement{table: table, path: slices.Concat(table, key)}
		s.start = strings.LastIndexByte(t.text[:keyEnd], '\n') + 1
		s.valueStart = len(t.text) - len(strings.TrimLeft(t.text[keyEnd:], " \t="))
		s.valueEnd = max(keyEnd, int(node.Raw.Offset+node.Raw.Length))
		s.end = s.valueEnd + strings.IndexByte(t.text[s.valueEnd:], '\n') + 1
		statements = append(statements, s)
	}
	return statements
}

// set replaces the value of an existing key, or else appends the key to its table.
func (t *tomlTree) set(path []string, value any) (string, error) {
	table, key := path[:len(path)-1], path[len(path)-1]
	encoded, err := toml.Marshal(map[string]any{key: value})
	assignment := strings.TrimSpace(string(encoded))
	tableEnd, inlineLine := 0, 0
	for _, s := range t.listStatements() {
		switch {
		case !s.isHeader() && slices.Equal(s.path, path):
			return t.text[:s.valueStart] + strings.TrimPrefix(assignment, key+" = ") + t.text[s.valueEnd:], err
		case slices.Equal(s.table, table):
			tableEnd = s.end
		case !s.isHeader() && len(s.table) < len(table) && (hasPrefix(s.path, table) || hasPrefix(table, s.path)):
			inlineLine = getLineNumber(t.text, s.start) // an inline table or a dotted key defines the table
		}
	}
	switch {
	case tableEnd > 0:
		return t.text[:tableEnd] + assignment + t.newline + t.text[tableEnd:], err
	case inlineLine > 0:
		return "", fmt.Errorf("line %d: %s can be set only in a table that has a [header] of its own", inlineLine, strings.Join(path, "."))
	}
	header := "[" + strings.Join(table, ".") + "]" + t.newline
	if t.text != "" {
		header = t.newline + header
	}
	return t.text + header + assignment + t.newline, err
}

// remove also removes one blank line before a header.
func (t *tomlTree) remove(path []string) string {
	text := t.text
	for _, s := range slices.Backward(t.listStatements()) {
		if !hasPrefix(s.path, path) {
			continue
		}
		if s.isHeader() && strings.HasSuffix(text[:s.start], "\n"+t.newline) {
			s.start -= len(t.newline)
		}
		text = text[:s.start] + text[s.end:]
	}
	return text
}
