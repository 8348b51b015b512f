package bert

import "math"

// partRows is the height of a matrix's share in one task. Every kernel's tile divides it.
const partRows = 48

// layer applies l to the batch. With firsts, only the first token of each
// sequence is wanted afterwards, which saves five sixths of the work.
func (p *pass) layer(l *layer, firsts bool) {
	remember := func(i int, rows span) {
		at := rows.start*p.stride + i*lanes
		p.multiply(p.keys[at:], p.stride, l.key, rows, &p.panels[i].state)
		p.multiply(p.values[at:], p.stride, l.value, rows, &p.panels[i].state)
	}
	ask := func(i int, rows span) {
		p.multiply(p.panels[i].spare[rows.start*lanes:], lanes, l.query, rows, &p.panels[i].state)
	}
	if firsts {
		p.eachRows(p.Hidden, remember, nil)
		p.keepFirsts(l.query)
		p.eachRows(p.Hidden, ask, nil)
	} else {
		p.eachRows(p.Hidden, func(i int, rows span) { remember(i, rows); ask(i, rows) }, nil)
	}
	p.each(p.Heads, p.attend, func(at *panel) { p.round(&at.mixed, l.mix) })
	p.eachRows(p.Hidden, func(i int, rows span) {
		p.multiply(p.panels[i].spare[rows.start*lanes:], lanes, l.mix, rows, &p.panels[i].mixed)
	}, func(at *panel) { p.addNorm(at, l.mixNorm) })
	p.eachRows(p.Inner, func(i int, rows span) {
		out := p.panels[i].inner.floats[rows.start*lanes : rows.end*lanes]
		p.multiply(out, lanes, l.up, rows, &p.panels[i].state)
		p.kernels.GELU(out)
	}, func(at *panel) { p.round(&at.inner, l.down) })
	p.eachRows(p.Hidden, func(i int, rows span) {
		p.multiply(p.panels[i].spare[rows.start*lanes:], lanes, l.down, rows, &p.panels[i].inner)
	}, func(at *panel) { p.addNorm(at, l.downNorm) })
}

// each runs every part of the work on every live panel. Whoever ends a panel's
// last part calls finish, if there is one.
func (p *pass) each(parts int, work func(member, panel, part int), finish func(*panel)) {
	for _, at := range p.panels[:p.live] {
		at.pending.Store(int64(parts))
	}
	p.team.run(p.live*parts, func(member, task int) {
		work(member, task/parts, task%parts)
		if at := p.panels[task/parts]; at.pending.Add(-1) == 0 && finish != nil {
			finish(at)
		}
	})
}

// eachRows divides the rows of a result only as finely as keeps the team busy.
func (p *pass) eachRows(rows int, work func(panel int, rows span), finish func(*panel)) {
	parts := 1
	if p.team.size > 1 {
		parts = ceil(4*p.team.size, p.live)
	}
	height := ceil(ceil(rows, parts), partRows) * partRows
	p.each(ceil(rows, height), func(_, panel, part int) {
		work(panel, span{part * height, min(rows, (part+1)*height)})
	}, finish)
}

func (p *pass) multiply(out []float32, stride int, m *linear, rows span, in *activation) {
	if p.sampled > 0 && rows.start == 0 {
		m.exact = largest(in.floats, p.sampled)
	}
	if m.bytes != nil {
		p.kernels.Dense8(out, stride, m.bytes, rows.start, rows.end, &in.bytes)
	} else {
		p.kernels.Dense(out, stride, m.floats[rows.start*len(in.floats)/lanes:], m.bias[rows.start:rows.end], in.floats)
	}
}

// round readies a for reader, and for any other matrix with the same input.
func (p *pass) round(a *activation, reader *linear) {
	if reader != nil && reader.bytes != nil {
		p.kernels.Quantize(&a.bytes, a.floats, reader.bytes)
	}
}

func (p *pass) addNorm(at *panel, n norm) {
	p.kernels.AddNorm(at.state.floats, at.spare, n.gain, n.bias, p.Epsilon)
	p.round(&at.state, n.reader)
}

// attend runs one head for a panel. Each sequence with tokens there takes all
// the lanes through its own keys and values, and keeps the lanes that are its own.
func (p *pass) attend(member, panel, head int) {
	size := p.Hidden / p.Heads
	queries, mixed := p.panels[panel].spare[head*size*lanes:][:size*lanes],
		p.panels[panel].mixed.floats[head*size*lanes:][:size*lanes]
	for i, s := range p.queries {
		from, to := s.start-panel*lanes, min(s.end-panel*lanes, lanes)
		if from >= lanes || to <= 0 {
			continue
		}
		first := head*size*p.stride + p.tokens[i].start
		own, weights := p.scratch[member][:size*lanes],
			p.scratch[member][size*lanes:][:(p.tokens[i].end-p.tokens[i].start)*lanes]
		p.kernels.Strided(weights, p.keys[first:], 1, p.stride, queries)
		p.kernels.Softmax(weights, float32(1/math.Sqrt(float64(size))))
		if from <= 0 { // later sequences will overwrite their lanes
			p.kernels.Strided(mixed, p.values[first:], p.stride, 1, weights)
			continue
		}
		p.kernels.Strided(own, p.values[first:], p.stride, 1, weights)
		for row := 0; row < len(own); row += lanes {
			copy(mixed[row+from:row+to], own[row+from:])
		}
	}
}
