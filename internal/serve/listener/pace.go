package listener

import (
	"io"
	"net/http"
	"time"
)

// servePaced runs a handler under deadlines that move with every read and
// write. A limit on the whole request would have to choose between refusing a
// large upload on a slow link and waiting as long for a dead one.
func servePaced(handler http.Handler, w http.ResponseWriter, r *http.Request, stall time.Duration) {
	p := pace{http.NewResponseController(w), stall}
	defer p.extendWrite() // covers the final flush
	if r.Body != http.NoBody {
		p.extendRead() // covers the server's own read of a body that the handler ignores
		paced := *r    // the server inspects the original's body
		body := &pacedBody{ReadCloser: r.Body, pace: p}
		paced.Body, r = body, &paced
		defer func() {
			if r.Close || w.Header().Get("Connection") == "close" {
				body.discard()
			}
		}()
	}
	handler.ServeHTTP(&pacedWriter{w, p}, r)
}

// pace moves a connection's deadlines. That fails only on a closed connection,
// which the read or write that follows reports.
type pace struct {
	control *http.ResponseController
	stall   time.Duration
}

func (p pace) extendRead()  { _ = p.control.SetReadDeadline(time.Now().Add(p.stall)) }
func (p pace) extendWrite() { _ = p.control.SetWriteDeadline(time.Now().Add(p.stall)) }

type pacedBody struct {
	io.ReadCloser
	pace pace
	err  error
}

func (b *pacedBody) Read(p []byte) (n int, err error) {
	// After the body the server reads on to notice a hang-up, and a deadline on
	// that read would cancel a slow handler.
	if b.err == nil {
		b.pace.extendRead()
		n, b.err = b.ReadCloser.Read(p)
	}
	return n, b.err
}

// discard briefly reads what a handler has left. Closing on unread bytes resets the
// connection, and the client sees a broken pipe in place of the refusal. The server
// does this itself only for a connection that stays open.
func (b *pacedBody) discard() {
	if b.err == nil {
		_ = b.pace.control.SetReadDeadline(time.Now().Add(time.Second))
		_, _ = io.Copy(io.Discard, b.ReadCloser) // whatever goes wrong, the connection ends next
	}
}

type pacedWriter struct {
	http.ResponseWriter
	pace pace
}

func (w *pacedWriter) Write(p []byte) (written int, err error) {
	const step = 256 << 10
	for {
		w.pace.extendWrite()
		n, err := w.ResponseWriter.Write(p[written:min(written+step, len(p))])
		if written += n; err != nil || written == len(p) {
			return written, err
		}
	}
}

func (w *pacedWriter) Flush() {
	w.pace.extendWrite()
	_ = w.pace.control.Flush()
}

func (w *pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
