package view

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The subexpressions for comments and strings. Each line is highlighted alone, so
// a comment or string that began on an earlier line is recognized only by a leading asterisk.
const (
	blockComment  = `/\*.*?(?:\*/|$)|^\s*\*(?:[\s/].*|$)`
	slashComment  = `//.*|` + blockComment
	hashComment   = `(?:^|\s)#.*`
	doubleQuoted  = `""".*?(?:"""|$)|"(?:[^"\\]|\\.)*"`
	anyQuoted     = doubleQuoted + `|'(?:[^'\\]|\\.)*'` + "|`[^`]*`"
	markupComment = `<!--.*?(?:-->|$)`
)

// keywords serves all programming languages, so it omits the words that are ordinary names in many of them.
const keywords = `False None True and as async await break case catch chan class const continue def default defer do done elif else elsif
	enum esac except export extends false fi final finally fn for from func function go if impl implements import in instanceof
	interface lambda let mut namespace new nil not null or package private protected pub public raise rescue return self static struct
	super switch then this throw trait true try type typedef typeof undefined unless use using var void when while with yield`

// language is the lexical rules of the files with some extensions or names.
type language struct {
	names, keywords string
	// getPattern has one group for each of tokenClasses.
	getPattern func() *regexp.Regexp
}

var tokenClasses = []string{"comment", "string", "number", "keyword"}

func newLanguage(names, comment, quoted, keywords string) language {
	source := `(` + comment + `)|(` + quoted + `)|(\d\w*)|(\.?[\pL_][\pL\w]*)`
	return language{names, keywords, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}
}

var languages = []language{
	newLanguage(".go .js .jsx .mjs .cjs .ts .tsx .mts .cts .php .dart", slashComment, anyQuoted, keywords),
	newLanguage(".c .h .cc .cpp .cxx .hpp .m .cs .java .kt .kts .scala .swift .proto .zig", slashComment, anyQuoted, keywords),
	newLanguage(".rs .json .jsonc .jsonl", slashComment, doubleQuoted, keywords),
	newLanguage(".py .pyi .bzl .rb .ex .exs .sh .bash .zsh .mk gemfile rakefile makefile dockerfile", hashComment, anyQuoted, keywords),
	newLanguage(".lua .sql", `--.*|`+blockComment, anyQuoted, keywords),
	newLanguage(".yaml .yml .toml .ini .cfg .conf .tf .env", hashComment, anyQuoted, "false null true"),
	newLanguage(".css .scss .less .html .htm .xml .svg .vue .svelte", markupComment+`|`+blockComment, doubleQuoted, ""),
}

// classifyBytes returns the CSS class of each byte of a line of the file at path.
func classifyBytes(path, line string) []string {
	const maxLength = 10_000 // longer lines are generated
	classes, name := make([]string, len(line)), strings.ToLower(cmp.Or(filepath.Ext(path), filepath.Base(path)))
	index := slices.IndexFunc(languages, func(l language) bool { return slices.Contains(strings.Fields(l.names), name) })
	if index < 0 || len(line) > maxLength {
		return classes
	}
	keywords := strings.Fields(languages[index].keywords)
	for _, match := range languages[index].getPattern().FindAllStringSubmatchIndex(line, -1) {
		for i, class := range tokenClasses {
			start, end := match[2*i+2], match[2*i+3]
			if start >= 0 && (class != "keyword" || slices.Contains(keywords, line[start:end])) {
				copy(classes[start:], slices.Repeat([]string{class}, end-start))
			}
		}
	}
	return classes
}
