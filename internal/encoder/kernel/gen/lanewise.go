package main

import "math"

// rounder, added to a small float, leaves the nearest integer in the low bits.
const rounder = 3 << 22

// polynomial sets d to the sum of terms[i]·x^i, using k for the constants.
func polynomial(f *function, d, x, k row, terms []float64) {
	f.constant(d, terms[len(terms)-1])
	for i := len(terms) - 2; i >= 0; i-- {
		f.fma(d, d, x, f.constant(k, terms[i]))
	}
}

// gelu computes max(x, 0) - |x|·erfc(|x|/√2)/2, with erfc(z) ≈ p(z)^-16 from
// Abramowitz and Stegun 7.1.28, which is within 3e-7.
func gelu(f *function) {
	terms := []float64{1, 0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638}
	for i := range terms {
		terms[i] *= math.Pow(2, 1.0/16-float64(i)/2)
	}
	f.useConstants()
	x, size, d, k, zero := f.row(), f.row(), f.row(), f.uniform(), f.zero(f.uniform())
	f.sweep(1, func(p gpr) {
		f.op(and, size, f.load(x, p, 0), f.bits(k, math.MaxInt32))
		f.op(minimum, size, size, f.constant(k, 7)) // keeps clear of slow subnormals
		polynomial(f, d, size, k, terms)
		for range 4 {
			f.op(mul, d, d, d)
		}
		f.op(div, d, size, d)
		f.op(maximum, x, zero, x)
		f.op(sub, x, x, d)
		f.store(p, 0, x)
	})
}

// softmax takes exponentials in base 2: the whole part of the power goes into
// the exponent's bits, and a Taylor series covers the rest to within 3e-6.
func softmax(f *function) {
	terms := []float64{1}
	for i := 1.0; i <= 5; i++ {
		terms = append(terms, terms[len(terms)-1]*math.Ln2/i)
	}
	f.useConstants()
	x, whole, d, top, sum, k := f.row(), f.row(), f.row(), f.row(), f.row(), f.uniform()
	scale, round := f.scalar("scale"), f.constant(f.uniform(), rounder)
	f.m.op(mul, scale[0], scale[0], f.constant(k, math.Log2E)[0])
	f.constant(top, -math.MaxFloat32)
	f.sweep(1, func(p gpr) { f.op(maximum, top, top, f.load(x, p, 0)) })
	f.zero(sum)
	f.sweep(1, func(p gpr) {
		f.op(sub, x, f.load(x, p, 0), top)
		f.op(mul, x, x, scale)
		f.op(maximum, x, f.constant(k, -60), x) // keeps clear of slow subnormals
		f.op(add, whole, x, round)
		f.op(sub, d, whole, round)
		f.op(sub, x, x, d)
		polynomial(f, d, x, k, terms)
		f.shiftLeft(whole, 23)
		f.op(addInt, d, d, whole)
		f.op(add, sum, sum, d)
		f.store(p, 0, d)
	})
	f.op(div, sum, f.constant(k, 1), sum)
	f.sweep(1, func(p gpr) {
		f.op(mul, x, f.load(x, p, 0), sum)
		f.store(p, 0, x)
	})
}

func addNorm(f *function) {
	f.useConstants()
	x, t, mean, spread := f.row(), f.row(), f.zero(f.row()), f.zero(f.row())
	share, g, b := f.scalar("share"), f.uniform(), f.uniform()
	y, gain, bias := f.arg("y_base"), f.arg("gain_base"), f.arg("bias_base")
	f.sweep(1, func(p gpr) {
		f.op(add, x, f.load(x, p, 0), f.load(t, y, 0))
		f.op(add, mean, mean, x)
		f.store(p, 0, x)
		f.m.addImm(y, rowBytes)
	})
	f.op(mul, mean, mean, share)
	f.sweep(1, func(p gpr) {
		f.op(sub, x, f.load(x, p, 0), mean)
		f.fma(spread, x, x, spread)
	})
	f.fma(spread, spread, share, f.scalar("epsilon"))
	for _, r := range spread {
		f.m.sqrt(r, r)
	}
	f.op(div, spread, f.constant(g, 1), spread)
	f.sweep(1, func(p gpr) {
		f.op(sub, x, f.load(x, p, 0), mean)
		f.op(mul, x, x, spread)
		f.fma(x, x, f.splat(g, gain, 0), f.splat(b, bias, 0))
		f.store(p, 0, x)
		f.m.addImm(gain, 4)
		f.m.addImm(bias, 4)
	})
}

// quantize follows quantizeGo. Four rows become one row of four-byte groups.
func quantize(f *function) {
	f.useConstants()
	x, word, low, high, k := f.row(), f.row(), f.zero(f.row()), f.row(), f.uniform()
	f.constant(high, 1e-20)
	f.sweep(1, func(p gpr) {
		f.op(minimum, low, low, f.load(x, p, 0))
		f.op(maximum, high, high, x)
	})
	step, inverse, zero := word, high, low
	f.op(sub, step, high, low)
	f.op(div, step, step, f.constant(k, 254))
	f.op(div, inverse, f.constant(k, 1), step)
	f.op(mul, low, low, inverse)
	f.op(sub, zero, f.constant(k, 0.5), low)
	f.op(add, zero, zero, f.constant(k, rounder))

	// The lane's offset is the value that a stored byte of 0 stands for.
	origin := float64(rounder)
	if f.signedBytes {
		origin += 128
	}
	f.op(sub, x, f.constant(k, origin), zero)
	f.op(mul, x, x, step)
	steps, q := f.arg("steps_base"), f.arg("q_base")
	f.store(steps, 0, step)
	f.store(steps, rowBytes, x)

	// Each word starts at minus what the rounder's own bits will add to it.
	bits := math.Float32bits(rounder)
	f.sweep(4, func(p gpr) {
		f.bits(word, -(bits + bits<<8))
		for i := range 4 {
			f.fma(x, f.load(x, p, i*rowBytes), inverse, zero)
			if i > 0 {
				f.shiftLeft(x, 8*i)
			}
			f.op(addInt, word, word, x)
		}
		if f.signedBytes {
			f.op(xor, word, word, f.bits(k, 0x80808080))
		}
		f.store(q, 0, word)
		f.m.addImm(q, rowBytes)
	})
}
