package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"undofs/tools/internal/roots"
)

// textResult has the JSON of a successful [mcp.CallToolResult] whose content is all text.
type textResult struct {
	mcp.ResultBase
	Content           []textBlock `json:"content"`
	StructuredContent any         `json:"structuredContent,omitempty"`
	ResultType        string      `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flattenTextResults is middleware that converts a finished result to a textResult, which encodes in one pass.
// The SDK's types have nested MarshalJSON methods, whose output encoding/json parses again at each level.
// That makes a large read several times slower, and expands each <, > and & to six bytes.
func flattenTextResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		original, isToolResult := result.(*mcp.CallToolResult)
		if err != nil || !isToolResult || original.StructuredContent == nil {
			return result, err // only reply.toResult sets StructuredContent, and its blocks are text
		}
		flat := &textResult{Meta: original.Meta, StructuredContent: original.StructuredContent}
		for _, block := range original.Content {
			flat.Content = append(flat.Content, textBlock{Type: "text", Text: block.(*mcp.TextContent).Text})
		}
		if roots.IsModern(request.(*mcp.CallToolRequest)) {
			flat.ResultType = "complete"
		}
		return flat, nil
	}
}
