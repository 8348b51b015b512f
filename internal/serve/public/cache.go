package public

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	cacheSize = 64 << 20 // bytes of pages
	// cacheLife bounds how long a withdrawn or forgotten text stays in memory.
	cacheLife = time.Minute
	// maxLookups leaves most of the vault's readers to the owner's tools,
	// however many visitors come.
	maxLookups = 1
)

// cache keeps rendered pages. It never decides who may see one: the source is
// asked on every request.
type cache struct {
	source             Source
	lookups, rendering *semaphore.Weighted

	mu    sync.Mutex
	pages map[string]*page // by slug
	size  int
}

type page struct {
	version string
	html    []byte
	expiry  *time.Timer
}

func newCache(source Source) *cache {
	return &cache{
		source: source, lookups: semaphore.NewWeighted(maxLookups), rendering: semaphore.NewWeighted(1),
		pages: map[string]*page{},
	}
}

// get returns a page that the visitor may see. Pages are rendered one at a time,
// and a crowd that wants the same one waits for the first rendering.
func (c *cache) get(ctx context.Context, slug, token string) ([]byte, error) {
	if html, err := c.current(ctx, slug, token); html != nil || err != nil {
		return html, err
	}
	if err := c.rendering.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.rendering.Release(1)
	if html, err := c.current(ctx, slug, token); html != nil || err != nil {
		return html, err
	}
	document, version, err := c.source.Document(ctx, slug, token)
	if err != nil {
		return nil, err
	}
	html := render(document)
	c.put(slug, &page{version: version, html: html})
	return html, nil
}

// current returns the cached page, or nil if it is missing or out of date.
func (c *cache) current(ctx context.Context, slug, token string) ([]byte, error) {
	if err := c.lookups.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.lookups.Release(1)
	version, err := c.source.Version(ctx, slug, token)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.pages[slug]; p != nil && p.version == version {
		return p.html, nil
	}
	return nil, nil
}

func (c *cache) put(slug string, p *page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(slug)
	for other := range c.pages {
		if c.size+cap(p.html) <= cacheSize {
			break
		}
		c.drop(other)
	}
	c.pages[slug], c.size = p, c.size+cap(p.html)
	p.expiry = time.AfterFunc(cacheLife, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pages[slug] == p {
			c.drop(slug)
		}
	})
}

func (c *cache) drop(slug string) {
	if p := c.pages[slug]; p != nil {
		p.expiry.Stop()
		c.size -= cap(p.html)
		p.html = nil // a stopped timer may hold on to p for a while
		delete(c.pages, slug)
	}
}
