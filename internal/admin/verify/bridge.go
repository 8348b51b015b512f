package verify

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/bridge"
)

var bridgeAnnouncement = regexp.MustCompile(`^Muse bridge: (http://\S+)`)

// Bridge starts this binary as a bridge on a scratch folder, and uses it.
func Bridge(ctx context.Context, p *Proof) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	var home scratch
	var cmd *exec.Cmd
	defer func() {
		if cancel(); cmd != nil {
			_ = cmd.Wait() // it was killed just now
		}
		home.remove()
	}()
	token := bridge.Token{Fixed: rand.Text()}
	var address string
	started := p.Step("start a bridge on a scratch folder", func() (err error) {
		if home, err = newScratch(); err != nil {
			return err
		}
		if cmd, err = home.command(ctx, "bridge"); err != nil {
			return err
		}
		token.Dir = filepath.Join(home.dir, "bridge")
		cmd.Env = append(cmd.Env, "MUSE_MCP_TOKEN="+token.Fixed, "MUSE_MCP_DATA_DIR="+token.Dir, "MUSE_MCP_PORT=0",
			"MUSE_MCP_BACKEND=example")
		origin, err := startBridge(cmd)
		if err == nil {
			address, err = token.URL(origin)
		}
		return err
	})
	if started {
		(&bridgeProof{Proof: p, local: bridge.NewFolder(token.Dir, 0), scratch: true}).run(ctx, address)
	}
}

// startBridge returns the address that cmd announces, and passes on the rest of its log.
func startBridge(cmd *exec.Cmd) (string, error) {
	cmd.Stderr = nil
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if m := bridgeAnnouncement.FindStringSubmatch(lines.Text()); m != nil {
			go func() { _, _ = io.Copy(os.Stderr, log) }() // ends with the process
			return m[1], nil
		}
		fmt.Fprintln(os.Stderr, lines.Text())
	}
	return "", errors.New("it ended before it listened")
}

// BridgeAt uses the bridge at a secret URL, which it never prints. local is this
// machine's folder, which may or may not be that bridge's.
func BridgeAt(ctx context.Context, p *Proof, address string, local *bridge.Folder) {
	(&bridgeProof{Proof: p, local: local}).run(ctx, address)
}

func (b *bridgeProof) run(ctx context.Context, address string) {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	connected := b.step("initialize", func() error {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("that is not an http or https URL; give the one that `mycelium bridge url` prints")
		}
		b.secretPath = strings.TrimSuffix(u.EscapedPath(), "/")
		b.session, err = newClient().Connect(ctx,
			&mcp.StreamableClientTransport{Endpoint: address, DisableStandaloneSSE: true, MaxRetries: -1}, nil)
		if err != nil {
			return fmt.Errorf("%w. %s", err, connectRemedy(err))
		}
		if info := b.session.InitializeResult().ServerInfo; info == nil || info.Name != bridge.Name {
			return errors.New("the server is not called " + bridge.Name)
		}
		return nil
	})
	if b.session != nil {
		defer func() { _ = b.session.Close() }()
	}
	if connected {
		b.listTools(ctx)
		b.readHome(ctx)
		b.askQuestion(ctx)
		b.storeMedia(ctx)
	}
}

func connectRemedy(err error) string {
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Start `mycelium bridge`"
	case strings.Contains(err.Error(), "Forbidden"):
		return "Set MUSE_MCP_PUBLIC_HOST to the URL's host name, and restart the bridge"
	}
	return "Check that the bridge and its tunnel are running, and that `mycelium bridge url` prints this URL"
}
