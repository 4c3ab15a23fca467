package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// newEditSampler times repeated edits of content, and checks that each diff contains expected.
func newEditSampler(s *server, content string, edits []args, expected string) sampler {
	return func() time.Duration {
		return s.call("edit_file", args{"path": s.writeFile("edited.go", content), "edits": edits}).expectText(expected)
	}
}

func tolerantMatch(s *server, size int) sampler {
	content := s.generator.generate(size) + "\tif lastBlock {\n\t\treturn\n\t}\n"
	return newEditSampler(s, content, replace("if lastBlock {\n  return\n}", "changed()"), "changed()")
}

// tolerantMatchAmongSimilarLines nearly matches at every line, and both the file and the text to find grow.
func tolerantMatchAmongSimilarLines(s *server, lines int) sampler {
	content := strings.Repeat("\tsame()\n", lines) + "\tlast()\n"
	return newEditSampler(s, content, replace(strings.Repeat("same()\n", lines/100)+"last()", "changed()"), "changed()")
}

func noMatchHint(s *server, size int) sampler {
	content := s.generator.generate(size)
	lines := strings.Split(content, "\n")
	near := strings.Join(lines[len(lines)/2:][:len(lines)/200], "\n") + " // not in the file"
	call := editArgs(s.writeFile("edited.go", content), near, "")
	return func() time.Duration {
		replies, elapsed := s.send("edit_file", call)
		expect(replies[0].IsError, "the edit matched")
		return response{replies[0].Text, elapsed}.expectText("Could not find")
	}
}

func replaceAll(s *server, matchCount int) sampler {
	content := strings.Join(strings.SplitN(s.generator.generate(matchCount*200), "\n", matchCount+1), " oldName\n")
	return newEditSampler(s, content, []args{{"oldText": "oldName", "newText": "newName", "replaceAll": true}}, "newName")
}

func manyEdits(s *server, n int) sampler {
	var content strings.Builder
	var edits []args
	for i := range n {
		marker := fmt.Sprintf("<mark %d>", i)
		content.WriteString(s.generator.generate(256) + marker + "\n")
		edits = append(edits, replace(marker, "changed()")...)
	}
	return newEditSampler(s, content.String(), edits, "changed()")
}

func diffAgainst(rewrite func(s *server, old string) string) workload {
	return func(s *server, size int) sampler {
		old := s.generator.generate(size)
		return newEditSampler(s, old, replace(old, rewrite(s, old)), "@@")
	}
}

func reverseLines(_ *server, old string) string {
	lines := strings.SplitAfter(old, "\n")
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

func longLine(s *server, size int) sampler {
	half := func() string { return strings.ReplaceAll(s.generator.generate(size/2), "\n", " ") }
	return newEditSampler(s, half()+"<mark>"+half(), replace("<mark>", "changed()"), "@@ -1,1 +1,1 @@")
}

func mergingUndo(s *server, size int) sampler {
	return func() time.Duration {
		d := s.newEditedFile("merged.go", size)
		expected := d.getContent() + "// added later\n"
		s.call("edit_file", d.nextEdit())
		s.writeFile("merged.go", d.getContent()+"// added later\n")
		elapsed := s.call("undo", args{}).elapsed
		expectContent(d.path, expected)
		return elapsed
	}
}
