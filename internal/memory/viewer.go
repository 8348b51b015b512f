package memory

import "context"

// Audience is the sort of party that reads the vault. The zero value sees least.
type Audience int

// The audiences.
const (
	AudiencePublic    Audience = iota // visitors to published pages
	AudienceAnswerer                  // whoever answers outsiders through the bridge
	AudienceAssistant                 // the owner's assistants and programs
	AudienceOwner                     // the owner in person, and the vault's own jobs
)

// Viewer is who is asking. No read or write of a vault opens without one.
type Viewer struct {
	Audience Audience
	Grant    Grant
	// Client is the id under which the owner lists and limits the client, or empty.
	Client string
	// AddOnly is set for a client that may add, but not change. Its messages are [Message.Unconfirmed].
	AddOnly bool
	// Connection is a comparable value shared by the calls of one connection, or nil.
	Connection any
}

// The viewers that no grant narrows.
var (
	Owner     = Viewer{Audience: AudienceOwner}
	Assistant = Viewer{Audience: AudienceAssistant}
	Answerer  = Viewer{Audience: AudienceAnswerer}
	Visitor   = Viewer{Audience: AudiencePublic}
)

type viewerKey struct{}

// WithViewer says who the calls that run under ctx come from.
func WithViewer(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

// ViewerOf returns the viewer given to [WithViewer], or else [Assistant].
func ViewerOf(ctx context.Context) Viewer {
	if v, ok := ctx.Value(viewerKey{}).(Viewer); ok {
		return v
	}
	return Assistant
}

// OnConnection says which connection the calls that run under ctx arrive on.
func OnConnection(ctx context.Context, connection any) context.Context {
	v := ViewerOf(ctx)
	v.Connection = connection
	return WithViewer(ctx, v)
}
