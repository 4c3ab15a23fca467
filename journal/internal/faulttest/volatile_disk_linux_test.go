package faulttest

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"undofs/internal/testing/treetest"
)

// volatileDisk observes a fixture's calls, and computes what a power cut after any of them could leave.
//
// It guarantees only what a sync does. Until a file is synced, each written sector and its new size
// may be kept or lost. Until a directory is synced, so may each call that changed a name in it,
// independently of other calls. A call is atomic, and is kept only with the earlier ones on the
// same names. bbolt's commits are assumed to be atomic.
type volatileDisk struct {
	fixture *fixture
	root    inode
	nodes   map[inode]*node
	calls   []call // so far; a time is a number of calls
	writes  []diskWrite
	syncs   []diskSync
}

type inode uint64

// node is a file, directory or symlink. It has the bytes or names that were last seen in it.
type node struct {
	mode  fs.FileMode
	data  []byte // a file's, or a symlink's target
	names map[string]inode
}

// directoryEntry is one name in one directory.
type directoryEntry struct {
	directory inode
	name      string
}

// diskWrite is what one call did to one file's bytes, or to names. Those at time 0 are the durable start.
type diskWrite struct {
	time     int
	file     inode
	old, new []byte
	atomic   bool
	names    map[directoryEntry]inode // 0 for a removed name
}

type diskSync struct {
	time   int
	synced inode
}

const sector = 512

// newVolatileDisk treats the current state of the disk as durable, and observes every later process.
func (f *fixture) newVolatileDisk() *volatileDisk {
	if filepath.Dir(f.root) != "/dev/shm" {
		f.t.Skip("needs /dev/shm, where no inode's number is used twice")
	}
	d := &volatileDisk{fixture: f, nodes: map[inode]*node{}}
	d.scan()
	f.observe = d.observe
	return d
}

func (d *volatileDisk) now() int { return len(d.calls) }

func (d *volatileDisk) observe(c call) error {
	d.calls = append(d.calls, c)
	d.scan() // to find changes made without an intercepted call
	err := c.execute()
	renamed := d.scan()
	isDatabase := filepath.Base(c.path) == "journal.db"
	switch {
	case renamed != 0 && (c.op == "sync" || c.op == "replace" && isDatabase): // a staged file is renamed only once it is synced
		d.syncs = append(d.syncs, diskSync{d.now(), renamed})
	case err != nil:
	case c.op == "sync", isDatabase && c.op == "record in the journal":
		d.syncs = append(d.syncs, diskSync{d.now(), d.getInode(c.path)})
	}
	return err
}

func (d *volatileDisk) getInode(path string) inode {
	info, err := os.Lstat(path)
	treetest.Must(d.fixture, err)
	return inode(info.Sys().(*syscall.Stat_t).Ino)
}

// scan records the changes since its last call, and returns a node that has gained a name.
func (d *volatileDisk) scan() (named inode) {
	names := map[directoryEntry]inode{}
	d.root = d.scanPath(d.fixture.root, names)
	if len(names) == 0 {
		return 0
	}
	d.writes = append(d.writes, diskWrite{time: d.now(), names: names})
	return slices.Max(slices.Collect(maps.Values(names)))
}

func (d *volatileDisk) scanPath(path string, changed map[directoryEntry]inode) inode {
	info, err := os.Lstat(path)
	treetest.Must(d.fixture, err)
	id := inode(info.Sys().(*syscall.Stat_t).Ino)
	if d.nodes[id] == nil {
		d.nodes[id] = &node{}
	}
	n := d.nodes[id]
	n.mode = info.Mode()
	switch {
	case info.IsDir():
		d.scanDirectory(path, id, changed)
	case info.Mode().IsRegular():
		data, err := os.ReadFile(path)
		treetest.Must(d.fixture, err)
		if !bytes.Equal(data, n.data) {
			d.writes = append(d.writes, diskWrite{time: d.now(), file: id, old: n.data, new: data, atomic: info.Name() == "journal.db"})
			n.data = data
		}
	default:
		target, err := os.Readlink(path)
		treetest.Must(d.fixture, err)
		n.data = []byte(target)
	}
	return id
}

func (d *volatileDisk) scanDirectory(path string, id inode, changed map[directoryEntry]inode) {
	entries, err := os.ReadDir(path)
	treetest.Must(d.fixture, err)
	before, now := d.nodes[id].names, map[string]inode{}
	for _, entry := range entries {
		now[entry.Name()] = d.scanPath(filepath.Join(path, entry.Name()), changed)
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now)) {
		if before[name] != now[name] {
			changed[directoryEntry{id, name}] = now[name]
		}
	}
	d.nodes[id].names = now
}

// powerCut gives the time of a power cut, and which unsynced writes survive it.
type powerCut struct {
	time        int
	skippedSync int // the time of a sync that is taken to have done nothing, or 0
	// keeps reports whether an unsynced write, given by its index, survives. Its parts are the sectors of a file, and -1 for its size.
	keeps func(write, part int) bool
}

// listUnsyncedWrites returns the indexes of the writes that a power cut may lose.
func (d *volatileDisk) listUnsyncedWrites(c powerCut) (indexes []int) {
	for i, write := range d.writes {
		isSynced := func(id inode) bool {
			return slices.ContainsFunc(d.syncs, func(s diskSync) bool {
				return s.synced == id && write.time <= s.time && s.time <= c.time && s.time != c.skippedSync
			})
		}
		durable := write.file == 0 || isSynced(write.file)
		for at := range write.names {
			durable = durable && isSynced(at.directory)
		}
		if write.time > 0 && write.time <= c.time && !durable {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// survivingFile is a file, directory or symlink that exists after a power cut.
type survivingFile struct {
	path string
	mode fs.FileMode
	data []byte
}

// listSurvivingFiles returns the files that exist after a power cut, with each directory before its children.
func (d *volatileDisk) listSurvivingFiles(c powerCut) (remaining []survivingFile) {
	unsynced := d.listUnsyncedWrites(c)
	keeps := func(write, part int) bool { return !slices.Contains(unsynced, write) || c.keeps(write, part) }
	names, files := d.findSurvivingNames(c.time, keeps), d.findSurvivingContents(c.time, keeps)
	var list func(path string, directory inode)
	list = func(path string, directory inode) {
		for _, name := range slices.Sorted(maps.Keys(names[directory])) {
			id := names[directory][name]
			if id == 0 {
				continue
			}
			found := survivingFile{filepath.Join(path, name), d.nodes[id].mode, d.nodes[id].data}
			if found.mode.IsRegular() {
				found.data = files[id]
			}
			remaining = append(remaining, found)
			list(found.path, id)
		}
	}
	list(d.fixture.root, d.root)
	return remaining
}

// findSurvivingNames goes from the last write to the first, so the first that it keeps for a name decides.
func (d *volatileDisk) findSurvivingNames(time int, keeps func(write, part int) bool) map[inode]map[string]inode {
	names := map[inode]map[string]inode{}
	isDecided := func(at directoryEntry) bool {
		_, decided := names[at.directory][at.name]
		return decided
	}
	for i, write := range slices.Backward(d.writes) {
		entries := slices.Collect(maps.Keys(write.names))
		if write.time > time || !keeps(i, 0) && !slices.ContainsFunc(entries, isDecided) {
			continue
		}
		for _, at := range slices.DeleteFunc(entries, isDecided) {
			if names[at.directory] == nil {
				names[at.directory] = map[string]inode{}
			}
			names[at.directory][at.name] = write.names[at]
		}
	}
	return names
}

func (d *volatileDisk) findSurvivingContents(time int, keeps func(write, part int) bool) map[inode][]byte {
	sectors, sizes := map[inode]map[int][]byte{}, map[inode]int{}
	for i, write := range d.writes {
		if write.file == 0 || write.time > time {
			continue
		}
		keepsPart := func(part int) bool { return write.atomic && keeps(i, 0) || !write.atomic && keeps(i, part) }
		if keepsPart(-1) {
			sizes[write.file] = len(write.new)
		}
		if sectors[write.file] == nil {
			sectors[write.file] = map[int][]byte{}
		}
		for n := 0; n*sector < len(write.new); n++ {
			data := getSector(write.new, n)
			isWritten := write.atomic || !bytes.HasPrefix(getSector(write.old, n), data)
			if isWritten && keepsPart(n) {
				sectors[write.file][n] = data
			}
		}
	}
	files := map[inode][]byte{}
	for id, size := range sizes {
		files[id] = make([]byte, size)
		for n, data := range sectors[id] {
			copy(files[id][min(n*sector, size):], data)
		}
	}
	return files
}

func getSector(data []byte, n int) []byte {
	return data[min(n*sector, len(data)):min((n+1)*sector, len(data))]
}

// reboot replaces the fixture's files with those that survive a power cut.
func (f *fixture) reboot(remaining []survivingFile) {
	f.journal.Close()
	entries, err := os.ReadDir(f.root)
	treetest.Must(f, err)
	for _, entry := range entries {
		treetest.Must(f, os.RemoveAll(filepath.Join(f.root, entry.Name())))
	}
	for _, s := range remaining {
		switch {
		case s.mode.IsDir():
			treetest.Must(f, os.Mkdir(s.path, 0o700))
		case s.mode.IsRegular():
			treetest.Must(f, os.WriteFile(s.path, s.data, 0o600))
		default:
			treetest.Must(f, os.Symlink(string(s.data), s.path))
			continue
		}
		treetest.Must(f, os.Chmod(s.path, s.mode.Perm()))
	}
}
