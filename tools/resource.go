package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/tools/internal/mimetype"
	"undofs/tools/internal/roots"
)

func newFileResourceTemplate() *mcp.ResourceTemplate {
	return &mcp.ResourceTemplate{
		Name: "file", Title: "File", URITemplate: "file://{+path}",
		Description: "A file in the allowed directories, by its absolute file:// URI. Text comes as text, and anything else as a blob.",
	}
}

// readResource is the SDK's handler for the file resource. It runs as a call of a read-only tool does.
func (s *server) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	c := s.newCall(&tool{name: "resources/read", readOnly: true, narrowHint: "Use read_text_file with offset and limit."}, request)
	defer s.queue.Leave(c.ticket)
	if requests, err := s.roots.RequestRoots(request, request.Params.InputResponses); requests != nil || err != nil {
		return &mcp.ReadResourceResult{InputRequests: requests}, err
	}
	uri := request.Params.URI
	contents, err := runWithStallTimeout(ctx, c, func(float64) {}, func() (*mcp.ResourceContents, error) {
		if err := c.prepare(request, request.Params.InputResponses); err != nil {
			return nil, err
		}
		return c.readURI(uri)
	})
	switch _, isSystemError := errors.AsType[*fsops.Error](err); {
	case err == nil:
		// A file can change at any time, and must not be cached for another user.
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}, CacheScope: "private"}, nil
	case fsops.IsNotFound(err) && roots.IsModern(request):
		return nil, newResourceError(jsonrpc.CodeInvalidParams, "Resource not found", uri, err)
	case fsops.IsNotFound(err):
		return nil, newResourceError(legacyCodeNotFound, "Resource not found", uri, err)
	case errors.Is(err, syscall.EISDIR):
		return nil, newResourceError(jsonrpc.CodeInvalidParams, "Not a file", uri, err)
	case isSystemError:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("Failed to read %s: %v", uri, message.AddHint(err))}
	default:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: c.addHint(err).Error()}
	}
}

// legacyCodeNotFound is the error code for a missing resource before protocol version 2026-07-28.
const legacyCodeNotFound = -32002

func newResourceError(code int64, prefix, uri string, cause error) error {
	data, _ := json.Marshal(map[string]string{"uri": uri}) // uri was decoded from JSON
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf("%s: %s: %v", prefix, uri, message.AddHint(cause)), Data: data}
}

func (c *call) readURI(uri string) (*mcp.ResourceContents, error) {
	requested, err := roots.ParseURI(uri)
	if err != nil {
		return nil, err
	}
	path, data, err := c.readFile(requested, c.replyCapacity()/4*3)
	if err != nil {
		return nil, err
	}
	c.getFingerprints().put(path, hashFingerprint(data, ""))
	mimeType := mimetype.Lookup(path)
	if mimeType != "" && !mimetype.IsText(mimeType) || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return &mcp.ResourceContents{URI: uri, MIMEType: cmp.Or(mimeType, mimetype.Binary), Blob: data}, nil
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if measureJSON(text) > c.replyCapacity() {
		return nil, &tooLargeError{path}
	}
	return &mcp.ResourceContents{URI: uri, MIMEType: cmp.Or(mimeType, "text/plain"), Text: text}, nil
}
