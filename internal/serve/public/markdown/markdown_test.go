package markdown

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

func TestRendering(t *testing.T) {
	for source, want := range map[string]string{
		"## Été à Paris\n## Été à Paris":           `<h2 id="été-à-paris-1">`,
		"| a |\n|--:|\n| b<br>c |":                 `<td align="right">b<br>c</td>`,
		"- [x] done":                               `type="checkbox"`,
		"Note[^1]\n\n[^1]: Below":                  `class="footnotes"`,
		"<div>kept words</div>":                    "&lt;div&gt;kept words&lt;/div&gt;",
		"![map](https://example.com/m.png)":        `<a class="picture" href="https://example.com/m.png">map</a>`,
		"![dot](data:image/png;base64,AAAA)":       `<img src="data:image/png;base64,AAAA" alt="dot">`,
		"[![a](https://example.com/a)](/p/other)":  `<a href="/p/other">a</a>`,
		"---\nSee https://example.com\n\n---\n.":   "See ",
		"---\nA rule above, and a heading\n---\n.": "A rule above",
	} {
		if body, _ := HTML(source); !strings.Contains(body, want) {
			t.Errorf("%q gives %q, without %q", source, body, want)
		}
	}
}

func TestOpeningHeading(t *testing.T) {
	for source, want := range map[string]string{"\ufeff# Salt &amp; *pepper*\n": "Salt & pepper", "Text\n\n# Later": "",
		"## Lesser": ""} {
		if _, opening := HTML(source); opening != want {
			t.Errorf("%q opens with %q, want %q", source, opening, want)
		}
	}
}

func TestUnseenTextStaysUnseen(t *testing.T) {
	for _, source := range []string{
		"---\nnote: aside\n---\nshown", "---\r\nnote: aside\r\n---\r\nshown", "<!-- aside -->\nshown",
		"shown <!-- aside -->",
		"---\ndate created: aside\n---\nshown", "---\ntítulo: aside\n---\nshown",
		"---\n# aside\n\nnote: aside\n---\nshown",
		"--- \n\"a.b\": aside\n...\nshown", "---\n\n  note:\n  - aside\n---\nshown", "+++\nnote = 'aside'\n+++\nshown",
		"a <!-- aside\n\naside --> shown", "type <!-- and it is shown", "`<!--` shown `-->`",
		"<div>shown <!-- aside --></div>", "shown\n\n<!--\n\naside", "<!-- aside -->\n" +
			strings.Repeat("> ", 2*maxNesting) + "shown",
	} {
		if body, _ := HTML(source); strings.Contains(body, "aside") || !strings.Contains(body, "shown") {
			t.Errorf("%q gives %q", source, body)
		}
	}
}

func TestCostlyDocumentsAreShownWholeAsText(t *testing.T) {
	for name, source := range map[string]string{
		"deep":      strings.Repeat("> ", 2*maxNesting),
		"long":      strings.Repeat("a", maxMarkdown),
		"expanding": "[a]: /" + strings.Repeat("a", 1<<20) + "\n\n" + strings.Repeat("[a] ", 20),
	} {
		if body, _ := HTML(source + "<end>"); !strings.HasPrefix(body, `<p class="verbatim">`) ||
			!strings.HasSuffix(body, "&lt;end&gt;</p>") {
			t.Errorf("%s gives %.80q", name, body)
		}
	}
}

var (
	anyTag   = regexp.MustCompile(`<[^>]*>?`)
	inertTag = regexp.MustCompile(
		`^</?(p|h[1-6]|a|em|strong|del|code|pre|blockquote|[uo]l|li|hr|br|img|input|t(able|head|body|r|h|d)|sup|div)` +
			`( (id|class|role|href|title|alt|align|start|type|checked|disabled)="[^"]*"| src="(?i:data:image/)[^"]*")*>$`)
	anyLink      = regexp.MustCompile(` href="([^"]*)"`)
	scriptScheme = regexp.MustCompile(`(?i)^[\x00- ]*(javascript:|vbscript:|data:text)`)
)

// runsScript reads a tag's link as a browser does.
func runsScript(tag string) bool {
	link := anyLink.FindStringSubmatch(tag)
	return link != nil && scriptScheme.MatchString(strings.NewReplacer("\t", "", "\n", "", "\r",
		"").Replace(html.UnescapeString(link[1])))
}

func FuzzNothingRunsOrLoads(f *testing.F) {
	for _, source := range []string{
		"<script>alert(1)</script>", "a <img src=x onerror=alert(1)> b", "<style>*{}</style>", "<br onclick=x>",
		"[a](javascript:alert(1))", "[a](JaVaScRiPt:alert(1))", "[a](javascript&colon;alert(1))",
		"[a](&#106;avascript:alert(1))",
		"[a](java&Tab;script:alert(1))", "[a](&#1;javascript:alert(1))", "[a](javascripts:alert(1))",
		"<javascript:alert(1)>", "[a](data:text/html,x)", "[a]\n\n[a]: javascript:alert(1)", `[a](/x "\" onclick=\"x")`,
		`![" onerror="x](data:image/png;base64,AAAA)`, "![a](data:image/svg+xml,x)", "![a](//example.com/a.png)",
		"![a](javascript:alert(1))",
		"```\"><script>\nx\n```", `# "><script>`, "a[^\"><b>]\n\n[^\"><b>]: c",
	} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		body, _ := HTML(source)
		for _, tag := range anyTag.FindAllString(body, -1) {
			if !inertTag.MatchString(tag) || runsScript(tag) {
				t.Errorf("%q gives %s", source, tag)
			}
		}
	})
}
