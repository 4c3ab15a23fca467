package tools

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"

	"undofs/fsops"
	"undofs/internal/glob"
)

type excludeArgument struct {
	Exclude []string `json:"excludePatterns,omitempty" jsonschema:"What to skip: a literal name at any depth, or a glob with *, such as **/*.log"`
}

// compileSkip returns the [fsops.Walk] Skip function for the patterns.
func (a excludeArgument) compileSkip() (func(*fsops.Listing, fsops.Entry) bool, error) {
	exclusions, err := glob.CompileExclusions(a.Exclude)
	return func(l *fsops.Listing, entry fsops.Entry) bool {
		return exclusions.Match(l.Prefix, entry.Name, entry.Kind == fsops.Directory)
	}, err
}

func newDirectoryTreeTool() *tool {
	type arguments struct {
		pathArgument
		excludeArgument
		Depth int `json:"depth,omitempty" min:"1" jsonschema:"How many levels to list; all by default"`
	}
	return newTool(toolInfo{
		name: "directory_tree", title: "Directory Tree", readOnly: true,
		description: "Give a directory's tree as JSON: each entry has name and type, and a directory has children.",
		narrowHint:  "Set depth, add excludePatterns, or narrow the path.",
	}, func(c *call, args arguments) (*reply, error) {
		skip, err := args.compileSkip()
		if err != nil {
			return nil, err
		}
		listing, err := c.walk(args.Path, fsops.Walk{Depth: args.Depth, Skip: skip})
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		options := []jsontext.Options{jsontext.AllowInvalidUTF8(true)}
		if !c.CompactTree {
			options = append(options, jsontext.WithIndent("  "))
		}
		err = encodeTree(jsontext.NewEncoder(&text, options...), listing, int64(c.replyCapacity()/2))
		return &reply{text: strings.TrimSuffix(text.String(), "\n")}, err
	})
}

// encodeTree writes a directory's entries as a JSON array. It stops as soon as the output exceeds limit.
func encodeTree(encoder *jsontext.Encoder, directory *fsops.Listing, limit int64) error {
	write := func(tokens ...jsontext.Token) {
		for _, token := range tokens {
			_ = encoder.WriteToken(token) // the tokens are in a valid order, and the output is in memory
		}
	}
	write(jsontext.BeginArray)
	for _, entry := range directory.Entries {
		kind := "file"
		if entry.Kind == fsops.Directory {
			kind = "directory"
		}
		write(jsontext.BeginObject, jsontext.String("name"), jsontext.String(entry.Name), jsontext.String("type"), jsontext.String(kind))
		if entry.Listing != nil {
			write(jsontext.String("children"))
			if err := encodeTree(encoder, entry.Listing, limit); err != nil {
				return err
			}
		}
		write(jsontext.EndObject)
		if encoder.OutputOffset() > limit {
			return &tooLargeError{"This tree"}
		}
	}
	write(jsontext.EndArray)
	return directory.Err
}
