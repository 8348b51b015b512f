package login

import "testing"

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"vault.example.org":                   "https://vault.example.org",
		" HTTPS://Vault.example.org/mcp/ ":    "https://vault.example.org",
		"localhost:4711":                      "http://localhost:4711",
		"http://[::1]:4711/":                  "http://[::1]:4711",
		"http://100.101.102.103:4711":         "http://100.101.102.103:4711",
		"http://desktop.example.ts.net":       "http://desktop.example.ts.net",
		"http://desktop:4711":                 "http://desktop:4711",
		"http://vault.example.org":            "",
		"http://192.168.1.2:4711":             "",
		"http://100.128.0.1":                  "",
		"http://[2001:db8::1]":                "",
		"http://127.0.0.1.example.org":        "",
		"https://me:secret@vault.example.org": "",
		"https://vault.example.org/other":     "",
		"ftp://vault.example.org":             "",
		"":                                    "",
	} {
		if got, err := ParseAddress(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestOnlyPrivateEndsCarryPlainHTTP(t *testing.T) {
	for end, private := range map[string]bool{
		"127.0.0.1:80": true, "[::1]:80": true, "100.64.0.1:80": true, "[::ffff:100.64.0.1]:80": true,
		"[fd7a:115c:a1e0::1]:80": true, "10.0.0.1:80": false, "192.0.2.1:80": false, "[fd00::1]:80": false, "": false,
	} {
		if (checkPrivate(end) == nil) != private {
			t.Errorf("%q: want private to be %v", end, private)
		}
	}
}
