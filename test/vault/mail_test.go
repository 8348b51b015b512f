package vault

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"mycelium/test/harness"
)

func TestAttachedDocumentsGoWithTheirMail(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	c := client{home.Stdio()}
	receive := func(n int) {
		home.Must("import", harness.WriteFile(t, filepath.Join(t.TempDir(), "a.eml"), fmt.Sprintf(
			"From: bo@example.com\nDate: 1 Jan 2024 12:00 +0000\nMessage-ID: <%d@x>\nReferences: "+
				"<1@x>\nSubject: Lease\n"+
				"Content-Type: multipart/mixed; boundary=a\n\n--a\n\nHere it is.\n"+
				"--a\nContent-Disposition: attachment; filename=lease.txt\n\nThe deposit is refundable.\n--a--\n", n)))
	}
	search := func(sensitive bool) string {
		return c.Call("searchMindscape", map[string]any{"query": "refundable", "includeSensitive": sensitive})
	}
	const attached = "document:mail/attachments/"
	receive(1)
	harness.Has(t, search(false), attached, "untrusted outside text")
	harness.Lacks(t, c.Call("searchMindscape", map[string]any{"relatedTo": "Is the deposit refundable?"}), attached)

	id := regexp.MustCompile(`mail-\w+`).FindString(search(false))
	thread := regexp.MustCompile(`mail-[0-9a-f]{16}\b`).FindString(
		c.Call("getItem", map[string]any{"type": "message", "id": id}))
	c.Call("mark", map[string]any{"type": "conversation", "id": thread, "sensitive": true})
	receive(2)
	harness.Lacks(t, search(false), attached)

	harness.Has(t, c.Call("forget", map[string]any{"type": "message", "id": id}), attached+id)
	harness.Has(t, search(true), attached)
	c.Call("forget", map[string]any{"type": "conversation", "id": thread})
	receive(1)
	harness.Lacks(t, search(true), attached)
}
