package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/adrg/xdg"

	"undofs/fsops"
)

func (e *env) resolveStateDir() string {
	if dir := cmp.Or(e.stateDir, os.Getenv("UNDOFS_STATE_DIR")); dir != "" {
		return fsops.ExpandHome(dir)
	}
	standardDir := filepath.Join(xdg.StateHome, "undofs")
	if !isRedirected("XDG_STATE_HOME") {
		return standardDir
	}
	// The first release kept the journal in standardDir, or in Claude Desktop's private view of it.
	privateDir := filepath.Join(xdg.StateHome, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Local", "undofs")
	return migrateJournalDir(filepath.Join(xdg.Home, ".local", "state", "undofs"), standardDir, privateDir)
}

// getDataDir returns the directory for the installed copy of the program.
func getDataDir() string {
	if isRedirected("XDG_DATA_HOME") {
		return filepath.Join(xdg.Home, ".local", "share", "undofs")
	}
	return filepath.Join(xdg.DataHome, "undofs")
}

// isRedirected reports whether the directory for an XDG variable is %LOCALAPPDATA%. Windows redirects
// the writes of a packaged program such as Claude Desktop there to a private copy, which a terminal does not see.
func isRedirected(variable string) bool {
	return runtime.GOOS == "windows" && os.Getenv(variable) == ""
}

// migrateJournalDir returns the state directory to use. If dir does not exist, it renames the first
// of formerDirs that has a journal to dir. If that fails, it returns the former directory.
func migrateJournalDir(dir string, formerDirs ...string) string {
	index := slices.IndexFunc(formerDirs, func(former string) bool { return fsops.Exists(filepath.Join(former, "journal.db")) })
	if index < 0 || fsops.Exists(dir) {
		return dir
	}
	// Windows renames no directory while a file in it is open, so no process is in the middle of a change.
	former := formerDirs[index]
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), os.Rename(former, dir)); err == nil {
		// A running server then fails instead of starting a second history.
		_ = os.WriteFile(former, []byte("The journal of undofs has moved to "+dir+"\n"), 0o600)
	} else if !fsops.Exists(dir) { // otherwise another process has moved it
		return former
	}
	return dir
}
