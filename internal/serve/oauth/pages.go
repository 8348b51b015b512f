package oauth

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed pages.html
	pagesHTML string
	//go:embed pages.css
	pagesCSS string
	//go:embed pages.js
	pagesJS string
)

var pages = sync.OnceValue(func() *template.Template {
	own := template.FuncMap{
		"style":  func() template.CSS { return template.CSS(pagesCSS) },
		"script": func() template.JS { return template.JS(pagesJS) },
	}
	return template.Must(template.New("").Funcs(own).Parse(pagesHTML))
})

// pagePolicy allows the pages their own style sheet and script, and nothing else. It
// leaves out form-action, which Chrome would apply to every redirect of the client's.
var pagePolicy = sync.OnceValue(func() string {
	only := func(text string) string {
		digest := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
	}
	return "default-src 'none'; style-src " + only(pagesCSS) + "; script-src " + only(pagesJS) +
		"; base-uri 'none'; frame-ancestors 'none'"
})

// view is what a page shows.
type view struct {
	Title, Host string
	Address     string // to give to clients
	Problem     *refusal

	Action, Request, CSRF string
	Client, Email         string
	DocumentHost          string // where the client's description came from, unless it registered
	Destination           destination
	Choices               []choice
	Chosen                Scope
	Limits                limitsForm
}

// choice is a scope as the consent page offers it.
type choice struct {
	Scope         Scope
	Title, Detail string
}

var choiceTexts = map[Scope]struct{ title, detail string }{
	Write: {
		"Read and write", "Search and read your vault, and add, change, publish or forget what it can see.",
	},
	Read:   {"Read only", "Search and read your vault. It can change nothing."},
	Ingest: {"Add only", "Send in messages, files and health data. It can read nothing and use no tools."},
	Read | Ingest: {
		"Read and add", "Search and read your vault, and send in messages, files and health data.",
	},
}

func (s *Server) show(w http.ResponseWriter, r *http.Request, status int, name string, v view) {
	_, v.Host, _ = strings.Cut(s.issuer(r), "://")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages().ExecuteTemplate(w, name, v) // fails only when the client has gone
}

func (s *Server) home(w http.ResponseWriter, r *http.Request) {
	s.show(w, r, http.StatusOK, "home", view{Title: "Connect an assistant", Address: s.issuer(r) + MCPPath})
}

func (s *Server) showProblem(w http.ResponseWriter, r *http.Request, problem *refusal) {
	s.show(w, r, problem.status, "problem", view{Title: "Nothing was connected", Problem: problem})
}

func (s *Server) showSignIn(w http.ResponseWriter, r *http.Request, q request, status int, problem string) {
	v := view{
		Title: "Sign in", Action: signInPath, Request: q.params.Encode(), Client: q.client.name,
		Email: r.PostFormValue("email"),
	}
	if v.Email == "" && s.options.ShowEmail {
		v.Email = s.options.Email
	}
	if problem != "" {
		v.Problem = &refusal{Description: problem}
	}
	s.show(w, r, status, "sign-in", v)
}

// showConsent shows the consent page, filled in. problem, if set, says what was wrong with the limits.
func (s *Server) showConsent(w http.ResponseWriter, r *http.Request, q request, chosen Scope, limits limitsForm,
	problem error,
) {
	v := view{
		Title: "Allow access", Action: consentPath, Request: q.params.Encode(), CSRF: s.csrfToken(s.session(r, q), q),
		Client: q.client.name, Email: s.options.Email, Destination: destinationOf(q.redirect),
		DocumentHost: documentHost(q.client.id), Chosen: chosen, Limits: limits,
	}
	status := http.StatusOK
	if problem != nil {
		status, v.Problem = http.StatusBadRequest,
			&refusal{Description: "Nothing is allowed yet: " + problem.Error() + "."}
	}
	for _, scope := range q.choices() {
		v.Choices = append(v.Choices, choice{scope, choiceTexts[scope].title, choiceTexts[scope].detail})
	}
	s.show(w, r, status, "consent", v)
}
