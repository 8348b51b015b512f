package note

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Link points from one note to another.
type Link struct {
	// Target is the other note's name or path. It is empty for a link within the note.
	Target string
	// Heading and Label are what follows "#" and "|" in a wikilink.
	Heading, Label string
}

// ParseWikilink reads what stands between "[[" and "]]".
func ParseWikilink(inner string) Link {
	target, label, _ := strings.Cut(inner, "|")
	target, heading, _ := strings.Cut(strings.TrimSuffix(target, `\`), "#") // a table escapes the bar
	return Link{strings.TrimSpace(target), strings.TrimSpace(heading), strings.TrimSpace(label)}
}

// ParseMarkdownLink reads the destination of [label](destination), and reports
// whether it may be a note rather than an address on the web.
func ParseMarkdownLink(destination string) (link Link, local bool) {
	target, _, _ := strings.Cut(strings.TrimSpace(destination), ` "`) // its title follows
	target, heading, _ := strings.Cut(strings.Trim(target, "<> "), "#")
	if first, _, _ := strings.Cut(target, "/"); strings.Contains(first, ":") || strings.HasPrefix(target, "//") {
		return Link{}, false
	}
	link = Link{Target: unescaped(target), Heading: unescaped(heading)}
	if target != "" && target[0] != '/' && !isRelative(target) {
		link.Target = "./" + link.Target
	}
	return link, true
}

// unescaped decodes percent signs, unless the text has one that is only a percent sign.
func unescaped(text string) string {
	plain, _ := url.PathUnescape(text)
	return cmp.Or(plain, text)
}

func isRelative(target string) bool {
	return strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
}

// IsMedia reports whether a link's target is a picture, a sound or a film.
func IsMedia(target string) bool {
	const extensions = ".png .jpg .jpeg .gif .webp .avif .bmp .svg .heic .mp3 .m4a .wav .ogg .flac .mp4 .mov .mkv .webm"
	return slices.Contains(strings.Fields(extensions), strings.ToLower(path.Ext(target)))
}

// stem returns a path without the extension that links leave out.
func stem(name string) string {
	switch extension := path.Ext(name); strings.ToLower(extension) {
	case ".md", ".markdown", ".txt":
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// Name returns the name by which links know the note at a path.
func Name(notePath string) string { return stem(path.Base(notePath)) }

// Resolve returns the index of the path that a link's target means in the note at
// from, or -1. Give it all three in one letter case.
//
// A relative target means the note that it leads to. Otherwise the target is the
// end of a path. Of several, it means the one at the top of the imported folder,
// or else the nearest.
func Resolve(target, from string, paths []string) int {
	target = stem(target)
	exact := target
	if isRelative(target) {
		exact = path.Join(path.Dir(from), target)
	}
	ending := path.Clean("/" + target)
	top := strings.SplitN(path.Dir(from), "/", 3)
	atTop := strings.Join(top[:min(len(top), 2)], "/") + ending
	best, bestRank := -1, []int{0}
	for i, candidate := range paths {
		rank := []int{0, shared(from, candidate), -strings.Count(candidate, "/")}
		switch candidate = stem(candidate); {
		case candidate == exact && strings.Contains(target, "/"):
			rank[0] = 3
		case candidate == atTop:
			rank[0] = 2
		case strings.HasSuffix("/"+candidate, ending):
			rank[0] = 1
		default:
			continue
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = i, rank
		}
	}
	return best
}

// Nearest returns the index of the path that shares most folders with from, or -1 if there is none.
func Nearest(from string, paths []string) int {
	best := -1
	for i, candidate := range paths {
		if best < 0 || shared(from, candidate) > shared(from, paths[best]) {
			best = i
		}
	}
	return best
}

// shared counts the folders that two paths start with.
func shared(a, b string) (folders int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			folders++
		}
	}
	return folders
}
