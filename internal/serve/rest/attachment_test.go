package rest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

type spaces struct{}

var spaceBlock = bytes.Repeat([]byte(" "), 64<<10)

func (spaces) Read(p []byte) (int, error) { return copy(p, spaceBlock), nil }

// raw posts less than it declares, then waits or hangs up its sending side.
func (s *server) raw(path string, declared int, sent string, hangUp bool) response {
	conn, err := net.Dial("tcp", s.Addr())
	must(s.t, err)
	defer func() { _ = conn.Close() }()
	must(s.t, conn.SetDeadline(time.Now().Add(20*time.Second)))
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s",
		path, declared, sent)
	must(s.t, err)
	if hangUp {
		must(s.t, conn.(*net.TCPConn).CloseWrite())
	}
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(s.t, err)
	r, err := read(s.t, reply)
	must(s.t, err)
	return r
}

func TestUploadAndDownload(t *testing.T) {
	s := start(t, Options{}, 0)
	content := strings.Repeat("\x00\xff\r\nbytes!", 30_000)
	s.do("POST /api/v1/upload", "x").is(`{"ok":true,"result":{"attachmentId":"a1","size":1}}`)
	s.do("GET /api/v1/attachments/a1", "").is("x")
	s.do("POST /api/v1/upload?asMessage=1&type=image/png&filename="+url.QueryEscape(`../日本 "a".png`), content).
		is(`{"ok":true,"result":{"attachmentId":"a1","size":300000,"messageId":"m1"}}`)
	r := s.do("GET /api/v1/attachments/a1", "")
	r.is(content)
	equal(t, r.header.Get("Content-Type"), "image/png")
	kind, parameters, err := mime.ParseMediaType(r.header.Get("Content-Disposition"))
	must(t, err)
	equal(t, kind+" "+parameters["filename"], `attachment 日本 "a".png`)
	equal(t, s.do("HEAD /api/v1/attachments/a1", "").header.Get("Content-Length"), "300000")
}

func TestMediaTypes(t *testing.T) {
	s := start(t, Options{}, 0)
	for _, test := range []struct{ query, header, stored, served string }{
		{"", "", unknownType, unknownType},
		{"", "application/x-www-form-urlencoded", unknownType, unknownType},
		{"", "audio/ogg", "audio/ogg", "audio/ogg"},
		{"text/plain;charset=utf-8", "audio/ogg", "text/plain;charset=utf-8", "text/plain; charset=utf-8"},
		{"image/svg+xml", "", "image/svg+xml", unknownType},
		{"TEXT/HTML", "", "TEXT/HTML", unknownType},
		{"application/xhtml%2Bxml", "", "application/xhtml+xml", unknownType},
		{"text/javascript", "", "text/javascript", unknownType},
		{"text/css", "", "text/css", unknownType},
		{"image/png,text/html", "", "image/png,text/html", unknownType},
	} {
		s.do("POST /api/v1/upload?type="+test.query, "<script>", "Content-Type: "+test.header)
		stored, _ := s.store.stored()
		equal(t, stored.Type, test.stored)
		r := s.do("GET /api/v1/attachments/a1", "")
		equal(t, r.header.Get("Content-Type"), test.served)
		equal(t, r.header.Get("Content-Disposition"), "attachment; filename=a1")
		equal(t, r.header.Get("Content-Security-Policy"), "default-src 'none'; frame-ancestors 'none'; sandbox")
	}
}

func TestUploadRefusals(t *testing.T) {
	s := start(t, Options{}, 0)
	s.do("POST /api/v1/upload", "").fails(400, "empty")
	s.do("POST /api/v1/upload?asMessage=maybe", "x").fails(400, "asMessage")
	s.do("POST /api/v1/upload?filename=100%", "x").fails(400, "percent-encode")
	s.do("POST /api/v1/upload?filename=a%0D%0Ab", "x").fails(400, "filename holds a control character")
	s.do("POST /api/v1/upload?type="+strings.Repeat("x", 256), "x").fails(400, "type is over the limit")
	s.do("POST /api/v1/upload?filename=fail-upload", "x").fails(500, tool.Unexpected)
	s.raw("/api/v1/upload", memory.MaxAttachment+1, "", false).fails(413, "limit of 256 MiB")
	s.raw("/api/v1/upload", 10, "half", true).fails(400, "broke off")
	start(t, Options{}, 200*time.Millisecond).raw("/api/v1/upload", 10, "half", false).fails(400, "stalled")
	stored, _ := s.store.stored()
	equal(t, stored.ID, "")
}

func TestUploadStreamsUpToTheLimit(t *testing.T) {
	s := start(t, Options{}, 0)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := s.try("POST /api/v1/upload", io.LimitReader(spaces{}, memory.MaxAttachment))
	runtime.ReadMemStats(&after)
	must(t, err)
	r.is(`{"ok":true,"result":{"attachmentId":"a1","size":268435456}}`)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > memory.MaxAttachment/8 {
		t.Errorf("allocated %d bytes", allocated)
	}
	r, err = s.try("POST /api/v1/upload", io.LimitReader(spaces{}, memory.MaxAttachment+1))
	must(t, err)
	r.fails(413, "limit of 256 MiB")
}

func TestFailedDownloadNeverLooksWhole(t *testing.T) {
	s := start(t, Options{}, 0)
	s.do("POST /api/v1/upload?filename=fail-early", "x")
	r := s.do("GET /api/v1/attachments/a1", "")
	r.fails(500, tool.Unexpected)
	equal(t, r.header.Get("Content-Disposition"), "")

	for _, fault := range []string{"fail-midway", "end-midway", "fail-at-the-end"} {
		for _, size := range []int{10, 1 << 20} {
			s.do("POST /api/v1/upload?filename="+fault, strings.Repeat("x", size))
			if r, err := s.try("GET /api/v1/attachments/a1", nil); err == nil {
				t.Errorf("%s: got %d and %d of %d bytes with no error", fault, r.status, len(r.body), size)
			}
		}
	}
}
