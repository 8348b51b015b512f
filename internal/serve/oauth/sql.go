package oauth

import (
	"errors"
	"fmt"
	"sync"

	"github.com/ncruces/go-sqlite3"
)

// conn is a connection that its users take in turn. After a statement fails it
// runs no more, and the transaction ends with that failure.
type conn struct {
	mu  sync.Mutex
	db  *sqlite3.Conn
	err error
}

// transact runs fn in a transaction, which commits unless a statement failed.
func (c *conn) transact(begin string, fn func(*conn)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer func() {
		if !c.db.GetAutocommit() {
			_ = c.db.Exec("ROLLBACK") // what went wrong is already being reported
		}
	}()
	if c.err = c.db.Exec(begin); c.err == nil {
		fn(c)
	}
	c.exec("COMMIT")
	return c.err
}

// exec runs a statement, and returns the number of rows that it changed.
func (c *conn) exec(sql string, args ...any) int64 {
	c.each(func(*sqlite3.Stmt) {}, sql, args...)
	if c.err != nil {
		return 0
	}
	return c.db.Changes()
}

// each calls scan with every row of a query.
func (c *conn) each(scan func(*sqlite3.Stmt), sql string, args ...any) {
	if c.err != nil {
		return
	}
	var stmt *sqlite3.Stmt
	if stmt, _, c.err = c.db.Prepare(sql); c.err != nil {
		return
	}
	for i, arg := range args {
		c.err = errors.Join(c.err, bind(stmt, i+1, arg))
	}
	for c.err == nil && stmt.Step() {
		scan(stmt)
	}
	c.err = errors.Join(c.err, stmt.Err(), stmt.Close())
}

func bind(stmt *sqlite3.Stmt, i int, arg any) error {
	switch v := arg.(type) {
	case string:
		return stmt.BindText(i, v)
	case kind:
		return stmt.BindText(i, string(v))
	case Scope:
		return stmt.BindInt(i, int(v))
	case int:
		return stmt.BindInt(i, v)
	case int64:
		return stmt.BindInt64(i, v)
	case []byte:
		return stmt.BindBlob(i, v)
	}
	return fmt.Errorf("oauth: cannot bind a %T", arg)
}
