package login_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"mycelium/test/harness"
)

func TestOfflineCapturesArriveOnceAndStayForgotten(t *testing.T) {
	p := newPair(t).login()
	p.desktop.Must("call", "captureMessage", `{"content":"Planning the surprise","conversationId":"party"}`)

	p.goOffline()
	assistant := p.laptop.Stdio()
	has(t, assistant.Call("captureMessage", harness.Args{"content": "The quince flowered", "id": "quince"}), "It waits")
	assistant.Call("captureMessage", harness.Args{"content": "The medlar is a secret", "id": "medlar"})
	assistant.Call("captureMessage", harness.Args{"content": "The cake is damson", "conversationId": "party"})
	past := harness.Args{"messages": []harness.Args{
		{"content": "Planted a mulberry", "timestamp": "2019-03-02 10:15", "metadata": harness.Args{"bed": "north"}},
		{"content": "No date that anyone knows", "timestamp": "whenever"},
	}}
	has(t, assistant.Call("importMessages", past), "Took 1 message, and skipped 1", "index 1")
	turn := hookEvent("session", "1", "Grafting is done in spring")
	p.hook(turn)
	if text, failed := assistant.Try("searchMindscape", harness.Args{"query": "quince"}); !failed {
		t.Errorf("a search worked offline: %s", text)
	} else {
		has(t, text, "does not answer")
	}
	has(t, p.hook(`{"hook_event_name":"SessionStart","session_id":"session"}`), "no briefing")
	has(t, p.laptop.Must("status"), "Answers:     no", "5 messages")
	has(t, p.fails("logout"), "5 messages")
	p.expectSealed("quince", "medlar", "damson", "mulberry", "Grafting")

	// Each side forgets something while the two are apart.
	has(t, assistant.Call("forget", harness.Args{"type": "message", "id": "[message:medlar]"}), "not been told yet")
	has(t, p.laptop.Must("status"), "4 messages and 1 forget")
	p.desktop.Must("call", "forget", `{"type":"conversation","id":"party"}`)

	p.disturb(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		body, _ := io.ReadAll(r.Body) // a short body fails at the server
		lacks(t, string(body), "is a secret")
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		server.ServeHTTP(w, r)
	})
	has(t, assistant.Call("searchMindscape", harness.Args{"query": "quince"}), "flowered")
	has(t, p.laptop.Must("status"), "Nothing waits")
	p.expectMessages(3)
	has(t, p.desktop.Must("call", "getDailyMessages", `{"date":"2019-03-02"}`), "10:15", "mulberry")
	has(t, p.hook(`{"hook_event_name":"SessionStart","session_id":"next"}`), "quince")

	// The same captures again, online and offline, neither double nor revive anything.
	p.reconnect()
	p.desktop.Must("call", "forget", `{"type":"message","id":"quince"}`)
	for _, connect := range []func(){p.reconnect, p.goOffline} {
		connect()
		assistant.Call("captureMessage", harness.Args{"content": "The quince flowered", "id": "quince"})
		assistant.Call("captureMessage", harness.Args{"content": "The medlar is a secret", "id": "medlar"})
		assistant.Call("importMessages", past)
		p.hook(turn)
	}
	p.reconnect()
	has(t, p.laptop.Must("status"), "Nothing waits")
	p.expectMessages(2)
	lacks(t, p.desktop.Must("call", "getDailyMessages"), "quince", "medlar", "damson", "(forgotten)")
}

func TestALostReplyDoublesNothing(t *testing.T) {
	p := newPair(t).login()
	p.loseReplies()
	has(t, p.capture(harness.Args{"content": "It has no id of its own"}), "It waits")
	p.laptop.Must("call", "importMessages", `{"messages":[{"content":"Nor has this, nor a time"}]}`)
	p.capture(harness.Args{"content": "It arrived unseen, and is then forgotten", "conversationId": "regret"})
	p.expectMessages(3)
	p.goOffline()
	p.laptop.Must("call", "forget", `{"type":"conversation","id":"regret"}`)
	p.reconnect()
	has(t, p.laptop.Must("status"), "Nothing waits")
	p.expectMessages(2)
}

func TestAKillAndRivalSendersDoubleNothing(t *testing.T) {
	p := newPair(t).login()
	p.goOffline()
	assistant := p.laptop.Stdio()
	const captures = 12
	for i := range captures {
		assistant.Call("captureMessage", harness.Args{"content": fmt.Sprint("Note ", i)})
	}
	must(t, assistant.Session.Close())

	// The sender dies after the server has stored an entry, and before it hears so.
	stored := make(chan struct{})
	p.disturb(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Path == "/mcp" {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		close(stored)
		<-r.Context().Done()
	})
	sender := p.laptop.Command("status")
	must(t, sender.Start())
	<-stored
	must(t, sender.Process.Kill())
	_ = sender.Wait() // it was killed
	p.expectMessages(1)

	p.reconnect()
	var senders sync.WaitGroup
	for range 3 {
		senders.Go(func() { has(t, p.laptop.Run("", "status").Stdout, "Nothing waits") })
	}
	senders.Wait()
	p.expectMessages(captures)
}

func TestRefusedCapturesAreKeptAndReported(t *testing.T) {
	p := newPair(t).login("--scope", "read")
	has(t, p.fails("call", "captureMessage", `{"content":"Refused to its face"}`), "scope read")
	p.hook(hookEvent("session", "1", "Refused behind its back"))
	has(t, p.laptop.Must("status"), "1 message", "refused", "scope is read")
	has(t, p.fails("doctor"), "PROBLEM", "refused")
	has(t, p.laptop.Must("call", "getContext"), "have not reached their vault")

	p.desktop.Must("clients", "revoke", "--all")
	has(t, p.capture(harness.Args{"content": "Made while signed out"}), "It waits", "mycelium login "+p.url)
	p.login()
	has(t, p.laptop.Must("status"), "Nothing waits")
	p.expectMessages(2)

	p.goOffline()
	p.capture(harness.Args{"content": "Given up"})
	has(t, p.laptop.Run("", "logout", "--force").Stderr, "Discarded 1 item", "clients revoke")
}

func TestAHookDoesNotWaitForASilentServer(t *testing.T) {
	p := newPair(t).login()
	asked := make(chan struct{}, 10)
	p.disturb(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		asked <- struct{}{}
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the hook leave
		<-r.Context().Done()
	})
	p.hook(hookEvent("session", "1", "The first turn tries"))
	p.hook(hookEvent("session", "2", "The second does not"))
	if len(asked) > 1 {
		t.Errorf("the hooks called %d times", len(asked))
	}
	p.reconnect()
	p.laptop.Stdio() // which sends what waits, unasked
	harness.Eventually(t, "the turns to arrive", func() bool {
		return strings.Contains(p.desktop.Must("call", "getDailyMessages"), "2 messages")
	})
}
