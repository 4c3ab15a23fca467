package fsops

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// What Windows keeps beside a file's bytes is carried as extended attributes:
// these two, and each alternate data stream under its name, which starts with a colon.
const (
	flagsName      = "windows.attributes"
	accessListName = "windows.dacl"

	keptFlags = windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_ATTRIBUTE_SYSTEM | windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
	maxStream = 16 << 20
)

func listXattrs(file *os.File) ([]Xattr, error) {
	attrs, err := readStreams(file)
	if err != nil {
		return nil, err
	}
	basic, err := queryInformation[basicInfo](file, windows.FileBasicInfo)
	if err != nil {
		return nil, err
	} else if flags := basic.attributes & keptFlags; flags != 0 {
		attrs = append(attrs, Xattr{Name: flagsName, Value: strconv.Itoa(int(flags))})
	}
	list, err := ownAccessList(file)
	if list != "" {
		attrs = append(attrs, Xattr{Name: accessListName, Value: list})
	}
	return attrs, err
}

func setXattr(file *os.File, attr Xattr) error {
	switch attr.Name {
	case flagsName:
		flags, err := strconv.ParseUint(attr.Value, 10, 32)
		return errors.Join(err, setAttributes(file, keptFlags, uint32(flags)))
	case accessListName:
		return setAccessList(file, attr.Value)
	}
	stream, err := openOptions{access: windows.FILE_GENERIC_WRITE, disposition: windows.FILE_OVERWRITE_IF}.in(file, attr.Name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(stream, attr.Value)
	return errors.Join(err, stream.Sync(), stream.Close())
}

func removeXattr(file *os.File, name string) error {
	switch name {
	case flagsName:
		return setAttributes(file, keptFlags, 0)
	case accessListName:
		return nil // the default in a directory with no inheritable entries; without it nobody could open the file
	}
	return (&Dir{file: file}).remove(name, File)
}

// ownAccessList returns a file's access list in SDDL, or "" if it only inherits its directory's.
func ownAccessList(file *os.File) (text string, err error) {
	err = withFD(file, func(handle windows.Handle) error {
		descriptor, err := windows.GetSecurityInfo(handle, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		if err == nil && descriptor != nil {
			text = descriptor.String()
		}
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) || err == nil && !hasOwnEntries(text) {
		return "", nil
	}
	return text, err
}

// hasOwnEntries reads SDDL such as D:AI(A;ID;FA;;;SY), where P marks a list that inherits nothing, and ID an inherited entry.
func hasOwnEntries(list string) bool {
	parts := strings.Split(list, "(")
	for _, entry := range parts[1:] {
		if fields := strings.Split(entry, ";"); len(fields) > 1 && !strings.Contains(fields[1], "ID") {
			return true
		}
	}
	return strings.HasPrefix(list, "D:P")
}

func setAccessList(file *os.File, text string) error {
	descriptor, err := windows.SecurityDescriptorFromString(text)
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	inheritance := windows.SECURITY_INFORMATION(windows.UNPROTECTED_DACL_SECURITY_INFORMATION)
	if strings.HasPrefix(text, "D:P") {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	owned, err := openOptions{access: windows.READ_CONTROL | windows.WRITE_DAC}.in(file, "")
	if err != nil {
		return err
	}
	defer owned.Close()
	return withFD(owned, func(handle windows.Handle) error {
		return windows.SetSecurityInfo(handle, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|inheritance, nil, nil, list, nil)
	})
}

func readStreams(file *os.File) (attrs []Xattr, err error) {
	const lengthAt, nameAt = 4, 24 // in FILE_STREAM_INFO
	buffer, err := queryInformation[[16 << 10]byte](file, windows.FileStreamInfo)
	if errors.Is(err, windows.ERROR_HANDLE_EOF) || errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	for record := buffer[:]; err == nil; record = record[binary.LittleEndian.Uint32(record):] {
		wide := unsafe.Slice((*uint16)(unsafe.Pointer(&record[nameAt])), binary.LittleEndian.Uint32(record[lengthAt:])/2)
		if name := strings.TrimSuffix(windows.UTF16ToString(wide), ":$DATA"); len(name) > 1 {
			var data []byte
			data, err = readStream(file, name)
			attrs = append(attrs, Xattr{Name: name, Value: string(data)})
		}
		if binary.LittleEndian.Uint32(record) == 0 {
			break
		}
	}
	return attrs, err
}

func readStream(file *os.File, name string) ([]byte, error) {
	stream, err := openOptions{access: windows.FILE_GENERIC_READ}.in(file, name)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	data, err := readUpTo(stream, 0, maxStream+1)
	if len(data) > maxStream {
		return nil, fmt.Errorf("its alternate data stream %s is over 16 MiB, too large to save", name)
	}
	return data, err
}
