package report

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/generated"
	"undofs/internal/git"
	"undofs/internal/secret"
	"undofs/internal/vcs"
	"undofs/journal"
	"undofs/journal/types"
)

// redactor withholds files and masks secrets. All its add methods run before any text of the page is masked.
type redactor struct {
	secret.Masker
	dir        string
	root       string // of the work tree that contains dir, or else dir
	showFiles  bool   // file contents are shown unmasked
	classifier *secret.Classifier
	wasIgnored map[string]bool
	// movedFromWithheld has the files and directories that a move took from a withheld path.
	movedFromWithheld map[string]bool
	isRead            map[string]bool // the files on disk whose secrets are collected
}

func newRedactor(options Options) *redactor {
	r := &redactor{
		dir: options.Dir, root: options.Dir, showFiles: options.IncludeIgnored, classifier: secret.NewClassifier(options.Dir),
		wasIgnored: map[string]bool{}, movedFromWithheld: map[string]bool{}, isRead: map[string]bool{},
	}
	if repo := git.Find(r.dir); repo != nil && !r.classifier.IsIgnoredDirectory(r.dir) {
		r.root = repo.Root
	}
	return r
}

// classify returns the reason for withholding the file at path, or "".
func (r *redactor) classify(path string, contents ...[]byte) secret.Reason {
	if r.showFiles {
		return ""
	}
	if reason := r.classifier.Classify(path, r.wasIgnored[path], contents...); reason != "" {
		return reason
	}
	for ancestor := range fsops.Ancestors(path) {
		if r.movedFromWithheld[ancestor] {
			return secret.MovedFromWithheld
		}
	}
	return ""
}

func (r *redactor) classifyPatch(patch types.FilePatch) secret.Reason {
	if patch.IsDirectory() {
		return ""
	}
	return cmp.Or(r.classify(patch.Path, patch.Old, patch.New), r.classify(patch.OldPath))
}

// addWithheldFiles collects the values of every withheld file in scope: of its recorded versions, whoever
// changed it and whenever, and of its contents on disk. A prompt or a copy may hold any of them.
func (r *redactor) addWithheldFiles(ctx context.Context, j *journal.Journal, scope types.Scope) error {
	if r.showFiles {
		return nil
	}
	query := types.Query{Boundary: scope.Boundary, Dir: r.root}
	isElsewhere := func(path string) bool { return !fsops.Within(path, r.root) }
	if isElsewhere(scope.FirstRoot()) || slices.ContainsFunc(scope.Paths, isElsewhere) {
		query.Dir = ""
	}
	seen := map[fsops.Hash]bool{}
	isUnread := func(state fsops.State) bool {
		isNew := state.Kind == fsops.File && state.Content.Size <= secret.MaxFileSize && !seen[state.Content.Hash]
		seen[state.Content.Hash] = true
		return isNew
	}
	var moves []types.FileChange
	for change, err := range j.Changes(ctx, query) {
		if err != nil {
			return err
		}
		withheld := change.FilterFiles(func(file types.FileChange) bool {
			r.wasIgnored[file.Path] = r.wasIgnored[file.Path] || file.Ignored
			if file.From != "" {
				moves = append(moves, file)
			}
			return r.classify(file.Path) != "" && slices.Contains([]bool{isUnread(file.Before), isUnread(file.After)}, true)
		})
		if withheld == nil {
			continue
		}
		if err := r.addPatches(ctx, j.DiffOf(withheld)); err != nil {
			return err
		}
	}
	for _, move := range slices.Backward(moves) {
		if r.classify(move.From) != "" || move.After.Kind == fsops.Directory && r.classifier.IsIgnoredDirectory(move.From) {
			r.movedFromWithheld[move.Path] = true
		}
	}
	return r.addFilesOnDisk(ctx)
}

// maxIgnoredFiles is the size of the largest ignored directory that is read whole. A larger one
// holds mostly data, so only its files whose names suggest settings are read.
const maxIgnoredFiles = 100

// addFilesOnDisk reads the withheld files under root, except in the ignored directories of
// build tools, caches and IDEs. Those are full of the project's identifiers, which must stay readable.
func (r *redactor) addFilesOnDisk(ctx context.Context) error {
	byDirectory, outermost := map[string][]string{}, "" // the ignored directory that is being walked
	err := filepath.WalkDir(r.root, func(path string, entry fs.DirEntry, err error) error {
		if outermost != "" && !fsops.Within(path, outermost) {
			outermost = ""
		}
		switch {
		case err != nil && !errors.Is(err, fs.ErrPermission):
			return fsops.IgnoreNotFound(err)
		case err != nil || path == r.root:
		case !entry.IsDir() && r.classify(path) != "":
			byDirectory[cmp.Or(outermost, path)] = append(byDirectory[cmp.Or(outermost, path)], path)
		case entry.IsDir() && r.classifier.IsIgnoredDirectory(path) && !isToolDirectory(entry.Name()):
			outermost = cmp.Or(outermost, path)
		case entry.IsDir() && (r.classifier.IsIgnoredDirectory(path) || vcs.IsMetadataName(entry.Name())):
			return fs.SkipDir
		}
		return ctx.Err()
	})
	for _, paths := range byDirectory {
		for _, path := range paths {
			if len(paths) <= maxIgnoredFiles || secret.HasSettingsName(path) {
				r.addFileOnDisk(path)
			}
		}
	}
	return err
}

func isToolDirectory(name string) bool {
	return name == ".idea" || name == "site-packages" || strings.HasSuffix(name, "cache") ||
		vcs.IsMetadataName(name) || generated.IsInOutputDirectory(name+"/")
}

// addFileOnDisk collects the values of the file at path, if it is readable and withheld.
func (r *redactor) addFileOnDisk(path string) {
	if r.isRead[path] {
		return
	}
	r.isRead[path] = true
	content, err := fsops.ReadFile(fsops.Canonical(path), secret.MaxFileSize)
	if err == nil && r.classify(path, content) != "" {
		r.AddWithheldFile(fsops.Relative(path, r.root), content)
	}
}

// addPatches collects the secrets in the contents of diff.
func (r *redactor) addPatches(ctx context.Context, diff *journal.Diff) error {
	if r.showFiles {
		return nil
	}
	for patch, err := range diff.Patches(ctx) {
		if err != nil {
			return err
		}
		isWithheld := r.classifyPatch(patch) != ""
		for _, content := range [][]byte{patch.Old, patch.New} {
			if isWithheld {
				r.AddWithheldFile(fsops.Relative(patch.Path, r.root), content)
			} else {
				r.AddCode(content)
			}
		}
	}
	return nil
}

// addCommand collects the secrets in the command of change, and in the withheld files that it names.
func (r *redactor) addCommand(change *types.Change) {
	if r.AddProse(change.Command); r.writesSettings(change.Files) {
		r.AddWritingCommand(change.Command)
	}
	for word := range strings.FieldsFuncSeq(change.Command, func(c rune) bool { return strings.ContainsRune(" \t\n\"'=<>|&;()", c) }) {
		r.addFileOnDisk(fsops.MakeAbsolute(r.dir, fsops.ExpandHome(word)))
	}
}

func (r *redactor) writesSettings(files []types.FileChange) bool {
	return slices.ContainsFunc(files, func(file types.FileChange) bool {
		return file.After.Kind == fsops.File && r.classify(file.Path) != "" && secret.IsSettingsFile(fsops.Relative(file.Path, r.root))
	})
}

func (r *redactor) maskCommand(change *types.Change) string {
	if r.writesSettings(change.Files) {
		return r.MaskWritingCommand(change.Command)
	}
	return r.MaskProse(change.Command)
}
