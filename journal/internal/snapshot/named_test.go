package snapshot_test

import (
	"fmt"
	"slices"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal"
	"undofs/journal/types"
)

var smallLimits = journal.Options{SavedBytes: 100_000, CapturedFile: 1000}

func TestNamedPathsAreRestored(t *testing.T) {
	const setup = `echo data > .gitignore; mkdir -p data/sub src ../home/Documents ../home/.config/app
		head -c 5000 /dev/zero > data/large; cp data/large src/large; echo 1 > data/sub/small; echo 2 > src/small
		echo 3 > ../home/Documents/tax; echo 4 > ../home/.config/app/rc; echo 5 > ../home/.bashrc; echo 6 > ../notes`
	for _, command := range []string{
		"rm -rf data",
		"rm -rf src; sh -c true; ./script 2>/dev/null || true",
		"rm src/large",
		"echo 1 > data/large",
		"rm -rf ../work",
		"rm -rf ~/Documents ~/.config",
		"mv data ~/Documents/data",
		"mv src/small src/renamed",
		`perl -e 'unlink "../home/.bashrc", "../notes"; open F, ">../home/.zshrc"'`,
	} {
		t.Run(command, func(t *testing.T) {
			options := smallLimits
			base := fsops.Canonical(t.TempDir())
			options.Protect = []string{base + "/link"}
			f := newFixture(t, options, setup+"; ln -s $PWD/../notes "+base+"/link")
			readAll := func() []treetest.Tree {
				return []treetest.Tree{treetest.Read(t, f.root), treetest.Read(t, f.getPath("../home"))}
			}
			expected := readAll()
			if unsavable := f.beginCall(command).Unsavable; len(unsavable) > 0 {
				t.Errorf("Unsavable = %v, expected none", unsavable)
			}
			f.runShell(command)
			if unsaved := f.endCall().Unsaved; len(unsaved) > 0 && unsaved[0].Kind != types.NotSaved {
				t.Errorf("Unsaved = %v, expected no loss", unsaved)
			}
			f.scan()
			f.undoSession()
			for i, actual := range readAll() {
				treetest.Equal(t, expected[i], actual)
			}
			f.expectOutput("cat ../notes", "6\n")
		})
	}
}

func TestUnsavableTargetsAreListed(t *testing.T) {
	const setup = `echo data > .gitignore; mkdir -p data/many data/node_modules ../home/.ssh
		echo key > ../home/.ssh/id; echo 1 > ../home/.netrc
		head -c 200000 /dev/zero > data/huge; cp data/huge data/node_modules
		for i in 1 2 3; do head -c 60000 /dev/urandom > data/many/$i; done`
	for command, expected := range map[string][]string{
		"rm data/huge":             {"work/data/huge 200000"},
		"rm -r data/many":          {"work/data/many 180000"},
		"rm data/many/*":           {"work/data/many/2 60000", "work/data/many/3 60000"},
		"rm -rf ~":                 {"home/.netrc 2", "home/.ssh 0"},
		"rm ~/.ssh/id":             {"home/.ssh/id 4"},
		"rm -rf ../state":          {"state 0"},
		"rm data/many/1":           nil,
		"rm -r data/node_modules":  nil,
		"mv data/huge data/moved":  nil,
		"echo 1 >> data/huge":      nil,
		"rm -f ~/.aws/credentials": nil,
	} {
		t.Run(command, func(t *testing.T) {
			f := newFixture(t, smallLimits, setup)
			var actual []string
			for _, unsavable := range f.beginCall(command).Unsavable {
				actual = append(actual, fmt.Sprint(fsops.Relative(unsavable.Path, f.base), " ", unsavable.Size))
			}
			if !slices.Equal(actual, expected) {
				t.Errorf("Unsavable = %q, expected %q", actual, expected)
			}
		})
	}
}

func TestExplicitCommandScansOnlyItsPaths(t *testing.T) {
	f := newFixture(t, journal.Options{}, "echo 1 > a; echo 1 > b; mkdir d; echo 1 > d/c")
	f.runShell("echo 2 > b")
	f.runCall("mv d e; rm a")
	f.expectSteps("moved work/e", "deleted work/a")
	f.scan()
	f.expectSteps("moved work/e", "deleted work/a", "modified work/b")
}
