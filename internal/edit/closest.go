package edit

// findClosestLines returns the index of the first line of the window that is most similar to oldLines, by the Dice
// coefficient of their bigrams (pairs of adjacent bytes), or -1 if none is similar. The earliest window wins a tie.
func findClosestLines(lines, oldLines [][]byte) int {
	surplus := make([]int32, 1<<16) // by bigram: its count in the window, minus that in oldLines
	var size, sharedCount int
	// update adds the bigrams of line to the window if delta is 1, and removes them if it is -1. It ignores whitespace.
	update := func(line []byte, delta int32) {
		var bigram uint16
		for _, b := range line {
			if b <= ' ' {
				continue
			}
			bigram = bigram<<8 | uint16(b)
			if max(surplus[bigram], surplus[bigram]+delta) <= 0 {
				sharedCount += int(delta)
			}
			surplus[bigram] += delta
			size += int(delta)
		}
	}
	for _, line := range oldLines {
		update(line, -1)
	}
	size, sharedCount = -size, 0 // size now counts the bigrams of both sides
	for _, line := range lines[:min(len(lines), len(oldLines))] {
		update(line, 1)
	}
	best, bestScore := -1, 0.0
	for start, line := range lines {
		if score := float64(sharedCount) / float64(size+1); score > bestScore {
			best, bestScore = start, score
		}
		update(line, -1)
		if next := start + len(oldLines); next < len(lines) {
			update(lines[next], 1)
		}
	}
	return best
}
