package kernel

import "math"

// portable is the fallback, and the oracle that the other sets are tested against.
var portable = Set{
	Name: "portable", dense: denseGo, dense8: dense8Go, strided: stridedGo,
	gelu: geluGo, softmax: softmaxGo, addNorm: addNormGo, quantize: quantizeGo,
}

func denseGo(c, a, b, bias []float32, rows, depth, stride int) {
	for r := range rows {
		rowProduct(c[r*stride:], a[r*depth:], b, depth, 1, bias[r])
	}
}

func stridedGo(c, a, b []float32, rows, depth, rowStep, depthStep int) {
	for r := range rows {
		rowProduct(c[r*Lanes:], a[r*rowStep:], b, depth, depthStep, 0)
	}
}

// rowProduct takes four lanes at a time, so that the sums stay in registers.
func rowProduct(c, a, b []float32, depth, step int, bias float32) {
	for lane := 0; lane < Lanes; lane += 4 {
		s0, s1, s2, s3 := bias, bias, bias, bias
		for k := range depth {
			w, x := a[k*step], (*[4]float32)(b[k*Lanes+lane:])
			s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
		}
		*(*[4]float32)(c[lane:]) = [4]float32{s0, s1, s2, s3}
	}
}

func dense8Go(c []float32, a []int8, b []uint8, terms, steps []float32, rows, depth, stride int) {
	for r := range rows {
		var sums [Lanes]int32
		for k := 0; k < depth; k += 4 {
			w, x := (*[4]int8)(a[r*depth+k:]), (*[4 * Lanes]uint8)(b[k*Lanes:])
			w0, w1, w2, w3 := int32(w[0]), int32(w[1]), int32(w[2]), int32(w[3])
			for i := range Lanes {
				sums[i] += w0*int32(x[4*i]) + w1*int32(x[4*i+1]) + w2*int32(x[4*i+2]) + w3*int32(x[4*i+3])
			}
		}
		row := terms[rowTerms*r:][:rowTerms]
		step, total, bias := row[0], row[1], row[2]
		for i, sum := range sums {
			x := (float32(sum)*steps[i]+total*steps[Lanes+i])*step + bias
			for j, weight := range row[3:] {
				x += weight * steps[(2+j)*Lanes+i]
			}
			c[r*stride+i] = x
		}
	}
}

// quantizeGo spreads each lane's range over 254 steps, which leaves room to
// shift it so that zero is exact.
func quantizeGo(q []uint8, steps, x []float32) {
	for lane := range Lanes {
		low, high := float32(0), float32(1e-20)
		for i := lane; i < len(x); i += Lanes {
			low, high = min(low, x[i]), max(high, x[i])
		}
		step := (high - low) / 254
		inverse := 1 / step
		zero := nearest(0.5 - float32(low*inverse))
		steps[lane], steps[Lanes+lane] = step, -float32(zero)*step
		for r := range len(x) / Lanes {
			q[(r&^3)*Lanes+4*lane+r&3] = uint8(nearest(x[r*Lanes+lane]*inverse) + zero)
		}
	}
}

func geluGo(x []float32) {
	for i, v := range x {
		x[i] = v * float32(1+math.Erf(float64(v)/math.Sqrt2)) / 2
	}
}

func softmaxGo(x []float32, scale float32) {
	for lane := range Lanes {
		top, sum := x[lane], float32(0)
		for i := lane; i < len(x); i += Lanes {
			top = max(top, x[i])
		}
		for i := lane; i < len(x); i += Lanes {
			x[i] = float32(math.Exp(float64((x[i] - top) * scale)))
			sum += x[i]
		}
		for i := lane; i < len(x); i += Lanes {
			x[i] /= sum
		}
	}
}

func addNormGo(x, y, gain, bias []float32, share, epsilon float32) {
	for lane := range Lanes {
		var mean, spread float32
		for i := lane; i < len(x); i += Lanes {
			x[i] += y[i]
			mean += x[i]
		}
		mean *= share
		for i := lane; i < len(x); i += Lanes {
			spread += (x[i] - mean) * (x[i] - mean)
		}
		inverse := float32(1 / math.Sqrt(float64(spread*share+epsilon)))
		for i := lane; i < len(x); i += Lanes {
			x[i] = (x[i]-mean)*inverse*gain[i/Lanes] + bias[i/Lanes]
		}
	}
}
