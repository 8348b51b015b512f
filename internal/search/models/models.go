package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"mycelium/internal/config"
	"mycelium/internal/encoder"
	"mycelium/internal/encoder/hub"
	"mycelium/internal/memory"
)

// The models that need no name in the settings.
const (
	English         = "sentence-transformers/all-MiniLM-L6-v2"
	Multilingual    = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	EnglishReranker = "cross-encoder/ms-marco-MiniLM-L6-v2"
)

// Models holds one process's embedder and reranker. It is safe for concurrent use.
type Models struct {
	settings config.Meaning
	dir      string
	log      *slog.Logger
	// Each name is a hub's or a folder's, or empty if this process runs no such model.
	embedName, rerankName string

	embedder slot[Embedder]
	reranker slot[encoder.Model]
	loads    sync.WaitGroup
	stop     context.CancelFunc
}

// New reads no file and starts nothing. Downloaded models are kept in dir.
func New(settings config.Meaning, dir string, log *slog.Logger) *Models {
	ctx, stop := context.WithCancel(context.Background())
	m := &Models{settings: settings, dir: dir, log: log, stop: stop}
	m.embedder.loads, m.reranker.loads = &m.loads, &m.loads
	if m.Outside() {
		m.embedder.load = func() (*Embedder, error) {
			return connect(ctx, settings, func(e *Embedder) { m.Rest(e, nil) })
		}
	} else {
		if m.embedName = cmp.Or(settings.EmbedModel, English); m.embedName == "multilingual" {
			m.embedName = Multilingual
		}
		m.embedder.check = func() error { return m.absent(m.embedName) }
		m.embedder.load = m.loadEmbedder
		m.embedder.files = func(e *Embedder) *encoder.Model { return e.backend.(inside).Model }
	}
	if m.rerankName = settings.RerankModel; m.rerankName == "none" {
		m.rerankName = ""
	} else if m.rerankName == "" && readsOnlyEnglish(m.embedName) {
		m.rerankName = EnglishReranker
	}
	m.reranker.check = func() error { return m.absent(m.rerankName) }
	m.reranker.load = func() (*encoder.Model, error) { return m.load(m.rerankName, true) }
	m.reranker.files = func(model *encoder.Model) *encoder.Model { return model }
	return m
}

func readsOnlyEnglish(name string) bool {
	_, known := hub.Lookup(name)
	return known && name != Multilingual
}

// Outside reports whether the embedder is another program.
func (m *Models) Outside() bool { return m.settings.EmbedURL != "" }

// absent says why a model is not on disk, if it is not.
func (m *Models) absent(name string) error {
	_, err := hub.Locate(m.dir, name)
	if memory.CodeOf(err) == memory.NotFound {
		return memory.Errorf(memory.NotFound, "%s is not downloaded yet; `mycelium enrich` fetches it", name)
	}
	return err
}

// Absent says why the embedder is not on disk, if it should be and is not.
func (m *Models) Absent() error {
	if m.Outside() {
		return nil
	}
	return m.absent(m.embedName)
}

// rerankTokens holds a question and a passage, and bounds the time that a long query takes.
const rerankTokens = 192

func (m *Models) load(name string, reranks bool) (*encoder.Model, error) {
	folder, err := hub.Locate(m.dir, name)
	if err != nil {
		return nil, err
	}
	var options encoder.Options
	if reranks {
		options.MaxTokens = rerankTokens
	}
	model, err := encoder.Load(folder, options)
	if err != nil {
		return nil, err
	}
	if model.Reranks() != reranks {
		setting, kind := config.EmbedModel, "an embedding model"
		if reranks {
			setting, kind = config.RerankModel, "a cross-encoder"
		}
		return nil, errors.Join(memory.Errorf(memory.Invalid, "%s must name %s, and %s is not one", setting, kind,
			name), model.Close())
	}
	m.log.Debug("model loaded", "model", name, "engine", model.Engine())
	return model, nil
}

// Embedder returns the embedder. It downloads nothing. Unless wait is set, it
// answers [ErrLoading] until the model is loaded.
func (m *Models) Embedder(ctx context.Context, wait bool) (*Embedder, error) {
	return m.embedder.get(ctx, wait)
}

// ErrNoReranker says that the settings call for no reranker.
var ErrNoReranker = memory.Errorf(memory.NotFound, "no reranker is chosen; %s names one", config.RerankModel)

// Reranker is as [Models.Embedder]. Its error has the code [memory.NotFound] if
// no reranker is on disk.
func (m *Models) Reranker(ctx context.Context, wait bool) (*encoder.Model, error) {
	if m.rerankName == "" {
		return nil, ErrNoReranker
	}
	return m.reranker.get(ctx, wait)
}

// Preload loads whatever is on disk, one model after the other. A search meets
// any failure again, and reports it.
func (m *Models) Preload(ctx context.Context) {
	m.embedder.preload(ctx)
	if m.rerankName != "" {
		m.reranker.preload(ctx)
	}
}

// Rest leaves an outside embedder alone for a while after it failed with err.
func (m *Models) Rest(e *Embedder, err error) { m.embedder.drop(e, err) }

// Downloading starts the name of a stage whose progress is in bytes.
const Downloading = "downloading"

func (m *Models) fetch(ctx context.Context, name string, report func(stage string, done, total int)) error {
	_, err := hub.Fetch(ctx, m.dir, name, func(p hub.Progress) {
		stage := fmt.Sprintf("%s %s from %s", Downloading, p.Model, p.From)
		if p.Wait > 0 {
			stage += fmt.Sprintf(", paused for %s by its rate limit", p.Wait)
		}
		report(stage, int(p.Done), int(p.Total))
	})
	return err
}

// FetchEmbedder returns the embedder, which it downloads or repairs if need be.
func (m *Models) FetchEmbedder(ctx context.Context, report func(stage string, done, total int)) (*Embedder, error) {
	e, err := m.Embedder(ctx, true)
	if err == nil || m.Outside() {
		return e, err
	}
	if err := m.fetch(ctx, m.embedName, report); err != nil {
		return nil, err
	}
	return m.Embedder(ctx, true)
}

// FetchReranker downloads or repairs the reranker, if one is chosen, and loads it.
func (m *Models) FetchReranker(ctx context.Context, report func(stage string, done, total int)) error {
	if m.rerankName == "" {
		return nil
	}
	err := m.fetch(ctx, m.rerankName, report)
	if err == nil {
		_, err = m.Reranker(ctx, true)
	}
	return err
}

// RerankerOnDisk returns the name of the reranker, or "" if it is not on disk.
func (m *Models) RerankerOnDisk() string {
	if m.rerankName == "" || m.absent(m.rerankName) != nil {
		return ""
	}
	return m.rerankName
}

// LacksReranker reports whether the chosen reranker is missing or failed to load.
func (m *Models) LacksReranker() bool {
	return m.rerankName != "" && (m.reranker.failure() != nil || m.RerankerOnDisk() == "")
}

// Close frees the models once nothing uses them. m may be nil.
func (m *Models) Close() error {
	if m == nil {
		return nil
	}
	m.stop()
	m.loads.Wait()
	return errors.Join(m.embedder.close(), m.reranker.close())
}
