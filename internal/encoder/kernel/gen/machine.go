package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	lanes    = 16        // kernel.Lanes
	rowBytes = 4 * lanes // one row of a panel
	exact    = 2         // kernel.Exact
)

type (
	gpr    int    // a general register, numbered in order of allocation
	vreg   int    // a vector register
	row    []vreg // the registers that hold one row of a panel
	opcode int
)

// The lanewise operations of two operands: on floats, then on 32-bit integers.
const (
	add opcode = iota
	sub
	mul
	div
	minimum
	maximum
	addInt
	and
	xor
)

// A machine emits one instruction set. Destinations come first.
type machine interface {
	arg(d gpr, ref string)
	address(d gpr, symbol string)
	move(d, a gpr)
	addReg(d, a gpr)
	addImm(d gpr, n int)
	times4(d gpr)
	jump(label string)
	jumpIfLess(a gpr, n int, label string)
	countDown(d gpr, n int, label string) // d -= n, and jump while d > 0
	ret()

	load(d vreg, p gpr, offset int)
	store(p gpr, offset int, a vreg)
	splat(d vreg, p gpr, offset int)
	splatArg(d vreg, ref string)
	op(o opcode, d, a, b vreg)
	fma(d, a, b, c vreg) // d = a*b + c
	sqrt(d, a vreg)
	toFloat(d, a vreg)
	shiftLeft(d, a vreg, n int)

	// tile adds to acc the product of len(acc) rows of a matrix with a panel.
	tile(f *function, p product, acc []row)
}

// A target is an instruction set and the shape of the code that suits it.
type target struct {
	name, arch  string
	width       int   // floats in a register
	registers   int   // vector registers free for kernels
	tiles       []int // rows of a float product computed at once, tallest first
	tiles8      []int // the same for int8
	signedBytes bool  // the int8 product wants signed activations
	shortSums   bool  // the int8 product sums in 16 bits
	machine     func(*writer) machine
}

type writer struct{ *bytes.Buffer }

func (w *writer) emit(format string, args ...any) { fmt.Fprintf(w.Buffer, "\t"+format+"\n", args...) }

// A function is one kernel being written. Its methods work on whole rows.
type function struct {
	target
	out       *writer
	m         machine
	name      string
	offsets   map[string]int
	gprs      gpr
	vregs     vreg
	labels    int
	table     gpr // points to constants, once there are any
	constants []uint32
}

func newFunction(t target, out *bytes.Buffer, name, params string) *function {
	f := &function{target: t, out: &writer{out}, name: name, offsets: map[string]int{}}
	f.m = t.machine(f.out)
	size := 0
	for param := range strings.SplitSeq(params, ", ") {
		name, kind, _ := strings.Cut(param, " ")
		switch kind {
		case "int":
			f.offsets[name], size = size, size+8
		case "float32":
			f.offsets[name], size = size, size+4
		default:
			f.offsets[name+"_base"], f.offsets[name+"_len"], size = size, size+8, size+24
		}
	}
	fmt.Fprintf(out, "\n// func %s(%s)\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, params, size)
	return f
}

func (f *function) finish() {
	f.m.ret()
	for i, bits := range f.constants {
		fmt.Fprintf(f.out.Buffer, "DATA %sTable<>+%d(SB)/4, $0x%08x\n", f.name, 4*i, bits)
	}
	if len(f.constants) > 0 {
		fmt.Fprintf(f.out.Buffer, "GLOBL %sTable<>(SB), RODATA|NOPTR, $%d\n", f.name, 4*len(f.constants))
	}
}

func (f *function) ref(name string) string {
	offset, ok := f.offsets[name]
	if !ok {
		panic(f.name + " has no parameter " + name)
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

func (f *function) gpr() gpr { f.gprs++; return f.gprs - 1 }

// arg loads a parameter into a new general register.
func (f *function) arg(name string) gpr {
	g := f.gpr()
	f.m.arg(g, f.ref(name))
	return g
}

func (f *function) vreg() vreg {
	if f.vregs++; int(f.vregs) > f.registers {
		panic(f.name + " is out of registers")
	}
	return f.vregs - 1
}

// row allocates registers for 16 separate values.
func (f *function) row() row {
	r := make(row, lanes/f.width)
	for i := range r {
		r[i] = f.vreg()
	}
	return r
}

// uniform allocates one register to stand for a row of equal values.
func (f *function) uniform() row { return slices.Repeat(row{f.vreg()}, lanes/f.width) }

// scope frees the registers that body allocates.
func (f *function) scope(body func()) {
	gprs, vregs := f.gprs, f.vregs
	body()
	f.gprs, f.vregs = gprs, vregs
}

func (f *function) newLabel() string  { f.labels++; return fmt.Sprintf("l%d", f.labels) }
func (f *function) mark(label string) { fmt.Fprintf(f.out.Buffer, "%s:\n", label) }

// loop runs body, at least once, for every step units of the parameter count.
func (f *function) loop(count string, step int, body func()) {
	f.scope(func() {
		n, top := f.arg(count), f.newLabel()
		f.mark(top)
		body()
		f.m.countDown(n, step, top)
	})
}

// sweep runs body with a pointer to each group of rows in the panel x.
func (f *function) sweep(rows int, body func(p gpr)) {
	f.scope(func() {
		p := f.arg("x_base")
		f.loop("x_len", rows*lanes, func() {
			body(p)
			f.m.addImm(p, rows*rowBytes)
		})
	})
}

// useConstants must come before any loop that calls constant or bits.
func (f *function) useConstants() {
	f.table = f.gpr()
	f.m.address(f.table, f.name+"Table<>(SB)")
}

func (f *function) constant(d row, v float64) row { return f.bits(d, math.Float32bits(float32(v))) }

func (f *function) bits(d row, v uint32) row {
	if !slices.Contains(f.constants, v) {
		f.constants = append(f.constants, v)
	}
	return f.splat(d, f.table, 4*slices.Index(f.constants, v))
}

func (f *function) splat(d row, p gpr, offset int) row {
	for _, r := range slices.Compact(slices.Clone(d)) {
		f.m.splat(r, p, offset)
	}
	return d
}

// scalar loads a float parameter into a new uniform row.
func (f *function) scalar(name string) row {
	d := f.uniform()
	f.m.splatArg(d[0], f.ref(name))
	return d
}

func (f *function) load(d row, p gpr, offset int) row {
	for i, r := range d {
		f.m.load(r, p, offset+4*f.width*i)
	}
	return d
}

func (f *function) store(p gpr, offset int, a row) {
	for i, r := range a {
		f.m.store(p, offset+4*f.width*i, r)
	}
}

func (f *function) op(o opcode, d, a, b row) {
	for i := range d {
		f.m.op(o, d[i], a[i], b[i])
	}
}

func (f *function) zero(d row) row { f.op(xor, d, d, d); return d }

func (f *function) fma(d, a, b, c row) {
	for i := range d {
		f.m.fma(d[i], a[i], b[i], c[i])
	}
}

func (f *function) shiftLeft(d row, n int) {
	for _, r := range d {
		f.m.shiftLeft(r, r, n)
	}
}
