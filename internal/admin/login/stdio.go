package login

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/mcpserver"
	"mycelium/internal/serve/tool"
	"mycelium/internal/serve/toolset"
)

const (
	// catalogTimeout is how long a stdio server waits for the tool list before it uses the last one.
	catalogTimeout = 2 * time.Second
	flushInterval  = 15 * time.Second
)

// catalog is what the server says of itself to this machine.
type catalog struct {
	Instructions string        `json:"instructions"`
	Tools        []listedTool  `json:"tools"`
	Prompts      []*mcp.Prompt `json:"prompts"`
}

type listedTool struct {
	Name        string              `json:"name"`
	Title       string              `json:"title"`
	Description string              `json:"description"`
	InputSchema map[string]any      `json:"inputSchema"`
	Annotations mcp.ToolAnnotations `json:"annotations"`
}

func (r *Remote) fetchCatalog(ctx context.Context, timeout time.Duration) (c catalog, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	none := struct{}{}
	var greeting mcp.InitializeResult
	err = r.rpc(ctx, "initialize", map[string]any{
		"protocolVersion": "2025-11-25", "capabilities": none,
		"clientInfo": mcp.Implementation{Name: "mycelium", Version: "1"},
	}, &greeting)
	if err != nil {
		return c, err
	}
	c.Instructions = greeting.Instructions
	if err = r.rpc(ctx, "tools/list", none, &c); err == nil &&
		greeting.Capabilities != nil && greeting.Capabilities.Prompts != nil {
		err = r.rpc(ctx, "prompts/list", none, &c)
	}
	return c, err
}

// Ping returns nil if the server answers, and accepts this machine.
func (r *Remote) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return r.rpc(ctx, "tools/list", struct{}{}, new(json.RawMessage))
}

// currentCatalog returns the server's catalog, or the last one that it gave.
func (r *Remote) currentCatalog(ctx context.Context, log *slog.Logger) (catalog, error) {
	c, err := r.fetchCatalog(ctx, catalogTimeout)
	if err == nil {
		_ = r.writeSealed(r.path(catalogFile), catalogFile, c) // the older one still serves
		return c, nil
	}
	log.Warn(err.Error())
	if c = (catalog{}); r.readSealed(r.path(catalogFile), catalogFile, &c) != nil {
		return c, err
	}
	return c, nil
}

// StdioOptions adjust [Remote.ServeStdio].
type StdioOptions struct {
	// Info names this program. Its instructions are replaced by the server's.
	Info mcpserver.Info
	// Offer chooses among the server's tools.
	Offer toolset.Offer
	Log   *slog.Logger
}

// ServeStdio offers the vault's tools and prompts to one MCP client, until in ends or ctx is cancelled. Meanwhile it
// keeps sending what waits.
func (r *Remote) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, opts StdioOptions) error {
	c, err := r.currentCatalog(ctx, opts.Log)
	if err != nil {
		return err
	}
	var tools []*tool.Tool
	for _, listed := range c.Tools {
		tools = append(tools, r.relayed(listed))
	}
	registry, err := tool.NewRegistry(opts.Log, tools...)
	if err != nil {
		return err
	}
	if opts.Info.Instructions = c.Instructions; opts.Offer != (toolset.Offer{}) {
		opts.Info.Instructions = opts.Offer.Instructions()
	}
	server := mcpserver.New(opts.Offer.From(registry), opts.Info)
	for _, prompt := range c.Prompts {
		server.AddPrompt(prompt, r.getPrompt)
	}
	background, stop := context.WithCancel(ctx)
	var flusher sync.WaitGroup
	flusher.Go(func() { r.keepFlushing(background) })
	defer flusher.Wait()
	defer stop()
	return mcpserver.ServeStdio(ctx, server, in, out)
}

func (r *Remote) relayed(t listedTool) *tool.Tool {
	isSet := func(hint *bool) bool { return hint == nil || *hint } // MCP's default for these hints is true
	hints := t.Annotations
	spec := tool.Spec{Name: t.Name, Title: t.Title, Description: t.Description, Effect: tool.Effect{
		ReadOnly: hints.ReadOnlyHint, Idempotent: hints.IdempotentHint,
		Destructive: isSet(hints.DestructiveHint), OpenWorld: isSet(hints.OpenWorldHint),
	}}
	return tool.Relayed(spec, t.InputSchema, func(ctx context.Context, arguments []byte) (string, error) {
		return r.Call(ctx, t.Name, arguments)
	})
}

func (r *Remote) getPrompt(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	ctx, err := r.narrow(ctx)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	var result mcp.GetPromptResult
	params := mcp.GetPromptParams{Name: request.Params.Name, Arguments: request.Params.Arguments}
	if err := r.rpc(ctx, "prompts/get", params, &result); memory.CodeOf(err) == memory.Forbidden && !IsAway(err) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	} else if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return &result, nil
}

func (r *Remote) keepFlushing(ctx context.Context) {
	for ticks := time.Tick(flushInterval); ; {
		_ = r.Flush(ctx, false) // what fails stays in the queue
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
