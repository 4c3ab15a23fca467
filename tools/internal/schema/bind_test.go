package schema

import (
	"fmt"
	"strings"
	"testing"
)

type sample struct {
	Names  []string `json:"paths,omitempty"`
	Offset int      `json:"offset,omitempty"`
	DryRun bool     `json:"dryRun,omitempty"`
	To     Label    `json:"to,omitempty"`
	Edits  []struct {
		Old string `json:"oldText"`
	} `json:"edits,omitempty"`
}

func TestBind(t *testing.T) {
	for input, expected := range map[string]string{
		`{"paths":"a","edits":{"oldText":"x"},"to":3}`:            "{[a] 0 false 3 [{x}]}",
		`{"paths":"[id]","edits":"{\"oldText\":\"x\"}"}`:          "{[[id]] 0 false  [{x}]}",
		`{"paths":"[\"a\", \"b\"]","offset":"2","dryRun":"True"}`: "{[a b] 2 true  []}",
		`{"paths":"[\"a\","}`:                                     "paths must be of type array",
		`{"paths":7}`:                                             "paths must be of type array",
		`{"edits":"{\"oldText\":\"x\",\"oldText\":\"y\"}"}`:       "a key is repeated in edits[0]",
		`{"edits":[{"old_string":"x"}]}`:                          `no argument "edits[0].old_string" (use oldText)`,
		`{"DRYRUN":true,"start_line":1,"other":null}`:             `no argument "DRYRUN" (use dryRun) or "start_line" (use offset), so nothing`,
	} {
		arguments, err := ParseArguments([]byte(input))
		if err != nil {
			t.Fatal(err)
		}
		args, err := Bind[sample](For[sample](), arguments)
		got := fmt.Sprint(args)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, expected) {
			t.Errorf("%s: got %s, expected %s", input, got, expected)
		}
	}
}

func FuzzErrorsNameTheArgument(f *testing.F) {
	for _, seed := range []string{`[{"oldText":"a","other":"true"}]`, `"[{\"oldText\":null}]"`, `"12"`, `"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		object := For[sample]()
		parsed, err := parseJSON([]byte(value))
		if err != nil {
			parsed = value
		}
		for _, name := range object.PropertyOrder {
			if _, err := Bind[sample](object, Arguments{name: parsed}); err != nil && !strings.Contains(err.Error(), name) {
				t.Fatalf("the error does not name %s: %v", name, err)
			}
		}
	})
}
