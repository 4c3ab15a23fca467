package action

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"undofs/fsops"
	"undofs/internal/parallel"
)

// TempNames generates and recognizes the temporary names of one commit.
type TempNames struct{ Token string }

// Name returns the temporary name of the action with the given number.
func (s TempNames) Name(number int) string {
	return ".undofs-" + s.Token + "-" + strconv.Itoa(number) + "~"
}

// Owns reports whether name is a temporary name of this commit, or a partly written file for one.
func (s TempNames) Owns(name string) bool {
	return strings.HasPrefix(strings.TrimLeft(name, "."), "undofs-"+s.Token+"-")
}

// IsUnfinished reports whether name is a partly written file for a temporary name.
func (s TempNames) IsUnfinished(name string) bool {
	return strings.HasPrefix(name, "..") && s.Owns(name)
}

// containsOnlyTempFiles reports whether the directory name has nothing in it but temporary files.
func (s TempNames) containsOnlyTempFiles(dir *fsops.Dir, name string) (bool, error) {
	directory, err := dir.OpenDir(name)
	if err != nil {
		return false, err
	}
	defer directory.Close()
	entries, err := directory.List()
	return !slices.ContainsFunc(entries, func(entry fsops.Entry) bool { return !s.Owns(entry.Name) }), err
}

// Discard removes a temporary file, with the temporary files inside it.
func (s TempNames) Discard(dir *fsops.Dir, name string) error {
	info, err := dir.Stat(name)
	if err != nil || info.Kind == fsops.Absent {
		return err
	}
	if info.Kind == fsops.Directory {
		directory, err := dir.OpenDir(name)
		if err != nil {
			return err
		}
		defer directory.Close()
		if err := s.DiscardMatching(directory, s.Owns); err != nil {
			return err
		}
	}
	err = dir.Remove(name, info.Kind)
	if errors.Is(err, fs.ErrExist) {
		return nil // a directory that is still not empty holds another program's file, and stays
	}
	return fsops.IgnoreNotFound(err)
}

// DiscardMatching discards the entries of dir for which matches is true.
func (s TempNames) DiscardMatching(dir *fsops.Dir, matches func(name string) bool) error {
	entries, err := dir.List()
	if err != nil {
		return fsops.IgnoreNotFound(err)
	}
	entries = slices.DeleteFunc(entries, func(entry fsops.Entry) bool { return !matches(entry.Name) })
	workers := 1 + min(len(entries)/8, parallel.Disk)
	return parallel.Each(len(entries), workers, func(i int) error { return s.Discard(dir, entries[i].Name) })
}
