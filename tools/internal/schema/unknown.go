package schema

import (
	"fmt"
	"slices"
	"strings"
)

// argumentAliases lists, by argument, what other file tools call it, in lower case and without separators.
var argumentAliases = []struct{ argument, names string }{
	{"path", "file filepath filename dir directory dirpath directory paths root cwd targetfile absolutepath"},
	{"paths", "path files filepaths"},
	{"offset", "start startline linestart from fromline firstline line linenumber skip range viewrange"},
	{"skip", "offset start page"},
	{"limit", "end endline lineend to toline lastline lines linecount numlines maxlines count length max maxresults maxmatches headlimit"},
	{"pattern", "query regex regexp search text glob name"},
	{"glob", "include includepattern filepattern files type"},
	{"excludePatterns", "exclude excludes excludepattern ignore ignorepatterns"},
	{"ignoreCase", "caseinsensitive casesensitive i"},
	{"literal", "fixedstrings isregex regex"},
	{"context", "contextlines before after a b c"},
	{"depth", "maxdepth levels"},
	{"encoding", "charset"},
	{"content", "contents text data filetext"},
	{"oldText", "old oldstring oldstr"},
	{"newText", "new newstring newstr"},
	{"edits", "edit oldtext newtext oldstring newstring"},
	{"source", "src from"},
	{"destination", "dest dst to target"},
}

// describeUnknown returns the rest of a sentence that starts "There is", or "" if every argument is known.
func describeUnknown(arguments Arguments, known []string, prefix, outcome string) string {
	var unknown []string
	for name, value := range arguments {
		if value != nil && !slices.Contains(known, name) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return ""
	}
	slices.Sort(unknown)
	var described []string
	for _, name := range unknown[:min(len(unknown), 10)] {
		description := fmt.Sprintf("%.80q", prefix+name)
		if intended := findIntendedArgument(name, known); intended != "" {
			description += " (use " + intended + ")"
		}
		described = append(described, description)
	}
	accepted := "the arguments are " + strings.Join(known, ", ")
	if len(known) == 0 {
		accepted = "this tool takes none"
	}
	return fmt.Sprintf("no argument %s, so %s; %s", strings.Join(described, " or "), outcome, accepted)
}

// findIntendedArgument returns the known argument that name probably refers to, or "".
func findIntendedArgument(name string, known []string) string {
	normalized := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
	for _, argument := range known {
		if strings.EqualFold(argument, normalized) {
			return argument
		}
	}
	for _, other := range argumentAliases {
		if slices.Contains(known, other.argument) && slices.Contains(strings.Fields(other.names), normalized) {
			return other.argument
		}
	}
	return ""
}
