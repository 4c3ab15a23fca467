package roots

import (
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"undofs/fsops"
)

// FormatURI returns the file URI of an absolute path.
func FormatURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// ParseURI returns the path that a file URI names. It also takes a plain path, which some clients give.
func ParseURI(uri string) (string, error) {
	path, err := decodeURI(uri, runtime.GOOS == "windows")
	return filepath.FromSlash(path), err
}

// parseRootURI is [ParseURI] for a Root, whose % may be part of a name even where it looks like an escape.
func parseRootURI(uri string) (string, error) {
	path, err := ParseURI(uri)
	literal, _ := ParseURI(strings.ReplaceAll(uri, "%", "%25")) // "" does not exist
	// A client that escapes anything escapes spaces.
	if err == nil && path != uri && (strings.Contains(literal, " ") || !fsops.Exists(path)) && fsops.Exists(literal) {
		return literal, nil
	}
	return path, err
}

// decodeURI returns a URI's path, with slashes.
// Many clients only put file:// before a path, so # and ? are parts of a name, and net/url would drop them.
func decodeURI(uri string, windows bool) (string, error) {
	scheme, rest, found := strings.Cut(uri, ":")
	if !found || !strings.EqualFold(scheme, "file") {
		return uri, nil
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	if windows {
		rest = strings.ReplaceAll(rest, `\`, "/")
	}
	if afterSlashes, hasHost := strings.CutPrefix(rest, "//"); hasHost {
		host, path, _ := strings.Cut(afterSlashes, "/")
		switch {
		case host == "" || strings.EqualFold(host, "localhost"):
			rest = "/" + path
		case !windows:
			return "", fmt.Errorf("Invalid file URI %s: it has a remote host, %s", uri, host)
		case startsWithDrive(afterSlashes):
			rest = afterSlashes
		default:
			return rest, nil // a share
		}
	}
	if drive := strings.TrimPrefix(rest, "/"); windows && startsWithDrive(drive) {
		return drive[:2] + "/" + strings.TrimPrefix(drive[2:], "/"), nil
	}
	if !strings.HasPrefix(rest, "/") || windows && !strings.HasPrefix(rest, "//") {
		return "", fmt.Errorf("Invalid file URI %s: its path is not absolute", uri)
	}
	return rest, nil
}

func startsWithDrive(path string) bool {
	first, _, _ := strings.Cut(strings.ToLower(path), "/")
	return len(first) == 2 && 'a' <= first[0] && first[0] <= 'z' && first[1] == ':'
}
