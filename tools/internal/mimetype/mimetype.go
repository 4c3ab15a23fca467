// Package mimetype gives a file the MIME type that the reference server gives it.
// It uses only the extension, and unlike the standard library's table is the same on every machine.
package mimetype

import (
	"path/filepath"
	"strings"
)

// Binary is the type of a file whose extension is unknown.
const Binary = "application/octet-stream"

// Lookup returns the type of the file at path, or "" if its extension is unknown.
func Lookup(path string) string {
	const office = "application/vnd.openxmlformats-officedocument."
	switch extension := strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), "."); extension {
	case "apng", "avif", "bmp", "gif", "heic", "heif", "jpeg", "jxl", "png", "tiff", "webp":
		return "image/" + extension
	case "aac", "aiff", "flac", "midi", "ogg", "wav":
		return "audio/" + extension
	case "mp4", "webm":
		return "video/" + extension
	case "css", "csv", "html":
		return "text/" + extension
	case "json", "pdf", "xml", "yaml", "zip":
		return "application/" + extension
	default:
		return map[string]string{
			"ico": "image/x-icon", "jpg": "image/jpeg", "svg": "image/svg+xml", "tif": "image/tiff",
			"aif": "audio/aiff", "m4a": "audio/mp4", "mid": "audio/midi", "mp3": "audio/mpeg", "oga": "audio/ogg", "opus": "audio/ogg",
			"mov": "video/quicktime", "gz": "application/gzip", "yml": "application/yaml",
			"htm": "text/html", "js": "text/javascript", "mjs": "text/javascript", "ts": "text/typescript",
			"md": "text/markdown", "txt": "text/plain", "docx": office + "wordprocessingml.document",
			"pptx": office + "presentationml.presentation", "xlsx": office + "spreadsheetml.sheet",
		}[extension]
	}
}

// IsText reports whether a resource of the named type may be sent as text.
func IsText(name string) bool {
	switch name {
	case "application/json", "application/xml", "application/yaml", "image/svg+xml":
		return true
	}
	return strings.HasPrefix(name, "text/")
}
