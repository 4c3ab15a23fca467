package action

import (
	"strings"
	"testing"
)

func TestIsMixture(t *testing.T) {
	sectors := func(letters string) string {
		var b strings.Builder
		for _, letter := range letters {
			b.WriteString(strings.Repeat(string(letter), sectorSize))
		}
		return b.String()
	}
	v := versions{before: []byte(sectors("ab") + "c"), after: []byte(sectors("ABCD") + "E")}
	for name, c := range map[string]struct {
		data string
		mix  bool
	}{
		"grown, not overwritten":      {sectors("ab") + "c" + sectors("CD")[1:] + "E", true},
		"half grown":                  {sectors("ab") + "c" + sectors("C")[1:], true},
		"sectors out of order":        {sectors("aBCD") + "E", true},
		"a size without its data":     {sectors("AB") + "C" + sectors("\x00\x00"), true},
		"overwritten, not grown":      {sectors("AB") + "C", true},
		"a person's edit in a sector": {"A" + sectors("ab")[1:] + "c", false},
		"cut by a person":             {sectors("ABC") + "D", false},
		"appended to":                 {sectors("ABCD") + "E\n", false},
		"emptied":                     {"", false},
	} {
		if got := v.isMixture([]byte(c.data)); got != c.mix {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
