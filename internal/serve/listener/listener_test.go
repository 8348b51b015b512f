package listener

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mycelium/internal/memory"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve runs handler on a free port. stop cancels it and waits for Serve.
func serve(t *testing.T, config Config, handler http.HandlerFunc) (l *Listener, stop func()) {
	config.Port = "0"
	l, err := Listen(config)
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := l.Serve(ctx, handler); err != nil {
			t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return l, stop
}

func dial(t *testing.T, l *Listener, request string) net.Conn {
	conn, err := net.Dial("tcp", l.Addr())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(20*time.Second)))
	_, err = io.WriteString(conn, request)
	must(t, err)
	return conn
}

// untilClosed returns all that the server sends.
func untilClosed(t *testing.T, conn net.Conn) string {
	t.Helper()
	text, err := io.ReadAll(conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the server kept the connection open")
	}
	return string(text)
}

const get = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"

func TestBindErrorsNameTheSetting(t *testing.T) {
	first, err := Listen(Config{Port: "0"})
	must(t, err)
	port, ok := strings.CutPrefix(first.URL(), "http://127.0.0.1:")
	if !ok {
		t.Fatalf("bound %s by default", first.URL())
	}
	for port, want := range map[string]string{
		port: "is in use", "70000": "is not a port", "http": "is not a port", "": "is not a port",
	} {
		_, err := Listen(Config{Port: port, PortSetting: "SOME_PORT"})
		if safe, ok := errors.AsType[*memory.Error](err); !ok || !strings.Contains(safe.Message, want) ||
			!strings.Contains(safe.Message, "SOME_PORT") {
			t.Errorf("port %q: got %v", port, err)
		}
	}
	must(t, first.Close())
	second, err := Listen(Config{Port: port})
	must(t, err)
	must(t, second.Close())
}

func TestOpenRequestsAreDrained(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	l, stop := serve(t, Config{Grace: time.Minute}, func(w http.ResponseWriter, r *http.Request) {
		close(entered)
		if <-release; r.Context().Err() == nil {
			_, _ = io.WriteString(w, "finished")
		}
	})
	silent, busy := dial(t, l, ""), dial(t, l, get)
	<-entered
	go stop()
	untilClosed(t, silent)
	close(release)
	if reply := untilClosed(t, busy); !strings.HasSuffix(reply, "finished") {
		t.Errorf("got %q", reply)
	}
}

func TestServeOutlastsTheHandlersItCutsOff(t *testing.T) {
	entered := make(chan struct{})
	var returned atomic.Bool
	l, stop := serve(t, Config{Grace: time.Millisecond}, func(_ http.ResponseWriter, r *http.Request) {
		close(entered)
		<-r.Context().Done()
		time.Sleep(20 * time.Millisecond)
		returned.Store(true)
	})
	dial(t, l, get)
	<-entered
	if stop(); !returned.Load() {
		t.Error("Serve returned while a handler ran")
	}
}

func TestStalledClientsAreDropped(t *testing.T) {
	failures := make(chan error, 1)
	l, _ := serve(t, Config{Stall: 200 * time.Millisecond}, func(w http.ResponseWriter, r *http.Request) {
		var err error
		switch r.URL.Path {
		case "/read":
			_, err = io.ReadAll(r.Body)
		case "/write":
			for block := make([]byte, 1<<20); err == nil; {
				_, err = w.Write(block)
			}
		default:
			return
		}
		failures <- err
	})
	const halfSent = " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\nhalf"
	conns := []net.Conn{dial(t, l, "GET / HT"), dial(t, l, "POST /ignore"+halfSent), dial(t, l, "POST /read"+halfSent)}
	dial(t, l, "GET /write HTTP/1.1\r\nHost: localhost\r\n\r\n")
	for range 2 {
		if err := <-failures; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v, want a timeout", err)
		}
	}
	for _, conn := range conns {
		untilClosed(t, conn)
	}
}

func TestSlowHandlersAreNotStalls(t *testing.T) {
	const stall = 300 * time.Millisecond
	l, _ := serve(t, Config{Stall: stall}, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = r.Body.Read(make([]byte, 1))
		if time.Sleep(2 * stall); r.Context().Err() == nil {
			_, _ = io.WriteString(w, "got:"+string(body))
		}
	})
	const head = "POST / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
	for want, conn := range map[string]net.Conn{
		"got:": dial(t, l, head+"\r\n"), "got:ab": dial(t, l, head+"Content-Length: 2\r\n\r\nab"),
	} {
		if reply := untilClosed(t, conn); !strings.HasSuffix(reply, want) {
			t.Errorf("got %q, want %q", reply, want)
		}
	}
}

func TestHostAllowed(t *testing.T) {
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey,
		&net.TCPAddr{IP: net.ParseIP("192.0.2.1"), Port: 8787})
	for want, hosts := range map[bool][]string{
		true: {
			"localhost", "LocalHost.:1", "127.0.0.1:8787", "127.9.9.9", "[::1]:8787", "[::1]", "192.0.2.1:8787",
			"Vault.Example:443",
		},
		false: {
			"", ":8787", "other.example", "localhost.other.example", "127.0.0.1.other.example", "other.localhost",
			"localhost:80@other.example",
			"localhost:other.example", "0.0.0.0:8787", "[::]:8787", "192.0.2.2", "sub.vault.example", "2130706433",
		},
	} {
		for _, host := range hosts {
			if HostAllowed((&http.Request{Host: host}).WithContext(ctx), "", "vault.example") != want {
				t.Errorf("%q: want %v", host, want)
			}
		}
	}
}

func TestConnectionsAreBounded(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	l, _ := serve(t, Config{MaxConnections: 2}, func(http.ResponseWriter, *http.Request) {
		entered <- struct{}{}
		<-release
	})
	busy := func() net.Conn {
		conn := dial(t, l, get)
		<-entered
		return conn
	}
	oldest, halfSent := busy(), dial(t, l, "GET / HT")
	newer := busy()
	untilClosed(t, halfSent) // goes before one that is being served
	busy()
	untilClosed(t, oldest)
	must(t, newer.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	if _, err := newer.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a connection within the limit was ended: %v", err)
	}
}

func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	t.Run("the client closes", func(t *testing.T) { refuseWhileSending(t, "close", "keep-alive") })
	t.Run("the server closes", func(t *testing.T) { refuseWhileSending(t, "keep-alive", "close") })
}

// refuseWhileSending takes the Connection header of each side.
func refuseWhileSending(t *testing.T, clients, servers string) {
	l, _ := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		if servers == "close" {
			w.Header().Set("Connection", servers)
		}
		w.WriteHeader(http.StatusForbidden)
	})
	conn, err := net.Dial("tcp", l.Addr())
	must(t, err)
	defer func() { must(t, conn.Close()) }()
	head := "POST / HTTP/1.1\r\nHost: localhost\r\nConnection: " + clients + "\r\nContent-Length: 3\r\n\r\n"
	for _, part := range []string{head, "a", "b", "c"} {
		_, err = io.WriteString(conn, part)
		must(t, err)
		time.Sleep(10 * time.Millisecond)
	}
	if reply, err := io.ReadAll(conn); err != nil || !strings.Contains(string(reply), "403") {
		t.Errorf("got %q, %v", reply, err)
	}
}
