package oauth

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestRevokingEndsUnusedCodes(t *testing.T) {
	s := newSite(t)
	pending := s.approve()
	revoked, err := s.store.RevokeAll()
	if err != nil || len(revoked) != 1 {
		t.Fatal(revoked, err)
	}
	s.expect(pending.redeem(), 400, "invalid_grant")

	c, other := s.connect(), s.approve()
	again := approved{s, c.id, s.decide(ask(c.id)).answer("code")}
	must(t, s.store.Revoke(s.grantIDs()[0]))
	s.expect(again.redeem(), 400, "invalid_grant")
	s.expect(other.redeem(), 200)
}

func (s *site) grantIDs() (ids []string) {
	grants, err := s.store.Grants()
	must(s.t, err)
	for _, g := range grants {
		ids = append(ids, g.ID)
	}
	return ids
}

func TestAReusedRefreshTokenDoesNotFork(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	next := func(token string) string {
		return s.expect(c.renew("refresh_token", token), 200).field("refresh_token")
	}
	clients := next(next(c.refresh))
	thiefs := next(c.refresh)
	s.wait(day)
	thiefs = next(thiefs)
	s.wait(time.Hour)
	s.expect(c.renew("refresh_token", clients), 400, "revoked")
	s.expect(c.renew("refresh_token", thiefs), 400)
}

func TestARefreshTokenTooOldToBeStoredStillRevokes(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	thiefs := s.expect(c.renew(), 200).field("access_token")
	must(t, s.store.write(func(c *conn) { c.exec("DELETE FROM tokens WHERE spent != 0") }))
	s.expect(c.renew("refresh_token", "myc_unrelated"), 400)
	s.expect(s.use(MCPPath, thiefs), 200)
	s.expect(c.renew(), 400)
	s.expect(s.use(MCPPath, thiefs), 401)
}

func TestANewPasswordSignsClientsOut(t *testing.T) {
	s := newSite(t)
	c, pending, script := s.connect(), s.approve(), s.scriptToken(Write)
	after := s.restarted(func(o *Options) { o.Password = "another long password" })
	c.site, pending.site = after, after
	s.expect(after.use(MCPPath, c.access), 401)
	s.expect(c.renew(), 400)
	s.expect(pending.redeem(), 400)
	_, err := after.server.revokeOutdated()
	must(t, err)
	s.expect(after.use(MCPPath, script), 200)
	s.expect(s.use(MCPPath, c.access), 401) // going back to the old password revives nothing
}

func TestApprovingLessEndsWiderAccess(t *testing.T) {
	s := newSite(t)
	const local = "http://127.0.0.1:5000/callback"
	connectLocally := func(id, scope string) string {
		a := approved{s, id, s.decide(ask(id, "redirect_uri", local), "scope", scope).answer("code")}
		return s.expect(a.redeem("redirect_uri", local), 200).field("access_token")
	}
	id := s.register(local)
	first, second := connectLocally(id, "write"), connectLocally(id, "write")
	namesake := connectLocally(s.register(local), "write")
	s.expect(s.use(MCPPath, first), 200)
	reader := connectLocally(id, "read")
	for token, status := range map[string]int{first: 401, second: 401, namesake: 200, reader: 200} {
		s.expect(s.use(MCPPath, token), status)
	}

	hosted := s.connect()
	s.connect("scope", "read") // the same site, registered anew
	s.expect(s.use(MCPPath, hosted.access), 401)
	s.expect(hosted.renew(), 400)
}

func TestRevocationsAreReportedUntilHeard(t *testing.T) {
	s := newSite(t)
	var heard []string
	s.store.OnRevoke = func([]string) error { return errors.New("busy") }
	c := s.connect()
	s.scriptToken(Read)
	ids := s.grantIDs()
	s.expect(s.do("POST", revokePath, "token="+c.refresh), 200)
	if s.store.Revoke(ids[1]) == nil || s.grantIDs() != nil {
		t.Error("the failure was hidden, or it kept a grant alive")
	}
	s.store.OnRevoke = func(ids []string) error {
		heard = append(heard, ids...)
		return nil
	}
	must(t, errors.Join(s.store.sweep(), s.store.sweep()))
	slices.Sort(heard)
	if slices.Sort(ids); !slices.Equal(heard, ids) {
		t.Errorf("heard %q, want %q", heard, ids)
	}
}
