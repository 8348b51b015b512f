package credentials

import (
	"strings"
	"sync"
)

// A tokenRule describes the tokens that begin with one of its prefixes.
type tokenRule struct {
	prefixes string   // Separated by spaces.
	body     alphabet // What follows the prefix.
	shortest int      // The least length of the body.
	// mustBeRandom is set where ordinary names can begin with the prefix too.
	mustBeRandom bool
}

// tokenRules holds the shapes that issuers give their tokens. Most prefixes,
// alphabets and lengths are taken from the rules of gitleaks 8.30
// (github.com/gitleaks/gitleaks, MIT licence). Where a prefix is unmistakable
// the length is lower here, so that a token that was cut short is found too.
var tokenRules = []tokenRule{
	// Model providers.
	{"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", urlSafe, 16, false},
	{"sk- nvapi- tvly-", urlSafe, 20, true},
	{"sk- hf_ api_org_ pplx- gsk_ xai- r8_", alphanumeric, 30, false},
	{"lsv2_pt_ lsv2_sk_ pcsk_", urlSafe, 30, false},
	// Code hosts and package registries.
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", urlSafe, 16, false},
	{"glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- gloas- glsoat- glagent- GR1348941", dotted, 20, false},
	{"npm_ rubygems_ CLOJARS_", alphanumeric, 36, false},
	{"pypi-AgE dckr_pat_ sgp_ ATATT3 ATBB", urlSafe | base64Sign, 26, false},
	{"AKCp cmVmd", alphanumeric, 59, true},
	// Clouds and hosting.
	{"AKIA ASIA ABIA ACCA", upper | digit, 16, false},
	{"ABSK bedrock-api-key-", base64, 100, false},
	{"AIza GOCSPX-", urlSafe, 28, false},
	{"ya29. 1//0", dotted, 30, true},
	{"LTAI dapi", alphanumeric, 20, true},
	{"dop_v1_ doo_v1_ dor_v1_ sbp_ sb_secret_ nfp_ HRKU- fo1_ tskey- tk-us- pul- pnu_", urlSafe, 24, false},
	{"fm1a_ fm1r_ fm2_ ops_eyJ sntrys_ glc_ eyJrIjoi", base64 | joiner, 32, false},
	{"pscale_tkn_ pscale_oauth_ pscale_pw_ hvs. hvb. dp.pt. dp.st. dt0c01. sha256~", dotted, 24, false},
	{"glsa_ sntryu_ PMAK- NRAK- lin_api_ ntn_ rdme_ figd_", urlSafe, 26, false},
	{"secret_", alphanumeric, 43, true},
	{"pat", alphanumeric | dot, 79, true},
	// Payments and shops.
	{"sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", alphanumeric, 16, false},
	{"shpat_ shpca_ shppa_ shpss_ shippo_live_ shippo_test_ EZAK EZTK", alphanumeric, 32, false},
	{"sq0atp- sq0csp- duffel_live_ duffel_test_ FLWSECK- FLWSECK_TEST-", urlSafe, 22, false},
	// Messaging.
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxe- xoxc- xoxd- xoxe.xoxb- xoxe.xoxp- xapp-", urlSafe, 16, false},
	{"hooks.slack.com/ discord.com/api/webhooks/ discordapp.com/api/webhooks/", urlSafe | base64Sign, 40, true},
	{"SG. xkeysib-", dotted, 60, false},
	{"SK", alphanumeric, 32, true},
	{"EAAM EAAC", alphanumeric, 100, true},
	// Mycelium's own tokens, and encryption keys.
	{"myc_", upper | digit, 20, false},
	{"AGE-SECRET-KEY-1", upper | digit, 20, false},
}

// A prefix is one way in which a token can begin.
type prefix struct {
	text string
	rule *tokenRule
}

// A prefixTable finds the prefixes that share their first two characters.
type prefixTable struct {
	group  [128][128]uint8 // An index into groups. Group 0 is empty.
	groups [][]prefix
}

var prefixIndex = sync.OnceValue(func() *prefixTable {
	table := &prefixTable{groups: make([][]prefix, 1)}
	for i := range tokenRules {
		for text := range strings.FieldsSeq(tokenRules[i].prefixes) {
			group := &table.group[text[0]][text[1]]
			if *group == 0 {
				*group = uint8(len(table.groups))
				table.groups = append(table.groups, nil)
			}
			table.groups[*group] = append(table.groups[*group], prefix{text, &tokenRules[i]})
		}
	}
	return table
})

// tokenAt returns the token that the word at position i begins or announces, or the zero Span.
func (t *prefixTable) tokenAt(text string, i int) Span {
	const shortestToken = 16
	if len(text)-i < shortestToken || text[i]|text[i+1] >= 128 {
		return Span{}
	}
	for _, p := range t.groups[t.group[text[i]][text[i+1]]] {
		if !strings.HasPrefix(text[i:], p.text) {
			continue
		}
		start := i + len(p.text)
		body := text[start:skip(window(text, start), start, p.rule.body)]
		if len(body) < p.rule.shortest || placeholder(body) || madeOfWords(body) {
			continue
		}
		if !p.rule.mustBeRandom || random(body) {
			return Span{i, tokenEnd(text, start, p.rule.body|joiner)}
		}
	}
	switch c := text[i]; {
	case c == 'e':
		return webToken(text, i)
	case c == 'B' || c == 'b':
		return authorization(text, i)
	case is(c, digit):
		return telegramToken(text, i)
	}
	return Span{}
}

// tokenEnd returns the end of the token at start, without the full stop of a sentence.
func tokenEnd(text string, start int, set alphabet) int {
	return start + len(strings.TrimRight(text[start:skip(text, start, set)], "."))
}

// webToken finds a JSON Web Token: two JSON objects in base64, and a signature.
func webToken(text string, i int) Span {
	if !strings.HasPrefix(text[i:], "eyJ") {
		return Span{}
	}
	if end := skip(window(text, i), i, urlSafe); end-i < 16 || !strings.HasPrefix(text[end:], ".eyJ") {
		return Span{}
	}
	return Span{i, tokenEnd(text, i, dotted)}
}

// authorization finds the value of an HTTP Authorization header.
func authorization(text string, i int) Span {
	for _, scheme := range [...]string{"Bearer ", "bearer ", "Basic "} {
		if !strings.HasPrefix(text[i:], scheme) {
			continue
		}
		start := i + len(scheme)
		value := text[start:skip(window(text, start), start, anyToken)]
		secret := len(value) >= 16 && random(value)
		if scheme == "Basic " {
			secret = len(value) >= 8 && !madeOfWords(value) && containsAny(text[max(0, i-20):i], "authorization")
		}
		if secret && !placeholder(value) {
			return Span{start, tokenEnd(text, start, anyToken)}
		}
	}
	return Span{}
}

// telegramToken finds a bot's token, which is its number, a colon and a key.
func telegramToken(text string, i int) Span {
	colon := skip(text, i, digit)
	if colon-i < 8 || !strings.HasPrefix(text[colon:], ":AA") {
		return Span{}
	}
	if end := skip(text, colon+1, urlSafe); end-colon > 30 {
		return Span{i, end}
	}
	return Span{}
}
