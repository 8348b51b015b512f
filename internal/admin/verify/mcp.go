package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/serve/toolset"
)

// MCP starts this binary on a scratch vault and uses it over stdio.
func MCP(ctx context.Context, p *Proof) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var home scratch
	defer func() { home.remove() }()
	var session *mcp.ClientSession
	connected := p.Step("start on a scratch vault and connect over stdio", func() (err error) {
		if home, err = newScratch(); err != nil {
			return err
		}
		cmd, err := home.command(ctx, "stdio")
		if err == nil {
			session, err = newClient().Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
		}
		return err
	})
	if !connected {
		return
	}
	useTools(ctx, p, session)
	err := session.Close()
	p.Step("shut down cleanly", func() error { return err })
}

// useTools lists the vault's tools and calls some, on a vault that may be written to.
func useTools(ctx context.Context, p *Proof, session *mcp.ClientSession) {
	declared := toolset.Tools(toolset.Options{})
	p.Step(fmt.Sprintf("list all %d tools", len(declared)), func() error {
		listed := map[string]bool{}
		for t, err := range session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			listed[t.Name] = true
		}
		for _, t := range declared {
			if !listed[t.Name] {
				return fmt.Errorf("%s is missing", t.Name)
			}
		}
		return nil
	})
	const task = "Water the ferns"
	p.Step("create a task", func() error {
		return expect(ctx, session, "createTask", map[string]any{"content": task}, "[task:")
	})
	p.Step("list it", func() error { return expect(ctx, session, "listTasks", nil, task) })
	p.Step("capture a message and find it", func() error {
		const message = "The ferns like rainwater."
		if _, err := call(ctx, session, "captureMessage", map[string]any{"content": message}); err != nil {
			return err
		}
		return expect(ctx, session, "searchMindscape", map[string]any{"query": "fern"}, message)
	})
	p.Step("get an error that names an unknown tool", func() error {
		const name = "noSuchTool"
		if _, err := call(ctx, session, name, nil); err == nil || !strings.Contains(err.Error(), name) {
			return errors.Join(errors.New("no such error came"), err)
		}
		return nil
	})
}
