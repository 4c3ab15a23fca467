package text

import (
	"bytes"
	"slices"
)

// HasLoneCR reports whether a line of data ends in CR alone.
func HasLoneCR(data []byte) bool {
	return bytes.IndexByte(data, '\r') >= 0 && bytes.Count(data, []byte("\r")) > bytes.Count(data, []byte("\r\n"))
}

// ReplaceLoneCRs returns data with LF for each CR that no LF follows, so that every line ends in LF and no offset changes.
// Like the two functions below, it copies data only if there is something to replace.
func ReplaceLoneCRs(data []byte) []byte {
	if !HasLoneCR(data) {
		return data
	}
	replaced := bytes.Clone(data)
	for i, b := range data {
		if b == '\r' && !bytes.HasPrefix(data[i+1:], []byte("\n")) {
			replaced[i] = '\n'
		}
	}
	return replaced
}

// ReplaceCRLFs returns data with LF for each CRLF.
func ReplaceCRLFs(data []byte) []byte {
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// NormalizeEndings returns data with LF for every line ending.
func NormalizeEndings(data []byte) []byte { return ReplaceCRLFs(ReplaceLoneCRs(data)) }

// CutEnding splits a line into its text and its LF, CRLF or CR. The last line may have no ending.
func CutEnding(line []byte) (text, ending []byte) {
	text = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	return text, line[len(text):]
}

// ListEndings returns the line endings that occur in data, the most frequent first.
func ListEndings(data []byte) []string {
	count := func(ending string) int { return bytes.Count(data, []byte(ending)) }
	crlfCount := count("\r\n")
	counts := map[string]int{"\n": count("\n") - crlfCount, "\r\n": crlfCount, "\r": count("\r") - crlfCount}
	endings := slices.DeleteFunc([]string{"\n", "\r\n", "\r"}, func(ending string) bool { return counts[ending] == 0 })
	slices.SortStableFunc(endings, func(a, b string) int { return counts[b] - counts[a] })
	return endings
}

// FindDominantEnding returns the ending that most lines of data have, or LF.
func FindDominantEnding(data []byte) string { return append(ListEndings(data), "\n")[0] }
