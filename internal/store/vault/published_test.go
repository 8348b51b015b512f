package vault

import (
	"testing"
	"time"

	"mycelium/internal/memory"
)

func sharePlan(t *testing.T, w *Writer) Handle {
	t.Helper()
	h, err := w.SaveDocument(memory.Document{Path: "plan", Content: "text"})
	ok(t, err)
	ok(t, w.Publish(h, memory.ByLink, "plan"))
	return h
}

func TestShareLinkEndsAtItsExpiry(t *testing.T) {
	v, second := openAtSecond(t, newPath(t))
	var link memory.ShareLink
	write(t, v, func(w *Writer) { link = w.AddShareLink(sharePlan(t, w), w.Now.Add(time.Minute)) })
	published := v.OpenPublished()
	defer func() { ok(t, published.Close()) }()
	second.Add(59)
	_, _, err := published.Document(t.Context(), "plan", link.Token)
	ok(t, err)
	second.Add(1)
	if _, err := published.Version(t.Context(), "plan", link.Token); memory.CodeOf(err) != memory.NotFound {
		t.Errorf("an expired link gives %v", err)
	}
}

func TestOldVisitsCountButTakeNoRoom(t *testing.T) {
	v, second := openAtSecond(t, newPath(t))
	var h Handle
	write(t, v, func(w *Writer) { h = sharePlan(t, w) })
	for range 20 {
		second.Add(60)
		write(t, v, func(w *Writer) { w.addVisits("plan", 2) })
	}
	write(t, v, func(w *Writer) {
		if p, rows := w.Publication(h), w.int("SELECT count(*) FROM visits"); p.Visits != 40 ||
			p.Readers != 10 || rows != 6 {
			t.Errorf("%d visits and %d readers in %d rows", p.Visits, p.Readers, rows)
		}
	})
}
