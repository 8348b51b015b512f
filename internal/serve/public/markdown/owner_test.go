package markdown

import (
	"strings"
	"testing"
)

func holds(t *testing.T, source, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			t.Errorf("%q: want %q in\n%s", source, want, got)
		}
	}
}

func TestAnAnswerIsSetAndHidesNothing(t *testing.T) {
	for source, wants := range map[string][]string{
		"**Yes** ([a][1])\n\n[1]: https://a.example \"aside\"": {"<strong>Yes", `href="https://a.example"`,
			"example aside"},
		"**Yes** <!-- aside -->\n\n<!-- block -->": {"<strong>Yes", "&lt;!-- aside", "&lt;!-- block"},
		"---\nnote: aside\n---\n%%more%%":          {"note: aside", "%%more%%"},
		"text\n\n[^1]: an unused note":             {"an unused note"},
		"2*3*5, a*b*c, 2**8 or 2**9 and *this*":    {"2*3*5, a*b*c, 2**8 or 2**9", "<em>this</em>"},
		"```go\nif a[i]: <b>\n```":                 {`data-code="go"`, "a[i]: &lt;b&gt;"},
		"```\"><b>\nx\n```":                        {"!<b>"},
		`so \(a_1 * b_1\) and $x^2$`:               {`data-math="a_1 * b_1"`, `data-math="x^2"`},
		"Then:\n\\[\na\n=\n- b\n\\]\nnext":         {"display", "data-math=\"\na\n=\n- b\n\"", "<p>next", "!<h1"},
		"- item\n  $$\n  a<b\n  $$\n- two":         {"a&lt;b", "display", "<li>two"},
		"$$\nnever closed\n\n**bold**":             {"never closed", "<strong>", "!data-math"},
		"5$ or 6$":                                 {"!data-math"},
		`$5 to $10, $HOME/$USER, \$x\$, \[sic\]`:   {"!data-math", "$5 to $10", "[sic]"},
		"`$x$` costs $5 and `a$`":                  {"!data-math"},
	} {
		holds(t, source, Answer(source), wants...)
	}
}

func TestTypedTextIsNotMarkup(t *testing.T) {
	const source = "2*3*5 _a_ # <b>\n```py\nx = 1\n```\nafter"
	holds(t, source, Typed(source), "2*3*5 _a_ # &lt;b&gt;", `data-code="py"`, "x = 1", "after")
}

func TestANoteLinksAndCallsOut(t *testing.T) {
	resolve := func(target string) (string, bool) { return "/to?" + target, !strings.Contains(target, "Nowhere") }
	for source, wants := range map[string][]string{
		"[[Plan#Next steps|the plan]] ![[Map]]": {`<a href="/to?Plan#next-steps">the plan</a>`,
			`<a href="/to?Map">Map`},
		"[[Nowhere]] `[[Code]]` [[#Top]]":     {`class="missing"`, "<code>[[Code]]", `href="#top"`},
		`[["><b>]]`:                           {"!<b>"},
		"[a](Plan.md) [b](https://b.example)": {`href="/to?./Plan.md"`, `href="https://b.example"`},
		"> [!Warning]- Mind *it*\n> the tide": {`data-callout="warning"`, `"title">Mind <em>it</em></p>`,
			"<p>the tide"},
		"> [!tip]\n\n==this== and a == b == c": {`"title">Tip</p>`, `"highlight">this<`, "a == b == c"},
	} {
		body, _ := Note(source, resolve)
		holds(t, source, body, wants...)
	}
}

func TestMarksFallOnlyInText(t *testing.T) {
	const source = `[amp](https://amp.example) & <amp> $amp$`
	marked := Marked(Answer(source), func(text string) (matches [][2]int) {
		if at := strings.Index(text, "amp"); at >= 0 {
			matches = append(matches, [2]int{at, at + len("amp")})
		}
		return matches
	})
	holds(t, source, marked, `"https://amp.example"><mark>amp</mark></a> &amp; &lt;<mark>amp</mark>&gt;`, ">$amp$<")
}
