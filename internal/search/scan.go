package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"undofs/internal/grep"
	"undofs/internal/progress"
	"undofs/internal/text"
)

const blockSize, maxLine = 1 << 20, 64 << 20

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

var errLongLine = errors.New("a line exceeds the limit of 64 MiB")

// A fileScan reads one file in one encoding, a block at a time. Each block starts with
// the last lines of the previous one, so that context lines can span blocks.
type fileScan struct {
	search        Search
	file          io.ReaderAt
	size          int64
	checkEncoding bool // all the text is checked for signs of another encoding, not only the lines found

	codec   text.Codec
	source  io.Reader
	block   []byte
	ended   bool // block reaches the end of the file
	skipped int  // lines before block

	hits   Hits
	binary bool
}

func (f *fileScan) run(ctx context.Context, label string) {
	buffer := buffers.Get().(*[blockSize]byte)
	defer buffers.Put(buffer)
	f.block = buffer[:0]
	err := f.start(label)
	for err == nil && !f.binary {
		lines := f.getCompleteLines()
		f.collect(lines)
		if f.ended || countMatches(f.hits.Lines) >= f.search.Limit {
			break
		}
		err = f.advance(ctx, lines)
	}
	f.hits.Err = err
}

// start reads the first block, which shows the encoding and whether the file is text.
func (f *fileScan) start(label string) (err error) {
	f.source = io.NewSectionReader(f.file, 0, f.size)
	if err := f.fill(); err != nil {
		return err
	}
	f.codec, err = text.Detect(f.block, label)
	if err == nil && !f.codec.IsUTF8() {
		f.source = f.codec.NewReader(f.file, 0, f.size)
		f.block = f.block[:0]
		err = f.fill()
	}
	f.binary = text.IsBinary(f.block)
	f.hits.NeedsEncoding = f.binary && f.codec.FindAmbiguity(f.block) == text.MaybeWide
	return err
}

func (f *fileScan) fill() error {
	n, err := io.ReadFull(f.source, f.block[len(f.block):cap(f.block)])
	f.block = f.block[:len(f.block)+n]
	f.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if f.ended {
		return nil
	}
	return err
}

// getCompleteLines returns the lines of the block that are known to be complete, with LF for a lone CR.
func (f *fileScan) getCompleteLines() []byte {
	if f.ended {
		return text.ReplaceLoneCRs(f.block)
	}
	complete := text.ReplaceLoneCRs(bytes.TrimSuffix(f.block, []byte("\r"))) // the next block may start with its LF
	return complete[:bytes.LastIndexByte(complete, '\n')+1]
}

func (f *fileScan) collect(lines []byte) {
	s, hits := f.search, &f.hits
	hits.NeedsEncoding = hits.NeedsEncoding || f.checkEncoding && f.codec.MayMisdecode(lines)
	for _, line := range s.Pattern.Search(lines, s.Context, s.Limit+s.Context) {
		line.Number += f.skipped
		if len(hits.Lines) > 0 && line.Number <= hits.Lines[len(hits.Lines)-1].Number {
			continue
		}
		hits.NeedsEncoding = hits.NeedsEncoding || f.codec.MayMisdecode(line.Text)
		line.Text = bytes.Clone(line.Text[:min(len(line.Text), s.Width)])
		hits.Lines = append(hits.Lines, line)
	}
}

// advance discards the searched lines, except those needed as context, and reads the next block.
func (f *fileScan) advance(ctx context.Context, searched []byte) error {
	done := grep.RewindLines(searched, f.search.Context)
	f.skipped += bytes.Count(searched[:done], []byte("\n"))
	kept := f.block[done:]
	if len(kept) > maxLine {
		return errLongLine
	}
	if len(kept) > cap(f.block)/2 {
		f.block = make([]byte, 0, 2*cap(f.block))
	}
	f.block = append(f.block[:0], kept...)
	if err := progress.Step(ctx); err != nil {
		return err
	}
	return f.fill()
}
