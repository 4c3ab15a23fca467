package capture

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"undofs/fsops"
	"undofs/internal/vcs"
	"undofs/journal/internal/snapshot"
	"undofs/journal/internal/store"
	"undofs/journal/types"
)

// Format 1 stored one snapshot for each tree and each open call, as a flat list of directories with their items.
type (
	format1Directory struct {
		_       struct{} `cbor:",toarray"`
		Path    string
		Stamp   [16]byte
		Items   fsops.Content
		Skipped bool
		Names   any
	}
	format1Item struct {
		_       struct{} `cbor:",toarray"`
		Name    string
		State   fsops.State
		Stamp   [4]any // size, modification time, change time and inode
		Racy    bool
		Missed  string
		Skipped bool
	}
)

// ConvertFormat1 converts the snapshots of format 1 to current snapshots and open calls.
// Each is converted in one transaction, so a crash loses none.
func ConvertFormat1(tx *store.Tx) error {
	snapshots, err := store.LegacySnapshots.Values(tx)
	if err != nil || tx.ReadOnly() {
		return err
	}
	slices.SortFunc(snapshots, func(a, b store.LegacySnapshot) int { return cmp.Compare(a.Time, b.Time) })
	for _, stored := range snapshots {
		if err := cmp.Or(convertSnapshot(tx, stored), store.LegacySnapshots.Delete(tx, stored.Key)); err != nil {
			return err
		}
		if err := tx.CommitUpgrade(); err != nil {
			return err
		}
	}
	return nil
}

// converter converts one snapshot, and keeps its first error.
type converter struct {
	tx     *store.Tx
	reader *snapshot.Reader
	items  map[string]fsops.Content // by directory path
	err    error
}

func convertSnapshot(tx *store.Tx, stored store.LegacySnapshot) error {
	if stored.Root == "" {
		return nil // it only recorded which of two calls began first
	}
	directories, err := snapshot.ReadList[format1Directory](tx.View, stored.Tree)
	c := &converter{tx: tx, reader: snapshot.NewReader(context.Background(), tx.View), items: map[string]fsops.Content{}, err: err}
	for _, directory := range directories {
		c.items[directory.Path] = directory.Items
	}
	root, item := c.convertRoot(stored.Root)
	converted := &snapshot.Snapshot{Root: root.Path, After: stored.After, Time: stored.Time, Item: item}
	name, isCall := strings.CutPrefix(stored.Key, "call ")
	if err := cmp.Or(c.err, c.reader.Err(), snapshot.Add(tx, converted)); err != nil || !isCall {
		return err
	}
	call := Call{Name: name, Roots: []snapshot.Root{root}, StartTime: stored.Time, Clock: stored.Time}
	call.Session, call.Client, call.Tool = name, "cli", "run"
	if session, _, isHooked := strings.Cut(name, " "); isHooked {
		call.Session, call.Client, call.Tool = session, "claude-code", "Bash"
	}
	if root.Kind == snapshot.NamedFile {
		call.Tool = "Write"
	}
	return call.save(tx)
}

// convertRoot converts a whole snapshot. The snapshot of one file lists the file and its existing ancestors.
func (c *converter) convertRoot(path string) (snapshot.Root, snapshot.Item) {
	if _, isTree := c.items[path]; isTree {
		state := fsops.State{Kind: fsops.Directory, Meta: fsops.NewMeta(fsops.Directory)}
		return snapshot.Root{Path: path}, c.convertItem(path, format1Item{State: state})
	}
	root := snapshot.Root{Path: path, Kind: snapshot.NamedFile}
	if items := c.convertDirectory(fsops.Parent(path)); len(items) > 0 {
		return root, items[0].Item
	}
	for dir := range fsops.Ancestors(fsops.Parent(path)) {
		if _, exists := c.items[fsops.Parent(dir)]; exists || dir == fsops.Parent(dir) {
			break
		}
		root.Path = dir
	}
	return root, snapshot.Item{}
}

func (c *converter) convertDirectory(dir string) (edits []snapshot.Edit) {
	items, err := snapshot.ReadList[format1Item](c.tx.View, c.items[dir])
	c.err = cmp.Or(c.err, err)
	for _, old := range items {
		edits = append(edits, snapshot.Edit{Item: c.convertItem(fsops.Join(dir, old.Name), old)})
	}
	return edits
}

func (c *converter) convertItem(path string, old format1Item) snapshot.Item {
	inode, _ := old.Stamp[3].(uint64)
	item := snapshot.Item{Name: old.Name, State: old.State, Identity: snapshot.Identity{Inode: inode}}
	_, wasRead := c.items[path]
	switch {
	case old.State.Kind == fsops.Special:
		item.Unsaved = types.SpecialFile
	case old.Skipped || old.Missed != "" || item.IsDirectory() && !wasRead:
		item.Unsaved = types.NotScanned
	case item.IsDirectory():
		edits := c.convertDirectory(path)
		// Format 1 skipped a gitfile, so its absence from the list means nothing.
		index, isListed := sort.Find(len(edits), func(i int) int { return strings.Compare(vcs.GitName, edits[i].Name) })
		info, _, _ := fsops.Lstat(fsops.Join(path, vcs.GitName))
		if !isListed && info.Kind != fsops.Absent && info.Kind != fsops.Directory {
			edits = slices.Insert(edits, index, snapshot.Edit{Name: vcs.GitName, Unsaved: types.NotScanned})
		}
		item.Tree = c.reader.UpdateTree(fsops.Content{}, edits, c.tx.Put)
	}
	return item
}
