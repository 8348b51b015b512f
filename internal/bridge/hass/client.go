// Package hass reads from Home Assistant, over its REST API or through a helper
// program. It changes nothing there, and no error or reply holds a token.
package hass

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"mycelium/internal/bridge/program"
	"mycelium/internal/bridge/secret"
	"mycelium/internal/memory"
)

// Options says how to reach Home Assistant.
type Options struct {
	URL       string
	TokenFile string
	// Helper, if set, reads states in place of the REST API.
	Helper *program.Program
	// Entities are shown besides those exposed in Home Assistant. A * stands for any text.
	Entities []string
}

// Client reads from one Home Assistant.
type Client struct {
	Options
	http *http.Client
}

var (
	errGarbage = memory.Errorf(memory.Unavailable, "Home Assistant's reply was not understood")
	// errNoEntity does not tell a hidden entity from one that does not exist.
	errNoEntity = memory.Errorf(memory.NotFound,
		"Home Assistant has no such entity among those shared; call ha_state with no argument to list them")
)

// New returns a client. Missing settings are reported by its calls.
func New(options Options) *Client {
	return &Client{options, &http.Client{
		// The token goes to the configured address alone: no proxy, no redirect.
		Transport:     &http.Transport{DialContext: dial, MaxConnsPerHost: program.MaxAtOnce},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Check says what is wrong with the settings that reading states needs, without calling.
func (c *Client) Check() error {
	if c.Helper != nil {
		return c.Helper.Check()
	}
	return c.CheckREST()
}

// CheckREST says what is wrong with the address or the token file, without calling.
func (c *Client) CheckREST() error {
	_, err := c.credentials()
	return err
}

// credentials reads the token afresh, so that replacing it needs no restart.
func (c *Client) credentials() (token string, err error) {
	if c.URL == "" || c.TokenFile == "" {
		// Not Unavailable: many have none, and their log should not say that it failed.
		return "", memory.Errorf(memory.Unsupported,
			"Home Assistant is not configured; the owner must set HA_URL and HA_TOKEN_FILE")
	}
	if u, err := url.Parse(c.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", memory.Errorf(memory.Invalid, "HA_URL is not an http or https URL; the owner must correct it")
	}
	switch token, err = secret.Read(c.TokenFile); {
	case errors.Is(err, secret.ErrExposed):
		return "", memory.Errorf(memory.Unavailable,
			"HA_TOKEN_FILE can be read by other users, so it is refused; the owner must chmod 600 it")
	case err != nil:
		return "", memory.Errorf(memory.Unavailable,
			"HA_TOKEN_FILE cannot be read as one token; the owner must put a long-lived access token in it")
	}
	return token, nil
}

// get reads a path into reply, through the helper if there is one.
func (c *Client) get(ctx context.Context, path string, reply any) error {
	if c.Helper == nil {
		return c.request(ctx, http.MethodGet, path, nil, reply)
	}
	data, err := c.Helper.Output(ctx, http.MethodGet, path)
	if err != nil {
		return err
	}
	return decode(data, reply)
}

// request drops the HTTP client's own errors, which name the address.
func (c *Client) request(ctx context.Context, method, path string, body []byte, reply any) error {
	token, err := c.credentials()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return unreachable(ctx)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if _, unresolved := errors.AsType[*net.DNSError](err); unresolved {
		return memory.Errorf(memory.Unavailable, "Home Assistant could not be reached, because the name in HA_URL "+
			"was not found; the owner can put its IP address there instead")
	} else if err != nil {
		return unreachable(ctx)
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return memory.Errorf(memory.Unavailable, "Home Assistant refused the token; the owner must make a new one")
	case status == http.StatusNotFound && strings.HasPrefix(path, statesPath+"/"):
		return errNoEntity
	case status != http.StatusOK:
		return memory.Errorf(memory.Unavailable, "Home Assistant answered with status %d", status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, program.MaxOutput))
	if err != nil {
		return unreachable(ctx)
	}
	return decode(bytes.ReplaceAll(data, []byte(token), []byte(withheld)), reply)
}

func unreachable(ctx context.Context) error {
	if ctx.Err() != nil {
		return memory.Errorf(memory.Unavailable, "Home Assistant did not answer in time")
	}
	return memory.Errorf(memory.Unavailable, "Home Assistant could not be reached")
}

// decode keeps numbers as they were written.
func decode(data []byte, reply any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(reply) != nil {
		return errGarbage
	}
	return nil
}
