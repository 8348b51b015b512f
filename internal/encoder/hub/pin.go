package hub

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"

	"mycelium/internal/encoder/bert"
	"mycelium/internal/memory"
)

// MaxSmallFile bounds every file but the weights.
const MaxSmallFile = 64 << 20

// pin makes the manifest of a model's newest revision. It refuses a model that
// could not be run, before its weights are downloaded.
func (c *client) pin(ctx context.Context) (Manifest, error) {
	m := Manifest{Name: c.name, Files: map[string]File{}}
	var err error
	if m.Revision, m.Files[WeightsFile], err = c.describe(ctx, "main", WeightsFile); err != nil {
		return m, err
	}
	if !commitID.MatchString(m.Revision) || m.Files[WeightsFile] == (File{}) {
		return m, memory.Errorf(memory.Unsupported,
			"%s gives no revision and SHA-256 for %s, so it cannot be verified: check HF_ENDPOINT", c.shown, c.name)
	}
	for _, name := range files[:len(files)-1] {
		data, err := c.read(ctx, m.Revision, name)
		if memory.CodeOf(err) == memory.NotFound && name != ConfigFile && name != TokenizerFile {
			continue
		}
		if err != nil {
			return m, err
		}
		if name == ConfigFile {
			if _, err := bert.ParseConfig(data); err != nil {
				return m, memory.Errorf(memory.Unsupported,
					"cannot use the model %s (%v): choose a BERT model made for sentence-transformers", c.name, err)
			}
		}
		if m.Files[name], err = measure(bytes.NewReader(data)); err != nil {
			return m, err
		}
	}
	return m, nil
}

// describe returns the commit that revision stands for, and the size and
// SHA-256 of a file there if the hub gives them.
func (c *client) describe(ctx context.Context, revision, name string) (commit string, f File, err error) {
	reply, err := c.ask(ctx, http.MethodHead, revision, name, "")
	if err != nil {
		return "", f, err
	}
	h := reply.Header
	sum := strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)
	size, err := strconv.ParseInt(cmp.Or(h.Get("X-Linked-Size"), h.Get("Content-Length")), 10, 64)
	if err == nil && size > 0 && sha256ID.MatchString(sum) {
		f = File{size, sum}
	}
	return h.Get("X-Repo-Commit"), f, reply.Body.Close()
}

func (c *client) read(ctx context.Context, revision, name string) ([]byte, error) {
	reply, err := c.ask(ctx, http.MethodGet, revision, name, "")
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(reply.Body, MaxSmallFile+1))
	if len(data) > MaxSmallFile {
		return nil, memory.Errorf(memory.Unsupported,
			"the %s of %s is over %s: choose another model", name, c.name, memory.Size(MaxSmallFile))
	}
	return data, err
}
