package geminitakeout

import (
	"regexp"
	"strings"
	"sync"

	"mycelium/internal/transfer/importer"
)

var (
	// promptLabel matches the words before a prompt, in the languages in which they are known.
	promptLabel = regexp.MustCompile(`^(?:Prompted(?:[\s\p{Zs}]|$)|` +
		`(?:Eingegebener Prompt|Wysłano zapytanie|送信したメッセージ)[:：])[\s\p{Zs}]*`)
	// anyLabel matches what may be those words in another language.
	anyLabel = regexp.MustCompile(`^[^:：\x{a0}\n]{1,40}\x{a0}?[:：\x{a0}]`)
	// otherDeed matches the titles of records that are not prompts.
	otherDeed = regexp.MustCompile(`^(?:Used|Gave feedback|Created|Selected|Answered|Added|Cleared|Deleted|Shared)\b`)
)

// labels tells prompts from other activity, and takes their label off.
type labels struct {
	out     *importer.Output
	learned func() string
	noted   bool
}

func newLabels(in *importer.Input, out *importer.Output, each eachActivity) *labels {
	return &labels{out: out, learned: sync.OnceValue(func() string { return learnLabel(in, out, each) })}
}

// learnLabel finds the label of a language that is not listed. It opens most of
// the titles that have a reply, so it is what those have in common.
func learnLabel(in *importer.Input, out *importer.Output, each eachActivity) string {
	counts, total := map[string]int{}, 0
	// The pass that stores the records reports the same faults.
	_ = each(in.Preview(), out.Discard(), func(_ string, a *activity) error {
		if a.reply != "" && !promptLabel.MatchString(a.title) && !otherDeed.MatchString(a.title) {
			counts[anyLabel.FindString(a.title)]++
			total++
		}
		return nil
	})
	for label, count := range counts {
		if 2*count > total {
			return label
		}
	}
	return ""
}

// prompt returns what the person typed, if the activity is a prompt.
func (l *labels) prompt(a *activity) (text string, ok bool) {
	if label := promptLabel.FindString(a.title); label != "" {
		return a.title[len(label):], true
	}
	if otherDeed.MatchString(a.title) {
		return "", false
	}
	if text, ok := strings.CutPrefix(a.title, l.learned()); ok && l.learned() != "" {
		return strings.TrimSpace(text), true
	}
	if a.reply == "" {
		return "", false
	}
	if !l.noted {
		l.out.Note("", "is in a language whose label for a prompt is not known; it stays in front of each, and "+
			"prompts without a reply are left out. An export made with Google set to English has neither fault")
		l.noted = true
	}
	return a.title, true
}
