//go:build unix

package shell

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"undofs/fsops"
	"undofs/internal/testing/treetest"
	"undofs/journal/types"
)

func newEnvironment(t testing.TB) (environment Environment, root string) {
	root = fsops.Canonical(t.TempDir())
	treetest.Write(t, root, treetest.Tree{
		"work/a": "1", "work/b": "2", "work/my file": "3", "work/x.log": "", "work/y.log": "4", "work/link": treetest.Link("../home/docs"),
		"work/src/main.go": "5", "work/src/deep/util.go": "6", "work/src/deep/util.pyc": "7", "work/.git/HEAD": "8",
		"work/template/src/main.go": "9", "home/docs/tax": "10", "other/lib.c": "11",
	})
	return Environment{Dir: filepath.Join(root, "work"), Home: filepath.Join(root, "home"), Variables: []string{"OUT=b"}}, root
}

// formatCommand gives the class, then each target with ! if it is destroyed and /** if recursive, then @ and each directory.
func formatCommand(command types.CommandEffects, root string) string {
	parts := []string{[]string{"opaque", "check", "explicit", "read-only"}[command.Class]}
	for _, target := range command.Targets {
		parts = append(parts, map[bool]string{true: "!"}[target.Destroys]+target.Path+map[bool]string{true: "/**"}[target.Recursive])
	}
	for _, dir := range command.Dirs {
		parts = append(parts, "@"+dir)
	}
	return strings.NewReplacer(root+"/work/", "", root+"/home", "~", root+"/", "../").Replace(strings.Join(parts, " "))
}

var parseCases = []struct{ source, expected string }{
	{"", "read-only"},
	{"ls -la | head -3; cat a && grep -rn x . 2>/dev/null >&2", "read-only"},
	{"git -C ../other status --short && git branch -a && git stash list && git remote -v", "read-only"},
	{"curl -s http://localhost/x | jq . && sleep 1", "read-only"},
	{"wc -l $(find . -name '*.go')", "read-only"},
	{"echo 'rm -r src' \"rm -r src\" # rm -r src", "read-only"},
	{"sed -n 1,5p a; awk '$1 > 5 { print $2 }' a; command -v rm; node --version", "read-only"},
	{"cat <<'EOF'\n$(rm a)\nEOF", "read-only"},
	{"cd missing && rm -rf *", "read-only"},

	{"rm a 'my file' -- -f", "explicit !-f !a !my file"},
	{"/bin/rm -rf src; \\rm b", "explicit !b !src/**"},
	{"rm src", "explicit src"},
	{"rm *.log {a,b}", "explicit !a !b !x.log !y.log"},
	{"rm -rf link; rm -rf link/", "explicit !~/docs/** !link/**"},
	{`rm -rf ~/docs "$HOME/x" ${HOME}/y $OUT`, "explicit !~/docs/** !~/x/** !~/y/** !b/**"},
	{`d=src; export f=main.go; rm "$d/$f"`, "explicit !src/main.go"},
	{`files=(a b); rm "${files[@]}"`, "explicit !a !b"},
	{"echo x > a; echo y >> b; ls &> c; : >| d", "explicit !a b !c !d"},
	{"cat > new <<EOF\n$(rm a)\nEOF", "explicit !a !new"},
	{"echo x | sudo -u me tee a | tee -a b", "explicit !a b"},
	{"sed -i s/x/y/ a; sed -E -i.bak -e s/x/y/ b; sed -i '' s/x/y/ x.log", "explicit !a !b !b.bak !x.log"},
	{"mv a c; mv b src; mv x.log y.log", "explicit a/** b/** c/** src/b/** x.log/** !y.log"},
	{"cp a b; cp a src; cp -r src copy; cp -n a x.log", "explicit !b copy/** !src/a x.log"},
	{"cp -r template/. .", "explicit !src/main.go"},
	{"mkdir -p p/q && cp a p/q && cd p && touch t", "explicit p p/q !p/q/a p/t"},
	{"rm -rf p; mkdir p; cd p; rm -rf *", "explicit !p/** !p/*/**"},
	{"mkdir -p $UNSET/a; cp $UNSET/a src", "opaque"},
	{"ln -sfn a link; ln -s a c", "explicit c !link"},
	{"chmod -R 755 src; chmod -x a; chmod +x b", "explicit a b src/**"},
	{"truncate -s 0 a; dd if=b of=~/c; sort -o b a; curl -sSLo d URL", "explicit !~/c !a !b !d"},
	{"(cd src && rm main.go); rm a", "explicit !a !src/main.go"},
	{"cd src; cd -; cd missing; rm a", "explicit !a"},
	{"cd && rm -r docs", "explicit !~/docs/**"},
	{`sudo env X=1 timeout 5 nice -n 1 bash -lc 'cd src && rm "$1"' sh main.go`, "explicit !src/main.go"},
	{"eval 'rm a'; echo 'rm b' | sh", "explicit !a !b"},
	{`for f in *.log; do rm "$f"; done; if [ -f a ]; then rm a; else rm b; fi`, "explicit !a !b !x.log !y.log"},
	{`clean() { rm -rf "$1"; }; clean src`, "explicit !src/**"},
	{"[[ -n $(rm a) ]]; diff <(rm b) a", "explicit !a !b"},
	{"find . -name '*.pyc' -delete", "explicit !src/deep/util.pyc"},
	{"find . -name deep -prune -o -path ./template -prune -o -iname '*.GO' -delete", "explicit !src/main.go"},
	{"find src -type f ! -name '*.go' -mtime +3 -delete", "explicit !src/deep/util.pyc"},
	{`find . -maxdepth 1 -type f -empty -exec rm {} \;`, "explicit !x.log"},
	{"find . -name deep -exec rm -rf {} +", "explicit !src/deep/**"},
	{"find src -path '*/deep/*' -print0 | xargs -0 rm", "explicit !src/deep/util.go !src/deep/util.pyc"},
	{`find src -name 'm*' | while read -r f; do rm "$f"; done`, "explicit !src/main.go"},
	{`rm -r $(ls src | cat >/dev/null; echo a)`, "opaque !a/**"},
	{`ls src | xargs -I % rm -r src/%; rm "$(pwd)/a"`, "explicit !a !src/deep/** !src/main.go/**"},

	{"go test ./... && cargo build && npm test && npm run lint && python -m pytest -x && npx jest && make test", "check"},
	{"source .venv/bin/activate && uv run pytest > out.txt 2>&1", "check !out.txt"},
	{"cd ../other && go build -o bin .", "check !../other/bin @../other"},
	{"git push --force", "check"},

	{"npx jest -u", "opaque"},
	{"npm run lint -- --fix", "opaque"},
	{"./bin/test", "opaque"},
	{"npm run dev", "opaque"},
	{"git branch -D idea", "opaque"},
	{"awk '{ print > \"c\" }' a", "opaque"},
	{`rm -rf "$UNSET/src" a; cd $UNSET; rm b`, "opaque !a/**"},
	{"git ls-files | xargs rm", "opaque"},
	{"./generate && rm a", "opaque !a"},
	{"rm a\nif then (", "opaque !a"},
	{"perl -pi -e s/x/y/ a", "opaque !a"},
	{"cd ../other && git checkout .; git -C ~/docs reset --hard", "opaque @~/docs @../other"},
	{"git clone URL new && cd new && rm -rf .git", "opaque !new/.git/**"},
	{"git worktree remove -f ../other", "opaque !../other/**"},
	{"git clean -fdx -e '*.log' src", "opaque !src/deep/** !src/main.go/**"},
	{"git clean -fd", "opaque"},
	{"rsync -a --delete template/ ~/docs; rsync -a src host:x", "opaque !~/docs/**"},
	{"tar czf a src; tar -xf b -C ../other", "opaque !a @../other"},
	{"f() { f; f; }; f", "opaque"},
	{"x=ab; for i in {1..99}; do x=$x$x; done; rm $x", "opaque"},
	{"echo {1..9999}{1..9999}", "opaque"},
	{strings.Repeat("(", maxSourceSize), "opaque"},
	{"rm " + strings.Repeat("a/", 50_000), "opaque"},
}

func TestParse(t *testing.T) {
	environment, root := newEnvironment(t)
	for _, c := range parseCases {
		if actual := formatCommand(Parse(c.source, environment), root); actual != c.expected {
			t.Errorf("Parse(%.200q) = %q, expected %q", c.source, actual, c.expected)
		}
	}
}

func TestParsePowerShell(t *testing.T) {
	environment, root := newEnvironment(t)
	environment.PowerShell = true
	for source, expected := range map[string]string{
		`Remove-Item -Recurse -Force .\src; del a, "my file"`: "explicit !a !my file !src/**",
		`rm -r $env:USERPROFILE\docs -ErrorAction Stop`:       "explicit !~/docs/**",
		`cd src; Remove-Item *.GO`:                            "explicit !src/main.go",
		`echo x > a; echo y >> b 2>&1; echo z > $null`:        "explicit !a b",
		`Get-Date > a`:                      "opaque !a",
		`Remove-Item src -Recurse -WhatIf`:  "opaque",
		`Get-ChildItem | Remove-Item`:       "opaque",
		`Remove-Item $path; echo (./build)`: "opaque",
		`echo x >`:                          "opaque",
	} {
		if actual := formatCommand(Parse(source, environment), root); actual != expected {
			t.Errorf("Parse(%q) = %q, expected %q", source, actual, expected)
		}
	}
}

func TestRunsGit(t *testing.T) {
	environment, _ := newEnvironment(t)
	for source, expected := range map[string]bool{"git status": false, "git push": true, "sudo git stash drop": true, "make": false} {
		if actual := Parse(source, environment).RunsGit; actual != expected {
			t.Errorf("Parse(%q).RunsGit = %v, expected %v", source, actual, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		if len(c.source) < 1000 {
			f.Add(c.source, false)
		}
	}
	f.Add(`Remove-Item -r src > a`, true)
	environment, root := newEnvironment(f)
	before := treetest.Read(f, root)
	f.Fuzz(func(t *testing.T, source string, isPowerShell bool) {
		environment.PowerShell = isPowerShell
		command := Parse(source, environment)
		if command.Class == types.ReadOnlyCall && len(command.Targets) > 0 {
			t.Errorf("a read-only command has targets: %v", command.Targets)
		}
		for _, target := range command.Targets {
			if !filepath.IsAbs(target.Path) || filepath.Clean(target.Path) != target.Path || isUnknown(target.Path) {
				t.Errorf("target %q is not a clean absolute path", target.Path)
			}
		}
		treetest.Equal(t, before, treetest.Read(t, root))
	})
}

func BenchmarkParse(b *testing.B) {
	environment, _ := newEnvironment(b)
	for _, source := range []string{"git status --short | head", "cd src && sed -i s/a/b/ *.go && go test ./..."} {
		b.Run(fmt.Sprint(len(source), " bytes"), func(b *testing.B) {
			for b.Loop() {
				Parse(source, environment)
			}
		})
	}
}
