package models

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"mycelium/internal/config"
)

// No request is sent: the client is only asked where one would go.
func TestNoProxySeesTextsInTheClear(t *testing.T) {
	for name, value := range map[string]string{"HTTP_PROXY": "http://proxy.invalid",
		"HTTPS_PROXY": "http://proxy.invalid", "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	for address, proxied := range map[string]bool{"http://embedder.invalid/v1": false,
		"https://embedder.invalid/v1": true} {
		s := findService(t.Context(), config.Meaning{EmbedURL: address})
		proxy, err := s.client.Transport.(*http.Transport).Proxy(httptest.NewRequest(http.MethodPost, s.url, nil))
		if err != nil || (proxy != nil) != proxied {
			t.Errorf("%s goes through %v, %v", address, proxy, err)
		}
	}
}
