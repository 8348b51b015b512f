package vault

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/vectors"
)

const testDim = 96

func unitVector(seed uint64) []float32 {
	random := rand.New(rand.NewPCG(seed, 7))
	v := make([]float32, testDim)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	vectors.Normalise(v)
	return v
}

func spaceOf(model string) Space { return Space{Model: model, Centre: make([]float32, testDim)} }

// embedWaiting gives each waiting item the vector that its number seeds.
func embedWaiting(t *testing.T, w *Writer) {
	t.Helper()
	var items []Embedded
	for _, h := range w.Unembedded(w.Embedding().Waiting) {
		items = append(items, Embedded{h, []Passage{{0, 1, unitVector(uint64(h.Num))}}})
	}
	ok(t, w.SaveVectors(items))
}

func nearest(t *testing.T, v *Vault, query []float32) (found []Near) {
	t.Helper()
	ok(t, v.Read(t.Context(), memory.Owner, func(r *Reader) error {
		found = r.Probe(memory.KindMessage, query).Seek(func(index.Item) bool { return true })()
		return nil
	}))
	return found
}

func TestEveryWriteQueuesItsItemNewestFirst(t *testing.T) {
	t.Parallel()
	write(t, open(t, newPath(t)), func(w *Writer) {
		messages := make([]memory.Message, 100)
		for i := range messages { // an export that lists its newest first
			messages[i] = memory.Message{
				ID: fmt.Sprint(i), Role: memory.RoleUser, Content: "x",
				Time: w.Now.Add(-time.Duration(i+1) * time.Hour),
			}
		}
		_, err := w.AddMessages(messages)
		ok(t, err)
		fact, _, _ := w.SaveFact("home", "city", "Berlin", "stated")
		if got := w.Unembedded(2); w.Embedding().Waiting != 101 || got[0] != fact || got[1].Num >= queueBlock {
			t.Errorf("%d wait, starting with %v", w.Embedding().Waiting, got)
		}
		w.UseSpace(spaceOf("a"))
		embedWaiting(t, w)
		_, _, _ = w.SaveFact("home", "city", "Berlin", "inferred")
		if e := w.Embedding(); e.Waiting != 0 || e.Items != 101 || e.Messages != 100 {
			t.Errorf("after embedding: %+v", e)
		}
		_, _, _ = w.SaveFact("home", "city", "Lisbon", "stated")
		if !slices.Equal(w.Unembedded(5), []Handle{fact}) || w.Vector(fact) != nil {
			t.Error("a changed fact kept its vector")
		}
		w.Mark(MarkChange{Sensitive: new(true)}, fact)
		ok(t, w.SaveVectors([]Embedded{{Handle: fact}}))
		if w.Mark(MarkChange{Sensitive: new(false)}, fact); !w.Awaits(fact) {
			t.Error("a withheld fact does not wait again once it is not sensitive")
		}
	})
}

func TestVectorsOfTwoEmbeddersNeverMix(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	v, other := open(t, path), open(t, path)
	write(t, v, func(w *Writer) { addFiller(t, w, 1); w.UseSpace(spaceOf("a")); embedWaiting(t, w) })
	if found := nearest(t, other, unitVector(42)); found[0].Num != 42 || found[0].Similarity < 0.999 {
		t.Fatalf("found %+v", found[0])
	}
	write(t, v, func(w *Writer) {
		w.UseSpace(spaceOf("b"))
		if w.SaveVectors([]Embedded{{Handle{memory.KindMessage, 7}, []Passage{{Vector: []float32{1}}}}}) == nil {
			t.Error("a vector of another length was stored")
		}
		ok(t, w.SaveVectors([]Embedded{{Handle{memory.KindMessage, 7}, []Passage{
			{0, 1, unitVector(1000)}, {1, 2, unitVector(1001)},
		}}}))
		points := slices.Collect(w.Points(0))
		if e := w.Embedding(); e.Waiting != 149 || e.Messages != 1 || len(points) != 1 ||
			!points[0].Time.Equal(w.Message(points[0].Handle).Time) {
			t.Fatalf("%+v, with %d points", e, len(points))
		}
		if a, b := vectors.Dot(points[0].Vector, unitVector(1000)),
			vectors.Dot(points[0].Vector, unitVector(1001)); a < 0.6 || b < 0.6 {
			t.Errorf("the point is not between its passages: %v, %v", a, b)
		}
	})
	if found := nearest(t, other, unitVector(1001)); len(found) != 1 || found[0].Num != 7 || found[0].Start != 1 {
		t.Errorf("found %+v", found)
	}
	if found := problems(t, path); found != nil {
		t.Error(found)
	}
}

func TestALongAnswersVectorsAreSmallAndStillFound(t *testing.T) {
	t.Parallel()
	v := open(t, newPath(t))
	write(t, v, func(w *Writer) {
		addMessage(t, w, memory.Message{ID: "turn", Content: "asked"})
		_, err := w.AddMessages([]memory.Message{{ID: "answer", Role: memory.RoleAssistant, Content: "given",
			Time: w.Now}})
		ok(t, err)
		w.UseSpace(spaceOf("a"))
		for num, want := range map[uint32]int{1: 4 + testDim, 2: 4 + testDim/4} {
			h := Handle{memory.KindMessage, num}
			passages := []Passage{{0, 1, unitVector(uint64(num))}, {1, 2, unitVector(uint64(10 * num))}}
			ok(t, w.SaveVectors([]Embedded{{h, passages}}))
			if got := w.int("SELECT length(vector) FROM vectors WHERE key = ?", vectorKey(h)); got != want {
				t.Errorf("a vector of message %d takes %d bytes, want %d", num, got, want)
			}
		}
	})
	if got := nearest(t, v, unitVector(20))[0]; got.Num != 2 || got.Start != 1 || got.Similarity < 0.99 {
		t.Errorf("the nearest is %+v", got)
	}
}

func TestForgetDestroysVectorsAndCodes(t *testing.T) {
	for _, model := range []string{"the embedder", "an earlier embedder"} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			path := newPath(t)
			v, other := open(t, path), open(t, path)
			write(t, v, func(w *Writer) {
				addFiller(t, w, 1)
				addMessage(t, w, memory.Message{ID: "gone", Content: "private"})
				w.UseSpace(spaceOf("a"))
				embedWaiting(t, w)
			})
			vector := unitVector(151)
			nearest(t, other, vector)
			if model == "an earlier embedder" {
				write(t, v, func(w *Writer) { w.UseSpace(spaceOf("b")) })
			}
			forms := []string{
				string(vectors.Pack(vector)[:32]), string(vectors.Codes{}.Append(vectors.Place{Num: 151}, vector)[2:]),
			}
			for _, form := range forms {
				if traces(t, v, form) == 0 {
					t.Fatal("the scan cannot see the vector even before it is forgotten")
				}
			}
			_, err := v.Forget(t.Context(), memory.Owner, Named(memory.Ref{Kind: memory.KindMessage, ID: "gone"}))
			ok(t, err)
			for i, form := range forms {
				if n := traces(t, v, form); n != 0 {
					t.Errorf("%d pages still hold form %d", n, i)
				}
			}
			write(t, v, func(w *Writer) { addMessage(t, w, memory.Message{ID: "heir", Content: "takes its number"}) })
			if slices.ContainsFunc(nearest(t, other, vector), func(n Near) bool { return n.Num == 151 }) {
				t.Error("another process still finds it")
			}
			if found := problems(t, path); found != nil {
				t.Error(found)
			}
		})
	}
}

func TestCheckFindsStrayVectors(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	write(t, open(t, path), func(w *Writer) {
		w.UseSpace(spaceOf("a"))
		w.exec("INSERT INTO vectors VALUES (?, 1, 0, 0, x'')", vectorKey(Handle{memory.KindFact, 9}))
	})
	if found := problems(t, path); len(found) != 3 {
		t.Errorf("want the stray, its count and its code; got %q", found)
	}
}
