package space

import (
	"math"
	"slices"

	"mycelium/internal/encoder/kernel"
)

const (
	lanes = kernel.Lanes
	// rowBlock is how many rows stay in the processor's cache while the columns pass.
	rowBlock = 192
)

var kernels = kernel.Available()[0]

// Rows is unit vectors laid out as the rows of a [Table]. The zero value is
// empty, and each Set method reuses its memory.
type Rows struct {
	dim  int
	data []float32
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.data) / r.dim }

// SetVectors makes the rows equal to at least one vector.
func (r *Rows) SetVectors(vectors []Vector) {
	r.dim = vectors[0].Dim()
	r.data = resize(r.data, len(vectors)*r.dim)
	for i, v := range vectors {
		row, scale := r.data[i*r.dim:][:len(v.code)], float32(v.scale)
		for k, c := range v.code {
			row[k] = float32(c) * scale
		}
	}
}

// SetDirections makes the rows the directions of at least one sum.
func (r *Rows) SetDirections(sums []Sum) {
	r.dim = len(sums[0])
	r.data = resize(r.data, len(sums)*r.dim)
	for i, s := range sums {
		row, scale := r.data[i*r.dim:][:len(s)], 1/max(math.Sqrt(s.Dot(s)), math.SmallestNonzeroFloat32)
		for k, x := range s {
			row[k] = float32(x * scale)
		}
	}
}

func resize(data []float32, n int) []float32 { return slices.Grow(data[:0], n)[:n] }

// Table holds the cosine of each of some rows with each of some columns. An
// entry does not depend on what else is in the table, so work can be split in
// any way. The zero value is empty, and [Table.Fill] reuses its memory.
type Table struct {
	rows, columns int
	panels        []float32 // the columns, as the kernels take them
	data          []float32 // for each panel, for each row, its lanes
}

// Fill computes the table of rows against columns.
func (t *Table) Fill(rows, columns *Rows) {
	t.rows, t.columns = rows.Len(), columns.Len()
	dim, panels := rows.dim, (t.columns+lanes-1)/lanes
	t.panels, t.data = resize(t.panels, panels*lanes*dim), resize(t.data, panels*lanes*t.rows)
	for c := range t.columns {
		panel := t.panels[c/lanes*lanes*dim+c%lanes:]
		for k, x := range columns.data[c*dim:][:dim] {
			panel[k*lanes] = x
		}
	}
	for first := 0; first < t.rows; first += rowBlock {
		height := min(rowBlock, t.rows-first)
		for p := range panels {
			kernels.Strided(t.data[(p*t.rows+first)*lanes:][:height*lanes], rows.data[first*dim:], dim, 1,
				t.panels[p*lanes*dim:][:lanes*dim])
		}
	}
}

// Row copies one row's cosines into out, which must have room for every column.
func (t *Table) Row(row int, out []float32) []float32 {
	out = out[:t.columns]
	for c := 0; c < t.columns; c += lanes {
		copy(out[c:], t.data[c*t.rows+row*lanes:][:lanes])
	}
	return out
}

// Best writes the first row that is most like each column, and its cosine.
func (t *Table) Best(rows []int, cosines []float32) {
	for c := 0; c < t.columns; c += lanes {
		panel := t.data[c*t.rows:][:t.rows*lanes]
		top, where := [lanes]float32(panel), [lanes]int{}
		for row := 1; row < t.rows; row++ {
			for lane, x := range (*[lanes]float32)(panel[row*lanes:]) {
				if x > top[lane] {
					top[lane], where[lane] = x, row
				}
			}
		}
		copy(rows[c:t.columns], where[:])
		copy(cosines[c:t.columns], top[:])
	}
}
