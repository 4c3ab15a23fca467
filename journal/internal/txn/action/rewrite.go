package action

import (
	"bytes"
	"io"
	"slices"

	"undofs/fsops"
)

// rewrite overwrites a file in place. A crash can tear the write, so
// recovery detects a mixture of the two versions and restores the old one.
type rewrite struct{}

// versions are the two sides of a rewrite.
type versions struct{ before, after []byte }

func readVersions(target Target) (v versions, err error) {
	v.before, err = target.workspace.Read(target.Before.Content)
	if err != nil {
		return v, err
	}
	v.after, err = target.workspace.Read(target.After.Content)
	return v, err
}

func (rewrite) apply(target Target) (bool, error) {
	v, err := readVersions(target)
	if err != nil {
		return false, err
	}
	if err := target.dir.Rewrite(target.name, v.before, v.after); err != nil {
		return false, err
	}
	if err := setMetaAfterWrite(target, target.After.Meta); err != nil {
		return false, partialError{err}
	}
	return false, nil
}

func setMetaAfterWrite(target Target, meta fsops.Meta) error {
	const setIDBits = 0o6000 // which a write clears
	if target.Before.Meta.Equal(target.After.Meta) && meta.Mode&setIDBits == 0 {
		return nil
	}
	return target.dir.SetMeta(target.name, meta)
}

// inspect reads the file:
//
//	bytes             mode and attributes   outcome
//	old               any                   notApplied
//	new               old                   torn
//	new               any other             applied
//	a mixture         any                   torn
//	other or absent   any                   modifiedSince
func (rewrite) inspect(target Target) (outcome, error) {
	found, err := target.readState(target.name)
	switch {
	case err != nil:
		return notApplied, err
	case found.SameContent(target.After) && found.Meta.Equal(target.Before.Meta) && !found.Meta.Equal(target.After.Meta):
		return torn, nil
	case found.SameContent(target.After):
		return applied, nil
	case found.SameContent(target.Before):
		return notApplied, nil
	case found.Kind != fsops.File:
		return modifiedSince, nil
	}
	v, now, err := readRewritten(target)
	if err == nil && v.isMixture(now) {
		return torn, nil
	}
	return modifiedSince, fsops.IgnoreNotFound(err)
}

func (rewrite) revert(target Target) error {
	v, now, err := readRewritten(target)
	if err != nil {
		return err
	}
	if !v.isMixture(now) {
		return fsops.ErrChanged
	}
	// The bytes are restored last, since recovery treats the action as not applied once they are the old ones.
	if err := setMetaAfterWrite(target, target.Before.Meta); err != nil {
		return err
	}
	if err := target.dir.Rewrite(target.name, now, v.before); err != nil {
		return err
	}
	return setMetaAfterWrite(target, target.Before.Meta)
}

// readRewritten returns both versions, and enough of the file to determine whether it is longer than either.
func readRewritten(target Target) (v versions, now []byte, err error) {
	v, err = readVersions(target)
	if err != nil {
		return v, nil, err
	}
	file, _, err := target.dir.Open(target.name)
	if err != nil {
		return v, nil, err
	}
	defer file.Close()
	now, err = io.ReadAll(io.LimitReader(file, int64(max(len(v.before), len(v.after)))+1))
	return v, now, err
}

// sectorSize is the smallest unit in which a kill, a full disk or a power cut tears a write.
const sectorSize = 512

// isMixture reports whether data can result from a torn rewrite in either direction. Where both
// versions have bytes, each sector is from one of them. Past that it is from the longer one, or zeros.
func (v versions) isMixture(data []byte) bool {
	short, long := v.before, v.after
	if len(short) > len(long) {
		short, long = long, short
	}
	size := len(data)
	stoppedMidway := len(short) < size && size < len(long) && size%sectorSize == 0
	if size != len(short) && size != len(long) && !stoppedMidway {
		return false
	}
	for start := 0; start < size; start += sectorSize {
		end := min(start+sectorSize, size)
		common := min(max(start, len(short)), end)
		both, beyond := data[start:common], data[common:end]
		if len(both) > 0 && !bytes.Equal(both, short[start:common]) && !bytes.Equal(both, long[start:common]) {
			return false
		}
		if !bytes.Equal(beyond, long[common:end]) && slices.ContainsFunc(beyond, func(b byte) bool { return b != 0 }) {
			return false
		}
	}
	return true
}
