package report

import (
	"html/template"

	"undofs/internal/web/view"
	"undofs/journal/types"
)

// fileDiff is what one change did to one file.
type fileDiff struct {
	types.FileDiff
	Notes     []string
	Rows      []row
	MoreLines int
}

// row is a line of a diff or, if Gap is not 0, a placeholder for that many unchanged lines.
type row struct {
	Class    string
	Old, New int // line numbers, or 0 on the side that lacks the line
	Gap      int
	HTML     template.HTML
}

// buildFileDiff shows one patch of file.
func (p *page) buildFileDiff(file types.FileDiff, patch types.FilePatch) fileDiff {
	options := view.Options{MaxLineBytes: maxLineBytes}
	if !p.IncludeIgnored {
		options.Mask = p.redactor.MaskCode
	}
	comparison, notes := view.ComparePatch(patch, options)
	f := fileDiff{FileDiff: file, Notes: notes}
	f.Added, f.Removed = comparison.Stat()
	switch reason := p.redactor.classifyPatch(patch); {
	case reason != "":
		f.Notes, p.Withheld = append(f.Notes, string(reason)+", so not shown"), true
	case p.used.isFull():
		f.MoreLines = f.Added + f.Removed
	default:
		f.addRows(comparison)
	}
	p.used.files++
	p.used.lines += len(f.Rows)
	for _, r := range f.Rows {
		p.used.bytes += len(r.HTML)
	}
	return f
}

func (f *fileDiff) addRows(comparison *view.Comparison) {
	const contextLines = 3
	classes := map[byte]string{'-': "del", '+': "add", ' ': "same"}
	remaining, oldLine := maxFileLines, 0
	for i, hunk := range comparison.Hunks(contextLines) {
		if i > 0 && remaining > 0 {
			f.Rows = append(f.Rows, row{Gap: hunk.OldStart - oldLine})
		}
		shown, newLine := hunk.Lines[:min(len(hunk.Lines), remaining)], hunk.NewStart
		f.MoreLines += len(hunk.Lines) - len(shown)
		remaining, oldLine = remaining-len(shown), hunk.OldStart
		for _, line := range shown {
			r := row{Class: classes[line.Op]}
			if line.Op != '-' {
				r.New, r.HTML = newLine, renderSpans(comparison.New.StyleLine(newLine-1))
				newLine++
			} else {
				r.HTML = renderSpans(comparison.Old.StyleLine(oldLine - 1))
			}
			if line.Op != '+' {
				r.Old = oldLine
				oldLine++
			}
			f.Rows = append(f.Rows, r)
		}
	}
}

// usage counts the diff output so far, against the page's limits.
type usage struct{ lines, bytes, files int }

func (u *usage) isFull() bool {
	return u.lines >= maxPageLines || u.bytes >= maxPageBytes || u.files >= maxPageFiles
}
