package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"undofs/internal/message"
	"undofs/internal/web/view"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyles string
)

func (p *page) render(w io.Writer) error {
	mask := p.redactor.MaskCode // every text passes through it, names and notes too
	styleSheet := view.StyleSheet + pageStyles
	hash := sha256.Sum256([]byte(styleSheet))
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"styleSheet": func() template.CSS { return template.CSS(styleSheet) },
		"styleHash":  func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"text":       func(line string) template.HTML { return renderText(mask(line)) },
		"paragraph":  renderParagraph,
		"name":       func(path string) template.HTML { return renderText(mask(message.MakeRelative(path, p.Dir))) },
		"base":       filepath.Base,
		"plain":      func(line string) string { return message.EscapeLine(mask(line)) },
		"status":     message.FormatStatus,
		"session":    message.FormatSession,
		"lists":      func(id uint64) bool { return p.IsListed[id] },
		"number":     func(n int) string { return humanize.Comma(int64(n)) },
		"plural":     func(n int, word string) string { return english.PluralWord(n, word, "") },
		"count":      message.FormatCount,
		"local":      func(layout string, t time.Time) string { return t.Local().Format(layout) },
		"minus":      func(a, b int) int { return a - b },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := parsed.Execute(buffered, p); err != nil {
		return err
	}
	return buffered.Flush()
}

// renderSpans is the only function that converts user text to markup.
func renderSpans(spans []view.Span) template.HTML {
	var html strings.Builder
	for _, span := range spans {
		escaped := template.HTMLEscapeString(span.Text)
		if span.Class != "" {
			escaped = `<span class="` + span.Class + `">` + escaped + `</span>`
		}
		html.WriteString(escaped)
	}
	return template.HTML(html.String())
}

func renderText(line string) template.HTML { return renderSpans(view.EscapeText(line)) }

// renderParagraph is renderText for several lines.
func renderParagraph(text string) template.HTML {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	lines = message.FormatList(lines, 0, func(line string) string { return string(renderText(line)) })
	return template.HTML(strings.Join(lines, "\n"))
}
