package transport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// lineReader splits input into lines, and survives one that is too long.
type lineReader struct {
	input *bufio.Reader
	limit int
	long  []byte
}

// sampleSize is the number of bytes kept from each end of an oversized line, for [guessID].
const sampleSize = 256

// readLine returns a line, valid until the next call. Of one over the limit it returns only the two ends.
func (r *lineReader) readLine() (line []byte, tooLong bool, err error) {
	const maxRetainedSize = 4 << 20
	r.long = r.long[:0]
	if cap(r.long) > maxRetainedSize {
		r.long = nil
	}
	for {
		part, err := r.input.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		line = part
		if more || len(r.long) > 0 {
			r.long = append(r.long, part...)
			line = r.long
		}
		tooLong = tooLong || len(bytes.TrimSuffix(line, []byte{'\n'})) > r.limit
		if tooLong && len(line) > 2*sampleSize {
			r.long = slices.Concat(line[:sampleSize], line[len(line)-sampleSize:])
			line = r.long
		}
		if more {
			continue
		}
		if errors.Is(err, io.EOF) && len(line) > 0 {
			err = nil // a last line with no newline; the next read returns io.EOF
		}
		return line, tooLong, err
	}
}
