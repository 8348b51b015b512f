package portal

import (
	"testing"
	"time"

	"mycelium/internal/memory"
)

func TestADocumentWhoseLinksHaveExpiredIsPrivate(t *testing.T) {
	end := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	shared := memory.Publication{Visibility: memory.ByLink, Links: []memory.ShareLink{{Expires: end}}}
	if before, after := audienceOf(shared, end.Add(-1)), audienceOf(shared, end); before != memory.ByLink ||
		after != memory.Private {
		t.Errorf("it is %s before the end, and %s after", before, after)
	}
}
