// Package home defines the files in the user's home directory that get special treatment:
// credentials, which are never saved by a scan, and profiles, which are saved around every opaque command.
package home

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"undofs/fsops"
)

// credentialPaths are the files and directories in which well-known programs keep keys, passwords and tokens.
var credentialPaths = []string{
	".netrc", "_netrc", ".authinfo", ".authinfo.gpg", ".git-credentials", ".config/git/credentials",
	".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains",
	".aws", ".azure", ".config/gcloud", ".oci", ".kube", ".s3cfg", ".boto", ".config/rclone/rclone.conf",
	".docker/config.json", ".config/containers/auth.json", ".config/gh/hosts.yml", ".config/glab-cli/config.yml",
	".vault-token", ".terraformrc", ".terraform.d/credentials.tfrc.json", ".pgpass", ".my.cnf", ".mylogin.cnf",
	".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".local/share/opencode/auth.json",
}

// profilePaths are the startup files of the common shells, and git's configuration.
var profilePaths = []string{
	".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".gitconfig",
	"Documents/PowerShell/Microsoft.PowerShell_profile.ps1", "Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1",
}

// configProfilePaths are like profilePaths, but relative to the configuration directory.
var configProfilePaths = []string{"fish/config.fish", "git/config", "git/ignore", "powershell/Microsoft.PowerShell_profile.ps1"}

// Dir returns the canonical home directory, or "" if there is none.
func Dir() string {
	dir, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return fsops.Canonical(filepath.Clean(dir))
}

// IsSettingsName reports whether programs keep their own files under this name in the home directory.
func IsSettingsName(name string) bool {
	return strings.HasPrefix(name, ".") ||
		runtime.GOOS == "darwin" && name == "Library" || runtime.GOOS == "windows" && name == "AppData"
}

// Credentials are the canonical paths of the user's credential files and directories.
type Credentials []string

// FindCredentials returns the credentials that exist in the home directory.
// For a symlink, such as one into a dotfiles repository, it returns the target.
func FindCredentials() (credentials Credentials) {
	for _, path := range joinAll(Dir(), credentialPaths) {
		if _, err := os.Stat(path); err == nil {
			credentials = append(credentials, fsops.Canonical(path))
		}
	}
	return credentials
}

// Contains reports whether the canonical path is one of the credentials or lies in one.
func (c Credentials) Contains(path string) bool { return fsops.FindContaining(c, path) != "" }

// ListProfiles returns the paths of the user's shell profiles and git configuration, whether or not they exist.
func ListProfiles() []string {
	dir := Dir()
	if dir == "" {
		return nil
	}
	// These programs use ~/.config on every system, also on macOS.
	configDir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(configDir) {
		configDir = filepath.Join(dir, ".config")
	}
	return slices.Concat(joinAll(dir, profilePaths), joinAll(configDir, configProfilePaths))
}

func joinAll(dir string, relativePaths []string) (paths []string) {
	if dir == "" {
		return nil
	}
	for _, relative := range relativePaths {
		paths = append(paths, filepath.Join(dir, relative))
	}
	return paths
}
