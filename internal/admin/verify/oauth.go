package verify

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"mycelium/internal/config"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/oauth"
)

// OAuth starts this binary's HTTP server on a scratch vault, and uses it from
// discovery to revocation.
func OAuth(ctx context.Context, p *Proof) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var home scratch
	defer func() { home.remove() }()
	stop := func() {}
	defer func() { stop() }()
	d := &oauthProof{owner: Owner{Email: "verify@mycelium.local", Password: rand.Text()}, scope: oauth.Write}
	started := p.Step("start on a scratch vault", func() (err error) {
		if home, err = newScratch(); err == nil {
			d.endpoint, stop, err = serveRemote(ctx, home, d.owner)
		}
		return err
	})
	if started {
		d.run(ctx, p, func(session *mcp.ClientSession) { useTools(ctx, p, session) })
	}
}

// OAuthAt is [OAuth] against the owner's own server. It asks only to read.
func OAuthAt(ctx context.Context, p *Proof, address string, owner Owner) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d := &oauthProof{owner: owner, scope: oauth.Read}
	p.Step("check the address and the password", func() error {
		u, err := url.Parse(address)
		switch {
		case err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !listener.IsLoopback(u.Host)):
			return errors.New(
				"the password is sent there, so give an https or loopback URL, such as https://vault.example.org/mcp")
		case owner.Password == "":
			return fmt.Errorf("set %s to the server's password", config.UserPassword)
		}
		d.endpoint = originOf(u) + oauth.MCPPath
		return nil
	})
	d.run(ctx, p, func(session *mcp.ClientSession) {
		p.Step("call a read-only tool", func() error {
			_, err := call(ctx, session, "listTasks", nil)
			return err
		})
	})
}

var remoteAnnouncement = regexp.MustCompile(`http://\S+` + oauth.MCPPath + `$`)

// serveRemote starts `mycelium --http`, and returns its endpoint once it answers.
func serveRemote(ctx context.Context, home scratch, owner Owner) (endpoint string, stop func(), err error) {
	stop = func() {}
	cmd, err := home.command(ctx, "--http")
	if err != nil {
		return "", stop, err
	}
	cmd.Env = append(cmd.Env, config.HTTPPort+"=0", config.AuthSecret+"="+rand.Text()+rand.Text(),
		config.UserEmail+"="+owner.Email, config.UserPassword+"="+owner.Password)
	cmd.Stderr = nil
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", stop, err
	}
	stop = func() {
		_ = cmd.Process.Kill() // its vault is about to be deleted
		_ = cmd.Wait()
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if endpoint = remoteAnnouncement.FindString(lines.Text()); endpoint != "" {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return endpoint, stop, nil
		}
		fmt.Fprintln(os.Stderr, lines.Text())
	}
	return "", stop, errors.New("the server ended before it listened")
}

// oauthProof is one client's way from discovery to revocation.
type oauthProof struct {
	endpoint string
	owner    Owner
	scope    oauth.Scope

	server *oauthex.AuthServerMeta
	config *oauth2.Config
	token  *oauth2.Token
}

func (d *oauthProof) run(ctx context.Context, p *Proof, use func(*mcp.ClientSession)) {
	p.Step("get a challenge without a token, and with a made-up one", func() error {
		if err := d.probe(ctx, http.StatusUnauthorized, ""); err != nil {
			return err
		}
		return d.probe(ctx, http.StatusUnauthorized, "", "Authorization", "Bearer made-up")
	})
	p.Step("discover the authorization server", func() error { return d.discover(ctx) })
	var session *mcp.ClientSession
	connected := p.Step("register, sign in, consent and connect", func() (err error) {
		session, err = d.connect(ctx)
		return err
	})
	if connected {
		use(session)
		closed := session.Close()
		p.Step("end the session with DELETE", func() error {
			return errors.Join(closed,
				d.probe(ctx, http.StatusNotFound, d.token.AccessToken, "Mcp-Session-Id", session.ID()))
		})
	}
	p.Step("refresh the token", func() error {
		fresh, err := d.config.TokenSource(ctx, &oauth2.Token{RefreshToken: d.token.RefreshToken}).Token()
		if err == nil && fresh.RefreshToken == d.token.RefreshToken {
			return errors.New("the refresh token was not rotated")
		}
		return err
	})
	revoked := d.revoke(ctx) // even after a failure, so that no access is left behind
	p.Step("revoke it, and be refused", func() error {
		return errors.Join(revoked, d.probe(ctx, http.StatusUnauthorized, d.token.AccessToken))
	})
}

// probe checks the status of a GET of the endpoint.
func (d *oauthProof) probe(ctx context.Context, want int, token string, headers ...string) error {
	if token != "" {
		headers = append(headers, "Authorization", "Bearer "+token)
	}
	reply, err := send(ctx, http.DefaultClient, http.MethodGet, d.endpoint, nil, headers...)
	switch {
	case err != nil:
		return err
	case reply.status != want:
		return fmt.Errorf("%w, where %d was due", reply.unexpected(), want)
	case want == http.StatusUnauthorized &&
		!strings.Contains(reply.header.Get("WWW-Authenticate"), "resource_metadata="):
		return errors.New("the challenge does not name the resource's metadata")
	}
	return nil
}

func (d *oauthProof) discover(ctx context.Context) (err error) {
	issuer := strings.TrimSuffix(d.endpoint, oauth.MCPPath)
	if d.server, err = auth.GetAuthServerMetadata(ctx, issuer, http.DefaultClient); err != nil {
		return fmt.Errorf("%w; check that the server's %s is %s", err, config.BaseURL, issuer)
	}
	if d.server == nil || !strings.HasPrefix(d.server.AuthorizationEndpoint, issuer+"/") {
		return errors.New(
			"this address has no sign-in page of its own; let the tunnel forward every path, /.well-known/ included")
	}
	return nil
}

// connect lets the official client find its own way in, at the last protocol
// version that has sessions.
func (d *oauthProof) connect(ctx context.Context) (*mcp.ClientSession, error) {
	metadata := &oauthex.ClientRegistrationMetadata{
		ClientName: "mycelium verify", RedirectURIs: []string{"http://127.0.0.1/callback"}, // never visited
	}
	signIn := func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		if !strings.HasPrefix(args.URL, d.server.AuthorizationEndpoint+"?") {
			return nil, errors.New("the sign-in page is on another server, so the password was not sent")
		}
		callback, err := d.owner.Approve(ctx, args.URL)
		if err != nil {
			return nil, err
		}
		q := callback.Query()
		return &auth.AuthorizationResult{Code: q.Get("code"), State: q.Get("state"), Iss: q.Get("iss")}, nil
	}
	keepToken := func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		d.config, d.token = config, token
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: metadata},
		ScopeFilter:                     func([]string) []string { return []string{d.scope.String()} },
		AuthorizationCodeFetcher:        signIn,
		NewTokenSource:                  keepToken,
	})
	if err != nil {
		return nil, err
	}
	transport := &mcp.StreamableClientTransport{Endpoint: d.endpoint, OAuthHandler: handler}
	session, err := newClient().Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err == nil && d.token == nil {
		return nil, errors.Join(errors.New("the server let the client in without a token"), session.Close())
	}
	return session, err
}

func (d *oauthProof) revoke(ctx context.Context) error {
	if d.token == nil {
		return nil
	}
	form := url.Values{"token": {d.token.RefreshToken}, "client_id": {d.config.ClientID}}
	reply, err := send(ctx, http.DefaultClient, http.MethodPost, d.server.RevocationEndpoint, form)
	if err == nil && reply.status != http.StatusOK {
		return reply.unexpected()
	}
	return err
}
