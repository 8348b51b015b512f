package mcpserver

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

func addPrompts(server *mcp.Server, registry *tool.Registry) {
	for _, t := range registry.Prompts() {
		prompt := &mcp.Prompt{Name: t.Name, Title: t.Title, Description: t.Description}
		for _, p := range t.Params {
			prompt.Arguments = append(prompt.Arguments, &mcp.PromptArgument{
				Name: p.Name, Description: p.Doc, Required: p.Required,
			})
		}
		server.AddPrompt(prompt,
			func(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				given := map[string]string{}
				maps.Copy(given, request.Params.Arguments)
				// Clients send the empty fields of a form too.
				maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
				arguments, _ := json.Marshal(given) // strings always encode
				text, err := registry.GetPrompt(callerOf(ctx, request), t.Name, arguments)
				if err != nil {
					return nil, promptError(err)
				}
				return &mcp.GetPromptResult{
					Description: t.Title,
					Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}},
				}, nil
			})
	}
}

func promptError(err error) error {
	switch memory.CodeOf(err) {
	case memory.Internal, memory.Unavailable, memory.Damaged:
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
}
