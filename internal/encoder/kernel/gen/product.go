package main

// A product describes the operands of a matrix product to machine.tile. The
// panel is the parameter b, and the parameter depth is the length of a row.
type product struct {
	a         gpr  // the tile's first row
	rowStep   gpr  // bytes from one row to the next
	depthStep gpr  // bytes from one element to the next, if strided
	strided   bool // otherwise the rows lie end to end, and depth is a multiple of 16
	int8      bool
}

// tiled covers the parameter rows with tiles of the given heights. It calls
// start on each row's accumulators before the product, and end after it.
func tiled(f *function, p product, heights []int, start func(acc row, r int), end func(acc row)) {
	rows := f.arg("rows")
	for _, height := range heights {
		top, next := f.newLabel(), f.newLabel()
		f.mark(top)
		f.m.jumpIfLess(rows, height, next)
		f.scope(func() {
			acc := make([]row, height)
			for r := range acc {
				acc[r] = f.row()
				start(acc[r], r)
			}
			f.scope(func() { f.m.tile(f, p, acc) })
			for _, r := range acc {
				f.scope(func() { end(r) })
				f.m.addReg(p.a, p.rowStep)
			}
		})
		f.m.addImm(rows, -height)
		f.m.jump(top)
		f.mark(next)
	}
}

// floats loads a parameter that counts floats, as a count of bytes.
func floats(f *function, name string) gpr {
	g := f.arg(name)
	f.m.times4(g)
	return g
}

func dense(f *function) {
	c, stride, bias := f.arg("c_base"), floats(f, "stride"), f.arg("bias_base")
	p := product{a: f.arg("a_base"), rowStep: floats(f, "depth")}
	tiled(f, p, f.tiles, func(acc row, r int) { f.splat(acc, bias, 4*r) }, func(acc row) {
		f.store(c, 0, acc)
		f.m.addReg(c, stride)
		f.m.addImm(bias, 4)
	})
}

func strided(f *function) {
	c := f.arg("c_base")
	p := product{a: f.arg("a_base"), rowStep: floats(f, "rowStep"), depthStep: floats(f, "depthStep"), strided: true}
	tiled(f, p, f.tiles, func(acc row, _ int) { f.zero(acc) }, func(acc row) {
		f.store(c, 0, acc)
		f.m.addImm(c, rowBytes)
	})
}

// dense8 turns each integer sum back into a float as dense8Go does.
func dense8(f *function) {
	c, stride, terms := f.arg("c_base"), floats(f, "stride"), f.arg("terms_base")
	p := product{a: f.arg("a_base"), rowStep: f.arg("depth"), int8: true}
	tiled(f, p, f.tiles8, func(acc row, _ int) { f.zero(acc) }, func(acc row) {
		steps, t, k, bias := f.arg("steps_base"), f.row(), f.uniform(), f.uniform()
		for _, r := range acc {
			f.m.toFloat(r, r)
		}
		f.op(mul, acc, acc, f.load(t, steps, 0))
		f.fma(acc, f.load(t, steps, rowBytes), f.splat(k, terms, 4), acc)
		f.fma(acc, acc, f.splat(k, terms, 0), f.splat(bias, terms, 8))
		for i := range exact {
			f.fma(acc, f.load(t, steps, (2+i)*rowBytes), f.splat(k, terms, 4*(3+i)), acc)
		}
		f.store(c, 0, acc)
		f.m.addReg(c, stride)
		f.m.addImm(terms, 4*(3+exact))
	})
}
