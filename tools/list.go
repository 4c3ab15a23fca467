package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/internal/progress"
	"undofs/tools/internal/roots"
)

// walk reads the tree at a requested path.
func (c *call) walk(requested string, walk fsops.Walk) (*fsops.Listing, error) {
	path, err := c.resolve(requested)
	if err != nil {
		return nil, err
	}
	walk.Boundary = c.boundary
	walk.MaxEntries = c.Journal.Limits().WalkEntries
	return walk.Run(c.ctx, path)
}

// isDirectory reports whether entry, in dir, is a directory or a symlink to one inside the boundary.
func (c *call) isDirectory(dir string, entry fsops.Entry) bool {
	if entry.Kind != fsops.Symlink {
		return entry.Kind == fsops.Directory
	}
	info, _, err := c.stat(fsops.Join(dir, entry.Name))
	return err == nil && info.Kind == fsops.Directory
}

func formatMarker(isDirectory bool) string {
	if isDirectory {
		return "[DIR] "
	}
	return "[FILE] "
}

const narrowListing = "Use search_files with a pattern to list fewer entries."

func newListDirectoryTool() *tool {
	return newTool(toolInfo{
		name: "list_directory", title: "List Directory", readOnly: true, narrowHint: narrowListing,
		description: "List the entries directly in a directory, each marked [FILE] or [DIR].",
	}, func(c *call, args pathArgument) (*reply, error) {
		directory, err := c.walk(args.Path, fsops.Walk{Depth: 1})
		if err != nil {
			return nil, err
		}
		lines := make([]string, len(directory.Entries))
		for i, entry := range directory.Entries {
			lines[i] = formatMarker(c.isDirectory(directory.Path, entry)) + entry.Name
		}
		return &reply{text: strings.Join(lines, "\n")}, nil
	})
}

type sizedEntry struct {
	name        string
	isDirectory bool
	size        int64 // -1 if unknown
	key         string
}

func newListDirectoryWithSizesTool() *tool {
	type arguments struct {
		pathArgument
		SortBy string `json:"sortBy,omitempty" enum:"name,size" jsonschema:"name by default; size puts the largest first"`
	}
	return newTool(toolInfo{
		name: "list_directory_with_sizes", title: "List Directory with Sizes", readOnly: true, narrowHint: narrowListing,
		description: "List the entries directly in a directory with their sizes, and the totals.",
	}, func(c *call, args arguments) (*reply, error) {
		var entries []sizedEntry
		_, err := c.walk(args.Path, fsops.Walk{Depth: 1, Visit: func(dir *fsops.Dir, directory *fsops.Listing) error {
			for _, entry := range directory.Entries {
				entries = append(entries, sizedEntry{name: entry.Name, isDirectory: c.isDirectory(directory.Path, entry), size: c.getSize(dir, entry)})
				if err := progress.Step(c.ctx); err != nil {
					return err
				}
			}
			return nil
		}})
		if args.SortBy == "size" {
			slices.SortStableFunc(entries, func(a, b sizedEntry) int { return cmp.Compare(b.size, a.size) })
		} else {
			sortByName(entries)
		}
		return &reply{text: formatSizes(entries)}, err
	})
}

func (c *call) getSize(dir *fsops.Dir, entry fsops.Entry) int64 {
	info, err := dir.Stat(entry.Name)
	if info.Kind == fsops.Symlink {
		info, _, err = c.stat(dir.Path(entry.Name))
	}
	if err != nil || info.Kind == fsops.Absent {
		return -1
	}
	return info.Size
}

func (c *call) stat(requested string) (info fsops.Info, created int64, err error) {
	path, err := c.resolve(requested)
	if err != nil {
		return info, 0, err
	}
	return fsops.Stat(path)
}

// sortByName sorts by the Unicode collation order.
func sortByName(entries []sizedEntry) {
	collator, keys := collate.New(language.Und), new(collate.Buffer)
	for i := range entries {
		entries[i].key = string(collator.KeyFromString(keys, entries[i].name))
	}
	slices.SortFunc(entries, func(a, b sizedEntry) int {
		return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.name, b.name))
	})
}

func formatSizes(entries []sizedEntry) string {
	var b strings.Builder
	var files, unknown int
	var total int64
	for _, entry := range entries {
		size := ""
		if !entry.isDirectory {
			files++
			size = "unknown"
			if entry.size < 0 {
				unknown++
			} else {
				total += entry.size
				size = formatSize(entry.size)
			}
			size = fmt.Sprintf("%10s", size)
		}
		padding := max(0, 30-len(utf16.Encode([]rune(entry.name)))) // counted as the reference counts
		fmt.Fprintf(&b, "%s%s%*s %s\n", formatMarker(entry.isDirectory), entry.name, padding, "", size)
	}
	fmt.Fprintf(&b, "\nTotal: %d files, %d directories\nCombined size: %s", files, len(entries)-files, formatSize(total))
	if unknown > 0 {
		fmt.Fprintf(&b, " (excludes %s of unknown size)", message.FormatCount(unknown, "file"))
	}
	return b.String()
}

func formatSize(bytes int64) string {
	size, unit := float64(bytes), -1
	for ; size >= 1024 && unit < 3; unit++ {
		size /= 1024
	}
	if unit < 0 {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.2f %cB", math.Round(size*100)/100, "KMGT"[unit]) // halves round up, as in the reference
}

func newGetFileInfoTool() *tool {
	return newTool(toolInfo{
		name: "get_file_info", title: "Get File Info", readOnly: true,
		description: "Give a file's or directory's size, times, type, permissions and number of hard links.",
	}, func(c *call, args pathArgument) (*reply, error) {
		info, created, err := c.stat(args.Path)
		return &reply{text: fmt.Sprintf(
			"size: %d\ncreated: %s\nmodified: %s\naccessed: %s\nisDirectory: %t\nisFile: %t\npermissions: %03o\nhardLinks: %d",
			info.Size, formatTime(created), formatTime(info.Modified), formatTime(info.Accessed),
			info.Kind == fsops.Directory, info.Kind == fsops.File, info.Mode&0o777, info.Links)}, err
	})
}

// formatTime writes a time as JavaScript does, except that the time zone is abbreviated.
func formatTime(nanoseconds int64) string {
	text := time.Unix(0, nanoseconds).Round(time.Millisecond).Format("Mon Jan 02 2006 15:04:05 GMT-0700 (MST)")
	return strings.Replace(text, "(UTC)", "(Coordinated Universal Time)", 1)
}

func newListAllowedDirectoriesTool() *tool {
	return newTool(toolInfo{
		name: "list_allowed_directories", title: "List Allowed Directories", readOnly: true,
		description: "List the directories that this server may access, with everything below them.",
	}, func(c *call, _ struct{}) (*reply, error) {
		return &reply{text: roots.Describe(c.boundary)}, nil
	})
}
