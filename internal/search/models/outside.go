package models

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/store/index/vectors"
)

const (
	// requestTimeout allows for a server that loads its model on first use.
	requestTimeout = 2 * time.Minute
	healthTimeout  = 5 * time.Second
	maxAnswer      = 64 << 20
)

// service is an outside embedder, of either protocol.
type service struct {
	url    string // where texts are posted
	v1     bool   // it speaks V1's protocol, not OpenAI's
	model  string // to ask for
	token  string
	client *http.Client
}

// tunnelOnly uses a proxy only for HTTPS, where it cannot read the texts or the token.
func tunnelOnly(request *http.Request) (*url.URL, error) {
	if request.URL.Scheme != "https" {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

// findService works out which protocol the URL speaks.
func findService(ctx context.Context, settings config.Meaning) *service {
	base := settings.EmbedURL
	s := &service{url: base, model: settings.EmbedModel, token: string(settings.EmbedToken), client: &http.Client{
		Timeout:   requestTimeout,
		Transport: &http.Transport{Proxy: tunnelOnly, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute},
		// Texts go to the address that the person chose, and to no other.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	switch {
	case strings.HasSuffix(base, "/embeddings"):
	case strings.HasSuffix(base, "/v1"):
		s.url += "/embeddings"
	case strings.HasSuffix(base, "/batch"):
		s.v1 = true
	default:
		// llama.cpp has a /health too, but names no dimension there.
		ctx, cancel := context.WithTimeout(ctx, healthTimeout)
		defer cancel()
		var health struct{ Dim int }
		if s.v1 = s.exchange(ctx, http.MethodGet, base+"/health", nil, &health) == nil && health.Dim > 0; s.v1 {
			s.url += "/batch"
		} else {
			s.url += "/v1/embeddings"
		}
	}
	return s
}

// refusal is a failure that one text of a request may have caused.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// outsideError never quotes the server, whose complaint may repeat the text.
func outsideError(format string, args ...any) error {
	return memory.Errorf(memory.Unavailable, "the embedder at "+config.EmbedURL+" "+format, args...)
}

var (
	errMalformed = refusal{outsideError("did not answer with one vector for each text; " +
		"check that the address is an embedding service's")}
	errUnsteady = outsideError("gives different vectors for one text, or gives them out of order; " +
		"check that one model answers there")
)

func (s *service) exchange(ctx context.Context, method, address string, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return cmp.Or(ctx.Err(), outsideError("cannot be reached; start it, or check the address"))
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; status {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return outsideError("answered HTTP %d; check %s", status, config.EmbedToken)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
		http.StatusInternalServerError:
		return refusal{outsideError("answered HTTP %d; check its log, and that %s names one of its models", status,
			config.EmbedModel)}
	default:
		return outsideError("answered HTTP %d; check the address, and that %s names one of its models", status,
			config.EmbedModel)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(answer) != nil {
		return cmp.Or[error](ctx.Err(), errMalformed)
	}
	return nil
}

// post returns the texts' unit vectors, with nil for one of no length, and the
// name of the model that made them.
func (s *service) post(ctx context.Context, texts []string, task Task) ([][]float32, string, error) {
	request := map[string]any{"texts": texts, "task": task}
	if !s.v1 {
		input := make([]string, len(texts))
		for i, text := range texts {
			input[i] = prefixFor(s.model, task) + text
		}
		if request = map[string]any{"input": input}; s.model != "" {
			request["model"] = s.model
		}
	}
	var answer struct {
		Model      string
		Embeddings [][]float32
		Data       []struct {
			Index     *int
			Embedding []float32
		}
	}
	body, err := json.Marshal(request)
	if err == nil {
		err = s.exchange(ctx, http.MethodPost, s.url, body, &answer)
	}
	if err != nil {
		return nil, "", err
	}
	found := answer.Embeddings
	if !s.v1 {
		found = make([][]float32, len(answer.Data))
		for i, item := range answer.Data {
			if at := *cmp.Or(item.Index, &i); at >= 0 && at < len(found) {
				found[at] = item.Embedding
			}
		}
	}
	if len(found) != len(texts) {
		return nil, "", errMalformed
	}
	dim := len(found[0])
	for i, vector := range found {
		if len(vector) != dim || dim == 0 || dim > maxDim {
			return nil, "", errMalformed
		}
		if !vectors.Normalise(vector) {
			found[i] = nil
		}
	}
	return found, cmp.Or(answer.Model, s.model), nil
}

const maxDim = 16 << 10

// prefixFor returns what a family of models was trained to see before a text.
// An OpenAI-style server has no field for the task, and adds nothing itself.
func prefixFor(model string, task Task) string {
	switch model = strings.ToLower(model); {
	case strings.Contains(model, "nomic-embed"):
		return "search_" + string(task) + ": "
	case !strings.Contains(model, "e5-"):
		return ""
	case task == Query:
		return "query: "
	}
	return "passage: "
}

// witnessText goes with every request, so that a change of model shows at once.
const witnessText = "A quiet library keeps old maps of the northern coast."

// ErrSwapped says that an outside embedder now runs another model.
var ErrSwapped = outsideError("has changed its model, so everything will be embedded again")

// outside is a service, held to the model it ran when first reached.
type outside struct {
	*service
	witnesses map[Task][]float32
	swapped   func()
}

// connect reaches an outside embedder. swapped is called if its model changes.
func connect(ctx context.Context, settings config.Meaning, swapped func(*Embedder)) (*Embedder, error) {
	o := &outside{service: findService(ctx, settings), witnesses: map[Task][]float32{}}
	e := &Embedder{Outside: true, backend: o}
	for _, task := range []Task{Query, Document} {
		found, model, err := o.post(ctx, []string{witnessText}, task)
		if err != nil {
			return nil, err
		}
		if found[0] == nil || e.Dim != 0 && e.Dim != len(found[0]) {
			return nil, errMalformed
		}
		model = strings.Join(strings.FieldsFunc(clip(model, memory.MaxName), memory.IsControl), " ")
		o.witnesses[task], e.witness = found[0], found[0]
		e.Dim, e.ID = len(found[0]), cmp.Or(model, "unnamed")+" (outside)"
	}
	o.swapped = func() { swapped(e) }
	return e, nil
}

func (o *outside) split(text string) []Span { return splitBytes(text) }

func (o *outside) witnessed(ctx context.Context, texts []string, task Task) ([][]float32, error) {
	found, _, err := o.post(ctx, append([]string{witnessText}, texts...), task)
	if err != nil {
		return nil, err
	}
	if alike(found[0], o.witnesses[task]) {
		return found[1:], nil
	}
	// A new model gives its new answer twice.
	again, _, err := o.post(ctx, []string{witnessText}, task)
	if err != nil {
		return nil, err
	}
	if !alike(found[0], again[0]) {
		return nil, errUnsteady
	}
	o.swapped()
	return nil, ErrSwapped
}

// maxTexts, with the witness, makes the 32 inputs that Text Embeddings Inference takes by default.
const maxTexts = 31

// embed halves a request that the server refuses. So neither a lower limit on inputs nor one bad text holds up the
// other texts.
func (o *outside) embed(ctx context.Context, texts []string, task Task, _ int) ([][]float32, error) {
	return o.embedInParts(ctx, texts, task, maxTexts)
}

func (o *outside) embedInParts(ctx context.Context, texts []string, task Task, size int) ([][]float32, error) {
	var all [][]float32
	for part := range slices.Chunk(texts, size) {
		found, err := o.witnessed(ctx, part, task)
		switch refused := errors.As(err, new(refusal)); {
		case refused && len(part) > 1:
			found, err = o.embedInParts(ctx, part, task, (len(part)+1)/2)
		case refused:
			found = make([][]float32, 1)
			found[0], err = o.embedAlone(ctx, part[0], task)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// embedAlone tries ever less of a text, and gives it up only while the server
// accepts the witness in its place.
func (o *outside) embedAlone(ctx context.Context, text string, task Task) ([]float32, error) {
	for range 3 {
		found, err := o.witnessed(ctx, []string{text}, task)
		if err == nil {
			return found[0], nil
		}
		if errors.As(err, new(refusal)) {
			_, err = o.witnessed(ctx, []string{witnessText}, task)
		}
		if err != nil {
			return nil, err
		}
		text = clip(text, (len(text)+1)/2)
	}
	return nil, nil
}
