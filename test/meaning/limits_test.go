package meaning

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"mycelium/test/harness"
)

func TestAnEmbeddersLimitOnInputsIsKept(t *testing.T) {
	t.Parallel()
	for limit, mayRefuse := range map[int]bool{32: false, 10: true} {
		s := newService(t, false)
		var refused, accepted atomic.Int32
		s.interceptWith(func(w http.ResponseWriter, _ *http.Request, texts []string) bool {
			if len(texts) <= limit {
				accepted.Add(1)
				return false
			}
			refused.Add(1)
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return true
		})
		home := harness.NewHome(t, "MYCELIUM_DISABLE_EMBED=", "MYCELIUM_EMBED_URL="+s.URL)
		messages := `{"content":"the automobile"}`
		for i := range 63 {
			messages += fmt.Sprintf(`,{"content":"note number %d"}`, i)
		}
		home.Must("call", "importMessages", `{"messages":[`+messages+`]}`)
		home.Must("enrich")
		if refused.Load() > 0 != mayRefuse || accepted.Load() > 32 {
			t.Errorf("at a limit of %d, %d requests were refused and %d accepted", limit, refused.Load(),
				accepted.Load())
		}
		harness.Has(t, home.Must("search", "car"), "the automobile")
	}
}
