// Package text converts between a file's bytes and UTF-8, and reads ranges of lines.
//
// A label names an encoding, such as "shift_jis", or is "" for none. As in a browser,
// a byte order mark overrides the label. With neither, a file is UTF-8: no encoding is
// ever guessed, and a file that appears to have another one has an [Ambiguity].
//
// LF, CRLF and a lone CR each end a line.
package text
