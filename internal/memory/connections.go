package memory

// Connections is how a document stands to others.
type Connections struct {
	Tags, Aliases       []string
	LinksTo, LinkedFrom Listing
	// Unresolved holds the targets of its links that lead to no document.
	Unresolved []string
}
