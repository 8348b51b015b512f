package portal_test

import (
	"archive/zip"
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"mycelium/test/harness"
)

func TestAnUploadIsNeverOnDiskInPlainText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	body, sending := io.Pipe()
	defer func() { _ = sending.Close() }()
	form := multipart.NewWriter(sending)
	go func() { // the upload stays under way until the test ends
		file, _ := form.CreateFormFile("file", "Orchard.md")
		_, _ = io.WriteString(file, strings.Repeat("Medlars ripen late. ", 50_000))
	}()
	request, err := http.NewRequestWithContext(t.Context(), "POST", s.url+"/import", body)
	harness.Check(t, err)
	request.Header = http.Header{"Content-Type": {form.FormDataContentType()}, "Origin": {s.url}}
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()

	descriptors := filepath.Join("/proc", strconv.Itoa(s.daemon.Cmd.Process.Pid), "fd")
	if _, err := os.Stat(descriptors); err != nil {
		t.Skip("only Linux shows a file that has no name")
	}
	harness.Eventually(t, "the upload to reach the disk", func() (arrived bool) {
		entries, _ := os.ReadDir(descriptors)
		for _, entry := range entries {
			path := filepath.Join(descriptors, entry.Name())
			target, _ := os.Readlink(path)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() &&
				strings.HasPrefix(target, s.Dir) && !strings.HasPrefix(target, s.Data) {
				content, _ := os.ReadFile(path)
				if bytes.Contains(content, []byte("Medlars")) {
					t.Fatalf("%s holds the upload in plain text", target)
				}
				arrived = arrived || len(content) > 500_000
			}
		}
		return arrived
	})
}

func TestUploadedZipsAreReadAndWholeVaultsRefused(t *testing.T) {
	t.Parallel()
	zipped := func(name, content string) string {
		var b bytes.Buffer
		archive := zip.NewWriter(&b)
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, content)
		harness.Check(t, archive.Close())
		return b.String()
	}
	s := newSite(t)
	s.Must("backup", "vault.backup")
	for want, content := range map[string]string{
		"Import finished":  zipped("inner.zip", zipped("conversations.json", export("Medlars ripen late."))),
		"to a whole vault": zipped("export/mycelium-export.json", "{}"),
		"or a backup":      harness.ReadFile(t, s.Dir, "vault.backup"),
	} {
		expect(t, s.upload("upload.zip", content, 0), "!error")
		expect(t, s.importReport(), want)
	}
	expect(t, s.page("/search?q=medlar"), "<mark>Medlars</mark>")
}
