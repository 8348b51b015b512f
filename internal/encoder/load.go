package encoder

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"mycelium/internal/encoder/bert"
	"mycelium/internal/encoder/hub"
	"mycelium/internal/encoder/kernel"
	"mycelium/internal/encoder/safetensors"
	"mycelium/internal/encoder/tokenizer"
	"mycelium/internal/memory"
)

// A Precision is the arithmetic of a model's matrices.
type Precision int

// The precisions.
const (
	Auto    Precision = iota // Int8 where the catalog allows it and it is faster
	Float32                  // the weights as published
	Int8                     // about twice as fast, in a quarter of the memory
)

// Options adjust a model. The zero value suits most uses.
type Options struct {
	Precision Precision
	Threads   int // the most that a call uses; 0 means one for each processor, up to 8
	MaxTokens int // lowers the model's own token limit, to no less than 16
}

// Load opens the model in folder, which [hub.Locate] or [hub.Fetch] gives. If
// the folder was downloaded, it checks every file: the error's code is then
// [memory.Damaged] for one that [hub.Fetch] would repair.
func Load(folder string, options Options) (*Model, error) {
	m := &Model{folder: folder, threads: options.Threads}
	if m.threads < 1 {
		m.threads = min(runtime.GOMAXPROCS(0), 8)
	}
	manifest, err := hub.ReadManifest(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(folder, err)
	}
	if m.file, err = safetensors.Open(filepath.Join(folder, hub.WeightsFile)); err != nil {
		return nil, unreadable(folder, hub.WeightsFile, err)
	}
	if err := m.load(source{folder, manifest}, options); err != nil {
		_ = m.Close() // it was only read
		return nil, err
	}
	return m, nil
}

func (m *Model) load(from source, options Options) error {
	var weights string
	hashed := make(chan error, 1)
	go func() {
		var err error
		weights, err = m.file.SHA256()
		hashed <- err
	}()
	var config bert.Config
	var vocabulary string
	err := from.parse(hub.ConfigFile, func(data []byte) (err error) {
		config, err = bert.ParseConfig(data)
		return err
	})
	if err == nil {
		err = from.parse(hub.TokenizerFile, func(data []byte) (err error) {
			vocabulary = digest(data)
			m.tokenizer, err = tokenizer.Parse(data)
			return err
		})
	}
	if err := <-hashed; err != nil {
		return unreadable(m.folder, hub.WeightsFile, err)
	}
	if err != nil {
		return err
	}
	if err := from.verify(hub.WeightsFile, weights); err != nil {
		return err
	}

	known, kernels := hub.Recognize(weights, from.manifest.Name), kernel.Best()
	if m.network, err = bert.Load(config, m.file, kernels); err != nil {
		return unsupported(m.folder, hub.WeightsFile, err)
	}
	if m.behaviour, err = readBehaviour(from, m.network, known); err != nil {
		return err
	}
	m.engine = kernels.Name + " fp32"
	if options.Precision == Int8 || options.Precision == Auto && known.Int8 && kernels.FastInt8 {
		m.engine = kernels.Name + " int8"
		if err := m.network.Round(m.tokenizer.Encode("We took the early train, and it was good.", bert.SampleTokens),
			m.threads); err != nil {
			return unsupported(m.folder, hub.WeightsFile, err)
		}
	}
	if options.MaxTokens > 0 {
		m.Limit = min(m.Limit, max(options.MaxTokens, minTokens))
	}
	m.id = digest(fmt.Appendf(nil, "%s %s %d %d %g %d %d %t %q",
		weights, vocabulary, config.Layers, config.Heads, config.Epsilon, m.Output, m.Limit, m.Lowercase,
		m.Prefixes))[:16]
	return nil
}

// A source is a model's folder, with its manifest if it was downloaded.
type source struct {
	folder   string
	manifest hub.Manifest
}

// parse passes a file's verified content to use.
func (s source) parse(name string, use func([]byte) error) error {
	path := filepath.Join(s.folder, name)
	if info, err := os.Stat(path); err == nil && info.Size() > hub.MaxSmallFile {
		return unsupported(s.folder, name, fmt.Errorf("it is over %s", memory.Size(hub.MaxSmallFile)))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return unreadable(s.folder, name, err)
	}
	if err := s.verify(name, digest(data)); err != nil {
		return err
	}
	if err := use(bytes.TrimPrefix(data, []byte("\uFEFF"))); err != nil {
		return unsupported(s.folder, name, err)
	}
	return nil
}

func (s source) verify(name, sum string) error {
	if want, ok := s.manifest.Files[name]; ok && want.SHA256 != sum {
		return damaged(s.folder, fmt.Errorf("%s is not as it was downloaded", name))
	}
	return nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func unreadable(folder, name string, cause error) error {
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		return memory.Errorf(memory.NotFound, "the model folder %s has no %s: it needs %s, %s and %s",
			folder, name, hub.ConfigFile, hub.TokenizerFile, hub.WeightsFile)
	case errors.Is(cause, fs.ErrPermission):
		return memory.Errorf(memory.Unavailable, "%s may not be read: check its permissions",
			filepath.Join(folder, name))
	}
	return damaged(folder, fmt.Errorf("%s: %w", name, cause))
}

func damaged(folder string, cause error) error {
	return memory.Errorf(memory.Damaged, "the model in %s is damaged (%v): download it again", folder, cause)
}

func unsupported(folder, name string, cause error) error {
	return memory.Errorf(memory.Unsupported, "cannot use %s (%v): choose a BERT model made for sentence-transformers",
		filepath.Join(folder, name), cause)
}
