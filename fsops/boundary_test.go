package fsops

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

var makeSymlink, requireNoError = treetest.Link, treetest.Must

func newTree(t testing.TB, tree treetest.Tree) string {
	t.Helper()
	base := Canonical(t.TempDir())
	treetest.Write(t, base, tree)
	return base
}

func newBoundary(t testing.TB, rules Rules) *Boundary {
	t.Helper()
	b, err := NewBoundary(rules)
	requireNoError(t, err)
	return b
}

// newProject returns a boundary around base/in with one rule of every kind.
func newProject(t testing.TB) (base string, b *Boundary) {
	base = newTree(t, treetest.Tree{
		"in/a.txt": "a", "in/sub/b.txt": "b", "in/cafe\u0301": "", "in/9\u202fAM.png": "",
		"in/.env": "", "in/sub/.env": "", "in/secrets/key": "", "in/secrets/back": makeSymlink("../a.txt"),
		"in/lib/vendor/v.go": "", "in/var/state/journal.db": "", "in/keys/id": "", "in/ssh": makeSymlink("keys"),
		"in/to-a": makeSymlink("a.txt"), "in/to-sub": makeSymlink("sub"), "in/to-out": makeSymlink("../out"), "in/to-env": makeSymlink(".env"),
		"in/to-secrets": makeSymlink("secrets"), "in/to-state": makeSymlink("var/state"), "in/to-vendor": makeSymlink("lib/vendor"),
		"in/pinned": makeSymlink("lib/vendor"), "in/loop": makeSymlink("loop"), "in/broken": makeSymlink("nothing"), "in/broken-out": makeSymlink("../nothing"),
		"in/round": makeSymlink("../out/../in/a.txt"), "out/file": "", "out/link": makeSymlink("../elsewhere"), "in-too/c.txt": "",
	})
	in := filepath.Join(base, "in")
	requireNoError(t, os.Symlink(filepath.Join(in, "a.txt"), filepath.Join(in, "absolute")))
	t.Setenv("HOME", in)
	t.Setenv("USERPROFILE", in)
	return base, newBoundary(t, Rules{
		Allowed: []string{in}, ReadOnlyDirs: []string{filepath.Join(in, "pinned")},
		Deny: []string{".env", "secrets/**", "*.pem", "~/ssh"}, Private: filepath.Join(in, "var", "state"),
	})
}

func TestResolveAllows(t *testing.T) {
	base, b := newProject(t)
	for _, c := range []struct {
		path     string
		access   Access
		expected string
	}{
		{"a.txt", Read, "a.txt"}, {"", Read, ""}, {"~", Write, ""}, {"~/sub/", Read, "sub"}, {"~x", Write, "~x"},
		{base + "/out/../in//./a.txt", Read, "a.txt"}, {"../in/a.txt", Read, "a.txt"}, {"new/deep/file", Write, "new/deep/file"},
		{"to-a", Write, "a.txt"}, {"to-a", Copy, "a.txt"}, {"to-a", Remove, "to-a"}, {"absolute", Read, "a.txt"},
		{"round", Read, "a.txt"}, {"to-sub/b.txt", Remove, "sub/b.txt"}, {"to-out", Remove, "to-out"}, {"broken", Remove, "broken"},
		{"caf\u00e9", Write, "cafe\u0301"}, {"9 AM.png", Read, "9\u202fAM.png"},
		{"lib/vendor/v.go", Read, "lib/vendor/v.go"}, {"lib", Copy, "lib"}, {"lib/vendor2", Write, "lib/vendor2"},
		{".envrc", Write, ".envrc"}, {"sub/secrets", Write, "sub/secrets"}, {"var", Read, "var"},
	} {
		if got, err := b.Resolve(Live{}, c.path, c.access); err != nil || got != filepath.Join(base, "in", c.expected) {
			t.Errorf("%q with access %d gives %q (%v), expected %q", c.path, c.access, got, err, c.expected)
		}
	}
}

func TestResolveRefuses(t *testing.T) {
	base, b := newProject(t)
	for _, c := range []struct {
		reason string
		access Access
		paths  []string
	}{
		{"path outside", Read, []string{"../../../../out", "~/../out", base + "/in-too/c.txt", base + "/in/../out/nothing"}},
		{"symlink target outside", Write, []string{"to-out", "to-out/file", "to-out/new", "to-out/file/x", "broken-out"}},
		{"symlink target outside", Remove, []string{"to-out/file"}},
		{"deny pattern", Read, []string{".env", "sub/.env", ".ENV", "to-env", "to-sub/.env", "secrets", "secrets/key", "to-secrets/key", "to-secrets/back"}},
		{"deny pattern", Write, []string{"new/.env/x", "new.pem", "\u017fecrets/x", "ssh/id", "keys/id", "keys"}},
		{"own journal", Read, []string{"var/state", "var/state/journal.db", "to-state/new"}},
		{"own journal", Copy, []string{"var", ""}},
		{"own journal", Remove, []string{"var"}},
		{"read-only", Write, []string{"lib/vendor", "lib/vendor/new", "to-vendor/v.go"}},
		{"read-only", Remove, []string{"lib", "pinned"}},
		{"NUL", Read, []string{"a.txt\x00"}},
		{"ENAMETOOLONG", Read, []string{strings.Repeat("a/", 1<<20)}},
		{"ELOOP", Read, []string{"loop"}},
		{"ENOTDIR", Write, []string{"a.txt/x"}},
		{"Broken symlink", Write, []string{"broken"}},
	} {
		for _, path := range c.paths {
			if got, err := b.Resolve(Live{}, path, c.access); err == nil || !strings.Contains(err.Error(), c.reason) {
				t.Errorf("%.80q with access %d gives %q (%v), expected %q", path, c.access, got, err, c.reason)
			}
		}
	}
}

func TestErrorsDoNotRevealWhetherAPathExists(t *testing.T) {
	_, b := newProject(t)
	refusal := func(dir, name string) string {
		_, err := b.Resolve(Live{}, dir+"/"+name+"/x", Read)
		if !errors.As(err, new(*AccessError)) {
			t.Fatalf("%s/%s: %v", dir, name, err)
		}
		return strings.ReplaceAll(err.Error(), Separator+name+Separator, "/NAME/")
	}
	for _, c := range [][2]string{{"to-out", "file"}, {"to-out", "link"}, {"to-secrets", "key"}, {"to-secrets", "back"}, {"to-state", "journal.db"}} {
		if present, absent := refusal(c[0], c[1]), refusal(c[0], "absent"); present != absent {
			t.Errorf("the refusals differ:\n%s\n%s", present, absent)
		}
	}
}

func TestAllowedDirectories(t *testing.T) {
	base := newTree(t, treetest.Tree{"real/a": "", "alias": makeSymlink("real"), "file": ""})
	at := func(name string) string { return filepath.Join(base, name) }
	rules := Rules{Allowed: []string{at("missing"), at("file"), at("alias")}}
	b := newBoundary(t, rules)
	for _, path := range []string{"a", at("alias/a"), at("real/a")} {
		if got, err := b.Resolve(Live{}, path, Remove); err != nil || got != at("real/a") {
			t.Errorf("%s gives %s (%v)", path, got, err)
		}
	}
	for _, path := range []string{"alias", "real", "missing/a", "file"} {
		if _, err := b.Resolve(Live{}, at(path), Remove); !errors.As(err, new(*AccessError)) {
			t.Errorf("removing %s: %v", path, err)
		}
	}
	rules.ReadOnly = true
	b = newBoundary(t, rules)
	if !b.IsVisible(at("real/a")) || b.Check(at("real/a"), Write) == nil {
		t.Error("a read-only boundary must allow reading and nothing else")
	}
}

func TestRulesApplyAfterTheirDirectoriesAreRemoved(t *testing.T) {
	base, b := newProject(t)
	for _, root := range []string{"", "in/secrets", "in/var/state", "in/lib/vendor"} {
		other := b.WithAllowed([]string{filepath.Join(base, root)})
		for _, path := range []string{"in/secrets/key", "in/var/state/journal.db", "in/lib/vendor/v.go"} {
			if other.Check(filepath.Join(base, path), Write) == nil {
				t.Errorf("the Root %q makes %s writable", root, path)
			}
		}
	}
	if a := filepath.Join(base, "in", "a.txt"); b.WithAllowed(nil).IsVisible(a) || !b.IsVisible(a) {
		t.Error("withdrawing the directories must affect the new boundary alone")
	}
}

func TestDenyPatternsThatCannotWorkAreRefused(t *testing.T) {
	for _, glob := range []string{"", ".", "[", "../secrets", "a/../.."} {
		if _, err := NewBoundary(Rules{Deny: []string{glob}}); err == nil {
			t.Errorf("--deny %q is accepted", glob)
		}
	}
}

func TestDenyPatternsAreCleaned(t *testing.T) {
	base := newTree(t, nil)
	for _, glob := range []string{"./a/b", "a//b", "a/./b/", "x/../a/b", "b/", filepath.Join(base, "*", "b")} {
		b := newBoundary(t, Rules{Allowed: []string{base}, Deny: []string{glob}})
		if b.IsVisible(filepath.Join(base, "a", "b", "c")) || !b.IsVisible(filepath.Join(base, "a")) {
			t.Errorf("--deny %q must hide a/b and no more", glob)
		}
	}
}

func TestADeniedDirectoryMayHaveBracketsInItsName(t *testing.T) {
	base := newTree(t, nil)
	for _, pattern := range []string{"[id]", "app/[id]", filepath.Join(base, "app", "[id]")} {
		if b := newBoundary(t, Rules{Allowed: []string{base}, Deny: []string{pattern}}); b.IsVisible(filepath.Join(base, "app", "[id]", "a")) {
			t.Errorf("--deny %q does not hide it", pattern)
		}
	}
}

// The expected result depends on whether the temporary directory's filesystem is case-insensitive.
func TestPathInDifferentCase(t *testing.T) {
	base, b := newProject(t)
	_, err := os.Stat(filepath.Join(base, "IN"))
	ignoresCase := err == nil
	for _, path := range []string{"LIB/Vendor/v.go", "VAR/State/journal.db"} {
		if _, err := b.Resolve(Live{}, path, Write); (err != nil) != ignoresCase {
			t.Errorf("%s on a disk where ignoring case is %v: %v", path, ignoresCase, err)
		}
	}
	lower, upper := filepath.Join(base, "in", "a.txt"), filepath.Join(base, "in", "A.TXT")
	if !ignoresCase {
		requireNoError(t, os.Link(lower, upper))
	}
	if IsSpellingVariant(lower, upper) != ignoresCase {
		t.Errorf("IsSpellingVariant = %v, expected %v", !ignoresCase, ignoresCase)
	}
}

func TestDirectorySwappedForSymlink(t *testing.T) {
	base := newTree(t, treetest.Tree{"in/sub/deep/file": "inside", "out/deep/file": "outside"})
	sub := filepath.Join(base, "in", "sub")
	requireNoError(t, os.Rename(sub, sub+"-moved"))
	requireNoError(t, os.Symlink(filepath.Join(base, "out"), sub))
	file := filepath.Join(sub, "deep", "file")
	_, readErr := ReadFile(file, 100)
	_, listErr := List(Parent(file))
	_, _, statErr := Stat(file)
	_, loadErr := Load(t.Context(), file, 100)
	_, childErr := mustOpenDir(t, Parent(sub)).OpenDir("sub")
	for i, err := range []error{readErr, listErr, statErr, loadErr, childErr} {
		if !IsNotFound(err) {
			t.Errorf("call %d went through the symlink: %v", i, err)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"a.txt", "to-out/../a.txt", "~/to-sub/../../out", "to-secrets/back", "caf\u00e9/\xff", `C:\x`, "round/.."} {
		f.Add(seed, uint8(Write))
	}
	base, b := newProject(f)
	f.Fuzz(func(t *testing.T, requested string, kind uint8) {
		access := Access(kind % 4)
		path, err := b.Resolve(Live{}, requested, access)
		if err != nil {
			return
		}
		relative, err := filepath.Rel(filepath.Join(base, "in"), path)
		if err != nil || !filepath.IsLocal(relative) || path != filepath.Clean(path) {
			t.Fatalf("%q leads out, to %q", requested, path)
		}
		for _, hidden := range []string{".env/", "sub/.env/", "secrets/", "keys/", "var/state/"} {
			if strings.HasPrefix(filepath.ToSlash(relative)+"/", hidden) {
				t.Fatalf("%q leads to the hidden %q", requested, path)
			}
		}
		for dir := range Ancestors(path) {
			if _, err := os.Readlink(dir); err == nil && (dir != path || access != Remove) {
				t.Fatalf("%q gives %q, which has the symlink %q in it", requested, path, dir)
			}
		}
	})
}

func TestWithMetadataCacheSearchesOncePerPath(t *testing.T) {
	base := newTree(t, nil)
	source, metadata := filepath.Join(base, "source"), filepath.Join(base, ".git")
	searchCount := 0
	boundary, err := NewBoundary(Rules{Allowed: []string{base}, FindRepositoryMetadata: func(path string) string {
		searchCount++
		if path == metadata {
			return metadata
		}
		return ""
	}})
	requireNoError(t, err)
	cached := boundary.WithMetadataCache()
	for _, path := range []string{source, source, metadata, metadata, source} {
		if err := cached.Check(path, Write); (err != nil) != (path == metadata) {
			t.Errorf("Check(%q, Write) = %v; expected an error only for %q", path, err, metadata)
		}
	}
	if searchCount != 2 {
		t.Errorf("searchCount = %d, expected 2", searchCount)
	}
}
