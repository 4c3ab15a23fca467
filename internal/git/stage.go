package git

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// The functions in this file convert between blobs and work tree files as `git add` and
// `git checkout` do, so they run the filters that the user has configured.

// ReadStagedFiles returns the index entries of the relative paths as git would check them out.
// The content of a symlink is its target.
func (r *Repo) ReadStagedFiles(ctx context.Context, paths []string) (map[string][]byte, error) {
	dir, err := os.MkdirTemp("", "undofs-stage-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	prefix := "--prefix=" + filepath.ToSlash(dir) + "/"
	if _, err := r.run(ctx, strings.Join(paths, "\x00"), "-c", "core.symlinks=false", "checkout-index", "-z", "--stdin", prefix); err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(paths))
	for _, path := range paths {
		if files[path], err = os.ReadFile(filepath.Join(dir, path)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// File is the content that the index entry of a relative path is to have, in its work tree form.
type File struct {
	Path    string
	Mode    Mode
	Content []byte
	// Replaces is the blob that the content is derived from, or "".
	Replaces string
}

// WriteFiles adds files to the object database, and returns their index entries by path.
func (r *Repo) WriteFiles(ctx context.Context, files []File) (map[string]Version, error) {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	isFiltered, err := r.ListFiltered(ctx, paths)
	if err != nil {
		return nil, err
	}
	blobs := r.NewBlobReader(ctx)
	defer blobs.Close()

	entries := map[string]Version{}
	var verbatim []File
	var contents [][]byte
	for _, file := range files {
		needsConversion := isFiltered[file.Path] || bytes.Contains(file.Content, crlf)
		if needsConversion && !isFiltered[file.Path] && file.Replaces != "" {
			// git leaves the line endings of a file that is committed with CRLF.
			replaced, err := blobs.ReadAll(file.Replaces, math.MaxInt32)
			if err != nil {
				return nil, err
			}
			needsConversion = !bytes.Contains(replaced, crlf)
		}
		if !needsConversion || file.Mode == Symlink {
			verbatim = append(verbatim, file)
			contents = append(contents, file.Content)
			continue
		}
		id, err := r.run(ctx, string(file.Content), "hash-object", "-w", "--stdin", "--path", file.Path)
		if err != nil {
			return nil, err
		}
		entries[file.Path] = Version{Mode: file.Mode, Blob: strings.TrimSpace(id)}
	}
	ids, err := r.WriteBlobs(ctx, contents...)
	for i, id := range ids {
		entries[verbatim[i].Path] = Version{Mode: verbatim[i].Mode, Blob: id}
	}
	return entries, err
}

var crlf = []byte("\r\n")
