package service

import (
	"context"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// PublishArgs are the arguments of [Service.Publish].
type PublishArgs struct {
	PathArg
	Slug       string            `arg:"slug" doc:"The last part of the URL: 1 to 64 of a-z, 0-9 and -. Default: made from the title. It cannot change later."`
	Visibility memory.Visibility `arg:"visibility" enum:"public,link,private" doc:"public: anyone; link: only those given a new unguessable URL; private: withdraw the page and all its links. Default: public if slug is given or the page is public already, and otherwise link."`
	Expires    string            `arg:"expires" doc:"For a link: the date or time when it stops working."`
}

// Sharing says who can read a document.
type Sharing struct {
	Ref memory.Ref
	memory.Publication
	// Latest is the document's current revision, which may be later than the published one.
	Latest int
	// NewLink is the share link that was just made, if one was.
	NewLink memory.ShareLink
	// Server is the public server's address, and Serving whether it is running.
	Server  string
	Serving bool
}

// PageURL returns the address of the public page.
func (s Sharing) PageURL() string { return s.Server + "/p/" + s.Slug }

// LinkURL returns the address of a share link.
func (s Sharing) LinkURL(link memory.ShareLink) string {
	return s.Server + "/s/" + s.Slug + "?t=" + link.Token
}

// Sharing returns who can read a document.
func (s *Service) Sharing(r *vault.Reader, args PathArg) (Sharing, error) {
	h, err := args.find(r)
	if err != nil {
		return Sharing{}, err
	}
	sharing := Sharing{Ref: r.Ref(h), Publication: r.Publication(h), Latest: r.Document(h).Revision}
	if s.PublicServer != nil {
		sharing.Server, sharing.Serving = s.PublicServer()
	}
	return sharing, nil
}

// Publish puts a document's current revision on the public server, or withdraws it.
func (s *Service) Publish(ctx context.Context, args PublishArgs) (Sharing, error) {
	return write(ctx, s, func(w *vault.Writer) (Sharing, error) { return s.publish(w, args) })
}

func (s *Service) publish(w *vault.Writer, args PublishArgs) (Sharing, error) {
	h, err := args.find(&w.Reader)
	if err != nil {
		return Sharing{}, err
	}
	visibility := args.visibility(w.Publication(h).Visibility)
	expires, err := args.expiry(visibility, w.Now)
	if err == nil && visibility == memory.Private {
		w.Withdraw(h)
	} else if err == nil {
		err = w.Publish(h, visibility, args.Slug)
	}
	if err != nil {
		return Sharing{}, err
	}
	var link memory.ShareLink
	if visibility == memory.ByLink {
		link = w.AddShareLink(h, expires)
	}
	sharing, err := s.Sharing(&w.Reader, args.PathArg)
	sharing.NewLink = link
	return sharing, err
}

// ShareArgs are the arguments of [Service.Share].
type ShareArgs struct {
	Opened
	// Visibility, if left out, keeps the readers and links that the document has.
	Visibility memory.Visibility `arg:"visibility" enum:"public,link"`
	Slug       string            `arg:"slug"`
	Expires    string            `arg:"expires"`
}

// Share is [Service.Publish] for a document that must still be as it was shown.
func (s *Service) Share(ctx context.Context, args ShareArgs) (Sharing, error) {
	return write(ctx, s, func(w *vault.Writer) (Sharing, error) {
		h, err := args.find(&w.Reader, memory.KindDocument)
		if err != nil {
			return Sharing{}, err
		}
		path := PathArg{w.Ref(h).ID}
		if args.Visibility != "" {
			return s.publish(w, PublishArgs{path, args.Slug, args.Visibility, args.Expires})
		}
		current := w.Publication(h).Visibility
		if current == memory.Private {
			return Sharing{}, memory.Errorf(memory.Conflict, "the document has been withdrawn, and stays private")
		}
		if err := w.Publish(h, current, ""); err != nil {
			return Sharing{}, err
		}
		return s.Sharing(&w.Reader, path)
	})
}

// EndLinkArgs are the arguments of [Service.EndLink].
type EndLinkArgs struct {
	PathArg
	Token string `arg:"token,required"`
}

// EndLink ends one share link, and reports whether the document had it.
func (s *Service) EndLink(ctx context.Context, args EndLinkArgs) (bool, error) {
	return write(ctx, s, func(w *vault.Writer) (bool, error) {
		h, err := args.find(&w.Reader)
		return err == nil && w.EndShareLink(h, args.Token), err
	})
}

// visibility makes a page public only if the caller asked for that.
func (a *PublishArgs) visibility(current memory.Visibility) memory.Visibility {
	switch {
	case a.Visibility != "":
		return a.Visibility
	case current == memory.Public, a.Slug != "" && strings.TrimSpace(a.Expires) == "":
		return memory.Public
	}
	return memory.ByLink
}

func (a *PublishArgs) expiry(visibility memory.Visibility, now time.Time) (time.Time, error) {
	if strings.TrimSpace(a.Expires) == "" {
		return time.Time{}, nil
	}
	if visibility != memory.ByLink {
		return time.Time{}, memory.Errorf(memory.Invalid,
			"expires applies only to a share link; pass visibility link, or leave it out")
	}
	m, err := memory.ParseMoment("expires", a.Expires, now)
	if err == nil && !m.End().After(now) {
		err = memory.Errorf(memory.Invalid, "expires is in the past; give a later date")
	}
	return m.End(), err
}
