package login

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/store/keys"
)

const (
	requestTimeout  = 20 * time.Second
	approvalTimeout = 15 * time.Minute
)

// Browser is how the owner approves a login.
type Browser struct {
	// Show presents the address of the sign-in page.
	Show func(address string)
	// Pasted gives the lines that the owner types. A browser on another machine cannot reach this one's loopback,
	// so they paste the address that it was sent to.
	Pasted <-chan string
	// Ignored is called for each pasted line that is not that address.
	Ignored func()
}

// WithToken logs in with a token from `token create`.
func (p Place) WithToken(ctx context.Context, address, token string) (*Remote, error) {
	if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, notInToken) {
		return nil, memory.Errorf(memory.Invalid,
			"that is not a token; give the one line that `mycelium token create NAME` prints on the vault's machine")
	}
	r := p.at(address)
	return r, r.adopt(ctx, credentials{Token: &oauth2.Token{AccessToken: token}})
}

func notInToken(r rune) bool { return r <= ' ' || r > '~' }

// WithBrowser logs in by OAuth, as a client that is named after this machine.
func (p Place) WithBrowser(ctx context.Context, address string, browser Browser) (*Remote, error) {
	ctx, cancel := context.WithTimeout(ctx, approvalTimeout)
	defer cancel()
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }() // the server may have closed it
	r, redirect := p.at(address), "http://"+socket.Addr().String()+"/callback"
	clientID, err := r.register(ctx, redirect)
	if err != nil {
		return nil, err
	}
	config, state, verifier := r.oauthConfig(clientID), rand.Text(), oauth2.GenerateVerifier()
	config.RedirectURL, config.Scopes = redirect, []string{oauth.Write.String()}
	browser.Show(config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)))
	answer, err := awaitRedirect(ctx, socket, state, browser)
	if err != nil {
		return nil, err
	}
	if answer.Get("code") == "" {
		return nil, memory.Errorf(memory.Forbidden, "the login was not allowed (%.100q)", answer.Get("error"))
	}
	token, err := config.Exchange(context.WithValue(ctx, oauth2.HTTPClient, r.client), answer.Get("code"),
		oauth2.VerifierOption(verifier))
	if err != nil {
		return nil, memory.Errorf(memory.Forbidden, "the server gave no token (%.300s); run this again", err)
	}
	c := credentials{clientID, token}
	if err := r.adopt(ctx, c); err != nil {
		_ = r.revoke(ctx, c) // nothing holds the token any more
		return nil, err
	}
	return r, nil
}

func (r *Remote) register(ctx context.Context, redirect string) (clientID string, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	name := "Mycelium"
	if host, err := os.Hostname(); err == nil {
		name += " on " + host
	}
	request, err := json.Marshal(map[string]any{
		"client_name": name, "redirect_uris": []string{redirect}, "token_endpoint_auth_method": "none",
	})
	if err != nil {
		return "", err
	}
	status, data, err := r.send(ctx, "/register", "", "application/json", bodyOf(request))
	if err != nil {
		return "", err
	}
	var reply struct {
		ClientID string `json:"client_id"`
		Error    string
	}
	if json.Unmarshal(data, &reply) != nil || reply.ClientID == "" {
		return "", memory.Errorf(memory.Unavailable, "%s offers no sign-in (HTTP status %d %.300q). Give the address "+
			"that `mycelium serve --http` announces as MCP over HTTP, or its tunnel's", r.Address, status, reply.Error)
	}
	return reply.ClientID, nil
}

// awaitRedirect returns the parameters of the redirect that carries state, whether a browser follows it or the
// owner pastes it.
func awaitRedirect(ctx context.Context, socket net.Listener, state string, browser Browser) (url.Values, error) {
	followed := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(
		func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("state") != state {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, "You can close this tab and go back to the terminal.\n") // only a courtesy
			select {
			case followed <- r.URL.Query():
			default:
			}
		})}
	go func() { _ = server.Serve(socket) }() // pasting works without it
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // a browser may hold a spare connection open
	}()
	for {
		select {
		case answer := <-followed:
			return answer, nil
		case line := <-browser.Pasted:
			_, query, _ := strings.Cut(strings.Trim(line, " \t\r\"'"), "?")
			if answer, _ := url.ParseQuery(query); answer.Get("state") == state { // a bad query has no state
				return answer, nil
			}
			browser.Ignored()
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return nil, ctx.Err()
			}
			return nil, memory.Errorf(memory.Unavailable, "nobody approved the login in time; run this again")
		}
	}
}

// adopt makes c the machine's login, once the server has accepted it. An earlier login hands over its key, so that
// its captures still arrive, and its access is revoked.
func (r *Remote) adopt(ctx context.Context, c credentials) error {
	r.unsaved = &c
	listed, err := r.fetchCatalog(ctx, requestTimeout)
	if r.unsaved = nil; IsAway(err) && memory.CodeOf(err) == memory.Forbidden {
		return memory.Errorf(memory.Forbidden, "the vault at %s does not know that token; "+
			"make one there with `mycelium token create NAME`", r.Address)
	} else if err != nil {
		return err
	}
	if err := fsutil.PrivateDir(r.path(queueFolder)); err != nil {
		return diskFailure(err)
	}
	unlock, err := r.lock(ctx, tokenLock)
	if err != nil {
		return err
	}
	defer unlock()
	var earlier *Remote
	var replaced credentials
	if r.Exists() {
		if earlier, err = r.Open(ctx); err != nil {
			return err
		}
		replaced, _ = earlier.credentials() // damaged ones cannot be revoked
		r.aead, r.KeyPlace, r.keyID, r.keySource = earlier.aead, earlier.KeyPlace, earlier.keyID, earlier.keySource
	} else {
		key, err := keys.NewLoginKey(ctx, r.Keys)
		if err != nil {
			return err
		}
		r.useKey(key)
	}
	if err := r.writeSealed(r.path(catalogFile), catalogFile, listed); err != nil {
		return diskFailure(err)
	}
	if err := r.saveCredentials(c); err != nil {
		return err
	}
	if replaced.Token != nil && replaced.Token.AccessToken != c.Token.AccessToken {
		_ = earlier.revoke(ctx, replaced) // the old address may be gone, and `clients revoke` remains
	}
	return nil
}
