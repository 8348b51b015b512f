package portal

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"sync"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/rest"
	"mycelium/internal/store/vault"
)

//go:embed templates static
var files embed.FS

// views parses each page's template when it is first shown.
type views struct {
	base   func() *template.Template
	parsed sync.Map
}

func newViews(now func() time.Time, drafts *drafts) *views {
	return &views{base: sync.OnceValue(func() *template.Template {
		return template.Must(template.New("layout.html").Funcs(functions(now, drafts)).
			ParseFS(files, "templates/layout.html", "templates/parts.html", "templates/items.html"))
	})}
}

func (v *views) named(name string) *template.Template {
	t, ok := v.parsed.Load(name)
	if !ok {
		t = template.Must(template.Must(v.base().Clone()).ParseFS(files, "templates/"+name+".html"))
		v.parsed.Store(name, t)
	}
	return t.(*template.Template)
}

// frame is what the layout is given.
type frame struct {
	Page    page
	Menu    []page
	Current string // the path of the menu's marked entry
	Demo    bool
	Data    any
}

func (p *Portal) show(w http.ResponseWriter, r *http.Request, pg page) {
	ctx := r.Context()
	if pg.polled {
		ctx = vault.InBackground(ctx)
	}
	var data any
	err := p.dropForgottenDrafts(ctx)
	if err == nil {
		data, err = pg.load(ctx, r.URL.Query())
	}
	if r.Context().Err() != nil {
		return // the visitor has typed on, or left
	}
	if !pg.polled {
		p.Registry.Observed(r.Context(), "view "+pg.Name, err != nil)
	}
	if err == nil {
		err = p.render(w, http.StatusOK, pg, data)
	}
	if err != nil {
		p.showError(w, r, pg, err)
	}
}

func (p *Portal) showError(w http.ResponseWriter, r *http.Request, pg page, err error) {
	safe := p.Registry.Redact(r.Context(), "portal", err)
	pg.Name, pg.Title = "error", "That did not work"
	if safe.Code == memory.NotFound {
		pg.Title = "Not found"
	}
	data := struct{ Title, Message string }{pg.Title, forPage(safe.Message)}
	if p.render(w, rest.Status(safe), pg, data) != nil {
		http.Error(w, safe.Message, http.StatusInternalServerError)
	}
}

// render sends a whole page, or nothing.
func (p *Portal) render(w http.ResponseWriter, status int, pg page, data any) error {
	menu := slices.DeleteFunc(p.pages(), func(pg page) bool { return pg.Under != "" })
	var html bytes.Buffer
	if err := p.views.named(pg.Name).Execute(&html,
		frame{pg, menu, cmp.Or(pg.Under, pg.Path), p.Demo, data}); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // fails only when the visitor has gone
	return nil
}

// The system's own table of types is not to be trusted: Windows may call a
// script plain text, which a browser then refuses.
var staticTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
	".txt": "text/plain; charset=utf-8",
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := "static/" + r.PathValue("name")
	content, err := fs.ReadFile(files, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", staticTypes[path.Ext(name)])
	_, _ = w.Write(content) // fails only when the visitor has gone
}

// link returns path with a query of names and values. Empty values are left out.
func link(path string, pairs ...string) string { return path + amend(nil, pairs...) }

// amend returns the query q, with "?", after setting or clearing some names.
func amend(q url.Values, pairs ...string) string {
	changed := url.Values{}
	for name := range q {
		pairs = append([]string{name, q.Get(name)}, pairs...)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if changed.Set(pair[0], pair[1]); pair[1] == "" {
			changed.Del(pair[0])
		}
	}
	return "?" + changed.Encode()
}
