package main

import "fmt"

var (
	avx2 = target{
		name: "AVX2", arch: "amd64", width: 8, registers: 16, tiles: []int{6, 2, 1}, tiles8: []int{3, 1},
		shortSums: true,
		machine:   func(w *writer) machine { return x86{w, false} },
	}
	avx512 = target{
		name: "AVX512", arch: "amd64", width: 16, registers: 32, tiles: []int{12, 8, 4, 1}, tiles8: []int{12, 1},
		machine: func(w *writer) machine { return x86{w, true} },
	}
)

// x86 emits AVX2 with FMA or, if wide, AVX-512F with VNNI.
type x86 struct {
	*writer
	wide bool
}

func (x86) g(r gpr) string {
	return []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}[r]
}

func (x x86) v(r vreg) string {
	if x.wide {
		return fmt.Sprintf("Z%d", r)
	}
	return fmt.Sprintf("Y%d", r)
}

func (x x86) arg(d gpr, ref string)        { x.emit("MOVQ %s, %s", ref, x.g(d)) }
func (x x86) address(d gpr, symbol string) { x.emit("LEAQ %s, %s", symbol, x.g(d)) }
func (x x86) move(d, a gpr)                { x.emit("MOVQ %s, %s", x.g(a), x.g(d)) }
func (x x86) addReg(d, a gpr)              { x.emit("ADDQ %s, %s", x.g(a), x.g(d)) }
func (x x86) addImm(d gpr, n int)          { x.emit("ADDQ $%d, %s", n, x.g(d)) }
func (x x86) times4(d gpr)                 { x.emit("SHLQ $2, %s", x.g(d)) }
func (x x86) jump(label string)            { x.emit("JMP %s", label) }
func (x x86) ret()                         { x.emit("VZEROUPPER\n\tRET") }

func (x x86) jumpIfLess(a gpr, n int, label string) {
	x.emit("CMPQ %s, $%d\n\tJLT %s", x.g(a), n, label)
}
func (x x86) countDown(d gpr, n int, label string) {
	x.emit("SUBQ $%d, %s\n\tJGT %s", n, x.g(d), label)
}

func (x x86) load(d vreg, p gpr, offset int)  { x.emit("VMOVUPS %d(%s), %s", offset, x.g(p), x.v(d)) }
func (x x86) store(p gpr, offset int, a vreg) { x.emit("VMOVUPS %s, %d(%s)", x.v(a), offset, x.g(p)) }
func (x x86) splat(d vreg, p gpr, offset int) { x.splatArg(d, fmt.Sprintf("%d(%s)", offset, x.g(p))) }
func (x x86) splatArg(d vreg, ref string)     { x.emit("VBROADCASTSS %s, %s", ref, x.v(d)) }
func (x x86) sqrt(d, a vreg)                  { x.emit("VSQRTPS %s, %s", x.v(a), x.v(d)) }
func (x x86) toFloat(d, a vreg)               { x.emit("VCVTDQ2PS %s, %s", x.v(a), x.v(d)) }
func (x x86) shiftLeft(d, a vreg, n int)      { x.emit("VPSLLD $%d, %s, %s", n, x.v(a), x.v(d)) }

func (x x86) three(name string, d, a, b vreg) { x.emit("%s %s, %s, %s", name, x.v(b), x.v(a), x.v(d)) }

func (x x86) op(o opcode, d, a, b vreg) {
	name := [...]string{
		add: "VADDPS", sub: "VSUBPS", mul: "VMULPS", div: "VDIVPS", minimum: "VMINPS", maximum: "VMAXPS",
		addInt: "VPADDD", and: "VPAND", xor: "VPXOR",
	}[o]
	if x.wide && (o == and || o == xor) {
		name += "D"
	}
	x.three(name, d, a, b)
}

func (x x86) fma(d, a, b, c vreg) {
	switch d {
	case c:
		x.three("VFMADD231PS", d, a, b)
	case a:
		x.three("VFMADD213PS", d, b, c)
	default:
		panic("fma must overwrite an operand")
	}
}

// tile reaches three rows from each pointer. Dense rows are taken four steps
// at a time, while the tile that follows them in memory is prefetched.
func (x x86) tile(f *function, p product, acc []row) {
	pointers := make([]gpr, (len(acc)+2)/3)
	skip := func(d, from gpr) {
		x.emit("LEAQ (%s)(%s*2), %s", x.g(from), x.g(p.rowStep), x.g(d))
		x.addReg(d, p.rowStep)
	}
	for i := range pointers {
		if pointers[i] = f.gpr(); i == 0 {
			x.move(pointers[0], p.a)
		} else {
			skip(pointers[i], pointers[i-1])
		}
	}
	element := func(r, step int) string {
		index := []string{"", "(" + x.g(p.rowStep) + "*1)", "(" + x.g(p.rowStep) + "*2)"}[r%3]
		return fmt.Sprintf("%d(%s)%s", 4*step, x.g(pointers[r/3]), index)
	}
	b := f.arg("b_base")
	if p.strided {
		f.loop("depth", 1, func() {
			x.steps(f, 1, false, acc, b, element)
			for _, g := range pointers {
				x.addReg(g, p.depthStep)
			}
		})
		return
	}
	ahead, depth := f.gpr(), 4
	skip(ahead, pointers[len(pointers)-1])
	if p.int8 {
		depth = 16
	}
	if p.int8 && f.shortSums {
		f.useConstants()
	}
	f.loop("depth", depth, func() {
		for offset := 0; offset < 16*len(acc); offset += 64 {
			x.emit("PREFETCHT0 %d(%s)", offset, x.g(ahead))
		}
		x.addImm(ahead, 16*len(acc))
		if p.int8 && f.shortSums {
			x.shortSteps(f, acc, b, element)
		} else {
			x.steps(f, 4, p.int8, acc, b, element)
		}
		for _, g := range pointers {
			x.addImm(g, 16)
		}
	})
}

// steps multiplies n rows of the panel b by the matching elements of the tile.
func (x x86) steps(f *function, n int, bytes bool, acc []row, b gpr, element func(r, step int) string) {
	panel, weight := f.row(), f.uniform()
	for step := range n {
		f.load(panel, b, step*rowBytes)
		for r := range acc {
			switch {
			case bytes:
				x.emit("VPDPBUSD.BCST %s, %s, %s", element(r, step), x.v(panel[0]), x.v(acc[r][0]))
			case x.wide:
				x.emit("VFMADD231PS.BCST %s, %s, %s", element(r, step), x.v(panel[0]), x.v(acc[r][0]))
			default:
				x.splatArg(weight[0], element(r, step))
				f.fma(acc[r], panel, weight, acc[r])
			}
		}
	}
	x.addImm(b, n*rowBytes)
}

// shortSteps is four int8 steps without VNNI. It sums them in 16 bits and
// widens once, which takes five multiplies where widening each takes eight.
// kernel.shortStep scales the weights so that these sums cannot overflow.
func (x x86) shortSteps(f *function, acc []row, b gpr, element func(r, step int) string) {
	panel, weight, t := f.row(), f.uniform(), f.vreg()
	short := make([]row, len(acc))
	for step := range 4 {
		f.load(panel, b, step*rowBytes)
		for r := range acc {
			if step == 0 {
				short[r] = f.row()
			}
			x.splatArg(weight[0], element(r, step))
			for i, sum := range short[r] {
				if step == 0 {
					x.three("VPMADDUBSW", sum, panel[i], weight[0])
				} else {
					x.three("VPMADDUBSW", t, panel[i], weight[0])
					x.three("VPADDW", sum, sum, t)
				}
			}
		}
	}
	ones := f.bits(weight, 0x00010001)
	for r := range acc {
		for _, sum := range short[r] {
			x.three("VPMADDWD", sum, sum, ones[0])
		}
		f.op(addInt, acc[r], acc[r], short[r])
	}
	x.addImm(b, 4*rowBytes)
}
