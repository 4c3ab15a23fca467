package fsops

import (
	"os"

	"golang.org/x/sys/windows"
)

func umask() uint32 { return 0 }

// CopyMeta returns the Meta of a copy that this user makes of something with meta.
func CopyMeta(meta Meta) Meta { return meta }

// setAttributes sets the attribute bits in mask to their values in expected.
func setAttributes(file *os.File, mask, expected uint32) error {
	basic, err := queryInformation[basicInfo](file, windows.FileBasicInfo)
	if err != nil || basic.attributes&mask == expected&mask {
		return err
	}
	// Zero would mean no change. NORMAL is ignored when other bits are set.
	return setInformation(file, windows.FileBasicInformation,
		&basicInfo{attributes: basic.attributes&^mask | expected&mask | windows.FILE_ATTRIBUTE_NORMAL})
}

// applyMeta sets the read-only attribute last, since streams need write permission.
func applyMeta(file *os.File, meta Meta, exact bool) error {
	if meta.Inherit {
		return nil
	}
	info, err := fstat(file)
	if err == nil && info.Kind == File {
		err = setAttributes(file, windows.FILE_ATTRIBUTE_READONLY, 0)
	}
	if err != nil {
		return err
	}
	if err := applyXattrs(file, meta.Xattrs); err != nil && exact {
		return err
	}
	if info.Kind != File || meta.Mode&0o200 != 0 {
		return nil
	}
	return setAttributes(file, windows.FILE_ATTRIBUTE_READONLY, windows.FILE_ATTRIBUTE_READONLY)
}

func finishFile(file *os.File, s Staged) error {
	if err := applyMeta(file, s.Meta, s.Exact); err != nil || s.Modified == 0 {
		return err
	}
	return setInformation(file, windows.FileBasicInformation, &basicInfo{modified: windows.NsecToFiletime(s.Modified)})
}

// makeNode creates a directory or a symlink.
func (d *Dir) makeNode(name string, s State) error {
	if s.Kind == Symlink {
		// Root.Symlink cannot tell that a target outside it is a directory. While the
		// root is open, nobody can rename it or a directory above it, so the path is safe.
		root, err := d.openRoot()
		if err != nil {
			return err
		}
		defer root.Close()
		return os.Symlink(s.Target, d.Path(name))
	}
	err := d.openAndClose(name, openOptions{disposition: windows.FILE_CREATE, options: windows.FILE_DIRECTORY_FILE})
	if err != nil || s.Meta.Inherit {
		return err
	}
	return d.setMeta(name, s.Meta)
}

func (d *Dir) setMeta(name string, meta Meta) error {
	file, err := d.openWithRetry(name, openOptions{
		access: windows.FILE_GENERIC_READ | windows.FILE_WRITE_ATTRIBUTES, options: windows.FILE_WRITE_THROUGH,
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return applyMeta(file, meta, false)
}
