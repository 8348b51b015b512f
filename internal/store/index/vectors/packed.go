package vectors

import (
	"encoding/binary"
	"math"
)

// Packed is a quantised vector: a float32 scale, then its dimensions. In the fine
// form each is an int8. In the coarse form each is two bits, the lowest first, that
// choose among coarseLevels. Only its length tells which form it has.
type Packed []byte

const scaleSize = 4

// These levels, parted at 0 and at coarseBound standard deviations, lose the least of a normal distribution.
var coarseLevels = [4]float32{0.4528, 1.5104, -0.4528, -1.5104}

const coarseBound = 0.9816

func coarseSize(dim int) int { return scaleSize + (dim+3)/4 }

// Pack quantises v finely.
func Pack(v []float32) Packed {
	var peak float32
	for _, x := range v {
		peak = max(peak, x, -x)
	}
	scale := max(peak/math.MaxInt8, math.SmallestNonzeroFloat32)
	p := binary.LittleEndian.AppendUint32(make([]byte, 0, scaleSize+len(v)), math.Float32bits(scale))
	for _, x := range v {
		p = append(p, byte(int8(math.Round(float64(x/scale)))))
	}
	return p
}

// PackCoarse takes a quarter of the room of [Pack]. At 384 dimensions, a cosine is then off by about 0.02.
func PackCoarse(v []float32) Packed {
	squares := Dot(v, v)
	if len(v) < 2 || squares == 0 {
		return Pack(v)
	}
	bound := coarseBound * float32(math.Sqrt(float64(squares)/float64(len(v))))
	p := make(Packed, coarseSize(len(v)))
	var along float32
	for i, x := range v {
		var level byte
		if max(x, -x) > bound {
			level = 1
		}
		if x < 0 {
			level += 2
		}
		p[scaleSize+i/4] |= level << (i % 4 * 2)
		along += x * coarseLevels[level]
	}
	// With this scale, products are neither too great nor too small on average.
	binary.LittleEndian.PutUint32(p, math.Float32bits(squares/along))
	return p
}

// Fits reports whether p is a vector of so many dimensions.
func (p Packed) Fits(dim int) bool { return p.fine(dim) || len(p) == coarseSize(dim) }

func (p Packed) fine(dim int) bool { return len(p) == scaleSize+dim }

func (p Packed) scale() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(p)) }

func (p Packed) coarseAt(i uint) float32 { return coarseLevels[p[scaleSize+i/4]>>(i%4*2)&3] }

// AddTo adds the vector to sum, whose length it must fit.
func (p Packed) AddTo(sum []float32) {
	scale := p.scale()
	if p.fine(len(sum)) {
		for i, b := range p[scaleSize:] {
			sum[i] += scale * float32(int8(b))
		}
		return
	}
	for i := range sum {
		sum[i] += scale * p.coarseAt(uint(i))
	}
}

// Dot returns the vector's inner product with v, whose length it must fit.
func (p Packed) Dot(v []float32) (sum float32) {
	if p.fine(len(v)) {
		for i, b := range p[scaleSize:] {
			sum += v[i] * float32(int8(b))
		}
	} else {
		for i, x := range v {
			sum += x * p.coarseAt(uint(i))
		}
	}
	return sum * p.scale()
}
