package terminal

import (
	"bufio"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"golang.org/x/term"

	"undofs/internal/message"
)

// Style is a color or a text attribute.
type Style = color.Attribute

// The styles.
const (
	Plain  = color.Reset
	Bold   = color.Bold
	Faint  = color.Faint
	Red    = color.FgRed
	Green  = color.FgGreen
	Yellow = color.FgYellow
	Blue   = color.FgBlue
	Purple = color.FgMagenta
	Cyan   = color.FgCyan
)

// Stream is standard output or standard error. After a write has failed, the next ones fail too.
type Stream struct {
	// Interactive reports whether the stream is a terminal.
	Interactive bool
	// Width is in columns, or 0 if there is no limit.
	Width int

	buffer   *bufio.Writer
	height   int
	hasColor bool
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }

func newStream(console *Console, file *os.File) *Stream {
	s := &Stream{Interactive: term.IsTerminal(int(file.Fd()))}
	s.buffer = bufio.NewWriter(writerFunc(func(p []byte) (int, error) {
		console.StopProgress()
		return file.Write(p)
	}))
	if s.Interactive {
		s.hasColor = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		s.Width, s.height, _ = term.GetSize(int(file.Fd()))
	}
	return s
}

// Write writes p without escaping.
func (s *Stream) Write(p []byte) (int, error) { return s.buffer.Write(p) }

// Flush writes the buffered output. Console.Close reports any error.
func (s *Stream) Flush() { _ = s.buffer.Flush() }

// Println writes text that is already escaped, and a newline.
func (s *Stream) Println(text string) { _, _ = s.buffer.WriteString(text + "\n") }

// Printlnf formats, escapes and writes a line.
func (s *Stream) Printlnf(format string, args ...any) {
	s.Println(s.Escape(fmt.Sprintf(format, args...)))
}

// Escape escapes control characters other than newlines and tabs, if the stream is a terminal.
func (s *Stream) Escape(text string) string {
	if !s.Interactive {
		return text
	}
	return message.Escape(text)
}

// Paint escapes text, and applies style if the stream has colors.
func (s *Stream) Paint(style Style, text string) string {
	text = s.Escape(text)
	if !s.hasColor || text == "" || style == Plain {
		return text
	}
	painter := color.New(style)
	painter.EnableColor()
	return painter.Sprint(text)
}

// WriteJSON writes each value on a line. A nil slice is an empty array.
func (s *Stream) WriteJSON[T any](values ...T) error {
	for _, value := range values {
		line, err := json.Marshal(value, jsonv1.DefaultOptionsV1(), json.FormatNilSliceAsNull(false), jsontext.EscapeForHTML(false))
		if err != nil {
			return err
		}
		if s.Interactive {
			line = []byte(message.EscapeJSON(string(line)))
		}
		if _, err := s.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

// CopyText copies r to the stream, and escapes it as Escape does.
func (s *Stream) CopyText(r io.Reader) error {
	// Copying by lines keeps multibyte characters whole.
	for lines := bufio.NewReaderSize(r, 1<<20); ; {
		line, readErr := lines.ReadSlice('\n')
		if _, err := s.buffer.WriteString(s.Escape(string(line))); err != nil || errors.Is(readErr, io.EOF) {
			return err
		}
		if readErr != nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			return readErr
		}
	}
}

// HunkStyles maps the first byte of a hunk's line to its style.
var HunkStyles = map[byte]Style{'@': Cyan, '+': Green, '-': Red}

// NewPatchWriter returns a writer that escapes and colors a unified diff. Each write must consist of whole lines.
func (s *Stream) NewPatchWriter() io.Writer {
	if !s.Interactive {
		return s
	}
	isInHunk := false
	return writerFunc(func(p []byte) (int, error) {
		for line := range strings.Lines(string(p)) {
			style := Bold
			if isInHunk = strings.HasPrefix(line, "@@") || isInHunk && strings.ContainsAny(line[:1], `+- \`); isInHunk {
				style = HunkStyles[line[0]]
			}
			if _, err := s.buffer.WriteString(s.Paint(style, strings.TrimSuffix(line, "\n")) + "\n"); err != nil {
				return 0, err
			}
		}
		return len(p), nil
	})
}
