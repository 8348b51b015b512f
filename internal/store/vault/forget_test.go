package vault

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// secret is in every field of the items to forget. It survives folding and
// stemming, so one search covers text, names and index terms.
const secret = "zq7x"

// traces decrypts every page and every frame of the log, and counts those that
// hold text in any letter case.
func traces(t *testing.T, v *Vault, text string) (pages int) {
	t.Helper()
	write(t, v, func(*Writer) {
		ok(t, v.file.Pages(func(p sealedfs.Page) error {
			if bytes.Contains(p.Data, []byte(text)) || bytes.Contains(p.Data, []byte(strings.ToUpper(text))) {
				pages++
			}
			return p.Err
		}))
	})
	return pages
}

// secrets makes one item of each kind, with its history and all that can hang on it.
var secrets = map[string]func(*testing.T, *Vault, string) memory.Ref{
	"message": func(t *testing.T, v *Vault, text string) memory.Ref {
		m := memory.Message{
			ID: "id-zq7x", Author: "ZQ7Xauthor", Agent: "zq7xagent", Source: "zq7xsource", Conversation: "zq7xchat",
			Title: "zq7xtitle", Metadata: `{"a":"zq7x"}`, Content: text,
		}
		write(t, v, func(w *Writer) {
			addMessage(t, w, m)
			h, _ := w.stored(memory.KindMessage, m.ID)
			entity, _, err := w.SaveEntity("person", "Ada", "", nil)
			ok(t, err)
			w.Link(entity, h)
			w.Mark(MarkChange{Pinned: new(true)}, h)
		})
		return m.Ref()
	},
	"document": func(t *testing.T, v *Vault, text string) memory.Ref {
		return secretDocument(t, v, "notes/zq7xpath", text)
	},
	"mirrored document": func(t *testing.T, v *Vault, text string) memory.Ref {
		return secretDocument(t, v, "states/dreams", text)
	},
	"fact": func(t *testing.T, v *Vault, text string) memory.Ref {
		for _, value := range []string{"zq7xfirst", text + " zq7xsecond", text} {
			write(t, v, func(w *Writer) {
				_, _, err := w.SaveFact("ZQ7X/category", "zq7xkey", value, "stated")
				ok(t, err)
			})
		}
		return memory.FactRef("zq7x/CATEGORY", "zq7xkey")
	},
	"entity": func(t *testing.T, v *Vault, text string) memory.Ref {
		for i, summary := range []string{"zq7xold", text} {
			write(t, v, func(w *Writer) {
				entity, _, err := w.SaveEntity("person", "ZQ7Xname", summary, []string{fmt.Sprint("zq7xalias", i)})
				ok(t, err)
				fact, _, _ := w.SaveFact("plain", "fact", "stays", "stated")
				w.Link(entity, fact)
			})
		}
		return memory.Ref{Kind: memory.KindEntity, ID: "ZQ7Xalias0"}
	},
	"task": func(t *testing.T, v *Vault, text string) memory.Ref {
		task := memory.Task{ID: "zq7xid", Project: "zq7xproject", Status: memory.Pending, Created: v.Now()}
		for _, task.Content = range []string{"zq7xdraft", text} {
			write(t, v, func(w *Writer) { w.SaveTask(task) })
		}
		return task.Ref()
	},
	"mind file": func(t *testing.T, v *Vault, text string) memory.Ref {
		write(t, v, func(w *Writer) {
			ok(t, w.WriteMindFile("zq7x.md", "zq7xearlier"))
			w.Snapshot("zq7x.md")
			ok(t, w.WriteMindFile("zq7x.md", text))
		})
		return memory.Ref{Kind: memory.KindMindFile, ID: "zq7x.md"}
	},
	"attachment": func(t *testing.T, v *Vault, text string) memory.Ref {
		a, _, err := v.Upload(t.Context(), memory.Owner, "zq7x.txt", "text/zq7x", strings.NewReader(text), true)
		ok(t, err)
		return a.Ref()
	},
	"message of an attachment": func(t *testing.T, v *Vault, text string) memory.Ref {
		_, id, err := v.Upload(t.Context(), memory.Owner, "zq7x.txt", "text/zq7x", strings.NewReader(text), true)
		ok(t, err)
		return memory.Ref{Kind: memory.KindMessage, ID: id}
	},
}

func secretDocument(t *testing.T, v *Vault, path, text string) memory.Ref {
	for _, content := range []string{"zq7xdraft", text, text + " zq7xappended"} {
		write(t, v, func(w *Writer) {
			h, err := w.SaveDocument(memory.Document{
				Path: path, Title: "zq7xtitle", Summary: "zq7xsummary", Folder: "zq7x", Canvas: "zq7x",
				Content: content,
			})
			ok(t, err)
			ok(t, w.Publish(h, memory.ByLink, ""))
			w.AddShareLink(h, time.Time{})
			w.Snapshot("dreams.md")
		})
	}
	return memory.Ref{Kind: memory.KindDocument, ID: path}
}

func TestForgetLeavesNoTraceInAnyPage(t *testing.T) {
	// The short text stays in the index's tail. The long one spans many pages and
	// blocks, and some of its terms become the keys of blocks.
	var long strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&long, "zq7x%d ", i)
	}
	for name, plant := range secrets {
		for size, text := range map[string]string{"short": "Only this says zq7xword.", "long": long.String()} {
			t.Run(name+"/"+size, func(t *testing.T) {
				t.Parallel()
				path := newPath(t)
				v, other := open(t, path), open(t, path)
				write(t, other, func(w *Writer) { addFiller(t, w, 1) })
				ref := plant(t, v, text)
				write(t, other, func(w *Writer) {
					addMessage(t, w, memory.Message{ID: "later", Content: "a plain word"})
				})
				if traces(t, v, secret) == 0 {
					t.Fatal("the scan cannot see the secret even before it is forgotten")
				}
				result, err := v.Forget(t.Context(), memory.Owner, Named(ref))
				if ok(t, err); !result.Scrubbed || len(result.Gone) == 0 {
					t.Fatalf("forget reported %+v", result)
				}
				if n := traces(t, v, secret); n != 0 {
					t.Errorf("%d pages still hold it", n)
				}
				// Later writes must not bring it back from any connection's cache.
				for i, v := range []*Vault{other, v} {
					write(t, v, func(w *Writer) {
						addMessage(t, w, memory.Message{ID: fmt.Sprint("after", i), Content: "another"})
						_, _, _ = w.SaveFact("plain", "fact", fmt.Sprint(i), "stated")
					})
				}
				if n := traces(t, v, secret); n != 0 {
					t.Errorf("later writes put it back in %d pages", n)
				}
				if again, err := v.Forget(t.Context(), memory.Owner, Named(ref)); err != nil || again.Gone != nil {
					t.Errorf("a repeat gave %+v, %v", again, err)
				}
				if found := problems(t, path); found != nil {
					t.Error(found)
				}
			})
		}
	}
}

// Rows that move between pages as b-trees split and shrink leave copies behind.
func TestForgetLeavesNoTraceOfAPackedMessage(t *testing.T) {
	v, text := open(t, newPath(t)), randomWords(rand.New(rand.NewPCG(1, 2)), 400)
	m, piece := memory.Message{ID: "long", Content: text}, string(pack(text).packed[100:132])
	write(t, v, func(w *Writer) {
		addMessage(t, w, m)
		if h, _ := w.stored(memory.KindMessage, m.ID); w.Message(h).Content != text {
			t.Error("it reads back as another text")
		}
	})
	if traces(t, v, piece) == 0 {
		t.Fatal("it was not stored packed")
	}
	_, err := v.Forget(t.Context(), memory.Owner, Named(m.Ref()))
	if ok(t, err); traces(t, v, piece) != 0 {
		t.Error("a page still holds it")
	}
}

func TestForgetAmidChurn(t *testing.T) {
	v := open(t, newPath(t))
	random := rand.New(rand.NewPCG(7, 7))
	var refs []memory.Ref
	for round := range 12 {
		write(t, v, func(w *Writer) {
			for i := range 40 {
				key, value := fmt.Sprint("k", random.IntN(200)), randomWords(random, random.IntN(30))
				if i == 0 {
					key, value = fmt.Sprint(secret, round), value+secret
					refs = append(refs, memory.FactRef("c", key))
				}
				_, _, _ = w.SaveFact("c", key, value, "stated")
			}
		})
	}
	for _, ref := range refs {
		_, err := v.Forget(t.Context(), memory.Owner, Named(ref))
		ok(t, err)
	}
	if n := traces(t, v, secret); n != 0 {
		t.Errorf("%d pages still hold a forgotten fact", n)
	}
}

func TestBlockedForgetSaysSoAndAnotherProcessFinishes(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	v, reader := open(t, path), open(t, path)
	ref := secrets["message"](t, v, secret)
	ok(t, reader.Read(t.Context(), memory.Owner, func(*Reader) error {
		result, err := v.Forget(t.Context(), memory.Owner, Named(ref))
		if ok(t, err); result.Scrubbed {
			t.Error("forget claimed to have finished under a reader")
		}
		if count(t, v, memory.KindMessage) != 0 || traces(t, v, secret) == 0 {
			t.Error("the message should be gone from the vault, and still in its files")
		}
		return v.Close()
	}))
	for deadline := time.Now().Add(time.Minute); traces(t, reader, secret) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the old pages were never destroyed")
		}
	}
}
