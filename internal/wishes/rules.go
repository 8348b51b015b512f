package wishes

import (
	"regexp"
	"strings"
	"sync"
)

// hasCue reports whether a text has a word without which no rule can match.
func hasCue(text string) bool {
	var buffer [16]byte
	word, sinceI := buffer[:0], 9 // words since the last "I"
	for i := 0; i <= len(text); i++ {
		c := byte(' ')
		if i < len(text) {
			c = lower(text[i])
		}
		// Letters with accents start with the byte 0xC3.
		if 'a' <= c && c <= 'z' || c == 0xC3 || c >= 0x80 && i > 0 && text[i-1] == 0xC3 {
			if len(word) < len(buffer) {
				word = append(word, c)
			}
			continue
		} else if len(word) == 0 {
			continue
		}
		switch sinceI++; string(word) {
		case "always", "never", "ever", "whenever", "henceforth", "forward", "future", "default", "answers", "replies",
			"responses", "prefer", "preference", "preferred", "favorite", "favourite", "allergic",
			"vegetarian", "vegan",
			"immer", "bevorzuge", "jetzt", "siempre", "prefiero", "ahora", "toujours", "préfère", "désormais",
			"maintenant", "sempre", "prefiro", "agora", "preferisco", "poi":
			return true
		case "i":
			sinceI = 0
		case "like", "love", "enjoy", "hate", "dislike", "stand", "rather", "fan", "only", "ask", "say",
			"send", "paste":
			if sinceI <= 4 {
				return true
			}
		case "on", "me", "time":
			before := plain(text[max(0, i-len("every time")):i])
			if strings.HasSuffix(before, "now on") || strings.HasSuffix(before, "here on") ||
				strings.HasSuffix(before, "call me") || before == "every time" {
				return true
			}
		}
		word = word[:0]
	}
	return false
}

// rules are patterns over a sentence in lower case. They know English, and the
// plainest forms of German, Spanish, French, Portuguese and Italian.
type rules struct {
	// leadIn is the politeness before an instruction.
	leadIn *regexp.Regexp
	// absolute is "always" or "never" with the next word, and notVerb what shows that it gives no order.
	absolute, notVerb *regexp.Regexp
	// standing is any other order that is meant to last.
	standing *regexp.Regexp
	// preference and taste end where their object starts.
	preference, taste *regexp.Regexp
	// notMeant matches what stands before a liking that is supposed, asked about or somebody else's,
	// and passing the object of one that is only about the talk at hand.
	notMeant, passing *regexp.Regexp
	// request is where a sentence goes on to ask for something.
	request *regexp.Regexp
	// aboutText shows that a turn holds a text to work on, or sets up a role.
	aboutText *regexp.Regexp
	// ownIntro is what may stand before a colon that introduces the person's own wishes.
	ownIntro, reported *regexp.Regexp
}

const (
	politeness = `please|pls|kindly|and|also|but|so|oh|ok|okay|hey|thanks|thank you|great|btw|by the way|just|actually|` +
		`one more thing|note|important|reminder|rule|for the record|remember(?: to| that)?|(?:make|be) sure(?: to| you| that you)?|` +
		`(?:can|could|would|will) you|i(?: want| need| expect|'d like| would like|'d prefer) you to|you (?:should|must)|bitte`
	orders = `(?:(?:please|can you|could you|you should|i want you to|i'd like you to|just|only) )*` +
		`(?:always|never|don't|do not|no|use|give|answer|reply|respond|write|keep|call|address|avoid|include|show|format|` +
		`stop|skip|be|tell|ask|explain|provide|add|put|list|cite|speak|talk|assume|make|remind|start|end|run|check|` +
		`translate|convert|treat|leave|refer|stick|suggest|correct|remember|omit|limit|mention)\b`
	lasting = `from now on|from here on(?: out)?|going forward|moving forward|henceforth|in future|` +
		`(?:for|in) (?:all )?(?:our |your )?future \w+|in (?:all|every one of) (?:of )?your (?:answers|replies|responses)`
	occasion = `(?:when i (?:ask|say|send|paste)|(?:whenever|every time) (?:i|you|we))\b`
	stressed = `(?:(?:really|much|generally|usually|always|strongly|still|just|do|also|actually|personally|definitely|` +
		`mostly|absolutely|tend to|kinda) )*`
	reporting = `sent|said|says|saying|wrote|writes|told|tells|texted|asked|claims|replied|reads`
	texts     = `e-?mail|message|letter|text|post|article|passage|paragraph|transcript|prompt|comment|review|note|tweet|dm`
)

var english = sync.OnceValue(func() *rules {
	re := regexp.MustCompile
	return &rules{
		leadIn:   re(`^(?:(?:` + politeness + `)\b[ ,:!-]*)+`),
		absolute: re(`^(?:always|never(?: ever| again)?|don't ever|do not ever) ([a-z]+)\b.*\w`),
		notVerb: re(
			`^(?:\w{2,}[^e]ed|\w{3,}ing|used|mind|been|was|were|is|are|had|has|did|done|got|gotten|seen|saw|heard|` +
				`thought|knew|known|felt|made|found|gone|went|said|told|met|understood|gonna|seems|works|fails|returns|gets|` +
				`good|great|nice|happy|glad|fun|better|a|an|the|in|on|at|to|too|so|and|or|before|again|ever|have|would|will|` +
				`i|my|it|that|this|there|with|for|true|false|up|more)$`),
		standing: re(`^(?:(?:` + lasting + `|in the future|by default|as a rule)[ ,:]+` + orders +
			`|` + orders + `.*\b(?:` + lasting + `|` + occasion + `)` +
			`|` + occasion + `[^,]*(?:, ` + orders + `| (?:always|never|please) ` + `(?:use|give|include|show|add))` +
			`|(?:for|in|with|if|when) [^,]{3,60}, (?:please )?(?:always|never) ` + orders +
			`|(?:keep|make) (?:all )?(?:of )?your (?:answers|replies|responses)` +
			`|(?:you can )?call me \pL+[.!]?$` +
			`|(?:antworte|schreibe?|verwende|benutze|gib)(?: mir)?(?: bitte)? immer|ab jetzt,? (?:bitte|immer|antworte)` +
			`|(?:responde|respóndeme|usa|escribe|dame) siempre|(?:a partir de ahora|de ahora en adelante),` +
			`|(?:réponds|utilise|écris|donne)(?:-moi)? toujours|(?:désormais|[àÀ] partir de maintenant),` +
			`|(?:responda|use|escreva|rispondi|usa|scrivi) sempre|(?:a partir de agora|d'ora in poi),)`),
		preference: re(`\b(?:i(?:'d| would)? ` + stressed + `prefer|i(?:'d| would) ` + stressed + `rather|` +
			`my preference (?:is|for)|my preferred \w+(?: \w+)? is|i like (?:my |your )?(?:answers|replies|responses)|` +
			`i(?:'m| am) (?:allergic to|(?:a )?(?:vegetarian|vegan))|ich bevorzuge|prefiero|je préfère|prefiro|preferisco)\b`),
		taste: re(`\b(?:i ` + stressed +
			`(?:like|love|enjoy|hate|dislike|(?:don't|do not) (?:like|enjoy)|can't stand)|` +
			`i(?:'m| am) (?:not )?a (?:big |huge )?fan of|i (?:always|never|only) (?:use|eat|drink|buy|wear|read|write)|` +
			`my favou?rite \w+(?: \w+)? (?:is|are))\b`),
		notMeant: re(
			`\b(?:(?:if|whether|should|do|would|might|will|unless|which|what|think|thinks|that|one|things?) $|` +
				`(?:suppose|imagine|pretend|` + reporting + `)\b)`),
		passing: re(
			`^ ?(?:(?:that|this|it|these|those|them|you|your|how|what|where|both|option|version|him|her|not\.|` +
				`the (?:first|second|third|last|latter|former|idea|ideas|sound|way|plan|suggestions?|approach|one|other))\b|[?,])`),
		request: re(`(?:[,;]| -)? (?:(?:so|and|but) )?(?:(?:can|could|would) you|how (?:can|do|should|would)|` +
			`what(?:'s| are| is| should| would| do)|do you|should i|any (?:tips|ideas|advice))\b`),
		aboutText: re(`(?m)\b(?:(?:summari[sz]e|translate|proofread|rewrite|rephrase|paraphrase|reply to|respond to) ` +
			`(?:this|these|it|that|the following)|the above|forwarded message|` +
			`(?:this|following|below|here's (?:an?|the|his|her|their)|here is (?:an?|the|his|her|their)) (?:` +
			texts + `)|` +
			`(?:got|received|found|sent me|sent) (?:this|the following|an? (?:` + texts + `)))\b|` +
			`^(?:dear |subject:|from:|you are an? |act as |pretend |(?:best |kind )?regards\b|sincerely\b)|` +
			`\b(?:` + reporting + `)(?: this| me)?[.:]?$`),
		ownIntro: re(`^(?:(?:` + politeness + `|` + lasting + `|remember this|ground rules)\b[ ,!]*)+$|` +
			`\bmy (?:\w+ )?(?:preferences|rules|instructions)\b`),
		reported: re(`\b(?:` + reporting + `)\b`),
	}
})

func (r *rules) isInstruction(sentence string) bool {
	text := strings.TrimPrefix(sentence, r.leadIn.FindString(sentence))
	if len(text) == len(sentence) && strings.HasSuffix(text, "?") && !strings.Contains(text, " you ") {
		return false
	}
	if m := r.absolute.FindStringSubmatch(text); m != nil {
		return !r.notVerb.MatchString(m[1])
	}
	return r.standing.MatchString(text)
}
