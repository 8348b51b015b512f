package config

import (
	"encoding/binary"
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
)

func encodeUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestFileEncodings(t *testing.T) {
	const text = KCAccount + "=Zoë 🍄\r\n# note\r\n"
	for name, data := range map[string]string{
		"UTF-8":           text,
		"UTF-8 marked":    "\ufeff" + text,
		"UTF-16LE marked": encodeUTF16(binary.LittleEndian, "\ufeff"+text),
		"UTF-16BE marked": encodeUTF16(binary.BigEndian, "\ufeff"+text),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			path := h.write(t, data)
			c := h.load(t, nil, nil)
			equal(t, c.KCAccount, "Zoë 🍄")
			must(t, c.Record(KeySource, "file"))
			equal(t, content(t, path), text+KeySource+"=file\r\n")
		})
	}
}

func TestLineSyntax(t *testing.T) {
	for line, want := range map[string]string{
		`A=C:\new\table`:          `C:\new\table`,
		`A="C:\new folder\" # ok`: `C:\new folder\`,
		` export A = b c  # note`: "b c",
		`A='it's # here'`:         "it's # here",
		`A=a#b$c=d`:               "a#b$c=d",
		`A= # nothing`:            "",
	} {
		if name, got, ok := parseLine(line); !ok || name != "A" || got != want {
			t.Errorf("%s gave %q, %q, %v; want %q", line, name, got, ok, want)
		}
	}
}

func TestBadLinesAreNamedNotQuoted(t *testing.T) {
	for _, line := range []string{
		hexKey, RESTToken + `="hunter2`, UserMasterKey + "=" + hexKey, "SYSTEM_KEY=" + hexKey,
		encodeUTF16(binary.LittleEndian, RESTToken+"=hunter2"),
	} {
		h := newHome(t)
		path := h.write(t, "# first\n"+line+"\n")
		_, err := h.try(nil, nil)
		wantInvalid(t, err, "line 2", path)
	}
}

func TestUnknownSettingWarns(t *testing.T) {
	h := newHome(t)
	h.write(t, "MYCELIUM_DATADIR=x\n")
	if w := h.load(t, nil, nil).Warnings; len(w) != 1 || !strings.Contains(w[0], "line 1") {
		t.Errorf("warnings: %q", w)
	}
}

func TestRecordKeepsEverythingElse(t *testing.T) {
	h := newHome(t)
	path := h.write(t, "# mine\n"+KCAccount+"='a # b' # why\n\nFUTURE=1")
	c := h.load(t, nil, nil)
	must(t, c.Record(KCAccount, "c"))
	must(t, c.Record(KCUser, "d #e"))
	want := "# mine\n" + KCAccount + "=c # why\n\nFUTURE=1\n" + KCUser + "=\"d #e\"\n"
	equal(t, content(t, path), want)

	wantInvalid(t, c.Record(UserMasterKey, hexKey), UserMasterKey)
	wantInvalid(t, c.Record("FUTURE", "2"), "FUTURE")
	wantInvalid(t, c.Record(RESTPort, "x"), RESTPort)
	wantInvalid(t, c.Record(KCAccount, "a\nB=c"), "line breaks")
	equal(t, content(t, path), want)
}

func TestRacingRecordsAllCount(t *testing.T) {
	c := newHome(t).load(t, nil, nil)
	names := []string{KCAccount, KCUser, KCSystem, KeyFile, DataDir, RESTHost}
	var wg sync.WaitGroup
	for _, name := range names {
		wg.Go(func() { equal(t, c.Record(name, "x"), nil) })
	}
	wg.Wait()
	equal(t, strings.Count(content(t, c.File), "=x\n"), len(names))
}

func TestRememberRecordsOnceAndNeverReplaces(t *testing.T) {
	h := newHome(t)
	remember := func(source string, env vars) int {
		warnings, err := h.load(t, nil, env).Remember(source)
		must(t, err)
		return len(warnings)
	}
	equal(t, remember("env", vars{UserMasterKey: hexKey}), 0)
	equal(t, remember("file", vars{KeyFile: "~/first.key"}), 0)
	equal(t, remember("file", nil), 0)
	equal(t, remember("file", vars{KeyFile: "~/second.key"}), 1)
	equal(t, remember("keychain", vars{KeySource: "keychain"}), 1)
	c := h.load(t, nil, nil)
	equal(t, c.KeySource, "file")
	equal(t, c.KeyFile, h.path("first.key"))
}

func FuzzWrittenValuesReadBack(f *testing.F) {
	for _, seed := range []string{`C:\a b\`, `"quoted"`, "a #b", `'"`, " ", "a\nb"} {
		f.Add(seed, "A=old # it's \"noted\"")
	}
	f.Fuzz(func(t *testing.T, value, old string) {
		file := &file{lines: []string{old}, values: vars{}}
		if file.set("A", value) != nil {
			return
		}
		if name, got, _ := parseLine(file.lines[len(file.lines)-1]); name != "A" || got != value {
			t.Errorf("%q was written as %q", value, file.lines)
		}
	})
}
