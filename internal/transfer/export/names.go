package export

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Bounds on a file's name, which keep its path within what every system takes.
const (
	maxSegment   = 80 // bytes, before the extension
	maxExtension = 12
	maxDepth     = 8
)

// names gives files names that are safe and distinct on any file system, even
// one that ignores case or accents' spelling.
type names struct {
	taken   map[string]int    // by folded path: the last number tried for it
	folders map[string]string // the folder given for each one asked for
}

func newNames() *names { return &names{map[string]int{}, map[string]string{}} }

// file returns an unused path under top that resembles wanted. A name without
// an extension gains extension.
func (n *names) file(top, wanted, extension string) string {
	segments := strings.SplitN(wanted, "/", maxDepth)
	folder := top
	for _, segment := range segments[:len(segments)-1] {
		asked := folder + "/" + segment
		if n.folders[asked] == "" {
			n.folders[asked] = n.claim(folder, segment, "")
		}
		folder = n.folders[asked]
	}
	return n.claim(folder, segments[len(segments)-1], extension)
}

var plainExtension = regexp.MustCompile(fmt.Sprintf(`^\.[A-Za-z0-9]{1,%d}$`, maxExtension))

func (n *names) claim(folder, segment, extension string) string {
	if own := path.Ext(segment); plainExtension.MatchString(own) && own != segment {
		segment, extension = strings.TrimSuffix(segment, own), own
	}
	stem := folder + "/" + safeStem(segment)
	wanted := folded(stem + extension)
	name := stem + extension
	for n.taken[folded(name)] > 0 {
		n.taken[wanted]++
		name = fmt.Sprintf("%s (%d)%s", stem, n.taken[wanted], extension)
	}
	n.taken[folded(name)] = 1
	return name
}

// folded errs towards equal. Upper case comes first as Windows compares by it.
func folded(name string) string {
	return norm.NFKD.String(cases.Fold().String(strings.ToUpper(norm.NFKD.String(name))))
}

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// safeStem replaces what some system refuses or gives a meaning. A leading dot
// goes too, so that no document becomes part of a .git folder, or is hidden.
func safeStem(stem string) string {
	stem = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"/\|?*~`, r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, stem)
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxSegment)], "")
	if trimmed := strings.TrimRight(stem, ". "); trimmed != stem {
		stem = trimmed + "_"
	}
	if strings.HasPrefix(stem, ".") || windowsDevice.MatchString(stem) {
		stem = "_" + stem
	}
	return cmp.Or(stem, "_")
}
