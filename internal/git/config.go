package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // only for the size of git's ids
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/gcfg/v2"

	"undofs/fsops"
)

// config is the subset of git's configuration that this package uses.
type config struct {
	excludesFile string
	// userExcludesFile is core.excludesFile without the repository's own configuration.
	userExcludesFile string
	ignoreCase       bool
	ignoreFileMode   bool
	idSize           int // bytes in an object ID
}

// set applies one setting. isUsers means that it is not from the repository's own files.
func (c *config) set(key, value string, isBare, isUsers bool) {
	switch strings.ToLower(key) {
	case "core.excludesfile":
		c.excludesFile = fsops.ExpandHome(value)
		if isUsers {
			c.userExcludesFile = c.excludesFile
		}
	case "core.ignorecase":
		c.ignoreCase = isBare || isTrue(value)
	case "core.filemode":
		c.ignoreFileMode = !isBare && !isTrue(value)
	case "extensions.objectformat":
		if value == "sha256" {
			c.idSize = sha256.Size
		}
	}
}

func isTrue(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// config parses the configuration files, or asks git if they include others. Changes to those are not detected.
func (r *Repo) config() config {
	users := listUserConfigFiles()
	paths := slices.Concat(users, []string{r.commonPath("config"), r.gitPath("config.worktree")})
	return getCached("", paths, func() config {
		c := config{excludesFile: xdgConfigPath("ignore"), userExcludesFile: xdgConfigPath("ignore"), idSize: sha1.Size}
		needsGit := false
		for i, path := range paths {
			file := bytes.NewReader(readFollowingSymlinks(path, maxTextFile))
			err := gcfg.ReadWithCallback(file, func(section, subsection, key, value string, isBare bool) error {
				needsGit = needsGit || strings.HasPrefix(strings.ToLower(section), "include")
				c.set(filepath.Join(section, subsection)+"."+key, value, isBare, i < len(users))
				return nil
			})
			needsGit = needsGit || err != nil
		}
		if needsGit {
			output, _ := r.run(context.Background(), "", "config", "-z", "--list", "--show-scope")
			for record := range slices.Chunk(splitFields(output), 2) {
				key, value, hasValue := strings.Cut(record[len(record)-1], "\n")
				c.set(key, value, !hasValue, record[0] == "system" || record[0] == "global")
			}
		}
		return c
	})
}

// IgnoresFileMode reports whether core.fileMode is false, so that git disregards the work tree's executable bits.
func (r *Repo) IgnoresFileMode() bool { return r.config().ignoreFileMode }

// listUserConfigFiles returns the files that apply to every repository, in increasing precedence.
func listUserConfigFiles() (paths []string) {
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		paths = append(paths, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		return append(paths, global)
	}
	return append(paths, xdgConfigPath("config"), filepath.Join(homeDir(), ".gitconfig"))
}

// xdgConfigPath follows git, which looks in ~/.config on every system.
func xdgConfigPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(homeDir(), ".config")), "git", name)
}

func homeDir() string { return cmp.Or(os.Getenv("HOME"), fsops.ExpandHome("~")) }
