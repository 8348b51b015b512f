// Package verify proves, over the wire and with a real MCP client, that a
// transport works. It never touches the owner's vault or key.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/fsutil"
	"mycelium/internal/store/keys"
)

// patience bounds a whole proof.
const patience = time.Minute

// Proof prints a series of steps. After one fails, the rest are not run.
type Proof struct {
	out    io.Writer
	failed bool
}

// NewProof returns a proof that prints to out.
func NewProof(out io.Writer) *Proof { return &Proof{out: out} }

// Step runs one step, and reports whether all so far have passed.
func (p *Proof) Step(name string, run func() error) bool {
	if p.failed {
		return false
	}
	line := "ok    " + name
	if err := run(); err != nil {
		line, p.failed = "FAIL  "+name+": "+err.Error(), true
	}
	p.print(line)
	return !p.failed
}

// Verdict prints the last line, and reports whether every step passed.
func (p *Proof) Verdict() bool {
	if p.failed {
		p.print("VERDICT: NO-GO")
	} else {
		p.print("VERDICT: GO")
	}
	return !p.failed
}

func (p *Proof) print(line string) {
	if _, err := fmt.Fprintln(p.out, line); err != nil {
		p.failed = true
	}
}

// scratch is a throwaway home folder with its own key.
type scratch struct{ dir string }

func newScratch() (scratch, error) {
	dir, err := os.MkdirTemp("", "mycelium-verify-")
	if err != nil {
		return scratch{}, err
	}
	s := scratch{dir}
	return s, fsutil.WriteNew(s.keyFile(), []byte(keys.Generate().Hex()))
}

func (s scratch) keyFile() string { return filepath.Join(s.dir, "key") }

func (s scratch) remove() {
	if s.dir != "" {
		_ = os.RemoveAll(s.dir) // it holds nothing of the owner's
	}
}

// command returns this binary, set to use the scratch folder and none of the
// owner's settings.
func (s scratch) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Args[0] = os.Args[0]
	cmd.Stderr = os.Stderr
	cmd.Env = []string{
		"HOME=" + s.dir, "USERPROFILE=" + s.dir, "APPDATA=" + s.dir, "LOCALAPPDATA=" + s.dir,
		"MYCELIUM_DATA_DIR=" + filepath.Join(s.dir, "data"), "MYCELIUM_KEY_SOURCE=file",
		"MYCELIUM_KEY_FILE=" + s.keyFile(),
	}
	return cmd, err
}

func newClient() *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "mycelium-verify", Version: "1"}, nil)
}

// call returns a tool's text. A reply with isError becomes an error.
func call(ctx context.Context, session *mcp.ClientSession, name string, arguments map[string]any) (string, error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text.WriteString(block.Text)
		}
	}
	if result.IsError {
		return "", errors.New(text.String())
	}
	return text.String(), nil
}

// expect calls a tool and checks that its reply holds want.
func expect(ctx context.Context, session *mcp.ClientSession, name string, arguments map[string]any, want string) error {
	text, err := call(ctx, session, name, arguments)
	if err == nil && !strings.Contains(text, want) {
		err = fmt.Errorf("the reply lacks %q", want)
	}
	return err
}
