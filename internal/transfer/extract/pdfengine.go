package extract

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"mycelium/internal/memory"
)

const (
	maxEngines      = 2       // PDFs that are read at one time.
	maxEngineMemory = 1 << 30 // Bytes that one of them may use.
	wasmPage        = 64 << 10
)

// startEngine returns a fresh copy of PDFium, the PDF reader of Chrome. It
// runs as WebAssembly, with no access to files or to the network.
func startEngine(ctx context.Context) (pdfium.Pdfium, error) {
	pool, err := enginePool()
	if err == nil {
		var engine pdfium.Pdfium
		if engine, err = pool.GetInstanceWithContext(ctx); err == nil {
			return engine, nil
		}
	}
	return nil, memory.Errorf(memory.Unavailable, "cannot be read, as the PDF reader did not start: %v", err)
}

// enginePool compiles the engine when the first PDF is met. That takes seconds,
// so the machine code is kept in the user's cache folder. It holds nothing of any document.
var enginePool = sync.OnceValues(func() (pdfium.Pool, error) {
	if folder, err := os.UserCacheDir(); err == nil {
		cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "mycelium", "pdf-reader"))
		if err == nil {
			if pool, err := newEnginePool(cache); err == nil {
				return pool, nil
			}
		}
	}
	return newEnginePool(nil) // A cache that is damaged or cannot be written only costs time.
})

func newEnginePool(cache wazero.CompilationCache) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		MaxTotal: maxEngines,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCloseOnContextDone(true).
			WithMemoryLimitPages(maxEngineMemory / wasmPage).
			WithCompilationCache(cache),
		FSConfig: wazero.NewFSConfig(), // Without this the library would show the engine the whole disk.
		Stdout:   io.Discard,
		Stderr:   io.Discard,
	})
}
