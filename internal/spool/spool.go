// Package spool has the small files through which hooks, servers and commands communicate without the journal's lock.
// They are in the directory "agents" of the state directory:
//
//	CLIENT.CHANNEL               its time is the client's last activity
//	aliases/HASH                 what an ID that a client has assigned stands for
//	calls/SESSION-HASH           a call that a hook has announced to a server
//	deferred/TIME-PID            an event that a hook is still recording after its reply
//	reverts/ID                   an undo, redo or restore, by its change ID
//	sessions/HASH/cursor-ID      the newest revert that the session has taken
//	sessions/HASH/text-HASH      a note for the session's model
//	sessions/HASH/warning-TIME   a warning from one of its deferred events
//	sessions/HASH/result         the output of its last prompt command
//
// A file appears by a rename, and is claimed by its removal or renaming, so two processes never take the same one.
// Nothing is synced, and the history does not depend on any of it.
package spool

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// maxAge is how long a file, or the directory of an inactive session, is kept.
const maxAge = 30 * 24 * time.Hour

// Spool is the spool of one journal.
type Spool struct{ stateDir string }

// New returns the spool of the journal in stateDir.
func New(stateDir string) Spool { return Spool{stateDir} }

func (s Spool) getPath(names ...string) string {
	return filepath.Join(s.stateDir, "agents", filepath.Join(names...))
}

func hashName(name string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(name))) }

// write creates or replaces the file at path. It fails if the state directory does not exist.
func (s Spool) write(path string, data []byte) error {
	if _, err := os.Stat(s.stateDir); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text())
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func (s Spool) writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.write(path, data)
}

// readJSON decodes the file at path, and reports whether it could.
func readJSON(path string, into any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, into) == nil
}

// listPaths returns the entries of dir whose names start with prefix, in order. A missing dir has none.
func listPaths(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && entry.Name()[0] != '.' {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// getModTime returns the zero time for a missing file.
func getModTime(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// removeOlder removes those of paths that were modified before cutoff. A later call retries a failure.
func removeOlder(paths []string, cutoff time.Time) {
	for _, path := range paths {
		if getModTime(path).Before(cutoff) {
			_ = os.RemoveAll(path)
		}
	}
}

// Expire removes what is older than maxAge, except the times of activity.
func (s Spool) Expire(now time.Time) {
	for _, dir := range listPaths(s.getPath(), "") {
		removeOlder(listPaths(dir, ""), now.Add(-maxAge))
	}
}

// SetAlias records that alias stands for value.
func (s Spool) SetAlias(alias string, value any) error {
	return s.writeJSON(s.getPath("aliases", hashName(alias)), value)
}

// ResolveAlias decodes the value of alias, and reports whether it has one.
func (s Spool) ResolveAlias(alias string, into any) bool {
	return readJSON(s.getPath("aliases", hashName(alias)), into)
}

// Channel is an interface through which a client uses undofs.
type Channel string

// The values of Channel.
const (
	Hooks  Channel = "hooks"
	Server Channel = "server"
)

// RecordActivity records that client has just used channel. Errors are ignored: they only make the client appear inactive.
func (s Spool) RecordActivity(client string, channel Channel) {
	if path := s.getPath(client + "." + string(channel)); os.Chtimes(path, time.Time{}, time.Now()) != nil {
		_ = s.write(path, nil)
	}
}

// GetLastActivity returns when client last used channel, or the zero time.
func (s Spool) GetLastActivity(client string, channel Channel) time.Time {
	return getModTime(s.getPath(client + "." + string(channel)))
}
