package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"undofs/internal/progress"
)

// ErrTooLong means that the selected lines exceed maxBytes.
var ErrTooLong = errors.New("the lines are too long")

// A Range selects lines of a file.
type Range struct {
	Offset int  // the first line, from 1; 0 also means the first
	Limit  int  // the number of lines
	Tail   bool // the last Limit lines, whatever Offset is
}

const blockSize = 64 << 10

// ReadLines returns some lines of a file as UTF-8, joined by "\n" and with no final newline.
// Its memory use depends on maxBytes, not on the file.
func ReadLines(ctx context.Context, file io.ReaderAt, size int64, lines Range, label string, maxBytes int) (
	text []byte, notice string, err error,
) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, SampleSize))
	if err != nil {
		return nil, "", err
	}
	codec, err := Detect(head, label)
	if err != nil || lines.Limit == 0 {
		return nil, "", err
	}
	read := func(start int64, skip int) ([]byte, int, error) {
		return selectLines(progress.Reader(ctx, codec.NewReader(file, start, size)), skip, lines.Limit, maxBytes)
	}
	start, skip := int64(0), max(0, lines.Offset-1)
	// A tail is in the first window that has one more line, which may be partial and may be decoded wrongly.
	for window := int64(blockSize); lines.Tail; window *= 4 {
		const maxUnitSize, maxEndingSize = 4, 8
		start = max(0, size-window) / maxUnitSize * maxUnitSize
		_, lineCount, err := read(start, math.MaxInt)
		if err != nil {
			return nil, "", err
		}
		if skip = max(0, lineCount-lines.Limit); skip > 0 || start == 0 {
			break
		}
		if window/maxEndingSize-2 > int64(maxBytes) {
			return nil, "", ErrTooLong
		}
	}
	text, lineCount, err := read(start, skip)
	switch {
	case err != nil:
		return nil, "", err
	case skip > 0 && lineCount <= skip:
		return nil, fmt.Sprintf("`offset` %d is past the end of the file, whose line count is %d.", lines.Offset, lineCount), nil
	case codec.IsUTF8():
		text, notice = codec.Decode(text)
	case bytes.Contains(text, []byte(replacementCharacter)):
		notice = codec.describeInvalidBytes()
	}
	if codec.FindAmbiguity(head) == MaybeWide {
		notice = MaybeWide.formatNotice()
	}
	return text, notice, nil
}

// selectLines skips some lines of source and returns up to limit more. lineCount includes the skipped ones.
func selectLines(source io.Reader, skip, limit, maxBytes int) (text []byte, lineCount int, err error) {
	buffer := make([]byte, blockSize)
	previous := byte('\n') // the last byte of the previous block
	for endedCount := 0; endedCount-skip < limit; {
		n, err := io.ReadAtLeast(source, buffer, 1)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, 0, err
		}
		block := buffer[:n]
		if previous == '\r' {
			block = bytes.TrimPrefix(block, []byte("\n"))
		}
		previous = buffer[n-1]
		for line := range bytes.Lines(NormalizeEndings(block)) {
			if endedCount >= skip && endedCount-skip < limit {
				text = append(text, line...)
			}
			lineCount = endedCount + 1
			if line[len(line)-1] == '\n' {
				endedCount++
			}
		}
		if len(bytes.TrimSuffix(text, []byte("\n"))) > maxBytes {
			return nil, 0, ErrTooLong
		}
	}
	return bytes.TrimSuffix(text, []byte("\n")), lineCount, nil
}
