package hub

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

const defaultEndpoint = "https://huggingface.co"

// idleTimeout is how long a hub may stay silent, and retryPause is the wait before a retry.
var idleTimeout, retryPause = time.Minute, time.Second

// A client asks a hub for the files of one model.
type client struct {
	endpoint    *url.URL
	shown, name string
	// waiting is told of each pause that the hub asks for.
	waiting func(time.Duration)
}

func newClient(name string) (*client, error) {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return nil, memory.Errorf(memory.Unavailable,
			"the model %s must be downloaded, but HF_HUB_OFFLINE is set: unset it, "+
				"or name a folder that holds the model", name)
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return nil, memory.Errorf(memory.Invalid, "HF_ENDPOINT must be an address such as %s", defaultEndpoint)
	}
	shown := endpoint.Scheme + "://" + endpoint.Host + strings.TrimRight(endpoint.Path, "/")
	return &client{endpoint: endpoint, shown: shown, name: name}, nil
}

// ask is [client.send], but waits out a rate limit for as long as the hub asks, up to one window in all.
func (c *client) ask(ctx context.Context, method, revision, file, byteRange string) (*http.Response, error) {
	for try, waited := 1, time.Duration(0); ; try++ {
		reply, err := c.send(ctx, method, revision, file, byteRange)
		limited, ok := errors.AsType[rateLimited](err)
		if waited += limited.wait; !ok || waited > rateWindow || try > maxWaits {
			return reply, err
		}
		c.waiting(limited.wait)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(limited.wait + retryPause):
		}
	}
}

// send sends one request, and returns a reply of any status below 400. A HEAD
// stops at the first reply that describes a large file, which is a redirect to
// where the file is stored.
func (c *client) send(ctx context.Context, method, revision, file, byteRange string) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(idleTimeout, func() { cancel(errors.New("it stopped answering")) })
	body := &timedBody{client: c, cancel: cancel, timer: timer}
	address := c.endpoint.JoinPath(c.name, "resolve", revision, file)
	request, err := http.NewRequestWithContext(ctx, method, address.String(), nil)
	if err != nil {
		return nil, errors.Join(err, body.Close())
	}
	request.Header.Set("User-Agent", "mycelium")
	request.Header.Set("Accept-Encoding", "identity")
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	web := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" {
			return http.ErrUseLastResponse
		}
		if len(via) > 10 {
			return errors.New("too many redirects")
		}
		return nil
	}}
	reply, err := web.Do(request)
	if err != nil {
		_ = body.Close()
		return nil, c.unreachable(err)
	}
	body.source, reply.Body = reply.Body, body
	if reply.StatusCode < http.StatusBadRequest {
		return reply, nil
	}
	_ = body.Close()
	return nil, c.refusal(reply, file)
}

func (c *client) unreachable(cause error) error {
	if request, ok := errors.AsType[*url.Error](cause); ok {
		cause = request.Err // the address may hold a password or a signature
	}
	return memory.Errorf(memory.Unavailable,
		"cannot download the model %s from %s (%v): try again, set HF_ENDPOINT to a mirror, "+
			"or name a folder that holds the model",
		c.name, c.shown, cause)
}

// timedBody is a reply's body that fails when no bytes come for too long.
type timedBody struct {
	client *client
	source io.ReadCloser
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

func (w *timedBody) Read(p []byte) (int, error) {
	w.timer.Reset(idleTimeout)
	n, err := w.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = w.client.unreachable(err)
	}
	return n, err
}

func (w *timedBody) Close() error {
	defer w.cancel(nil)
	if w.timer.Stop(); w.source == nil {
		return nil
	}
	return w.source.Close()
}
