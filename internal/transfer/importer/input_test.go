package importer_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/notes"
	"mycelium/internal/transfer/importer"
)

func upload(name, content string) importer.File {
	return importer.File{Name: name, Data: strings.NewReader(content), Size: int64(len(content))}
}

func TestFilesNeedNoPath(t *testing.T) {
	got := &Result{}
	_, err := formats.All.ReadFiles(t.Context(), []importer.File{
		upload("export.zip", ZipOf(t, zip.Deflate, "conversations.json", OneLiner("a", "one"))),
		upload("uploads/Kiln.md", "cone six"),
	}, got, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got.WantTexts(t, "one")
	got.WantDocuments(t, "Kiln: cone six")
	if path := got.Documents[0].Path; path != "notes/uploads/Kiln.md" {
		t.Errorf("got %q", path)
	}
}

// inEveryContainer reads files, given as alternating names and contents, from
// a folder, from each kind of zip and as an upload.
func inEveryContainer(t *testing.T, format importer.Format, want string, entries ...string) {
	t.Helper()
	list, dir := importer.Formats{format}, t.TempDir()
	var loose []importer.File
	for entry := range slices.Chunk(entries, 2) {
		Write(t, dir, entry[0], entry[1])
		loose = append(loose, upload(entry[0], entry[1]))
	}
	deflated := ZipOf(t, zip.Deflate, entries...)
	for name, files := range map[string][]importer.File{
		"folder":   nil,
		"upload":   loose,
		"stored":   {upload("a.zip", ZipOf(t, zip.Store, entries...))},
		"deflated": {upload("a.zip", deflated)},
		"nested":   {upload("a.zip", ZipOf(t, zip.Deflate, "b.zip", deflated))},
		"cut":      {upload("a.zip", deflated[:len(deflated)-30])},
	} {
		t.Run(name, func(t *testing.T) {
			got := &Result{}
			var err error
			if files == nil {
				got.Report, err = list.Read(t.Context(), []string{dir}, got, importer.Options{})
			} else {
				got.Report, err = list.ReadFiles(t.Context(), files, got, importer.Options{})
			}
			if err != nil {
				t.Fatal(err)
			}
			got.WantDocuments(t, want)
		})
	}
}

// storeAll stores what r holds as the input's document.
func storeAll(r io.Reader, in *importer.Input, out *importer.Output) error {
	text, err := io.ReadAll(r)
	if err == nil {
		_, err = out.Document("", memory.Document{Path: in.DocumentPath(), Title: in.DocumentTitle(),
			Content: string(text)})
	}
	return err
}

func TestBinaryFormatGetsRawBytes(t *testing.T) {
	const magic = "\xff\xfe\x00\x01" // it would be lost if decoded as text
	inEveryContainer(t, importer.Format{
		NamedByPath: true,
		Recognise:   func(s *importer.Sample) bool { return bytes.HasPrefix(s.Head, []byte(magic)) },
		Read: func(in *importer.Input, out *importer.Output) error {
			data, err := in.ReaderAt()
			if err != nil {
				return err
			}
			return storeAll(io.NewSectionReader(data, in.Size-4, 4), in, out)
		},
	}, "scan: tail", "scan.bin", magic+"tail")
}

func TestFormatCanClaimAZip(t *testing.T) {
	inEveryContainer(t, importer.Format{
		NamedByPath: true,
		Recognise:   func(s *importer.Sample) bool { return s.Zip != nil && s.Zip.File[0].Name == "body" },
		Read: func(in *importer.Input, out *importer.Output) error {
			data, err := in.ReaderAt()
			if err != nil {
				return err
			}
			archive, err := zip.NewReader(data, in.Size)
			if err != nil {
				return err
			}
			body, err := archive.Open("body")
			if err != nil {
				return err
			}
			return storeAll(body, in, out)
		},
	}, "letter: words", "letter.docx", ZipOf(t, zip.Deflate, "body", "words"))
}

func TestNeighbour(t *testing.T) {
	inEveryContainer(t, importer.Format{
		Recognise: func(s *importer.Sample) bool { return s.StartsWith("chat") },
		Read: func(in *importer.Input, out *importer.Output) error {
			users, found := in.Neighbour("../users.json")
			if _, misplaced := in.Neighbour("users.json"); !found || misplaced {
				return errors.New("wrong neighbour")
			}
			return storeAll(users, in, out)
		},
	}, "day: Ana", "general/day.json", "chat", "users.json", "\ufeffAna")
}

func zstdOf(t *testing.T, content string) string {
	t.Helper()
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		t.Fatal(err)
	}
	return string(w.EncodeAll([]byte(content), nil))
}

func TestZstd(t *testing.T) {
	inEveryContainer(t, notes.Formats[0], "Kiln: cone six", "Kiln.md.zst", zstdOf(t, "cone six"))
	packed := zstdOf(t, OneLiner("a", "one")) + zstdOf(t, OneLiner("b", "two"))
	ReadText(t, packed).WantTexts(t, "one", "two")
	cut := ReadText(t, packed[:len(packed)-20])
	cut.WantTexts(t, "one")
	cut.WantDamage(t, "is cut short")
	bomb := packed + strings.Repeat(zstdOf(t, strings.Repeat(" ", 1<<20)), 300)
	Refused(t, Write(t, t.TempDir(), "a.zst", bomb), "expands past the limit")
}

func TestReportCountsWhatIsLeftOutByKind(t *testing.T) {
	const chat = "15/01/25, 10:32 - Ana left\n15/01/25, 10:33 - Bo: <Media omitted>\n15/01/25, 10:34 - Bo: hi\n"
	total := ReadText(t, ZipOf(t, zip.Deflate, "a", chat, "b", chat+"15/01/25, 10:35 - Bo left\n")).Report.Total()
	if !maps.Equal(total.LeftOut, map[string]int{"notices": 3, "media and deleted messages": 2}) || total.Omitted != 5 {
		t.Errorf("got %+v", total)
	}
}
