package importer_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
)

// noise returns bytes that do not compress.
func noise(n int) string {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return string(b)
}

func TestShardedZip(t *testing.T) {
	got := ReadText(t, ZipOf(t, zip.Deflate,
		"chat.html", "<html><script>var jsonData = "+Array(OneLiner("a", "one")),
		"export/", "",
		"conversations-000.json", Array(OneLiner("a", "one"), OneLiner("b", "two")),
		"__MACOSX/._conversations-000.json", "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X",
		"file-1.png", PNG,
		"report.xlsx", ZipOf(t, zip.Deflate, "[Content_Types].xml", "<Types/>", "xl/workbook.xml", "<w/>"),
		"shared_conversations.json", `[{"id":"s","conversation_id":"a","title":"About a"}]`,
		"../conversations-001.json", Array(OneLiner("c", "three")),
	))
	got.WantTexts(t, "one", "two", "three")
	if r := got.Report; len(r.Files) != 2 || len(r.Ignored) != 5 || r.Damaged() ||
		!strings.HasSuffix(r.Files[0].Name, "export/conversations-000.json") {
		t.Errorf("got %s", Encode(t, r))
	}
}

func TestZipInsideZip(t *testing.T) {
	inner := ZipOf(t, zip.Deflate, "a", OneLiner("a", "one"), "image", PNG+noise(3*(1<<20)), "b", OneLiner("b", "two"))
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		ReadText(t, ZipOf(t, method, "Activity/Conversations.zip", inner, "c", OneLiner("c", "three"))).WantTexts(t,
			"one", "two", "three")
	}
	thrice := ZipOf(t, zip.Deflate, "1", ZipOf(t, zip.Deflate, "2", ZipOf(t, zip.Deflate, "a", OneLiner("a", "one"))))
	Refused(t, Write(t, t.TempDir(), "z", thrice), "limit of 2 zips")
}

func TestTruncatedZipKeepsItsStart(t *testing.T) {
	var chats []string
	for i := range 400 {
		chats = append(chats, OneLiner(fmt.Sprint(i), fmt.Sprintf("%x", noise(i + 1)[i/2:])))
	}
	whole := ZipOf(t, zip.Deflate, "image", PNG, "a", OneLiner("a", "one"), "b", Array(chats...))
	cut := whole[:len(whole)*3/4]
	if _, err := zip.NewReader(strings.NewReader(cut), int64(len(cut))); err == nil {
		t.Error("archive/zip reads a zip that is cut short, so salvage.go is no longer needed")
	}
	got := ReadText(t, cut)
	got.WantDamage(t, "is a zip that is cut short")
	if n := len(got.Messages); n < 100 || n > 400 || got.Messages[0].Content != "one" {
		t.Errorf("got %d messages", n)
	}
	if damage := got.Report.Files[2].Damage; damage == nil ||
		damage.Place != fmt.Sprint("conversation ", len(got.Messages)) {
		t.Errorf("got damage %v after %d messages", damage, len(got.Messages))
	}
	stored := ZipOf(t, zip.Store, "a", Array(OneLiner("a", "one"), OneLiner("b", "two")))
	ReadText(t, stored[:strings.Index(stored, "two")]).WantTexts(t, "one")
}

func TestZipChecksum(t *testing.T) {
	got := ReadText(t, strings.Replace(ZipOf(t, zip.Store, "a", Array(OneLiner("a", "one"))), `"one"`, `"0ne"`, 1))
	got.WantDamage(t, "checksum")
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
		{claiming(zip.FileHeader{Flags: 1}), "is an encrypted zip"},
		{claiming(zip.FileHeader{Method: 14}), "is compressed in a way that is not supported"},
		{claiming(zip.FileHeader{UncompressedSize64: 1 << 40}), "limit of 500 times the zip's size or 256 MiB"},
		{ZipOf(t, zip.Deflate), "is an empty zip"},
		{"PK\x03\x04 and no more", "cut short or damaged"},
	} {
		Refused(t, Write(t, t.TempDir(), "z", tc[0]), tc[1])
	}
	// Inner zips share the outer one's allowance.
	got := ReadText(t, ZipOf(t, zip.Deflate, "1", huge, "2", huge, "a", OneLiner("a", "one")))
	if report := Encode(t, got.Report); strings.Count(report, "expands past") != 1 {
		t.Errorf("got %s", report)
	}
}

// FuzzZip checks that no archive ends an import with an error, or miscounts.
func FuzzZip(f *testing.F) {
	inner := ZipOf(f, zip.Deflate, "a", OneLiner("a", "one"))
	f.Add([]byte(ZipOf(f, zip.Deflate, "z", inner)))
	f.Add([]byte(ZipOf(f, zip.Store, "z", inner, "b", OneLiner("b", "two"))))
	f.Add([]byte(inner[:len(inner)-30]))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, report := ReadBytes(t, formats.All, data); report.Messages != len(got.Messages) {
			t.Errorf("got %d messages, and the report %+v", len(got.Messages), report)
		}
	})
}
