package portal

import (
	"regexp"
	"strings"
	"sync"
)

// pageWords rewords what operations and readers say to a command line or a model.
// Each pair is a pattern and what stands in its place, and they apply in order.
var pageWords = sync.OnceValue(func() (rules []rewording) {
	for _, pair := range [][2]string{
		{`name yours with --tz, such as --tz \S+`, "import it again with your time zone set under Options,"},
		{`pass --date-order dmy or --date-order mdy`, "choose the order of dates under Options"},
		{`--date-order dmy reads the day first`, "choose “Day first” under Options if that is wrong"},
		{`the name given as --me`, "the name that you gave under Options"},
		{`\b(pass|give|use) --(tz|me|date-order)`, "set --$2"},
		{`--tz\b( [A-Z]\S*/\w+| ZONE)?`, "“Time zone” under Options"},
		{`--me\b( NAME)?`, "“Your name” under Options"},
		{`--date-order\b( [dmy]{3})?`, "“Order of dates” under Options"},
		{" ?\\(`mycelium enrich`[^)]*\\)|; `mycelium enrich`.*", ""},
		{`^unknown id: no such question.*`, "that question is no longer waiting"},
		{`^no client or token has that id.*`, "there is no such client. It may have been revoked already"},
		{`^no import has that id.*`, "that import is not on record; it may have been undone already"},
		{`is a sealed vault or a backup: .*`, "is a sealed vault or a backup. It can take this vault's place " +
			"only while Mycelium is stopped, so it cannot be restored from this page"},
		{`belongs to a whole vault.*`, "belongs to a whole vault, which this page cannot import; " +
			"the manual's page on exporting says how to bring one in"},
		{`^\w+ not found: none has that .*`, "it is not in the vault. It may have been forgotten"},
		{`^several entities go by that name.*`, "several go by that name; give the full name of one"},
		{`^another entity of that type has that name`, "that name is taken"},
		{`^both names are of one entity already`, "that name is this one's own"},
		{`^an entity cannot be linked to itself.*`, "it cannot be linked to itself"},
		{`^repeat is not understood.*`,
			"write how often it repeats as daily, weekly, monthly, yearly or “every 3 days”"},
		{`^expires is in the past`, "the link's last day is in the past"},
		{`^expires\b`, "the link's last day"},
		{`^slug\b`, "the end of the address"},
		{`^filename\b`, "the name"},
		{`^projectPath\b`, "the project"},
		{`^(content|value|into|entity|key|category|name|path|answer) is (required|empty).*`,
			"a field is blank; fill it in"},
		{`^(from|to)\b( is| must)`, "“$1”$2"},
		{`; clear the mark first if the owner wants it shared`, "; clear the mark first"},
		// Any other advice that names a flag is of no use here.
		{`[;:,] [^;:,]* --[a-z][^;]*| ?\([^()]*--[a-z][^()]*\)`, ""},
	} {
		rules = append(rules, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return rules
})

type rewording struct {
	pattern *regexp.Regexp
	words   string
}

// forPage makes a sentence of an error or a note, in words that fit the page.
func forPage(message string) string {
	for _, rule := range pageWords() {
		message = rule.pattern.ReplaceAllString(message, rule.words)
	}
	return sentence(strings.ReplaceAll(message, "`", ""))
}
