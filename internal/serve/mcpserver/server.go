// Package mcpserver offers a tool registry over the Model Context Protocol.
package mcpserver

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/quota"
	"mycelium/internal/serve/tool"
)

// Info is what a server tells clients about itself.
type Info struct {
	Name         string
	Title        string
	Version      string
	Instructions string // some clients keep only the first 2 KB
}

// New returns a server of the registry's tools, for any transport. To offer
// fewer tools, pass a smaller registry: RemoveTools cannot be relied on.
func New(registry *tool.Registry, info Info) *mcp.Server {
	// The defaults promise logging and list changes, and allow shared caches.
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if len(registry.Prompts()) > 0 {
		capabilities.Prompts = &mcp.PromptCapabilities{}
	}
	server := mcp.NewServer(
		&mcp.Implementation{Name: info.Name, Title: info.Title, Version: info.Version},
		&mcp.ServerOptions{
			Instructions: info.Instructions,
			Capabilities: capabilities,
			SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
		},
	)
	addPrompts(server, registry)
	server.AddReceivingMiddleware(recoverPanics(registry), unknownTools(registry), addOnDemand(server, registry))
	return server
}

// addOnDemand gives the SDK each tool when a request first needs it. The SDK
// parses every schema twice, which would be most of the time to a first answer.
func addOnDemand(server *mcp.Server, registry *tool.Registry) mcp.Middleware {
	adders := map[string]func(){}
	for _, t := range registry.Tools() {
		// The typed mcp.AddTool would validate before the registry can coerce.
		adders[t.Name] = sync.OnceFunc(func() { server.AddTool(describe(t), handler(registry, t)) })
	}
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			switch request := request.(type) {
			case *mcp.CallToolRequest:
				if add := adders[request.Params.Name]; add != nil {
					add()
				}
			case *mcp.ListToolsRequest:
				for _, add := range adders {
					add()
				}
			}
			return next(ctx, method, request)
		}
	}
}

// describe declares no output schema: structured content hides the text from
// the model in some clients.
func describe(t *tool.Tool) *mcp.Tool {
	return &mcp.Tool{
		Name:        t.Name,
		Title:       t.Title,
		Description: t.Description,
		InputSchema: t.InputSchema(),
		Annotations: &mcp.ToolAnnotations{
			Title:           t.Title,
			ReadOnlyHint:    t.ReadOnly,
			DestructiveHint: new(t.Destructive),
			IdempotentHint:  t.Idempotent,
			OpenWorldHint:   new(t.OpenWorld),
		},
	}
}

func handler(registry *tool.Registry, t *tool.Tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		// The arguments and the reply travel beside the SDK: see [call].
		if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
			var err error
			if !t.ReadOnly && t.Name != "forget" { // forgetting frees space
				err = quota.Charge(e.caller, quota.PerWrite+int64(len(e.arguments)))
			}
			if err != nil {
				registry.Observed(e.caller, t.Name, true)
				return result("", err), nil
			}
			e.text, err = registry.Call(e.caller, t.Name, e.arguments)
			return result("", err), nil
		}
		pipe, ok := ctx.Value(pipelineKey{}).(*pipeline)
		if !ok {
			return result(registry.Call(ctx, t.Name, request.Params.Arguments)), nil
		}
		c, err := pipe.awaitTurn(ctx, request.Extra, t.ReadOnly)
		if err != nil {
			return nil, err
		}
		ctx = memory.OnConnection(tool.WithCaller(ctx, stdioCaller(request)), pipe)
		c.text, err = registry.Call(memory.OnStall(ctx, func() { pipe.stall(c) }), t.Name, c.arguments)
		return result("", err), nil
	}
}

// callerOf returns the context that says who makes a call.
func callerOf[P mcp.Params](ctx context.Context, request *mcp.ServerRequest[P]) context.Context {
	if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		return e.caller
	}
	return tool.WithCaller(ctx, stdioCaller(request))
}

// stdioCaller names a client as it names itself, in one short line.
func stdioCaller[P mcp.Params](request *mcp.ServerRequest[P]) string {
	var name string
	if info := request.ClientInfo(); info != nil {
		name = strings.Join(strings.FieldsFunc(info.Name, memory.IsControl), " ")
	}
	if name == "" {
		return "stdio"
	}
	return fmt.Sprintf("stdio: %.80s", name)
}

func result(text string, err error) *mcp.CallToolResult {
	if err != nil {
		text = err.Error()
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}
}

// unknownTools answers a wrong name as a failed call, in the registry's words.
// Clients show that to the model, while many hide a protocol error from it.
func unknownTools(registry *tool.Registry) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok {
				return next(ctx, method, request)
			}
			_, unknown := registry.Admit(callerOf(ctx, call), call.Params.Name)
			if unknown == nil {
				return next(ctx, method, request)
			}
			var failure mcp.CallToolResult
			if call.ProtocolVersion() >= firstStateless {
				// Required from that version on, and settable in no other way.
				if err := failure.UnmarshalJSON([]byte(`{"resultType":"complete"}`)); err != nil {
					return nil, err
				}
			}
			failure.SetError(unknown)
			return &failure, nil
		}
	}
}

// recoverPanics covers the SDK's own handlers, where a panic ends the process.
func recoverPanics(registry *tool.Registry) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			defer func() {
				if cause := recover(); cause != nil {
					safe := registry.Redact(ctx, method, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
					result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: safe.Message}
				}
			}()
			return next(ctx, method, request)
		}
	}
}
