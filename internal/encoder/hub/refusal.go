package hub

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"mycelium/internal/memory"
)

const (
	// rateWindow is the time over which Hugging Face counts requests, and so the longest that is worth waiting.
	rateWindow = 5 * time.Minute
	// maxWaits spreads the window over the pauses made for a hub that does not say how long to wait.
	maxWaits = 10
)

// rateLimited is a reply of HTTP 429, with how long the hub asked us to wait.
type rateLimited struct {
	error
	wait time.Duration
}

func (r rateLimited) Unwrap() error { return r.error }

// refusal explains a reply whose status is 400 or above.
func (c *client) refusal(reply *http.Response, file string) error {
	const orFolder = "or name a folder that holds the model"
	switch status, code := reply.StatusCode, reply.Header.Get("X-Error-Code"); {
	case status == http.StatusTooManyRequests:
		wait := requestedWait(reply.Header)
		return rateLimited{memory.Errorf(memory.Unavailable,
			"%s is limiting requests from this address (HTTP 429): try again in %s, set HF_ENDPOINT to a mirror, %s",
			c.shown, max(wait, time.Minute), orFolder), wait}
	case code == "GatedRepo":
		return memory.Errorf(memory.Unsupported,
			"%s gives the model %s only to accounts that accept its terms: download it yourself, and name its folder",
			c.shown, c.name)
	// Hugging Face answers 401 for a model that does not exist, so as not to reveal private ones.
	case status == http.StatusNotFound, status == http.StatusUnauthorized, code == "RepoNotFound":
		return memory.Errorf(memory.NotFound, "%s has no public model %s with a %s (HTTP %d): check the name, %s",
			c.shown, c.name, file, status, orFolder)
	case status == http.StatusForbidden:
		return c.unreachable(errors.New("HTTP 403: it, or a proxy or firewall on the way, refused the request"))
	}
	return c.unreachable(errors.New(http.StatusText(reply.StatusCode)))
}

// requestedWait reads Retry-After, or the reset time in a RateLimit header such as `"resolvers";r=0;t=55`.
func requestedWait(h http.Header) time.Duration {
	text := h.Get("Retry-After")
	if at, err := http.ParseTime(text); err == nil {
		return max(time.Until(at).Round(time.Second), 0)
	}
	if m := regexp.MustCompile(`;\s*t=(\d+)`).FindStringSubmatch(h.Get("RateLimit")); text == "" && m != nil {
		text = m[1]
	}
	seconds, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 30 * retryPause
	}
	return time.Duration(seconds) * time.Second
}
