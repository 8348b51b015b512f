package terms

import (
	"slices"
	"testing"
)

func TestTheStartOfAWordCompletesToIt(t *testing.T) {
	for _, c := range []struct {
		typed, word string
		want        bool
	}{
		{"sourd", "sourdough", true}, {"meeti", "meeting", true}, {"runni", "running", true},
		{"reservat", "reservation", true}, {"carpet", "car", false}, {"sourd", "source", false},
	} {
		if got := Completes(c.typed, []byte(termsOf(c.word))); got != c.want {
			t.Errorf("%s for %s: %v", c.typed, c.word, got)
		}
	}
}

func TestNearMisspellings(t *testing.T) {
	for _, c := range []struct {
		typed, word string
		want        bool
	}{
		{"sourdogh", "sourdough", true}, {"recieved", "received", true}, {"restaraunt", "restaurant", true},
		{"meetnig", "meeting", true}, {"definately", "definitely", true}, {"libary", "library", true},
		{"kuberentes", "kubernetes", true}, {"bycicle", "bicycle", false}, {"велосепед", "велосипед", true},
		{"parrot", "pardon", false}, {"carpet", "car", false}, {"harbour", "hardware", false},
	} {
		if _, got := NewSpeller(c.typed).Slips([]byte(termsOf(c.word))); got != c.want {
			t.Errorf("%s for %s: %v", c.typed, c.word, got)
		}
	}
	if NewSpeller("cat") != nil {
		t.Error("a word of three letters is near too many others to correct")
	}
}

func TestAttachedForms(t *testing.T) {
	for term, form := range map[string]string{
		"بيت": "البيت", "والمدرسة": "مدرسة", "المدرسة": "للمدرسة", "בית": "בבית", "השולחן": "שולחן", "לחתונה": "החתונה",
	} {
		if !slices.Contains(AttachedForms(term), form) {
			t.Errorf("%s does not find %s", term, form)
		}
	}
	if slices.Contains(AttachedForms("לחם"), "חם") || AttachedForms("house") != nil {
		t.Error("a letter of the word itself was taken off")
	}
}
