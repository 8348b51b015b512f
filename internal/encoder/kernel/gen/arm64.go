package main

// Register 31 is the machine's own scratch.
var neon = target{
	name: "NEON", arch: "arm64", width: 4, registers: 31, tiles: []int{6, 2, 1}, tiles8: []int{6, 1}, signedBytes: true,
	machine: func(w *writer) machine { return arm{w} },
}

const armScratch vreg = 31

// arm emits NEON, with the dot product extension for int8. Go's assembler
// lacks most vector arithmetic, so those instructions are encoded here.
type arm struct{ *writer }

func (m arm) arg(d gpr, ref string)        { m.emit("MOVD %s, R%d", ref, d) }
func (m arm) address(d gpr, symbol string) { m.emit("MOVD $%s, R%d", symbol, d) }
func (m arm) move(d, a gpr)                { m.emit("MOVD R%d, R%d", a, d) }
func (m arm) addReg(d, a gpr)              { m.emit("ADD R%d, R%d", a, d) }
func (m arm) addImm(d gpr, n int)          { m.emit("ADD $%d, R%d", n, d) }
func (m arm) times4(d gpr)                 { m.emit("LSL $2, R%d", d) }
func (m arm) jump(label string)            { m.emit("B %s", label) }
func (m arm) ret()                         { m.emit("RET") }

func (m arm) jumpIfLess(a gpr, n int, label string) { m.emit("CMP $%d, R%d\n\tBLT %s", n, a, label) }
func (m arm) countDown(d gpr, n int, label string)  { m.emit("SUBS $%d, R%d\n\tBGT %s", n, d, label) }

func (m arm) load(d vreg, p gpr, offset int)  { m.emit("FMOVQ %d(R%d), F%d", offset, p, d) }
func (m arm) store(p gpr, offset int, a vreg) { m.emit("FMOVQ F%d, %d(R%d)", a, offset, p) }
func (m arm) shiftLeft(d, a vreg, n int)      { m.emit("VSHL $%d, V%d.S4, V%d.S4", n, a, d) }
func (m arm) sqrt(d, a vreg)                  { m.word("FSQRT", 0x6ea1f800, d, a) }
func (m arm) toFloat(d, a vreg)               { m.word("SCVTF", 0x4e21d800, d, a) }

func (m arm) splat(d vreg, p gpr, offset int) {
	m.emit("FMOVS %d(R%d), F%d\n\tVDUP V%[3]d.S[0], V%[3]d.S4", offset, p, d)
}

func (m arm) splatArg(d vreg, ref string) {
	m.emit("FMOVS %s, F%d\n\tVDUP V%[2]d.S[0], V%[2]d.S4", ref, d)
}

// word emits an instruction whose registers are the destination, then sources.
func (m arm) word(name string, bits int, registers ...vreg) {
	for i, r := range registers {
		bits |= int(r) << []int{0, 5, 16}[i]
	}
	m.emit("WORD $0x%08x // %s %v", bits, name, registers)
}

func (m arm) op(o opcode, d, a, b vreg) {
	code := [...]struct {
		name string
		bits int
	}{
		add: {"FADD", 0x4e20d400}, sub: {"FSUB", 0x4ea0d400}, mul: {"FMUL", 0x6e20dc00}, div: {"FDIV", 0x6e20fc00},
		minimum: {"FMIN", 0x4ea0f400}, maximum: {"FMAX", 0x4e20f400},
		addInt: {"ADD", 0x4ea08400}, and: {"AND", 0x4e201c00}, xor: {"EOR", 0x6e201c00},
	}[o]
	m.word(code.name, code.bits, d, a, b)
}

func (m arm) fma(d, a, b, c vreg) {
	if d == c {
		m.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, d)
		return
	}
	m.emit("VMOV V%d.B16, V%d.B16", c, armScratch)
	m.fma(armScratch, a, b, armScratch)
	m.emit("VMOV V%d.B16, V%d.B16", armScratch, d)
}

// tile keeps a pointer to each row, which its load moves on.
func (m arm) tile(f *function, p product, acc []row) {
	pointers := make([]gpr, len(acc))
	for r := range pointers {
		if pointers[r] = f.gpr(); r == 0 {
			m.move(pointers[0], p.a)
		} else {
			m.emit("ADD R%d, R%d, R%d", p.rowStep, pointers[r-1], pointers[r])
		}
	}
	b, panel, weights, depth := f.arg("b_base"), f.row(), []row{f.uniform(), f.uniform()}, 1
	if p.int8 {
		depth = 4
	}
	f.loop("depth", depth, func() {
		m.emit("VLD1.P 64(R%d), [V%d.S4, V%d.S4, V%d.S4, V%d.S4]", b, panel[0], panel[1], panel[2], panel[3])
		for r, pointer := range pointers {
			weight := weights[r%2]
			if p.strided {
				m.emit("VLD1R.P (R%d)(R%d), [V%d.S4]", pointer, p.depthStep, weight[0])
			} else {
				m.emit("VLD1R.P 4(R%d), [V%d.S4]", pointer, weight[0])
			}
			if !p.int8 {
				f.fma(acc[r], panel, weight, acc[r])
				continue
			}
			for i, sum := range acc[r] {
				m.word("SDOT", 0x4e809400, sum, panel[i], weight[i])
			}
		}
	})
}
