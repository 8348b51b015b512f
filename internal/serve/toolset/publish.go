package toolset

import (
	"cmp"
	"fmt"
	"net/url"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

func (s *set) publishDocument() *tool.Tool {
	return writing(tool.Spec{
		Name:  "publishDocument",
		Title: "Publish or withdraw a document",
		Description: "Put a document's current revision on the web, for those given a link or for anyone, " +
			"or withdraw it. This takes its text out of the private vault, " +
			"so call it only when the person asks. Sensitive documents are refused. " +
			"Check on it with getDocumentShareStatus.",
		Effect: tool.Effect{OpenWorld: true},
	}, s.Publish, func(_ service.PublishArgs, p service.Sharing) string {
		now, revision := s.Vault.Now(),
			fmt.Sprintf("\nIt shows revision %d; a later save stays private until you publish again.", p.Revision)
		switch p.Visibility {
		case memory.Public:
			return "Published " + p.Ref.String() + " at " + p.PageURL() + revision + serverCaveats(p)
		case memory.ByLink:
			return "Shared " + p.Ref.String() + " by link only: " + p.LinkURL(p.NewLink) + "\nThe link " +
				linkState(p.NewLink, now) + "." +
				when(!p.NewLink.Expires.IsZero(), " "+zoneNote(now)) + revision + serverCaveats(p)
		default:
			return p.Ref.String() + " is private: its page and share links no longer work."
		}
	})
}

// serverCaveats closes a reply that gives a URL, with whatever keeps it from working.
func serverCaveats(p service.Sharing) string {
	u, err := url.Parse(p.Server)
	return when(!p.Serving,
		"\nThe public server is not running, so the URL does not answer yet; `mycelium serve --public` starts it, "+
			"or `mycelium --public` beside a daemon that is already running.") +
		when(err == nil && listener.IsLoopback(u.Host), "\nThis address works only on this machine. "+
			"For other people, point a tunnel at it and set MYCELIUM_PUBLIC_URL to the tunnel's address.")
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
	service.PathArg
	service.PageArg
}

func (s *set) getDocumentShareStatus() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getDocumentShareStatus",
		Title: "See who can read a document",
		Description: "Show whether a document is private, public or shared by link, with its URL, visits, " +
			"current readers and share links. Change any of it with publishDocument.",
	}, func(r *vault.Reader, args shareStatusArgs) (string, error) {
		p, err := s.Sharing(r, args.PathArg)
		if err != nil {
			return "", err
		}
		published := p.Visibility != memory.Private
		text := fmt.Sprintf("# %s\n- Visibility: %s\n", p.Ref, p.Visibility) +
			when(p.Visibility == memory.Public, "- URL: "+p.PageURL()+"\n") +
			when(published, fmt.Sprintf("- Published revision: %d of %d\n", p.Revision, p.Latest)) +
			fmt.Sprintf("- Visits: %d\n- Readers in the last five minutes: %d\n- Share links: %d\n", p.Visits,
				p.Readers, len(p.Links))
		links := reply.Of(p.Links, func(link memory.ShareLink) reply.Line {
			address := cmp.Or(when(link.Token != "", p.LinkURL(link)), "a link that this client may not see")
			return reply.NewLine("  - "+address+notes("made "+stamp(link.Created), linkState(link, r.Now)), "", 0)
		})
		closing := "\n" + zoneNote(r.Now) + when(published, serverCaveats(p))
		return text + links.Page(args.Page, listPageSize, reply.Budget-len(text)-len(closing)) + closing, nil
	})
}
