package oauth

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

// Every way in that must fail. None may yield a code, a token or a cookie.
func TestRefusals(t *testing.T) {
	const challenge = `resource_metadata="` + publicURL + `/.well-known/oauth-protected-resource/mcp"`
	after := func(d time.Duration, s *site, try func() reply) reply {
		s.wait(d)
		return try()
	}
	authorize := func(changes ...string) func(*site) reply {
		return func(s *site) reply { return s.do("GET", authorizePath+"?"+ask(s.register(callback), changes...), "") }
	}
	redeem := func(changes ...string) func(*site) reply {
		return func(s *site) reply { return s.approve().redeem(changes...) }
	}
	decide := func(changes ...string) func(*site) reply {
		return func(s *site) reply { return s.decide(ask(s.register(callback), "scope", "read"), changes...) }
	}
	consentWith := func(headers ...string) func(*site) reply {
		return func(s *site) reply {
			fields, cookie := s.consentForm(ask(s.register(callback)))
			return s.do("POST", consentPath, fields.Encode(), append([]string{"Cookie", cookie}, headers...)...)
		}
	}
	for _, c := range []struct {
		name   string
		status int
		holds  string
		try    func(*site) reply
	}{
		{"no token", 401, "Bearer " + challenge, func(s *site) reply { return s.do("POST", MCPPath, "{}") }},
		{"no token on a GET", 401, challenge, func(s *site) reply { return s.do("GET", MCPPath, "") }},
		{"an empty token", 401, challenge, func(s *site) reply { return s.use(MCPPath, "") }},
		{"a made-up token", 401, `error="invalid_token", ` + challenge, func(s *site) reply {
			return s.use(MCPPath, "made-up")
		}},
		{"a token in the query", 401, challenge, func(s *site) reply {
			return s.do("GET", MCPPath+"?access_token="+s.connect().access, "")
		}},
		{"a code as a token", 401, "invalid_token", func(s *site) reply { return s.use(MCPPath, s.approve().code) }},
		{"a refresh token as a token", 401, "invalid_token", func(s *site) reply {
			return s.use(MCPPath, s.connect().refresh)
		}},
		{"the owner's cookie as a token", 401, challenge, func(s *site) reply {
			return s.do("GET", MCPPath, "", "Cookie", s.signIn(ask(s.register(callback))))
		}},
		{"an expired token", 401, "invalid_token", func(s *site) reply {
			c := s.connect()
			s.wait(day - time.Second)
			s.expect(s.use(MCPPath, c.access), 200)
			return after(time.Second, s, func() reply { return s.use(MCPPath, c.access) })
		}},
		{"a token that its client revoked", 401, "invalid_token", func(s *site) reply {
			c := s.connect()
			s.expect(s.do("POST", revokePath, "token="+c.refresh), 200)
			return s.use(MCPPath, c.access)
		}},
		{"a token that the owner revoked", 401, "invalid_token", func(s *site) reply {
			c := s.connect()
			grants, err := s.store.Grants()
			must(s.t, err)
			must(s.t, s.store.Revoke(grants[len(grants)-1].ID))
			s.expect(c.renew(), 400, "invalid_grant")
			return s.use(MCPPath, c.access)
		}},
		{"a token from another secret", 401, "invalid_token", func(s *site) reply {
			return s.restarted(func(o *Options) { o.Secret = "another" }).use(MCPPath, s.connect().access)
		}},
		{"a token for another address", 401, "invalid_token", func(s *site) reply {
			moved := s.restarted(func(o *Options) { o.BaseURL = "https://moved.example.org" })
			return moved.do("GET", MCPPath, "", "Host", "moved.example.org", "Authorization",
				"Bearer "+s.connect().access)
		}},
		{"an ingest token at /mcp", 403, `error="insufficient_scope", scope="read"`, func(s *site) reply {
			return s.use(MCPPath, s.scriptToken(Ingest))
		}},
		{"a read token at /ingest", 403, `error="insufficient_scope", scope="ingest"`, func(s *site) reply {
			return s.use("/ingest/message", s.connect("scope", "read").access)
		}},
		{"a good token from another site's page", 403, "Origin", func(s *site) reply {
			return s.do("POST", MCPPath, "{}", "Authorization", "Bearer "+s.connect().access, "Origin",
				"https://"+publicHost+".other.example")
		}},
		{"a good token under another host name", 403, "MYCELIUM_BASE_URL", func(s *site) reply {
			return s.do("POST", MCPPath, "{}", "Authorization", "Bearer "+s.connect().access, "Host", "other.example")
		}},

		{"a reused code", 400, "invalid_grant", func(s *site) reply {
			c := s.connect()
			again := c.redeem()
			s.expect(s.use(MCPPath, c.access), 401)
			return again
		}},
		{"an expired code", 400, "invalid_grant", func(s *site) reply {
			a := s.approve()
			return after(5*time.Minute, s, func() reply { return a.redeem() })
		}},
		{"a made-up code", 400, "invalid_grant", redeem("code", "made-up")},
		{"a wrong verifier", 400, "code_verifier", redeem("code_verifier", verifier+"x")},
		{"no verifier", 400, "code_verifier", redeem("code_verifier", "")},
		{"the challenge as a plain verifier", 400, "code_verifier", func(s *site) reply {
			query, _ := url.ParseQuery(ask(""))
			return s.approve().redeem("code_verifier", query.Get("code_challenge"))
		}},
		{"a second guess at the verifier", 400, "invalid_grant", func(s *site) reply {
			a := s.approve()
			s.expect(a.redeem("code_verifier", "wrong"), 400)
			return a.redeem()
		}},
		{"a changed redirect at the exchange", 400, "redirect_uri", redeem("redirect_uri", callback+"2")},
		{"a code used by another client", 400, "another client", func(s *site) reply {
			return s.approve().redeem("client_id", s.register(callback))
		}},
		{"a forgotten client", 401, "invalid_client", redeem("client_id", "forgotten")},
		{"a token for another resource", 400, "invalid_target", redeem("resource", "https://other.example/mcp")},
		{
			"the password grant", 400, "unsupported_grant_type",
			redeem("grant_type", "password", "username", email, "password", password),
		},
		{"a repeated parameter", 400, "repeated", func(s *site) reply {
			return s.do("POST", tokenPath, "code=a&code=b")
		}},
		{"a form over the limit", 400, "64 KiB", redeem("padding", strings.Repeat("x", maxBody))},

		{"another client's refresh token", 400, "invalid_grant", func(s *site) reply {
			return s.connect().renew("client_id", s.register(callback))
		}},
		{"an access token as a refresh token", 400, "invalid_grant", func(s *site) reply {
			c := s.connect()
			return c.renew("refresh_token", c.access)
		}},
		{"an expired refresh token", 400, "invalid_grant", func(s *site) reply {
			c := s.connect()
			return after(90*day, s, func() reply { return c.renew() })
		}},
		{"a refresh into another scope", 400, "invalid_scope", func(s *site) reply {
			return s.connect("scope", "ingest").renew("scope", "read")
		}},

		{"the plain method", 400, "S256", authorize("code_challenge_method", "plain")},
		{"no method, which means plain", 400, "S256", authorize("code_challenge_method", "")},
		{"no challenge", 400, "PKCE", authorize("code_challenge", "")},
		{"the implicit flow", 400, "unsupported_response_type", authorize("response_type", "token")},
		{"an unknown client", 400, "not registered", authorize("client_id", "unknown")},
		{"a changed redirect path", 400, "did not register", authorize("redirect_uri", callback+"/more")},
		{
			"a changed redirect host", 400, "did not register",
			authorize("redirect_uri", "https://assistant.example.other.example/callback"),
		},
		{
			"a changed redirect port", 400, "did not register",
			authorize("redirect_uri", "https://assistant.example:8443/callback"),
		},

		{"consent without its CSRF token", 403, "did not come from", decide("csrf", "")},
		{"consent with another sign-in's CSRF token", 403, "did not come from", func(s *site) reply {
			query := ask(s.register(callback))
			other, _ := s.consentForm(query)
			return s.decide(query, "csrf", other.Get("csrf"))
		}},
		{"consent to a swapped request", 403, "did not come from", func(s *site) reply {
			return decide("request", ask(s.register(callback)))(s)
		}},
		{"consent to more than was asked", 403, "did not come from", decide("scope", "write")},
		{"consent without the cookie", 403, "Sign in again", consentWith("Cookie", "")},
		{
			"consent with a forged cookie", 403, "Sign in again",
			consentWith("Cookie", "__Host-mycelium-owner=9999999999.a~b"),
		},
		{"consent after the sign-in expired", 403, "Sign in again", func(s *site) reply {
			fields, cookie := s.consentForm(ask(s.register(callback)))
			return after(sessionLife, s, func() reply {
				return s.do("POST", consentPath, fields.Encode(), "Cookie", cookie)
			})
		}},
		{"consent after the password changed", 403, "Sign in again", func(s *site) reply {
			fields, cookie := s.consentForm(ask(s.register(callback)))
			return s.restarted(func(o *Options) { o.Password += "!" }).do("POST", consentPath,
				fields.Encode(), "Cookie", cookie)
		}},
		{"consent from another site", 403, "Another site", consentWith("Origin", "https://other.example")},
		{"consent from a sandboxed page", 403, "Another site", consentWith("Origin", "null")},
		{"consent from a sibling host", 403, "Another site", consentWith("Sec-Fetch-Site", "same-site")},
		{"consent in a frame", 403, "frame-ancestors 'none'", consentWith("Sec-Fetch-Dest", "iframe")},

		{"a wrong password", 401, "is wrong", func(s *site) reply {
			return s.trySignIn(ask(s.register(callback)), "wrong")
		}},
		{"no password", 401, "is wrong", func(s *site) reply { return s.trySignIn(ask(s.register(callback)), "") }},
		{"repeated wrong passwords", 429, "Retry-After", func(s *site) reply {
			query := ask(s.register(callback))
			for range 5 {
				s.expect(s.trySignIn(query, "wrong"), 401)
			}
			return s.trySignIn(query, password)
		}},
		{"wrong passwords from many addresses", 429, "Retry-After", func(s *site) reply {
			query := ask(s.register(callback))
			for i := range 20 {
				s.expect(s.trySignIn(query, "wrong", "X-Forwarded-For", fmt.Sprint("192.0.2.", i)), 401)
			}
			return s.trySignIn(query, "wrong", "X-Forwarded-For", "192.0.2.99")
		}},
		{"a flood of registrations", 429, "Retry-After", func(s *site) reply {
			for range 60 {
				s.register(callback)
			}
			return s.tryRegister(metadata{Redirects: []string{callback}})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			r := s.expect(c.try(s), c.status, c.holds)
			if got := r.header.Get("Location") + r.header.Get("Set-Cookie"); got != "" ||
				strings.Contains(r.body, "myc_") {
				t.Errorf("the refusal gave something away: %s %s", got, r.body)
			}
		})
	}
}

func TestWrongPasswordsHoldUpOnlyTheirSender(t *testing.T) {
	s := newSite(t)
	c := s.connect()
	// The tunnel appends the real address to whatever the sender claims.
	guess := func(i int, password string) reply {
		return s.trySignIn(ask(c.id), password, "X-Forwarded-For", fmt.Sprintf("198.51.100.%d, 2001:db8::%[1]d", i))
	}
	for i := range 5 {
		s.expect(guess(i, "wrong"), 401)
	}
	for i := range 30 {
		s.expect(guess(i, "wrong"), 429)
	}
	s.expect(s.use(MCPPath, c.access), 200)
	s.expect(c.renew(), 200)
	s.expect(s.trySignIn(ask(c.id), password, "X-Forwarded-For", "192.0.2.1"), 303)
	s.wait(30 * time.Second)
	s.expect(guess(0, password), 303)
}

func TestUnusedClientsAreBoundedAndExpire(t *testing.T) {
	s := newSite(t)
	c, oldest := s.connect(), s.register(callback)
	must(t, s.store.write(func(c *conn) {
		for i := range maxUnusedClients {
			c.exec("INSERT INTO clients (id, name, redirects, secret, created) VALUES (?, '', '', '', ?)",
				fmt.Sprint(i), s.store.now().Unix())
		}
	}))
	newest := s.register(callback)
	if n := s.count("clients"); n != maxUnusedClients+1 {
		t.Errorf("%d clients are stored", n)
	}
	s.expect(s.do("GET", authorizePath+"?"+ask(oldest), ""), 400)
	s.expect(s.do("GET", authorizePath+"?"+ask(newest), ""), 200)

	s.wait(unusedClientLife)
	s.expect(s.do("GET", authorizePath+"?"+ask(newest), ""), 400)
	must(t, s.store.sweep())
	if clients, tokens := s.count("clients"), s.count("tokens"); clients != 1 || tokens != 1 {
		t.Errorf("%d clients and %d tokens outlived the sweep, want the approved one and its refresh token", clients,
			tokens)
	}
	s.expect(c.renew(), 200)
}
