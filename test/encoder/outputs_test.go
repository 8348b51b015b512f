package encoder_test

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"mycelium/internal/encoder"
	"mycelium/internal/encoder/hub"
	"mycelium/test/samples"
)

const leastCosine, leastCosine8 = 0.9999, 0.99

var update = flag.Bool("update", false, "record the outputs of sentence-transformers in testdata")

// TestExternalRecordedOutputs needs no PyTorch: it reads what sentence-transformers once gave.
func TestExternalRecordedOutputs(t *testing.T) {
	eachModel(t, func(t *testing.T, known hub.Known, folder string) {
		if *update {
			rows := reference[[]byte](t, "outputs", known.Name+"@"+known.Revision, inputs(known, prose), 0)
			if err := os.WriteFile(recordFile(known), append(must(json.MarshalIndent(rows, "", ""))(t), '\n'),
				0o600); err != nil {
				t.Fatal(err)
			}
		}
		compareOutputs(t, known, folder, prose, recorded(t, known))
	})
}

func recordFile(known hub.Known) string {
	return filepath.Join("testdata", path.Base(known.Name)+".json")
}

func recorded(t *testing.T, known hub.Known) (rows [][]byte) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile(recordFile(known)))(t), &rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func floats(t *testing.T, row []byte) []float32 {
	t.Helper()
	values := make([]float32, len(row)/4)
	must(binary.Decode(row, binary.LittleEndian, values))(t)
	return values
}

func cosine(a, b []float32) (sum float64) {
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

func TestExternalLiveOutputs(t *testing.T) {
	if samples.Long(t, "sentence-transformers"); os.Getenv("MYCELIUM_TEST_PYTHON") == "" {
		t.Skip("needs MYCELIUM_TEST_PYTHON to name a Python with sentence-transformers")
	}
	eachModel(t, func(t *testing.T, known hub.Known, folder string) {
		texts := varied(200)
		compareOutputs(t, known, folder, texts,
			reference[[]byte](t, "outputs", known.Name+"@"+known.Revision, inputs(known, texts), 0))
	})
}

// inputs spells out what the model is given for the questions and the texts.
func inputs(known hub.Known, texts []string) (all [][]string) {
	for _, question := range questions {
		if !known.Reranker {
			all = append(all, []string{known.QueryPrefix + question})
			continue
		}
		for _, text := range texts {
			all = append(all, []string{question, text})
		}
	}
	for _, text := range texts {
		if !known.Reranker {
			all = append(all, []string{known.DocumentPrefix + text})
		}
	}
	return all
}

func compareOutputs(t *testing.T, known hub.Known, folder string, texts []string, rows [][]byte) {
	t.Helper()
	want := make([][]float32, len(rows))
	for i, row := range rows {
		want[i] = floats(t, row)
	}
	for _, c := range []struct {
		precision     encoder.Precision
		cosine, score float64
	}{{encoder.Float32, leastCosine, 0.001}, {encoder.Int8, leastCosine8, 0.6}} {
		if c.precision == encoder.Int8 && !known.Int8 {
			continue
		}
		m := must(encoder.Load(folder, encoder.Options{Precision: c.precision}))(t)
		t.Cleanup(func() { _ = m.Close() })
		if known.Reranker {
			compareScores(t, m, texts, slices.Concat(want...), c.score)
		} else {
			compareVectors(t, m, texts, want, c.cosine)
		}
	}
}

func compareVectors(t *testing.T, m *encoder.Model, texts []string, want [][]float32, least float64) {
	t.Helper()
	got := slices.Concat(must(m.Embed(t.Context(), questions, encoder.Query))(t),
		must(m.Embed(t.Context(), texts, encoder.Document))(t))
	worst, sum := 1.0, 0.0
	for i, vector := range got {
		cosine := cosine(vector, want[i])
		if worst, sum = min(worst, cosine), sum+cosine; !(cosine >= least) {
			t.Errorf("%s: cosine %.6f for %+.80q", m.Engine(), cosine, slices.Concat(questions, texts)[i])
		}
	}
	t.Logf("%s: cosine at least %.6f, mean %.6f, over %d texts", m.Engine(), worst, sum/float64(len(got)), len(got))
}

// compareScores allows two passages to change places only if the reference all but ties them.
func compareScores(t *testing.T, m *encoder.Model, texts []string, all []float32, tolerance float64) {
	t.Helper()
	worst, moved := 0.0, 0
	for q, question := range questions {
		got, want := must(m.Rerank(t.Context(), question, texts))(t), all[q*len(texts):][:len(texts)]
		ours, theirs := order(got), order(want)
		for i := range got {
			worst = max(worst, math.Abs(float64(got[i]-want[i])))
			if gap := math.Abs(float64(want[ours[i]] - want[theirs[i]])); gap > tolerance {
				t.Errorf("%s: %q ranks %.40q at %d, not %.40q", m.Engine(), question, texts[ours[i]], i,
					texts[theirs[i]])
			} else if gap > 0 {
				moved++
			}
		}
	}
	if t.Logf("%s: scores within %.6f, %d of %d out of place", m.Engine(), worst, moved,
		len(all)); !(worst <= tolerance) {
		t.Errorf("want scores within %g", tolerance)
	}
}

func order(scores []float32) []int {
	places := make([]int, len(scores))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return places
}
