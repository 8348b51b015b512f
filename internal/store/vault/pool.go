package vault

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// conn is a connection with its prepared statements.
type conn struct {
	*sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	// bloated is set once it has handled a large value. SQLite's memory never
	// shrinks, so such a connection is closed instead of kept.
	bloated bool
}

func (c *conn) close() error {
	for _, statement := range c.statements {
		_ = statement.Close() // repeats the statement's last error, already reported
	}
	return c.Close()
}

// pool lends connections, opening each when it is first needed.
type pool struct {
	file     *sealedfs.File
	cacheKiB int
	slots    chan struct{}
	writes   bool // its connections hold back a suspension

	mu     sync.Mutex
	idle   []*conn // a stack, so that one warm connection serves a lone caller
	closed bool
}

func newPool(file *sealedfs.File, size, cacheKiB int) *pool {
	return &pool{file: file, cacheKiB: cacheKiB, slots: make(chan struct{}, size)}
}

var errClosed = memory.Errorf(memory.Unavailable, "Mycelium is shutting down and changed nothing; start it again")

// with lends fn a connection. One that fn leaves inside a transaction, as a
// panic does, is closed, which rolls the transaction back.
func (p *pool) with(ctx context.Context, fn func(*conn) error) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.writes {
		writing.RLock()
		defer writing.RUnlock()
	}
	c, err := p.take()
	if err != nil {
		return sealedfs.Explain(err)
	}
	reusable := false
	defer func() {
		if !reusable {
			_ = c.close() // whatever went wrong is already being reported
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, c)
	}()
	err = fn(c)
	reusable = c.GetAutocommit() && !c.bloated
	return sealedfs.Explain(err)
}

func (p *pool) take() (*conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	if n := len(p.idle); n > 0 {
		c := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return c, nil
	}
	c, err := p.file.Connect()
	if err != nil {
		return nil, err
	}
	if err := c.Exec(fmt.Sprintf("PRAGMA cache_size = -%d", p.cacheKiB)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return &conn{Conn: c, statements: map[string]*sqlite3.Stmt{}}, nil
}

// transact runs fn in a transaction, which commits if nothing failed.
func (p *pool) transact(ctx context.Context, begin string, fn func(*tx) error) error {
	return p.with(ctx, func(c *conn) error {
		t := &tx{conn: c}
		c.SetInterrupt(ctx)
		t.exec(begin)
		var err error
		if t.err == nil {
			err = fn(t)
		}
		// From here on a cancellation must not leave the outcome in doubt.
		c.SetInterrupt(context.WithoutCancel(ctx))
		if t.err == nil && err == nil {
			t.exec("COMMIT")
		}
		if t.err != nil {
			err = t.err // fn's own error may be only a consequence of it
		}
		if err != nil && !c.GetAutocommit() {
			_ = c.Exec("ROLLBACK") // on failure the connection is closed instead
		}
		if t.err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	})
}

// close waits for lent connections to come back, and closes them all.
func (p *pool) close() error {
	for range cap(p.slots) {
		p.slots <- struct{}{}
		defer func() { <-p.slots }()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var err error
	for _, c := range p.idle {
		err = errors.Join(err, c.close())
	}
	p.idle, p.closed = nil, true
	return sealedfs.Explain(err)
}
