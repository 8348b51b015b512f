package vectors

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomUnit(random *rand.Rand, dim int) []float32 {
	v := make([]float32, dim)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	Normalise(v)
	return v
}

func tableOf(all [][]float32) (t Table) {
	for num, v := range all {
		if num%ChunkSize == 0 {
			t = append(t, nil)
		}
		t[len(t)-1] = t[len(t)-1].Append(Place{Num: uint32(num)}, v)
	}
	return t
}

func everything(uint32) bool { return true }

func TestPackingKeepsProducts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		a, b := randomUnit(random, 384), randomUnit(random, 384)
		if miss := math.Abs(float64(Pack(a).Dot(b) - Dot(a, b))); miss > 0.002 {
			t.Fatalf("off by %v", miss)
		}
	}
	if got := Pack([]float32{0, 0}).Dot([]float32{1, 1}); got != 0 {
		t.Errorf("a zero vector gives %v", got)
	}
	if Normalise([]float32{0}) || Normalise([]float32{float32(math.NaN())}) {
		t.Error("a vector with no direction was normalised")
	}
}

func TestCoarsePackingIsSmallAndUnbiased(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const rounds = 200
	for _, dim := range []int{383, 384} {
		var sum, squares float64
		for range rounds {
			a, b := randomUnit(random, dim), randomUnit(random, dim)
			for i, x := range a {
				b[i] += x
			}
			Normalise(b)
			p, unpacked := PackCoarse(a), make([]float32, dim)
			if p.AddTo(unpacked); len(p) != 100 || !p.Fits(dim) || math.Abs(float64(Dot(unpacked, b)-p.Dot(b))) > 1e-4 {
				t.Fatalf("%d bytes give the products %v and %v", len(p), Dot(unpacked, b), p.Dot(b))
			}
			miss := float64(p.Dot(b) - Dot(a, b))
			sum, squares = sum+miss, squares+miss*miss
		}
		if bias, spread := sum/rounds, math.Sqrt(squares/rounds); math.Abs(bias) > 0.004 || spread > 0.02 {
			t.Errorf("products are off by %v on average, with a spread of %v", bias, spread)
		}
	}
}

func TestShortlistHoldsTheNearestThatIsKept(t *testing.T) {
	for _, dim := range []int{100, 384, 1024} {
		random := rand.New(rand.NewPCG(2, 2))
		all := make([][]float32, 2000)
		for i := range all {
			all[i] = randomUnit(random, dim)
		}
		table := tableOf(all)
		for _, num := range []uint32{0, 255, 256, 1999} {
			query := randomUnit(random, dim)
			for i, x := range all[num] {
				query[i] += x
			}
			if got := table.Shortlist(query, 5, everything); len(got) != 5 || got[0].Num != num {
				t.Errorf("%d dimensions: wanted %d first, got %v", dim, num, got)
			}
			got := table.Shortlist(query, 5, func(n uint32) bool { return n == 77 })
			if !slices.Equal(got, []Place{{Num: 77}}) {
				t.Errorf("a narrow filter gave %v", got)
			}
			table[num/ChunkSize] = table[num/ChunkSize].Without(num)
			if got := table.Shortlist(query, 5, everything); got[0].Num == num {
				t.Errorf("%d was removed, yet found", num)
			}
		}
	}
}

func TestALargeTableIsScannedInParts(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	table := make(Table, 2*scanChunks+7)
	for chunk := range table {
		table[chunk] = Codes{}.Append(Place{Num: uint32(chunk * ChunkSize)}, randomUnit(random, 384))
	}
	query := signs(randomUnit(random, 384))
	keep := func(num uint32) bool { return num/ChunkSize%3 != 0 }
	got, want := table.closestSigns(query, 50, keep), table.scan(0, query, 50, keep)
	if len(got) < 50 || !slices.Equal(got, want) {
		t.Errorf("in parts: %v\nwhole: %v", got, want)
	}
}

func TestOneLongItemDoesNotFillTheShortlist(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	query := randomUnit(random, 64)
	codes := Codes{}.Append(Place{Num: 2}, randomUnit(random, 64))
	for passage := range uint16(50) {
		codes = codes.Append(Place{1, passage}, query)
	}
	if got := (Table{codes}).Shortlist(query, 10, everything); len(got) != perItem+1 || got[perItem].Num != 2 {
		t.Errorf("got %v", got)
	}
}

func TestMalformedCodesAreSkipped(t *testing.T) {
	query := []float32{1, -1}
	whole := Codes{}.Append(Place{Num: 1}, query)
	for size := range len(whole) {
		cut := slices.Clone(whole[:size])
		if len((Table{cut}).Shortlist(query, 1, everything)) > 0 || cut.Without(9).Len() > 0 {
			t.Errorf("%d bytes were read as a code", size)
		}
	}
}

func BenchmarkShortlistOfAMillion(b *testing.B) {
	random := rand.New(rand.NewPCG(4, 4))
	table := make(Table, 1_000_000/ChunkSize)
	for i := range table {
		table[i] = append(Codes{6, 0}, make([]byte, ChunkSize*(entryHeader+48))...)
		for at := codesHeader; at < len(table[i]); at++ {
			table[i][at] = byte(random.Uint32())
		}
	}
	for query := randomUnit(random, 384); b.Loop(); {
		table.Shortlist(query, 300, everything)
	}
}
