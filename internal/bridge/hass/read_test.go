package hass

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestPasswordFieldsAreWithheld(t *testing.T) {
	tokenFile := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(tokenFile, []byte("a-long-lived-token"), 0o600); err != nil {
		t.Fatal(err)
	}
	for mode, want := range map[string]string{"password": withheld, "text": "4921"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"entity_id":"input_text.door","state":"4921","attributes":{"mode":"`+mode+`"}}`)
		}))
		state, err := New(Options{URL: server.URL, TokenFile: tokenFile, Entities: []string{"*"}}).State(t.Context(),
			"input_text.door")
		server.Close()
		if err != nil {
			t.Fatal(err)
		}
		if *state.State != want {
			t.Errorf("in the mode %s, the state reads %s", mode, *state.State)
		}
	}
}
