package remote_test

import (
	"fmt"
	"testing"
)

func TestATokenCannotOverwriteAnothersHealthFigures(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	phone, other := s.token("ingest"), s.token("write")
	for _, post := range []struct {
		token string
		steps int
	}{{phone, 700}, {phone, 731}, {other, 1}, {other, 99999}} {
		s.do("POST", "/ingest/health", post.token,
			fmt.Sprintf(`{"data":{"metrics":[{"name":"step_count","units":"count",
			"data":[{"date":"2025-03-01 09:00:00 +0000","qty":%d,"source":"Watch"}]}]}}`, post.steps)).is(200)
	}
	s.rpc(other, "tools/call", `{"name":"getHealthData","arguments":{"to":"2025-03-01"}}`).is(200, "steps 731")
}
