package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"mycelium/internal/admin/verify"
	"mycelium/internal/app"
)

var loadOwner = verify.Owner{Email: "bench@mycelium.local", Password: "a password for a scratch vault"}

// daemon is `mycelium --http`.
type daemon struct {
	*process
	url string // without a path
}

func (w workspace) withDaemon(use func(daemon) error) error {
	cmd := w.command(loadVault, "--http")
	cmd.Env = append(cmd.Env, "MYCELIUM_PORT=0", "MYCELIUM_AUTH_SECRET="+strings.Repeat("s", 32),
		"MYCELIUM_USER_EMAIL="+loadOwner.Email, "MYCELIUM_USER_PASSWORD="+loadOwner.Password)
	cmd.Stderr = nil
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		_ = cmd.Process.Kill() // its vault is scratch
		_ = cmd.Wait()
	}()
	announced := make(chan string, 1)
	go func() {
		defer close(announced)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if endpoint, ok := strings.CutPrefix(lines.Text(), app.RemoteName+": "); ok {
				announced <- strings.TrimSuffix(endpoint, "/mcp")
			} else if !strings.Contains(lines.Text(), "approved a client") {
				fmt.Fprintln(os.Stderr, lines.Text())
			}
		}
	}()
	if url := <-announced; url != "" {
		return use(daemon{&process{cmd: cmd}, url})
	}
	return errors.New("the server ended before it listened")
}

// remoteClient is one assistant, with a connection and a grant of its own.
type remoteClient struct {
	url     string
	http    *http.Client
	config  oauth2.Config
	token   *oauth2.Token
	session string
}

func (d daemon) signIn() (*remoteClient, error) {
	const redirect = "http://127.0.0.1/callback" // never visited
	c := &remoteClient{
		url: d.url, http: &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}, token: &oauth2.Token{},
	}
	var registered struct {
		ID string `json:"client_id"`
	}
	if err := c.post("/register", map[string]any{"client_name": "bench", "redirect_uris": []string{redirect}},
		&registered); err != nil {
		return nil, err
	}
	endpoint := oauth2.Endpoint{
		AuthURL: d.url + "/authorize", TokenURL: d.url + "/token", AuthStyle: oauth2.AuthStyleInParams,
	}
	c.config = oauth2.Config{ClientID: registered.ID, RedirectURL: redirect, Endpoint: endpoint}
	verifier := oauth2.GenerateVerifier()
	callback, err := loadOwner.Approve(context.Background(),
		c.config.AuthCodeURL("", oauth2.S256ChallengeOption(verifier)))
	if err == nil {
		c.token, err = c.config.Exchange(context.Background(), callback.Query().Get("code"),
			oauth2.VerifierOption(verifier))
	}
	return c, err
}

func (c *remoteClient) refresh() error {
	token, err := c.config.TokenSource(context.Background(), &oauth2.Token{RefreshToken: c.token.RefreshToken}).Token()
	c.token = cmp.Or(token, c.token)
	return err
}

// post sends JSON, and takes up any session id that the reply gives.
func (c *remoteClient) post(path string, body, answer any) error {
	request, err := http.NewRequest(http.MethodPost, c.url+path, bytes.NewReader(jsonLine(body)))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer " + c.token.AccessToken},
		"Mcp-Session-Id": {c.session},
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	reply, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %s: %s", path, response.Status, reply)
	}
	c.session = cmp.Or(response.Header.Get("Mcp-Session-Id"), c.session)
	return json.Unmarshal(reply, answer)
}

func (c *remoteClient) rpc(method string, params map[string]any, answer any) error {
	return c.post("/mcp", map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, answer)
}

// initialize starts a session, and abandons the one before.
func (c *remoteClient) initialize() error {
	c.session = ""
	params := map[string]any{
		"protocolVersion": "2025-11-25", "capabilities": struct{}{},
		"clientInfo": map[string]any{"name": "bench", "version": "1"},
	}
	err := c.rpc("initialize", params, new(any))
	if err == nil && c.session == "" {
		return errors.New("no session id came")
	}
	return err
}

// call calls a tool, whose reply must hold want.
func (c *remoteClient) call(tool string, arguments map[string]any, want string) error {
	var answer toolAnswer
	if err := c.rpc("tools/call", map[string]any{"name": tool, "arguments": arguments}, &answer); err != nil {
		return err
	}
	text, err := answer.text()
	if err == nil && !strings.Contains(text, want) {
		return fmt.Errorf("the reply was %.200q", text)
	}
	return err
}
