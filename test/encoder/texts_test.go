package encoder_test

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// prose is what a person might keep. Everyone in it is fictional.
var prose = []string{
	"I adopted a greyhound called Biscuit last spring, and she sleeps all day.",
	"My dentist moved the appointment to Thursday at 9:40.",
	"We booked the night train from Vienna to Venice for the honeymoon.",
	"I'm allergic to peanuts, but almonds are fine.",
	"The landlord wants to raise the rent by 12% in March; should I negotiate?",
	"Here's the fix: wrap the call in `defer rows.Close()` and check rows.Err().",
	"Grandma's dumplings need cold water in the dough, never warm.",
	"I ran 21.1 km in 1:58:03, a personal best!! 🎉",
	"thanks",
	"Lately I can't fall asleep before 2am and I wake up anxious about work.",
	"Le café près de la gare ferme à dix-huit heures le dimanche.",
	"Meine Schwester zieht im Frühjahr nach Düsseldorf, in die Goethestraße.",
	"我下个月要去东京看望我的哥哥。",
	"Вчера я наконец закончил читать «Войну и мир».",
	"أحب شرب الشاي بالنعناع في الصباح",
	strings.Repeat("The committee met again to discuss the harbour, the new ferry timetable and the price of diesel. ",
		32),
}

var questions = []string{"What kind of pet do I have?", "Which foods must I avoid?", "how fast was my half marathon"}

// awkward holds what tokenizers tend to get wrong.
var awkward = []string{
	"", " ", "\r\n", "a\r\nb\rc\n\nd", "\ttabs\tand   runs  of spaces ", "nul\x00inside\x7f\x1b[0m",
	"\u0085next\u2028line\u2029\v\f",
	"no\u00a0break\u3000wide\u2009thin\u1680", "zero\u200bwidth\u200d\u200c\ufeffsoft\u00adhyphen",
	"\ufffd lost \ue000 private \U000f0000",
	"\u202eright to left\u202c", "İstanbul ıslak ǅ ẞ ΟΔΥΣΣΕΥΣ", "e\u0301 é n\u0303 A\u030a\u0323 \u0301alone",
	"Z" + strings.Repeat("\u0351\u0316", 40) + "algo",
	"ﬁﬂ ① ㍿ ½ ™ Ｆｕｌｌ ｶﾞｷﾞ ²³ …", "𝐁𝐨𝐥𝐝 𝔣𝔯𝔞𝔨", "👩‍👩‍👧‍👦 🇵🇹 👍🏽 ❤️ 1️⃣ 🫠", "한국어 문장과 \u1112\u1161\u11ab",
	"日本語のテキスト、カタカナ。𠀀𪜀",
	"ภาษาไทยไม่มีช่องว่าง น้ำ", "हिन्दी में क्षत्रिय। தமிழ் বাংলা", "שָׁלוֹם עוֹלָם", "مَرْحَبًا \u0600١٢٣",
	"Tiếng Việt ở đây", "ᏣᎳᎩ ქართული Հայերեն አማርኛ",
	"[CLS] [SEP][MASK] [cls] [UNK]x[PAD]", "<s> </s> a <mask> b<pad><unk> <unk><unk>", "##ing ## #tag", "▁marked▁▁ ▁",
	"don't “quote” – ‘it’ — ¿qué?",
	"$5+3=8 ^_^ <a|b> ~`", "https://example.org/a?b=c&d=%20#e", "pat@example.com",
	"3.14159 1,000,000 2024-02-29T23:59:59Z",
	"func main() { fmt.Println(\"hi\") }", "snake_case camelCase SCREAMING",
	"pneumonoultramicroscopicsilicovolcanoconiosis",
	strings.Repeat("a", 100), strings.Repeat("é", 101), strings.Repeat("ab", 3000), strings.Repeat("word ", 3000),
	strings.Repeat(" ", 6000) + "late",
}

// varied returns n texts: those above, and then pieces of them run together.
func varied(n int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	written := slices.Concat(prose, questions, awkward)
	texts := slices.Clone(written)
	for len(texts) < n {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			runes := []rune(written[random.IntN(len(written))])
			runes = runes[random.IntN(len(runes)/2+1):]
			text.WriteString(string(runes[:min(len(runes), 1+random.IntN(60))]))
			text.WriteString([]string{"", " ", " ", "\n"}[random.IntN(4)])
		}
		texts = append(texts, text.String())
	}
	return texts
}
