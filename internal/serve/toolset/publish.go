package toolset

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// Publishing connects the tools to the public server.
type Publishing struct {
	// PublicServer returns the server's address, with no trailing slash, and
	// whether any process is running it. If nil, none is.
	PublicServer func() (url string, running bool)
}

// site is the public server as one call finds it.
type site struct {
	url     string
	running bool
}

func (o Publishing) site() (found site) {
	if o.PublicServer != nil {
		found.url, found.running = o.PublicServer()
	}
	return found
}

func (s site) pageURL(p memory.Publication) string { return s.url + "/p/" + p.Slug }

func (s site) linkURL(p memory.Publication, link memory.ShareLink) string {
	return s.url + "/s/" + p.Slug + "?t=" + link.Token
}

// Addresses returns the URLs at which a published document can be read now, and
// whether the public server is running.
func (o Publishing) Addresses(p memory.Publication, now time.Time) (urls []string, running bool) {
	found := o.site()
	if p.Visibility == memory.Public {
		urls = append(urls, found.pageURL(p))
	}
	for _, link := range p.Links {
		if link.Expires.IsZero() || link.Expires.After(now) {
			urls = append(urls, found.linkURL(p, link))
		}
	}
	return urls, found.running
}

// caveats closes a reply that gives a URL, with whatever keeps it from working.
func (s site) caveats() string {
	u, err := url.Parse(s.url)
	local := err == nil && listener.IsLoopback(u.Host)
	return when(!s.running, "\nThe public server is not running, so the URL does not answer yet; `mycelium serve --public` starts it, or `mycelium --public` beside a daemon that is already running.") +
		when(local, "\nThis address works only on this machine. For other people, point a tunnel at it and set MYCELIUM_PUBLIC_URL to the tunnel's address.")
}

func (s *set) pageURL(p memory.Publication) string { return s.site().pageURL(p) }

type publishArgs struct {
	pathArg
	Slug       string            `arg:"slug" doc:"The last part of the URL: 1 to 64 of a-z, 0-9 and -. Default: made from the title. It cannot change later."`
	Visibility memory.Visibility `arg:"visibility" enum:"public,link,private" default:"public" doc:"public: anyone; link: only those given a new unguessable URL; private: withdraw the page and all its links."`
	Expires    string            `arg:"expires" doc:"With visibility link: the date or time when the link stops working."`
}

func (s *set) publishDocument() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "publishDocument",
		Title: "Publish or withdraw a document",
		Description: "Put a document on the web, for anyone or for those given a link, or withdraw it. This takes its text out of the private vault, later revisions included, " +
			"so call it only when the person asks. Sensitive documents are refused. Check on it with getDocumentShareStatus.",
		Effect: tool.Effect{OpenWorld: true},
	}, func(w *vault.Writer, args publishArgs) (string, error) {
		h, err := args.find(&w.Reader)
		if err != nil {
			return "", err
		}
		expires, err := args.expiry(w.Now)
		if err != nil {
			return "", err
		}
		ref := w.Ref(h).String()
		if args.Visibility == memory.Private {
			w.Withdraw(h)
			return ref + " is private: its page and share links no longer work.", nil
		}
		if err := w.Publish(h, args.Visibility, args.Slug); err != nil {
			return "", err
		}
		p, site := w.Publication(h), s.site()
		if args.Visibility == memory.Public {
			return "Published " + ref + " at " + site.pageURL(p) + site.caveats(), nil
		}
		link := w.AddShareLink(h, expires)
		return "Shared " + ref + " by link only: " + site.linkURL(p, link) + "\nThe link " + linkState(link, w.Now) + "." +
			when(!expires.IsZero(), " "+zoneNote(w.Now)) + site.caveats(), nil
	})
}

func (a *publishArgs) expiry(now time.Time) (time.Time, error) {
	if strings.TrimSpace(a.Expires) == "" {
		return time.Time{}, nil
	}
	if a.Visibility != memory.ByLink {
		return time.Time{}, memory.Errorf(memory.Invalid, "expires applies only to a share link; pass visibility link, or leave it out")
	}
	m, err := memory.ParseMoment("expires", a.Expires, now)
	if err == nil && !m.End().After(now) {
		err = memory.Errorf(memory.Invalid, "expires is in the past; give a later date")
	}
	return m.End(), err
}

func linkState(link memory.ShareLink, now time.Time) string {
	switch {
	case link.Expires.IsZero():
		return "never expires"
	case link.Expires.After(now):
		return "expires " + stamp(link.Expires)
	}
	return "expired " + stamp(link.Expires)
}

type shareStatusArgs struct {
	pathArg
	pageArg
}

func (s *set) getDocumentShareStatus() *tool.Tool {
	return reading(s, tool.Spec{
		Name:        "getDocumentShareStatus",
		Title:       "See who can read a document",
		Description: "Show whether a document is private, public or shared by link, with its URL, visits, current readers and share links. Change any of it with publishDocument.",
	}, func(r *vault.Reader, args shareStatusArgs) (string, error) {
		h, err := args.find(r)
		if err != nil {
			return "", err
		}
		p, site := r.Publication(h), s.site()
		text := fmt.Sprintf("# %s\n- Visibility: %s\n%s- Visits: %d\n- Readers in the last five minutes: %d\n- Share links: %d\n",
			r.Ref(h), p.Visibility, when(p.Visibility == memory.Public, "- URL: "+site.pageURL(p)+"\n"), p.Visits, p.Readers, len(p.Links))
		links := reply.Of(p.Links, func(link memory.ShareLink) reply.Line {
			return reply.NewLine("  - "+site.linkURL(p, link)+notes("made "+stamp(link.Created), linkState(link, r.Now)), "", 0)
		})
		closing := "\n" + zoneNote(r.Now) + when(p.Visibility != memory.Private, site.caveats())
		return text + links.Page(args.Page, listPageSize, reply.Budget-len(text)-len(closing)) + closing, nil
	})
}
