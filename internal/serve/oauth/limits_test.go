package oauth

import (
	"testing"

	"mycelium/internal/memory"
)

func TestConsentSetsLimitsAndRemembersThem(t *testing.T) {
	s := newSite(t)
	first := s.connect()
	limitsOfLast := func(count int) memory.Grant {
		t.Helper()
		grants, err := s.store.Grants()
		if must(t, err); len(grants) != count {
			t.Fatalf("the grants are %v, want %d", grants, count)
		}
		return grants[count-1].Limits
	}
	if got := limitsOfLast(1).Sees(); got != "everything; nothing sensitive" {
		t.Errorf("a new client sees %s", got)
	}

	query := ask(first.id)
	s.expect(s.decide(query, "only", "<b>work"), 400, "does not say whether", `value="&lt;b&gt;work"`)
	code := s.expect(s.decide(query, "only", "Projects=work", "except", "kind:facts", "sensitive", "yes"),
		303).answer("code")
	s.expect(approved{s, first.id, code}.redeem(), 200)
	// The first grant showed more, so it has ended.
	if got := limitsOfLast(1).Sees(); got != "only project:work except kind:fact; sensitive items when it asks" {
		t.Errorf("the client sees %s", got)
	}
	s.expect(s.do("GET", authorizePath+"?"+query, "", "Cookie", s.signIn(query)), 200, `value="project:work"`)
}
