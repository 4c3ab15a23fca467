package shell

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// truth is a value of three-valued logic: "and" is min, "or" is max.
type truth int8

const (
	isFalse truth = iota - 1
	isUndecided
	isTrue
)

func toTruth(value bool) truth {
	if value {
		return isTrue
	}
	return isFalse
}

// findSearch evaluates a find expression for each entry. A test that it does not know may be true.
type findSearch struct {
	*process
	expression []string
	maxDepth   int
	minDepth   int

	// The state for one entry.
	rest     []string
	name     string
	mode     fs.FileMode
	isPruned bool
}

const findActions = "-delete -exec -execdir -ok -okdir -print -print0 -printf -ls"

func runFind(c *invocation) {
	roots := slices.DeleteFunc(slices.Clone(c.arguments), func(word string) bool { return containsWord("-H -L -P", word) })
	search := &findSearch{process: c.process, maxDepth: maxOperationCount}
	if index := slices.IndexFunc(roots, func(word string) bool { return strings.IndexAny(word, "-(!") == 0 }); index >= 0 {
		roots, search.expression = roots[:index], roots[index:]
	}
	if !slices.ContainsFunc(search.expression, func(word string) bool { return containsWord(findActions, word) }) {
		search.expression = slices.Concat([]string{"(", "-true"}, search.expression, []string{")", "-print"})
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	// An unknown entry shows which programs the expression runs, and whether the real entries are needed.
	if !c.canList {
		search.evaluateEntry(unknown, 0)
		return
	}
	for index, word := range search.expression[:len(search.expression)-1] {
		if depth, err := strconv.Atoi(search.expression[index+1]); err == nil && word == "-maxdepth" {
			search.maxDepth = depth
		} else if err == nil && word == "-mindepth" {
			search.minDepth = depth
		}
	}
	for _, root := range roots {
		if info, err := os.Lstat(c.resolvePath(root) + root[len(strings.TrimRight(root, "/")):]); err == nil {
			search.visit(root, info.Mode(), 0)
		} else {
			search.evaluateEntry(unknown, 0)
		}
		if c.operationCount > maxOperationCount && slices.Contains(search.expression, "-delete") {
			c.addTarget(root, destroys|recursive) // too large to list, so any part of it may be deleted
		}
	}
}

func (s *findSearch) visit(name string, mode fs.FileMode, depth int) {
	if s.isPruned = false; depth >= s.minDepth {
		s.evaluateEntry(name, mode)
	}
	if target := s.targets[s.resolvePath(name)]; !mode.IsDir() || s.isPruned || depth >= s.maxDepth || target.Destroys && target.Recursive {
		return
	}
	entries, _ := s.readDirectory(s.resolvePath(name))
	for _, entry := range entries {
		s.visit(strings.TrimSuffix(name, "/")+"/"+entry.Name(), entry.Type(), depth+1)
	}
}

func (s *findSearch) evaluateEntry(name string, mode fs.FileMode) {
	if s.consumeOperations(len(s.expression) / 32) {
		s.rest, s.name, s.mode = s.expression, name, mode
		s.evaluateOr(isTrue)
	}
}

func (s *findSearch) takeWord() (word string) {
	if len(s.rest) > 0 {
		word, s.rest = s.rest[0], s.rest[1:]
	}
	return word
}

func (s *findSearch) isAt(words string) bool {
	return len(s.rest) > 0 && containsWord(words, s.rest[0])
}

// evaluateOr consumes an expression. isReached says whether find evaluates it, or has short-circuited.
func (s *findSearch) evaluateOr(isReached truth) truth {
	result := isFalse
	for {
		conjunction := isTrue
		for len(s.rest) > 0 && !s.isAt("-o -or )") {
			conjunction = min(conjunction, s.evaluatePrimary(min(isReached, -result, conjunction)))
		}
		if result = max(result, conjunction); !s.isAt("-o -or") {
			return result
		}
		s.takeWord()
	}
}

func (s *findSearch) evaluatePrimary(isReached truth) truth {
	switch word := s.takeWord(); word {
	case "!", "-not":
		return -s.evaluatePrimary(isReached)
	case "(":
		defer s.takeWord()
		return s.evaluateOr(isReached)
	case "-a", "-and", "-true", "-depth", "-xdev":
	case "-maxdepth", "-mindepth":
		s.takeWord()
	case "-prune":
		s.isPruned = s.isPruned || isReached == isTrue
	case "-print", "-print0", "-delete", "-fprint", "-exec", "-execdir", "-ok", "-okdir":
		s.evaluateAction(word, isReached != isFalse)
	default:
		return s.evaluateTest(word)
	}
	return isTrue
}

func (s *findSearch) evaluateAction(action string, mayRun bool) {
	var words []string
	if containsWord("-exec -execdir -ok -okdir", action) {
		for len(s.rest) > 0 && !s.isAt("; +") {
			words = append(words, s.takeWord())
		}
		s.takeWord()
	}
	switch {
	case !mayRun:
	case action == "-delete":
		s.addTarget(s.name, destroys)
	case action == "-fprint":
		s.addTarget(s.takeWord(), overwrite)
	case len(words) > 0:
		s.runWithPlaceholder(words, "{}", s.name)
	default:
		s.writeOutput(s.name + "\n")
	}
}

func (s *findSearch) evaluateTest(test string) truth {
	var value string
	if test != "-empty" && !s.isAt("-o -or -a -and -not ! ( ) -name -type "+findActions) {
		value = s.takeWord()
	}
	switch {
	case isUnknown(s.name) || isUnknown(value):
	case test == "-name":
		return toTruth(matchName(value, path.Base(s.name)))
	case test == "-iname":
		return toTruth(matchName(strings.ToLower(value), strings.ToLower(path.Base(s.name))))
	case test == "-path", test == "-wholename": // here a wildcard matches a slash too
		return toTruth(matchName(strings.ReplaceAll(value, "/", "\x00"), strings.ReplaceAll(s.name, "/", "\x00")))
	case test == "-type" && containsWord("f d l", value):
		return toTruth(s.mode.Type() == map[string]fs.FileMode{"d": fs.ModeDir, "l": fs.ModeSymlink}[value])
	case test == "-empty" && s.mode.IsRegular():
		info, err := os.Lstat(s.resolvePath(s.name))
		return toTruth(err == nil && info.Size() == 0)
	}
	return isUndecided
}

func matchName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}
