package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/journal/types"
)

// maxShownBytes is the size of the largest version that a timeline shows.
const maxShownBytes = 32 << 20

// content is one version of a path. Its State has only the kind and the hash or target.
type content struct {
	fsops.State
	data []byte // the target of a symlink
}

func newContent(kind fsops.Kind, data []byte) content {
	c := content{fsops.State{Kind: kind}, data}
	if kind == fsops.File {
		c.Content = fsops.ContentOf(data)
	} else {
		c.Target = string(data)
	}
	return c
}

// readVersion returns the content of path at an encoded revision.
func (s *Server) readVersion(ctx context.Context, path, encodedRevision string) (content, error) {
	if encodedRevision == diskRevision {
		return s.readFromDisk(path)
	}
	revision, err := parseRevision(encodedRevision)
	if err != nil {
		return content{}, err
	}
	state, err := s.Journal.StateAt(ctx, path, revision)
	if notFile, ok := errors.AsType[*types.NotFileError](err); ok {
		return newContent(notFile.Kind, nil), nil
	} else if err != nil {
		return content{}, err
	}
	data, err := io.ReadAll(io.LimitReader(state, maxShownBytes+1))
	if len(data) > maxShownBytes {
		return content{}, fmt.Errorf("this version is larger than %s; `undofs cat` prints it", message.FormatBytes(maxShownBytes))
	}
	return newContent(state.Kind, data), err
}

func (s *Server) readFromDisk(path string) (content, error) {
	path, err := s.resolveInScope(path)
	if err != nil {
		return content{}, fsops.IgnoreNotFound(err)
	}
	kind, target, err := fsops.Live{}.Lookup(path)
	if err != nil || kind != fsops.File {
		return newContent(kind, []byte(target)), fsops.IgnoreNotFound(err)
	}
	data, err := fsops.ReadFile(path, maxShownBytes)
	return newContent(kind, data), err
}

// getFingerprint returns a value that changes when the file is written, whether or not the journal records it.
func getFingerprint(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return "absent"
	}
	return computeDigest(info.Mode(), info.Size(), info.ModTime().UnixNano())
}
