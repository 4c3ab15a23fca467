package tools

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
	"undofs/internal/progress"
	"undofs/internal/text"
	"undofs/tools/internal/mimetype"
	"undofs/tools/internal/roots"
)

type pathArgument struct {
	Path string `json:"path"`
}

type encodingArgument struct {
	Encoding string `json:"encoding,omitempty" jsonschema:"For a file that is not UTF-8: a name such as shift_jis or cp437"`
}

type readArguments struct {
	pathArgument
	Head   *int `json:"head,omitempty" min:"0" jsonschema:"Only the first N lines"`
	Tail   *int `json:"tail,omitempty" min:"0" jsonschema:"Only the last N lines"`
	Offset *int `json:"offset,omitempty" min:"1" jsonschema:"The first line to read, from 1"`
	Limit  *int `json:"limit,omitempty" min:"0" jsonschema:"How many lines to read"`
	encodingArgument
}

// getRange returns the lines that the arguments select, or nil for the whole file.
func (a readArguments) getRange() (*text.Range, error) {
	ranged := a.Offset != nil || a.Limit != nil
	switch {
	case a.Head != nil && a.Tail != nil:
		return nil, errors.New("Cannot specify both head and tail parameters simultaneously")
	case ranged && (a.Head != nil || a.Tail != nil):
		return nil, errors.New("Cannot specify head or tail together with offset or limit")
	case a.Head != nil:
		return &text.Range{Limit: *a.Head}, nil
	case a.Tail != nil:
		return &text.Range{Limit: *a.Tail, Tail: true}, nil
	case !ranged:
		return nil, nil
	}
	return &text.Range{Offset: *cmp.Or(a.Offset, new(1)), Limit: *cmp.Or(a.Limit, new(math.MaxInt))}, nil
}

func newReadTextFileTool() *tool {
	return newTool(toolInfo{
		name: "read_text_file", title: "Read Text File", readOnly: true, returnsContents: true,
		description: "Read a text file: all of it, its head or tail, or a range of lines.",
		narrowHint:  "Read it in parts, with offset and limit, head or tail.",
	}, func(c *call, args readArguments) (*reply, error) {
		span, err := args.getRange()
		if err != nil {
			return nil, err
		}
		content, notice, err := c.readText(args.Path, span, args.Encoding, c.replyCapacity()/2)
		return (&reply{text: string(content)}).addNotice(notice), err
	})
}

func (c *call) readText(requested string, span *text.Range, encoding string, limit int) (content []byte, notice string, err error) {
	if span == nil {
		path, data, err := c.readFile(requested, limit)
		if err != nil {
			return nil, "", err
		}
		content, notice, err = text.Decode(data, encoding)
		if err == nil {
			c.getFingerprints().put(path, hashFingerprint(data, encoding))
		}
		return content, notice, err
	}
	path, err := c.resolve(requested)
	if err != nil {
		return nil, "", err
	}
	file, info, err := fsops.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	content, notice, err = text.ReadLines(c.ctx, file, info.Size, *span, encoding, limit)
	if errors.Is(err, text.ErrTooLong) {
		err = &tooLargeError{"These lines of " + path}
	}
	if err == nil {
		c.getFingerprints().put(path, fingerprint{encoding: encoding, isKnown: true, size: info.Size, modified: info.Modified})
	}
	return content, notice, err
}

// resolve returns the canonical form of a path that is to be read.
func (c *call) resolve(path string) (string, error) {
	return c.boundary.Resolve(fsops.Live{}, path, fsops.Read)
}

func (c *call) readFile(requested string, limit int) (path string, data []byte, err error) {
	path, err = c.resolve(requested)
	if err != nil {
		return "", nil, err
	}
	data, err = fsops.ReadFile(path, int64(limit))
	if large, ok := errors.AsType[*fsops.TooLargeError](err); ok {
		err = &tooLargeError{fmt.Sprintf("%s, at %s,", path, humanize.IBytes(uint64(large.Size)))}
	}
	return path, data, err
}

func newReadMediaFileTool() *tool {
	return newTool(toolInfo{
		name: "read_media_file", title: "Read Media File", readOnly: true, returnsContents: true,
		description: "Read an image, audio or other binary file as base64, with its MIME type.",
		narrowHint:  "It cannot be read in parts; make a smaller copy by other means.",
	}, func(c *call, args pathArgument) (*reply, error) {
		path, data, err := c.readFile(args.Path, c.replyCapacity()/4*3)
		switch mimeType := cmp.Or(mimetype.Lookup(path), mimetype.Binary); {
		case strings.HasPrefix(mimeType, "image/"):
			return &reply{media: &mcp.ImageContent{Data: data, MIMEType: mimeType}}, err
		case strings.HasPrefix(mimeType, "audio/"):
			return &reply{media: &mcp.AudioContent{Data: data, MIMEType: mimeType}}, err
		default:
			resource := &mcp.ResourceContents{URI: roots.FormatURI(path), MIMEType: mimeType, Blob: data}
			return &reply{media: &mcp.EmbeddedResource{Resource: resource}}, err
		}
	})
}

func newReadMultipleFilesTool() *tool {
	type arguments struct {
		Paths []string `json:"paths" min:"1"`
	}
	return newTool(toolInfo{
		name: "read_multiple_files", title: "Read Multiple Files", readOnly: true, returnsContents: true,
		description: "Read several text files in one call. A file that cannot be read does not stop the others.",
		narrowHint:  "Ask for fewer paths, or use read_text_file with offset and limit.",
	}, func(c *call, args arguments) (*reply, error) {
		var all strings.Builder
		r := new(reply)
		for i, path := range args.Paths {
			if err := progress.Step(c.ctx); err != nil {
				return nil, err
			}
			if i > 0 {
				all.WriteString("\n---\n")
			}
			// The text is sent twice, and JSON escapes add to it.
			content, notice, err := c.readText(path, nil, "", max(0, c.replyCapacity()*2/5-all.Len()))
			if err != nil {
				fmt.Fprintf(&all, "%s: Error - %v", path, c.addHint(err))
				continue
			}
			fmt.Fprintf(&all, "%s:\n%s\n", path, content)
			if notice != "" {
				r.addNotice(path + ": " + notice + " That is an argument of read_text_file.")
			}
		}
		r.text = all.String()
		return r, nil
	})
}
