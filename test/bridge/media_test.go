package bridge_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const maxMedia = 25 << 20

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func upload(name string, data []byte) args {
	return args{"filename": name, "mime_type": "image/jpeg", "data_base64": base64.StdEncoding.EncodeToString(data)}
}

// store makes an upload that must succeed, and returns its path.
func (m *muse) store(a args) string {
	m.T.Helper()
	reply := m.reply("muse_store_media", a)
	path, _ := reply["stored_path"].(string)
	if path == "" {
		m.T.Fatalf("%.80q was not stored: %v", a["filename"], reply)
	}
	return path
}

func TestStoreAndList(t *testing.T) {
	t.Parallel()
	m := alone(t, "MYCELIUM_TZ=Pacific/Kiritimati", "TZ=Pacific/Kiritimati")
	same(t, m.reply("muse_list_media", args{"date": "2020-02-29"}), `{"date":"2020-02-29","files":[],"count":0}`)
	reply := m.reply("muse_store_media", upload("receipt.jpg", []byte("abc")))
	at := reply["meta"].(object)["stored_at_utc"].(string)
	stored, err := time.Parse(time.RFC3339, at)
	check(t, err)
	day := stored.UTC().Format(time.DateOnly)
	path := filepath.Join(m.dir, "media", day, "receipt.jpg")
	meta := fmt.Sprintf(
		`{"original_filename":"receipt.jpg","mime_type":"image/jpeg","bytes":3,"stored_at_utc":%q,"sha256":"%x"}`, at,
		sha256.Sum256([]byte("abc")))
	same(t, reply, fmt.Sprintf(`{"stored_path":%q,"bytes":3,"meta":%s}`, path, meta))
	same(t, parse(t, read(t, path+".meta.json")), meta)
	hasMode(t, path, 0o600)
	hasMode(t, path+".meta.json", 0o600)
	hasMode(t, filepath.Dir(path), 0o700)
	hasMode(t, filepath.Join(m.dir, "media"), 0o700)
	if listed := m.reply("muse_list_media", nil); time.Now().UTC().Format(time.DateOnly) == day {
		same(t, listed,
			fmt.Sprintf(
				`{"date":%q,"count":1,"files":[{"filename":"receipt.jpg","stored_path":%q,"bytes":3,"captured_at_utc":%q}]}`, day, path, at))
	}

	for i := range 210 {
		write(t, filepath.Join(m.dir, "media", "2020-01-01", fmt.Sprint(i, ".txt")), "x")
	}
	for limit, want := range map[any]int{nil: 50, "3": 3, 1000: 200} {
		if reply := m.reply("muse_list_media", args{"date": "2020-01-01", "limit": limit}); reply["count"] != float64(
			want) || len(reply["files"].([]any)) != want {
			t.Errorf("limit %v: count %v, want %d", limit, reply["count"], want)
		}
	}
	for _, date := range []string{"..", "../queue", "2021-02-29", "yesterday"} {
		m.hinted("muse_list_media", args{"date": date}, "YYYY-MM-DD")
	}
}

func TestSpellingsOfBase64(t *testing.T) {
	t.Parallel()
	m := alone(t)
	data := noise(300_001) // more than is decoded at a time
	plain := base64.StdEncoding.EncodeToString(data)
	for name, text := range map[string]string{
		"wrapped":  regexp.MustCompile(`.{76}`).ReplaceAllString(plain, "$0\r\n") + "\r\n",
		"unpadded": base64.RawStdEncoding.EncodeToString(data),
		"URL-safe": base64.URLEncoding.EncodeToString(data),
		"data URL": "data:audio/webm;codecs=opus;base64," + plain,
	} {
		if read(t, m.store(args{"filename": name, "mime_type": "", "data_base64": text})) != string(data) {
			t.Errorf("%s: other bytes were stored", name)
		}
	}
	before := len(filesIn(t, m.dir))
	for text, cause := range map[any]string{
		"": "empty", " \n": "empty", "data:image/png;base64,": "empty", "====": "empty",
		"not base64!": "not valid", "QUJDR": "not valid", "QQ==QQ==": "not valid",
		plain[:300_000] + "*AAA": "not valid", 7: "data_base64", nil: "data_base64",
	} {
		m.hinted("muse_store_media", args{"filename": "a", "mime_type": "text/plain", "data_base64": text}, cause)
	}
	if files := filesIn(t, m.dir); len(files) != before {
		t.Errorf("refused uploads left files: %q", files)
	}
}

func TestNoNameEscapesOrOverwrites(t *testing.T) {
	t.Parallel()
	m := alone(t)
	names := []string{
		"a.jpg", "a.jpg", "A.JPG", "a-1.jpg", "a.jpg.meta.json", "b.jpg.META.json", "b.jpg.meta.json.", "b.jpg",
		"meta.json", ".meta.json",
		"../a.jpg", "../../queue/x.json", `..\..\token`, filepath.Join(m.home.Dir, "outside"), `C:a.jpg`,
		"a.jpg/", "a.jpg:stream",
		"", ".", "..", "/", ".hidden", "-rf", "NUL.txt", "a\x00b\n.jpg", "gpj.\u202eexe", "家の写真.jpg",
		strings.Repeat("é", 900) + ".jpg", "a." + strings.Repeat("x", 900),
		strings.Repeat("x", 110) + ".meta.json.long.tail.jpg",
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = m.store(upload(name, fmt.Append(nil, i)))
	}
	inDay := regexp.MustCompile(`^data/bridge/media/\d{4}-\d\d-\d\d/[\pL\d_][\pL\d_.-]*$`)
	files := filesIn(t, m.home.Dir)
	for _, file := range files {
		if !inDay.MatchString(file) {
			t.Errorf("it wrote %q", file)
		}
	}
	if len(files) != 2*len(names) {
		t.Errorf("%d files for %d uploads", len(files), len(names))
	}
	for i, path := range paths {
		if read(t, path) != fmt.Sprint(i) || parse(t, read(t, path+".meta.json"))["original_filename"] != names[i] {
			t.Errorf("%.40q, or its sidecar, was overwritten", names[i])
		}
		listed := m.Call("muse_list_media", args{"date": filepath.Base(filepath.Dir(path))})
		holds(t, listed, `"filename":"`+filepath.Base(path)+`"`)
	}
}

func TestMediaCap(t *testing.T) {
	if testing.Short() {
		t.Skip("large uploads")
	}
	t.Parallel()
	m := alone(t)
	data := noise(maxMedia + 1)
	holds(t, m.post(callOf("over", data)), "25 MiB", "ask_muse")
	if files := filesIn(t, m.dir); files != nil {
		t.Errorf("the refused upload left %q", files)
	}
	holds(t, m.post(callOf("whole", data[:maxMedia])), "stored_path")
	if files := filesIn(t, m.dir); len(files) != 2 || read(t,
		filepath.Join(m.dir, files[0])) != string(data[:maxMedia]) {
		t.Errorf("%q do not hold the upload", files)
	}
}

// callOf is an upload as a request, which the SDK's client is slow to make.
func callOf(name string, data []byte) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"muse_store_media","arguments":{"filename":"` + name +
		`","mime_type":"video/mp4","data_base64":"` + base64.StdEncoding.EncodeToString(data) + `"}}}`
}

func (m *muse) post(request string) string {
	return send(m.T, "POST", m.origin+secretURL, request).body
}

func TestMediaQuota(t *testing.T) {
	t.Parallel()
	m := alone(t, "MUSE_MCP_MEDIA_QUOTA=100KiB")
	first := m.store(upload("a", noise(60<<10)))
	m.restart()
	m.hinted("muse_store_media", upload("b", noise(60<<10)), "quota")
	if files := filesIn(t, m.dir); len(files) != 2 {
		t.Errorf("got %q", files)
	}
	write(t, first, "the owner made room")
	m.store(upload("b", noise(60<<10)))
}
