package login

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/oauth2"

	"mycelium/internal/memory"
	"mycelium/internal/serve/machine"
)

const (
	refreshTimeout = 8 * time.Second
	largeBody      = 256 << 10
)

// awayError means that no request can get through for now, because the server does not answer or has signed this
// machine out. Captures then wait.
type awayError struct {
	shown error
	slow  bool // time ran out, so the next try may take as long
}

func (e awayError) Error() string { return e.shown.Error() }
func (e awayError) Unwrap() error { return e.shown }

// IsAway reports whether err says that the server cannot be used for now, as opposed to refusing one request.
func IsAway(err error) bool {
	_, away := errors.AsType[awayError](err)
	return away
}

func (r *Remote) unreachable(cause error) error {
	slow := os.IsTimeout(cause) || errors.Is(cause, context.DeadlineExceeded)
	if failed, ok := errors.AsType[*url.Error](cause); ok {
		cause = failed.Err
	}
	if slow {
		cause = errors.New("it took too long")
	}
	return awayError{memory.Errorf(memory.Unavailable, "the vault at %s does not answer (%v). "+
		"Check the network or the tunnel, and that its machine runs `mycelium serve --http`", r.Address, cause), slow}
}

func (r *Remote) signedOut() error {
	return awayError{shown: memory.Errorf(memory.Forbidden,
		"the vault at %s has signed this machine out. Run `mycelium login %[1]s`", r.Address)}
}

func (r *Remote) oauthConfig(clientID string) *oauth2.Config {
	return &oauth2.Config{ClientID: clientID, Endpoint: oauth2.Endpoint{
		AuthURL: r.Address + "/authorize", TokenURL: r.Address + "/token", AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// accessToken returns a token that has not expired and is not the one that was just rejected.
func (r *Remote) accessToken(ctx context.Context, rejected string) (string, error) {
	usable := func(c credentials) bool { return c.Token.Valid() && c.Token.AccessToken != rejected }
	c, err := r.credentials()
	switch {
	case err != nil:
		return "", err
	case usable(c):
		return c.Token.AccessToken, nil
	case c.Token.RefreshToken == "" || r.unsaved != nil:
		return "", r.signedOut()
	}
	unlock, err := r.lock(ctx, tokenLock)
	if err != nil {
		return "", r.unreachable(err)
	}
	defer unlock()
	if c, err = r.credentials(); err != nil {
		return "", err
	} else if usable(c) { // another process was first
		return c.Token.AccessToken, nil
	}
	// The server replaces the refresh token as it answers, so the answer is awaited even if the caller has left.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshTimeout)
	defer cancel()
	c.Token, err = r.oauthConfig(c.ClientID).TokenSource(
		context.WithValue(ctx, oauth2.HTTPClient, r.client), &oauth2.Token{RefreshToken: c.Token.RefreshToken}).Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if refused.ErrorCode == "invalid_grant" || refused.ErrorCode == "invalid_client" {
			return "", r.signedOut()
		}
		err = statusError(refused.Response.StatusCode)
	}
	if err != nil {
		return "", r.unreachable(err)
	}
	return c.Token.AccessToken, r.saveCredentials(c)
}

func statusError(status int) error { return fmt.Errorf("its address gave HTTP status %d", status) }

// send makes a request and reads the reply. token may be empty.
func (r *Remote) send(
	ctx context.Context, path, token, contentType string, body *io.SectionReader,
) (status int, reply []byte, err error) {
	fromStart := func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(body, 0, body.Size())), nil }
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.Address+path, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Body, _ = fromStart() // never fails
	request.GetBody, request.ContentLength = fromStart, body.Size()
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Mcp-Session-Id", r.session)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	grant := memory.ViewerOf(ctx).Grant
	narrowed := token != "" && grant.Limited()
	if narrowed {
		request.Header.Set(machine.GrantHeader, machine.EncodeGrant(grant))
	}
	if body.Size() > largeBody { // so that a refusal comes before the body is sent
		request.Header.Set("Expect", "100-continue")
	}
	response, err := r.client.Do(request)
	if err == nil {
		reply, err = io.ReadAll(io.LimitReader(response.Body, memory.MaxRequest))
		err = errors.Join(err, response.Body.Close())
	}
	if errors.Is(err, context.Canceled) {
		return 0, nil, awayError{shown: context.Canceled}
	} else if err != nil {
		return 0, nil, r.unreachable(err)
	}
	if narrowed && response.StatusCode == http.StatusOK && response.Header.Get(machine.GrantHeader) == "" {
		return 0, nil, r.unreachable(errors.New("its reply does not show that it obeys this assistant's grant"))
	}
	return response.StatusCode, reply, nil
}

func bodyOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// post sends JSON with the token, and decodes the reply's result. Both MCP and the other routes reply with a result
// or an error. Anything else comes from a proxy or a captive portal, so it counts as no answer.
func (r *Remote) post(ctx context.Context, path string, body *io.SectionReader, result any) error {
	var token string
	var data []byte
	status := http.StatusUnauthorized
	for try := 0; try < 2 && status == http.StatusUnauthorized; try++ {
		var err error
		if token, err = r.accessToken(ctx, token); err != nil {
			return err
		}
		if status, data, err = r.send(ctx, path, token, "application/json", body); err != nil {
			return err
		}
	}
	var reply struct {
		OK      *bool
		JSONRPC string
		Result  json.RawMessage
		Error   json.RawMessage
	}
	switch {
	case status == http.StatusUnauthorized:
		return r.signedOut()
	case json.Unmarshal(data, &reply) != nil || reply.OK == nil && reply.JSONRPC == "",
		status == http.StatusServiceUnavailable:
		return r.unreachable(statusError(status))
	case status == http.StatusNotFound:
		return memory.Errorf(memory.Unsupported,
			"the vault at %s runs an older Mycelium, which cannot do this; upgrade it", r.Address)
	case status != http.StatusOK || reply.Result == nil:
		var rpc struct{ Message string }
		if json.Unmarshal(reply.Error, &rpc.Message) != nil {
			_ = json.Unmarshal(reply.Error, &rpc) // or else the status is shown
		}
		return memory.Errorf(memory.Forbidden, "the vault at %s refused: %s", r.Address,
			cmp.Or(rpc.Message, statusError(status).Error()))
	}
	return json.Unmarshal(reply.Result, result)
}
