package importer

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

// noise returns bytes that do not compress.
func noise(n int) string {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return string(b)
}

func TestShardedZip(t *testing.T) {
	got := readText(t, zipOf(t, zip.Deflate,
		"chat.html", "<html><script>var jsonData = "+array(oneLiner("a", "one")),
		"export/", "",
		"conversations-000.json", array(oneLiner("a", "one"), oneLiner("b", "two")),
		"__MACOSX/._conversations-000.json", "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X",
		"file-1.png", png,
		"report.docx", zipOf(t, zip.Deflate, "[Content_Types].xml", "<Types/>", "word/document.xml", "<w/>"),
		"shared_conversations.json", `[{"id":"s","conversation_id":"a","title":"About a"}]`,
		"../conversations-001.json", array(oneLiner("c", "three")),
	))
	got.wantTexts(t, "one", "two", "three")
	if r := got.report; len(r.Files) != 2 || len(r.Ignored) != 5 || r.Damaged() || !strings.HasSuffix(r.Files[0].Name, "export/conversations-000.json") {
		t.Errorf("got %s", encode(t, r))
	}
}

func TestZipInsideZip(t *testing.T) {
	inner := zipOf(t, zip.Deflate, "a", oneLiner("a", "one"), "image", png+noise(3*rewindWindow), "b", oneLiner("b", "two"))
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		readText(t, zipOf(t, method, "Activity/Conversations.zip", inner, "c", oneLiner("c", "three"))).wantTexts(t, "one", "two", "three")
	}
	thrice := zipOf(t, zip.Deflate, "1", zipOf(t, zip.Deflate, "2", zipOf(t, zip.Deflate, "a", oneLiner("a", "one"))))
	refused(t, write(t, t.TempDir(), "z", thrice), "limit of 2 zips")
}

func TestRewinderReadsAnywhere(t *testing.T) {
	data := noise(5*rewindWindow + 17)
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(data)), nil }
	r := newRewinder(t.Context(), input{size: int64(len(data)), open: open})
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		offset, p := random.IntN(len(data)), make([]byte, random.IntN(rewindWindow))
		want := data[offset:min(offset+len(p), len(data))]
		if n, err := r.ReadAt(p, int64(offset)); string(p[:n]) != want || (err == io.EOF) != (n < len(p)) {
			t.Fatalf("%d bytes at %d: got %d, %v", len(p), offset, n, err)
		}
	}
}

func TestTruncatedZipKeepsItsStart(t *testing.T) {
	var chats []string
	for i := range 400 {
		chats = append(chats, oneLiner(fmt.Sprint(i), fmt.Sprintf("%x", noise(i + 1)[i/2:])))
	}
	whole := zipOf(t, zip.Deflate, "image", png, "a", oneLiner("a", "one"), "b", array(chats...))
	got := readText(t, whole[:len(whole)*3/4])
	got.wantDamage(t, "is a zip that is cut short")
	if n := len(got.messages); n < 100 || n > 400 || got.messages[0].Content != "one" {
		t.Errorf("got %d messages", n)
	}
	if damage := got.report.Files[2].Damage; damage == nil || damage.Place != fmt.Sprint("conversation ", len(got.messages)) {
		t.Errorf("got damage %v after %d messages", damage, len(got.messages))
	}
	stored := zipOf(t, zip.Store, "a", array(oneLiner("a", "one"), oneLiner("b", "two")))
	readText(t, stored[:strings.Index(stored, "two")]).wantTexts(t, "one")
}

func TestZipChecksum(t *testing.T) {
	got := readText(t, strings.Replace(zipOf(t, zip.Store, "a", array(oneLiner("a", "one"))), `"one"`, `"0ne"`, 1))
	got.wantDamage(t, "checksum")
}

func TestUnreadableZips(t *testing.T) {
	claiming := func(header zip.FileHeader) string {
		var buf bytes.Buffer
		archive := zip.NewWriter(&buf)
		header.Name = "conversations.json"
		if _, err := archive.CreateRaw(&header); err != nil {
			t.Fatal(err)
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		return buf.String()
	}
	huge := claiming(zip.FileHeader{UncompressedSize64: 200 << 20})
	for _, tc := range [][2]string{
		{claiming(zip.FileHeader{Flags: encryptedFlag}), "is an encrypted zip"},
		{claiming(zip.FileHeader{Method: 14}), "is compressed in a way that is not supported"},
		{claiming(zip.FileHeader{UncompressedSize64: 1 << 40}), "limit of 500 times the zip's size or 256 MiB"},
		{zipOf(t, zip.Deflate), "is an empty zip"},
		{"PK\x03\x04 and no more", "cut short or damaged"},
	} {
		refused(t, write(t, t.TempDir(), "z", tc[0]), tc[1])
	}
	// Inner zips share the outer one's allowance.
	got := readText(t, zipOf(t, zip.Deflate, "1", huge, "2", huge, "a", oneLiner("a", "one")))
	if report := encode(t, got.report); strings.Count(report, "expands past") != 1 {
		t.Errorf("got %s", report)
	}
}
