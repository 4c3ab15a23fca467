package terminal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Table aligns rows of cells, which are escaped and may be styled. The last cell of a row may have any width, and several lines.
type Table struct {
	// RightAligned has the indexes of the right-aligned columns.
	RightAligned []int
	// Stacks means that the last cells go below their rows if the terminal is too narrow.
	Stacks bool
	// Separator follows each cell. The default is two spaces.
	Separator string

	rows   [][]string
	widths []int // of all columns but the last
}

var measureWidth = displaywidth.Options{ControlSequences: true}.String

// Add adds a row. A row of one cell is a heading outside the columns.
func (t *Table) Add(cells ...string) {
	t.rows = append(t.rows, cells)
	for i, cell := range cells[:len(cells)-1] {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], measureWidth(cell))
	}
}

// Write prints the table.
func (t *Table) Write(s *Stream) {
	indent := measureWidth(t.formatCells(make([]string, len(t.widths))))
	isStacked := t.Stacks && s.Width > 0 && slices.ContainsFunc(t.rows, func(row []string) bool {
		isTooWide := func(line string) bool { return indent+measureWidth(line) > s.Width }
		return len(row) > 1 && slices.ContainsFunc(strings.Split(row[len(row)-1], "\n"), isTooWide)
	})
	if isStacked {
		indent = measureWidth(t.formatCells([]string{""}))
	}
	lineBreak := "\n" + strings.Repeat(" ", indent)
	for _, row := range t.rows {
		head, tail := t.formatCells(row[:len(row)-1]), strings.ReplaceAll(row[len(row)-1], "\n", lineBreak)
		switch {
		case tail == "":
			s.Println(strings.TrimRight(head, " "))
		case isStacked && head != "":
			s.Println(strings.TrimRight(head, " ") + lineBreak + tail)
		default:
			s.Println(head + tail)
		}
	}
}

func (t *Table) formatCells(cells []string) (text string) {
	separator := cmp.Or(t.Separator, "  ")
	for i, cell := range cells {
		padding := strings.Repeat(" ", t.widths[i]-measureWidth(cell))
		switch {
		case t.widths[i] == 0: // the whole column is empty
		case slices.Contains(t.RightAligned, i):
			text += padding + cell + separator
		default:
			text += cell + padding + separator
		}
	}
	return text
}
