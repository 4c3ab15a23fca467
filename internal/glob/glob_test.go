package glob

import (
	"path"
	"strings"
	"testing"
)

const paths = ".env a a.js a.test.js ab abab.js b.ts c(1).js f12.txt src src/a.js src/lib src/lib/b.ts é.js src/{{a}}"

func filterMatches(match func(prefix, name string) bool) string {
	var found []string
	for candidate := range strings.FieldsSeq(paths) {
		if match(path.Split(candidate)) {
			found = append(found, candidate)
		}
	}
	return strings.Join(found, " ")
}

// The expected paths are those that minimatch gives with {dot: true}.
func TestCompile(t *testing.T) {
	for pattern, expected := range map[string]string{
		"*":                  ".env a a.js a.test.js ab abab.js b.ts c(1).js f12.txt src é.js",
		"*.ts":               "b.ts",
		"**/*.ts":            "b.ts src/lib/b.ts",
		"src/**":             "src/a.js src/lib src/lib/b.ts src/{{a}}",
		"src/*":              "src/a.js src/lib src/{{a}}",
		"**/{{a}}":           "src/{{a}}",
		"**/lib/**":          "src/lib/b.ts",
		"?.js":               "a.js é.js",
		"[!a].*":             "b.ts é.js",
		"{a,src/a}.js":       "a.js src/a.js",
		"c(1).js":            "c(1).js",
		"[":                  "",
		"!**/*.*":            "",
		"!(a*|*.*)":          "src",
		"?.@(js|ts)":         "a.js b.ts é.js",
		"a?(.test).js":       "a.js a.test.js",
		"@(a|@(b|x)).?s":     "a.js b.ts",
		"+(ab).js":           "abab.js",
		"a*(b)":              "a ab",
		"f+([0-9]).txt":      "f12.txt",
		"?.!(js)":            "a.test.js b.ts",
		"src/!(lib)":         "src/a.js src/{{a}}",
		"**/!(*.test|c*).js": "a.js abab.js src/a.js é.js",
		"+(src|x)/**/*.ts":   "src/lib/b.ts",
	} {
		compiled, err := Compile(pattern)
		if got := filterMatches(compiled.Match); err != nil || got != expected {
			t.Errorf("%s matches %q (%v), expected %q", pattern, got, err, expected)
		}
	}
}

func TestUnsupportedGroupsAreRefused(t *testing.T) {
	for _, pattern := range []string{"{a,+(b)}", "+(a|*(b))", "@(a|+(b))", "{a/b,c}+(d)"} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestRepeatedGroupsDoNotBacktrack(t *testing.T) {
	compiled, err := Compile(strings.Repeat("+(a|aa)", 12) + "b")
	if name := strings.Repeat("a", 100); err != nil || compiled.Match("", name) || !compiled.Match("", name+"b") {
		t.Errorf("wrong match (%v)", err)
	}
}

func TestCompileAnyDepth(t *testing.T) {
	for pattern, expected := range map[string]string{"*.ts": "b.ts src/lib/b.ts", "src/*.js": "src/a.js", "!*.*": "a ab src src/lib src/{{a}}"} {
		compiled, err := CompileAnyDepth(pattern)
		if got := filterMatches(compiled.Match); err != nil || got != expected {
			t.Errorf("%s matches %q (%v), expected %q", pattern, got, err, expected)
		}
	}
}

func TestExclude(t *testing.T) {
	for pattern, expected := range map[string]string{
		"":           "",
		"a.js":       "a.js src/a.js",
		"lib/b.ts":   "src/lib/b.ts",
		"lib/":       "src/lib",
		"a/":         "",
		"*.ts":       "b.ts",
		"src/lib/**": "src/lib src/lib/b.ts",
	} {
		exclusions, err := CompileExclusions([]string{pattern})
		got := filterMatches(func(prefix, name string) bool { return exclusions.Match(prefix, name, name == "src" || name == "lib") })
		if err != nil || got != expected {
			t.Errorf("%q excludes %q (%v), expected %q", pattern, got, err, expected)
		}
	}
}

func TestBracketsAreASetOrPartOfAName(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		expected      bool
	}{
		{"app/[id]/*.[jt]s", "app/[id]/page.ts", true},
		{"app/[id]/*.[jt]s", "app/i/page.ts", true},
		{"app/[id]/*.[jt]s", "app/id/page.ts", false},
		{"(shop)/[[...slug]]/*", "(shop)/[[...slug]]/a", true},
		{"{a,[post-id]}/+(x|y)", "[post-id]/xy", true},
		{`\[id]`, "[id]", true},
		{"[!a]", "[!a]", false},
	} {
		p, err := Compile(c.pattern)
		if err != nil || p.Match("", c.path) != c.expected {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
