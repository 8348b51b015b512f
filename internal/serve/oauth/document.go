package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// A client may skip registration by giving, as its id, the https address of a
// document that holds its metadata. The document is fetched only for the signed-in
// owner, so a stranger cannot make this server call anyone.

const (
	maxDocument     = 16 << 10
	documentTimeout = 10 * time.Second
)

// documentHost returns the host of a client id that is a document's address, or "".
func documentHost(id string) string {
	u, ok := parseRedirect(id)
	if !ok || u.Scheme != "https" || len(u.Path) < 2 || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return ""
	}
	return strings.ToLower(u.Host)
}

// publicOnly refuses to connect anywhere but port 443 of a public address. It sees
// the address after DNS, so no name can lead into the owner's network.
func publicOnly(network, address string, raw syscall.RawConn) error {
	return ssrf.New(ssrf.WithPorts(443)).Safe(network, address, raw)
}

// newDocumentClient uses no proxy and follows no redirect.
func newDocumentClient() *http.Client {
	return &http.Client{
		Timeout: documentTimeout,
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Control: publicOnly}).DialContext, DisableKeepAlives: true,
			MaxResponseHeaderBytes: maxBody,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// loadDocument registers the client that the document at id describes, or updates it.
func (s *Server) loadDocument(ctx context.Context, id string) *refusal {
	found, err := s.fetchDocument(ctx, id)
	if err != nil {
		return badRequest("invalid_client", fmt.Sprintf("The client's description at %s cannot be used: %v. "+
			"Try again, or set MYCELIUM_CLIENT_DOCUMENTS=false so that clients register instead.",
			documentHost(id), err))
	}
	if err := s.store.addClient(found); err != nil {
		return s.failure(err)
	}
	return nil
}

func (s *Server) fetchDocument(ctx context.Context, id string) (client, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return client{}, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.documents.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return client{}, failed.Err
	} else if err != nil {
		return client{}, err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	var document struct {
		metadata
		ID          string   `json:"client_id"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	switch {
	case response.StatusCode != http.StatusOK:
		return client{}, fmt.Errorf("its server answered with status %d", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&document) != nil:
		return client{}, errors.New("it is not a JSON object of up to 16 KiB")
	case document.ID != id:
		return client{}, errors.New("its client_id is not its own address")
	case cmp.Or(document.AuthMethod, noSecret) != noSecret && !slices.Contains(document.AuthMethods, noSecret):
		return client{}, errors.New("it does not offer the token_endpoint_auth_method none")
	case checkRedirects(document.Redirects) != nil:
		return client{}, errors.New("its redirect_uris are missing or not allowed")
	}
	return client{
		id: id, name: cmp.Or(displayName(document.Name), documentHost(id)), redirects: document.Redirects,
	}, nil
}
