// Package portal is the owner's web interface. Pages are rendered here from one
// view of the vault, and every change to an item is an operation of package
// service. It trusts its callers: serve it behind package rest's guard.
package portal

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"mycelium/internal/bridge"
	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// caller is the portal's name in the access log.
const caller = "Portal"

// policy lets a page use this server's files and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options connect the portal to the rest of the program.
type Options struct {
	*service.Service
	// Registry logs what the portal does, and words the briefing as an assistant gets it.
	Registry     *tool.Registry
	BridgeFolder *bridge.Folder
	Access       Access
	// Demo tells the visitor that the vault is fictional and will be deleted.
	Demo bool
}

// Portal is an [http.Handler]. Close it before the vault.
type Portal struct {
	Options
	mux     *http.ServeMux
	views   *views
	imports imports
	drafts  drafts
	// granting makes one step of checking a grant and replacing it.
	granting sync.Mutex
}

// New returns a portal.
func New(options Options) *Portal {
	p := &Portal{Options: options, mux: http.NewServeMux()}
	p.views = newViews(options.Vault.Now, &p.drafts)
	for _, pg := range p.pages() {
		pattern := pg.Path
		if pattern == "/" {
			pattern = "/{$}"
		}
		p.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) { p.show(w, r, pg) })
	}
	p.mux.HandleFunc("GET /static/{name...}", serveStatic)
	p.mux.HandleFunc("GET /bridge/media", p.serveMedia)
	p.mux.HandleFunc("POST /do/{action}", p.act)
	p.mux.HandleFunc("POST /draft", p.keepDraft)
	p.mux.HandleFunc("POST /import", p.receive)
	p.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		p.showError(w, r, page{}, memory.Errorf(memory.NotFound, "there is no page at this address"))
	})
	return p
}

func (p *Portal) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("X-DNS-Prefetch-Control", "off") // or showing a stored link would look its host up
	p.mux.ServeHTTP(w, r.WithContext(tool.WithCaller(memory.WithViewer(r.Context(), memory.Owner), caller)))
}

// Close stops an import that is under way, and waits for it.
func (p *Portal) Close() error {
	p.imports.stop()
	return nil
}

// loader gathers what a page shows.
type loader func(context.Context, url.Values) (any, error)

// page is one address of the portal.
type page struct {
	Path string
	Name string // of its template, and of its icon in the menu
	// Title never holds vault text, since browsers keep it in their history.
	Title string
	// Under is the path of the menu's entry that it belongs to, unless it is one itself.
	Under string
	load  loader
	// A polled page shows no item's text. It is not logged, and holds up no background work.
	polled bool
}

func (p *Portal) pages() []page {
	return []page{
		{Path: "/", Name: "home", Title: "Home", load: p.home},
		{Path: "/search", Name: "search", Title: "Search", load: p.search},
		{Path: "/conversations", Name: "conversations", Title: "Conversations", load: p.reading(conversations)},
		{Path: "/timeline", Name: "timeline", Title: "Timeline", load: p.reading(timeline)},
		{Path: "/library", Name: "library", Title: "Library", load: p.library},
		{Path: "/facts", Name: "facts", Title: "Facts and people", load: p.reading(facts)},
		{Path: "/tasks", Name: "tasks", Title: "Tasks", load: p.reading(tasks)},
		{Path: "/mindscape", Name: "mindscape", Title: "Mindscape", load: p.reading(p.mindscape)},
		{Path: "/health", Name: "health", Title: "Health", load: p.reading(healthCharts)},
		{Path: "/bridge", Name: "bridge", Title: "Bridge", load: p.bridge},
		{Path: "/import", Name: "import", Title: "Import", load: p.reading(p.importPage), polled: true},
		{Path: "/takeback", Name: "takeback", Title: "Take back", load: p.reading(takeBack)},
		{Path: "/access", Name: "access", Title: "Access", load: p.access},

		{Path: "/progress", Name: "progress", Title: "Background work", Under: "/",
			load: p.reading(p.progressPage), polled: true},
		{Path: "/message", Name: "message", Title: "Conversation", Under: "/conversations", load: p.message},
		{Path: "/conversation", Name: "message", Title: "Conversation", Under: "/conversations",
			load: p.reading(conversation)},
		{Path: "/document", Name: "document", Title: "Document", Under: "/library", load: p.document},
		{Path: "/edit", Name: "edit", Title: "Edit a document", Under: "/library", load: p.reading(editor)},
		{Path: "/compare", Name: "compare", Title: "Compare revisions", Under: "/library", load: p.reading(compare)},
		{Path: "/revisions", Name: "revisions", Title: "Revisions", Under: "/library", load: p.reading(revisions)},
		{Path: "/fact", Name: "fact", Title: "Fact", Under: "/facts", load: p.reading(fact)},
		{Path: "/entity", Name: "entity", Title: "Person, project or place", Under: "/facts", load: p.reading(entity)},
		{Path: "/client", Name: "client", Title: "Client", Under: "/access", load: p.client},
		{Path: "/mindfile", Name: "mindfile", Title: "Assistant's note", Under: "/facts", load: p.reading(mindFile)},
	}
}

// reading makes a loader that runs in one view of the vault.
func (p *Portal) reading(load func(*vault.Reader, url.Values) (any, error)) loader {
	return func(ctx context.Context, q url.Values) (data any, err error) {
		err = p.Read(ctx, func(r *vault.Reader) (err error) {
			data, err = load(r, q)
			return err
		})
		return data, err
	}
}

func (p *Portal) status(r *vault.Reader) jobs.Status { return jobs.StatusOf(r, p.Searcher.Models) }
