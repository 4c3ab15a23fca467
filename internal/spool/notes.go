package spool

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	cursorPrefix  = "cursor-"
	textPrefix    = "text-"
	warningPrefix = "warning-"
	resultName    = "result"
	// resultTTL is how long [Spool.RunOnce] reuses a result.
	resultTTL = 10 * time.Second
)

func (s Spool) getSessionPath(session, name string) string {
	return s.getPath("sessions", hashName(session), name)
}

// PutText queues text for the model of session, replacing an untaken text with the same key. An empty text only removes that one.
func (s Spool) PutText(session, key, text string) error {
	path := s.getSessionPath(session, textPrefix+hashName(key))
	if text == "" {
		return os.RemoveAll(path)
	}
	return s.write(path, []byte(text))
}

// TakeTexts removes and returns the texts of session, oldest first.
func (s Spool) TakeTexts(session string) []string { return s.take(session, textPrefix) }

// TakeWarnings removes and returns the warnings of the deferred events of session, oldest first.
func (s Spool) TakeWarnings(session string) []string { return s.take(session, warningPrefix) }

func (s Spool) take(session, prefix string) (texts []string) {
	paths := listPaths(s.getSessionPath(session, ""), prefix)
	slices.SortStableFunc(paths, func(a, b string) int { return getModTime(a).Compare(getModTime(b)) })
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil && os.Remove(path) == nil {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// Erase removes every stored result, since it may be a diff, and the queued texts for which matches is true.
func (s Spool) Erase(matches func(text string) bool) (err error) {
	for _, dir := range listPaths(s.getPath("sessions"), "") {
		for _, path := range listPaths(dir, "") {
			if text, _ := os.ReadFile(path); filepath.Base(path) == resultName || len(text) > 0 && matches(string(text)) {
				err = errors.Join(err, os.RemoveAll(path))
			}
		}
	}
	return err
}

// AddRevert queues a change ID for every subscribed session, and drops what has expired.
func (s Spool) AddRevert(id uint64, now time.Time) error {
	s.Expire(now)
	return s.write(s.getPath("reverts", strconv.FormatUint(id, 10)), nil)
}

// listIDs returns the numbers that follow prefix in the names in dir, in ascending order.
func listIDs(dir, prefix string) (ids []uint64) {
	for _, path := range listPaths(dir, prefix) {
		if id, err := strconv.ParseUint(filepath.Base(path)[len(prefix):], 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// getCursorPath returns the cursor of a session that has taken the given reverts.
func (s Spool) getCursorPath(session string, taken []uint64) string {
	return s.getSessionPath(session, cursorPrefix+strconv.FormatUint(slices.Max(append(taken, 0)), 10))
}

// Subscribe makes [Spool.TakeReverts] return the reverts from now on for session. It does nothing if session is subscribed.
func (s Spool) Subscribe(session string) {
	if len(listPaths(s.getSessionPath(session, ""), cursorPrefix)) == 0 {
		_ = s.write(s.getCursorPath(session, listIDs(s.getPath("reverts"), "")), nil) // the next call tries again
	}
}

// TakeReverts returns the change IDs that session has not taken since it subscribed, in ascending order.
func (s Spool) TakeReverts(session string, now time.Time) []uint64 {
	dir := s.getSessionPath(session, "")
	removeOlder([]string{filepath.Join(dir, resultName)}, now.Add(-resultTTL))
	_ = os.Chtimes(dir, now, now) // keeps an active session from expiring
	cursors := listIDs(dir, cursorPrefix)
	isTaken := func(id uint64) bool { return cursors == nil || id <= slices.Max(cursors) }
	reverts := slices.DeleteFunc(listIDs(s.getPath("reverts"), ""), isTaken)
	if len(reverts) == 0 || os.Rename(s.getCursorPath(session, cursors), s.getCursorPath(session, reverts)) != nil {
		return nil
	}
	return reverts
}

// RunOnce returns the result of run or, if the last call for session had the same key and ended within resultTTL, its result.
// It waits for a call in another process. If the spool cannot be written, every call runs.
func (s Spool) RunOnce(session, key string, run func() string) string {
	path := s.getSessionPath(session, resultName)
	lock := flock.New(path + lockSuffix)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || lock.Lock() != nil {
		return run()
	}
	defer lock.Close()
	stored, _ := os.ReadFile(path)
	result, isSameKey := strings.CutPrefix(string(stored), hashName(key))
	if !isSameKey || time.Since(getModTime(path)) > resultTTL {
		result = run()
		_ = s.write(path, []byte(hashName(key)+result))
	}
	return result
}
