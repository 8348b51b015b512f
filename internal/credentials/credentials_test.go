package credentials

import (
	"compress/gzip"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/samples"
)

const base62 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// generated makes the random part of a secret, so that the source holds none.
func generated(characters string, length int) string {
	source := rand.New(rand.NewPCG(uint64(length), 7))
	out := make([]byte, length)
	for i := range out {
		out[i] = characters[source.IntN(len(characters))]
	}
	return string(out)
}

func TestSecretsAreHidden(t *testing.T) {
	hex, line := generated("0123456789abcdef", 32), generated(base62+"+/", 64)
	begin, end := "-----BEGIN RSA PRIVATE"+" KEY-----", "-----END RSA PRIVATE"+" KEY-----"
	for _, c := range []struct{ before, secret, after string }{
		{"use ", "sk-ant-" + "api03-" + generated(base62+"-_", 95), " for now"},
		{"ключ:", "sk-" + generated(base62, 48), "."},
		{`"first\n`, "ghp" + "_" + generated(base62, 36), `\nsecond"`},
		{"(", "AKIA" + generated("ABCDEFGHIJKLMNOP234567", 16), ")"},
		{"?key=", "AIza" + generated(base62, 35), "&q=1"},
		{"", "xoxb" + "-1234567890-9876543210-" + generated(base62, 24), ""},
		{"https://", "hooks.slack.com/" + "services/T0A1B2C3D/B0A1B2C3D/" + generated(base62, 24), " posts"},
		{"It is ", "eyJ" + generated(base62, 30) + ".eyJ" + generated(base62, 400) + "." + hex, ". Ok"},
		{"bot ", "123456789:" + "AA" + generated(base62, 33), ""},
		{"-H 'Authorization: Bearer ", generated(base62, 40), "'"},
		{"Authorization: Basic ", "YWRhOnMz" + "Y3IzdA==", "\n"},
		{"aws_secret_access_key = ", generated(base62+"/+", 40), "\n"},
		{`{"apiKey": "`, hex, `"}`},
		{"export WEATHER_KEY=", hex, ""},
		{"**API key:** ", hex, ""},
		{"My API key is ", hex, ", keep it."},
		{"DB_PASSWORD=", "Tr0ub4" + "dor&3", "\n"},
		{"postgres://ada:", "hunter" + "two", "@db.internal:5432/app"},
		{"redis://:", "p@ss#" + "w0rd", "@cache"},
		{begin + "\n", line + "\n" + line + "\nab==", "\n" + end + "\nThanks"},
		{begin + `\n`, line + `\n` + line, `\n` + end},
		{begin + "\r\n> ", line + "\r\n> " + line[:11], "\r\n\r\nThat is all I could copy."},
		{begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n", line, ""},
	} {
		text := c.before + c.secret + c.after
		if got, want := Mask(text), c.before+Marker+c.after; got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
		if got, want := Blank(text), c.before+strings.Repeat("*", len(c.secret))+c.after; got != want {
			t.Errorf("Blank(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEveryPrefixIsFound(t *testing.T) {
	for _, rule := range tokenRules {
		for prefix := range strings.FieldsSeq(rule.prefixes) {
			token := prefix + generated("ABCDEFGH23456789", rule.shortest+4)
			if got := Mask("a " + token + " b"); got != "a "+Marker+" b" {
				t.Errorf("%s gives %q", prefix, got)
			}
		}
	}
}

const ordinary = `The password is incorrect. A token is something you hold. The secret: patience.
commit 2b70652f0c1d4e5a8b9c7d6e5f4a3b2c1d0e9f8a, id: 123e4567-e89b-12d3-a456-426614174000
api_key = os.environ["OPENAI_API_KEY"]; token = base64EncodedValueOfIt; password = hash2(input1)
OPENAI_API_KEY=sk-your-key-goes-here-please ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx sk-ant-api03-...
Authorization: Bearer YOUR_ACCESS_TOKEN_HERE, Basic arithmetic, sk-learn-pipeline-for-v2-models
postgres://user:password@localhost/db mysql://root:${DB_PASS}@db http://localhost:8080/@ada
https://host:8080?mail=ada@home.test ssh://git@host:22/repo npm_config_registry hf_hub_download
A key file starts with -----BEGIN PRIVATE KEY----- and goes on in base64. ASIA is large.`

func TestOrdinaryTextIsKeptWithoutAllocating(t *testing.T) {
	if got := Mask(ordinary); got != ordinary {
		t.Errorf("ordinary text became:\n%s", got)
	}
	if n := testing.AllocsPerRun(10, func() { Mask(ordinary) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// These conversations are full of code about logins. What is hidden there must be rare.
func TestLongConversationsAreLeftAlone(t *testing.T) {
	for _, name := range []string{"100K.json.gz", "500K.json.gz"} {
		file, err := os.Open(filepath.Join(samples.Dir(t), "beam", name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() }) // The file was only read.
		unzipped, err := gzip.NewReader(file)
		if err != nil {
			t.Fatal(err)
		}
		size, hits := 0, 0
		for decoder := json.NewDecoder(unzipped); ; {
			token, err := decoder.Token()
			if err != nil {
				break
			}
			text, _ := token.(string)
			size += len(text)
			for _, span := range Find(text) {
				hits++
				t.Logf("%q", text[max(0, span.Start-30):span.End])
			}
		}
		if t.Logf("%s: %d hits in %d bytes", name, hits, size); size < 1e6 || hits > size/500_000 {
			t.Fail()
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add(ordinary)
	f.Add("token=" + generated(base62, 30) + " a://b:c@d -----BEGIN PRIVATE" + " KEY-----\n" + generated(base62, 30))
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		for _, span := range Find(text) {
			if span.Start < done || span.End <= span.Start || span.End > len(text) {
				t.Fatalf("span %v after %d", span, done)
			}
			done = span.End
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":       "We walked along the river, and it was late when the boat came back for us. ",
		"near misses": "sk-token=pwd=a://",
	} {
		text := strings.Repeat(unit, 1000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(text)
			}
		})
	}
}
