package vault

import (
	"bytes"
	"testing"

	"mycelium/test/documents"
	"mycelium/test/harness"
)

type uploadResult struct{ AttachmentID, MessageID, DocumentPath, Note string }

func TestAnUploadedDocumentIsFoundAndGoesWithItsFile(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	c := client{home.Stdio()}
	url := home.Start("serve").URL("REST API") + "/api/v1/upload?asMessage=1&filename=lease.docx"
	upload := func(file []byte) uploadResult {
		return harness.Decode[uploadResult](t, string(post(t, url, string(file))))
	}
	for _, kind := range []string{"attachment", "message", "document"} {
		got := upload(documents.DOCX(documents.Paragraph("The deposit is refundable.")))
		ids := map[string]string{"attachment": got.AttachmentID, "message": got.MessageID, "document": got.DocumentPath}
		found := "[document:upload/attachments/" + got.AttachmentID + "/lease.docx]"
		c.search("refundable").has(found)
		c.Call("mark", map[string]any{"type": kind, "id": ids[kind], "sensitive": true})
		harness.Lacks(t, c.Call("searchMindscape", map[string]any{"query": "refundable"}), found)
		harness.Has(t, c.Call("forget", map[string]any{"type": kind, "id": ids[kind]}),
			"attachment:"+got.AttachmentID, "message:"+got.MessageID, "document:"+got.DocumentPath)
	}
	harness.Has(t, upload(documents.DOCX("<w:drawing/>")).Note, "has no text to search")
	if got := upload(bytes.Repeat([]byte{0, 1}, 100)); got.Note != "" || got.DocumentPath != "" {
		t.Errorf("a file that is no document gives %+v", got)
	}
}

func TestAClientKeptFromAttachmentsDoesNotReadTheirWords(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	url := home.Start("serve").URL("REST API") + "/api/v1/upload?asMessage=1&filename=lease.docx"
	file := documents.DOCX(documents.Paragraph("The deposit is refundable."))
	got := harness.Decode[uploadResult](t, string(post(t, url, string(file))))
	home.Must("clients", "set", "zed", "--except", "kind:attachment")
	zed := client{home.With("MYCELIUM_CLIENT=zed").Stdio()}
	zed.save("notes/tickets", "Tickets are refundable.")
	zed.search("refundable lease").has("Tickets").lacks("deposit", "lease.docx")
	zed.refuses("getDocument", args{"path": got.DocumentPath}).has("not found")
}
