package fsops

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// basicInfo is FILE_BASIC_INFO. When it is set, a zero field stays as it is.
type basicInfo struct {
	created, accessed, modified, changed windows.Filetime
	attributes                           uint32
	_                                    uint32
}

// queryInformation fills a structure of the given class.
func queryInformation[T any](file *os.File, class uint32) (*T, error) {
	info := new(T)
	return info, withFD(file, func(handle windows.Handle) error {
		return windows.GetFileInformationByHandleEx(handle, class, (*byte)(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)))
	})
}

// setInformation sets a structure of the given information class.
func setInformation[T any](file *os.File, class uint32, info *T) error {
	return withFD(file, func(handle windows.Handle) error {
		return windows.NtSetInformationFile(handle, new(windows.IO_STATUS_BLOCK), (*byte)(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), class)
	})
}

func lstat(path string) (Info, error) {
	info, _, err := statAndClose(openLinkItself(0).in(nil, addPathPrefix(`\??\`, path)))
	return info, err
}

func (d *Dir) stat(name string) (Info, error) {
	info, _, err := statAndClose(openLinkItself(0).in(d.file, name))
	return info, err
}

func statPath(path string) (info Info, created int64, err error) {
	return statAndClose(openOptions{}.canonical(path))
}

func fstat(file *os.File) (Info, error) {
	info, _, err := statHandle(file)
	return info, err
}

// statAndClose returns the Info of file and closes it.
func statAndClose(file *os.File, err error) (Info, int64, error) {
	if err != nil {
		return Info{}, 0, err
	}
	defer file.Close()
	return statHandle(file)
}

func statHandle(file *os.File) (info Info, created int64, err error) {
	var st windows.ByHandleFileInformation
	if err := withFD(file, func(handle windows.Handle) error { return windows.GetFileInformationByHandle(handle, &st) }); err != nil {
		return info, 0, err
	}
	basic, err := queryInformation[basicInfo](file, windows.FileBasicInfo)
	if err != nil {
		return info, 0, err
	}
	info = Info{
		Size: int64(st.FileSizeHigh)<<32 | int64(st.FileSizeLow), Links: uint64(st.NumberOfLinks),
		Device: uint64(st.VolumeSerialNumber), Inode: uint64(st.FileIndexHigh)<<32 | uint64(st.FileIndexLow),
		Modified: basic.modified.Nanoseconds(), Changed: basic.changed.Nanoseconds(), Accessed: basic.accessed.Nanoseconds(),
	}
	const recallAttributes = windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | windows.FILE_ATTRIBUTE_RECALL_ON_OPEN
	info.IsPlaceholder = st.FileAttributes&recallAttributes != 0
	if basic.changed == (windows.Filetime{}) {
		info.Changed = info.Modified // FAT keeps no change time
	}
	info.Kind, err = kindOf(file, st.FileAttributes)
	// On a directory, the read-only attribute only tells Explorer that it is customised.
	info.Mode = creationMode(info.Kind)
	if info.Kind == File && st.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
		info.Mode &^= 0o222
	}
	return info, basic.created.Nanoseconds(), err
}

// kindOf counts a junction as a symlink. Reparse points that only say how the
// data is stored, such as OneDrive's, are plain files and directories.
func kindOf(file *os.File, attributes uint32) (Kind, error) {
	const standsForAnotherName, socketTag, appAliasTag = 0x20000000, 0x80000023, 0x8000001B
	if attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		point, err := queryInformation[struct{ _, tag uint32 }](file, windows.FileAttributeTagInfo)
		switch tag := point.tag; {
		case tag == windows.IO_REPARSE_TAG_SYMLINK || tag == windows.IO_REPARSE_TAG_MOUNT_POINT:
			return Symlink, nil
		case err != nil || tag&standsForAnotherName != 0 || tag == socketTag || tag == appAliasTag:
			return Special, err
		}
	}
	if attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return Directory, nil
	}
	return File, nil
}
