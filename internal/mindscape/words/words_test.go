package words

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Wow, thanks! That's really amazing, haha":                "",
		"Fired the kiln at 1200, see https://pots.example/glazes": "fired|kiln",
		"mail potter@kiln.example about Ada's dairy-free AI":      "ada|ai|dairy|dairy free|free|free ai|mail",
		"Die Küche und der Garten":                                "die|die küche|garten|küche",
		"我的咖啡 コーヒーを飲む 커피":                                         "咖啡|コーヒー|커피",
		"\xff\x00 ʼ 🙂 " + strings.Repeat("x", 100):                "",
	} {
		got, wanted := slices.Sorted(maps.Keys(new(Reader).Terms(text))),
			slices.Sorted(strings.FieldsFuncSeq(want, func(r rune) bool { return r == '|' }))
		if !slices.Equal(got, wanted) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

// labelOf labels the first of some clusters, whose messages are by Melanie.
func labelOf(earlier []string, clusters ...[]string) Label {
	var corpus Corpus
	var all []Text
	for _, content := range slices.Concat(clusters...) {
		all = append(all, corpus.Read("Melanie", content))
	}
	return corpus.Namer(all).Label(all[:len(clusters[0])], earlier)
}

var (
	pottery = []string{
		"Hey Mel! The pottery wheel at my project is awesome, Mel",
		"Thanks, Mel! A pottery wheel and a kiln for the project",
		"This is Melanie. The kiln ruined my glaze project",
		"It is Melanie again: that glaze, with zirconium and more zirconium",
	}
	garden = []string{"My tomato project", "The tomato project and the compost project", "A compost project"}
)

func TestNamesAreTopics(t *testing.T) {
	label := labelOf(nil, pottery, garden)
	if got := strings.Join(label.Title, ", "); got != "pottery wheel, glaze, kiln" ||
		label.Essence() != got+", project" || label.SmallTalk {
		t.Errorf("%+v", label)
	}
	if label.Drop(func(term string) bool { return term == "glaze" }); strings.Join(label.Title,
		", ") != "pottery wheel, kiln, project" {
		t.Errorf("%+v", label)
	}
}

func TestATitleIsNotNamesAlone(t *testing.T) {
	const names = "With Ann, then Bob, then Cyrus"
	if label := labelOf(nil, []string{names, names + " at chess", names + " at chess"},
		garden); !slices.Contains(label.Title, "chess") {
		t.Errorf("%+v", label)
	}
}

func TestATitleIsKeptOnlyWhileItsMessagesHoldIt(t *testing.T) {
	kept := []string{"kiln", "project", "pottery wheel"}
	if label := labelOf(kept, pottery, garden); !slices.Equal(label.Title, kept) {
		t.Errorf("%+v", label)
	}
	if label := labelOf([]string{"kiln", "project", "zirconium"}, pottery, garden); slices.Contains(label.Title,
		"zirconium") {
		t.Errorf("%+v", label)
	}
}

func TestSmallTalkIsMarked(t *testing.T) {
	chatter := append(slices.Repeat([]string{"Thanks so much!", "Wow, so cool"}, 4), "Safe travels", "Be safe")
	if label := labelOf(nil, chatter, garden); !label.SmallTalk || len(label.Title) > 0 {
		t.Errorf("%+v", label)
	}
	if label := labelOf(nil, []string{"My kiln", "The kiln!", "A kiln"}, garden); label.SmallTalk {
		t.Errorf("short messages on one subject: %+v", label)
	}
}

func TestTitlesRepeatNeitherAWordNorEachOther(t *testing.T) {
	texts, taken := []string{"dance, dance, dance, dancers, dancers, studio, stage, tango",
		"dance, dancers, studio, stage, tango"}, map[string]bool{}
	first, second := labelOf(nil, texts, garden), labelOf(nil, texts, garden)
	first.Distinguish(taken)
	second.Distinguish(taken)
	if strings.Join(first.Title, ", ") != "dance, stage, studio" || len(second.Title) != 3 ||
		slices.Equal(first.Title, second.Title) {
		t.Errorf("%+v and %+v", first, second)
	}
}

// A name is cleaned by looking for its terms in a message, so both must read it alike.
func FuzzEveryTermOfALabelIsFoundInItsText(f *testing.F) {
	for _, text := range append([]string{"Ünï-côde’s x́yz 東京都 ｶﾀｶﾅ ภาษาไทย", "a@b ʼt ㌔ ﬁne"}, pottery...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found := new(Reader).Terms(text)
		for _, term := range labelOf(nil, []string{text, text}).Terms {
			if !found[term] || strings.ContainsAny(term, "\n\r*[]|`#") {
				t.Errorf("%q in %q", term, text)
			}
		}
	})
}
