package cluster

import (
	"math"
	"math/cmplx"
	"slices"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
)

// Disc is a territory's place in the unit square. Its area follows its size.
type Disc struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Radius float64 `json:"radius"`
}

const (
	axisRounds  = 100
	relaxRounds = 150
	partRounds  = 300
	// themeGap and realmGap are added to the distance wanted between
	// territories of different themes, and again of different realms.
	themeGap = 0.5
	realmGap = 1.0
	// inkShare is about how much of the map the discs cover.
	inkShare = 0.3
	// clearance is the least distance between centres, in sums of radii.
	clearance = 1.1
)

// Layout places the territories of h, given their [Totals], with similar ones
// close, realms together and no overlaps.
func Layout(m space.Machine, sums []space.Sum, sizes []int, h Hierarchy) ([]Disc, error) {
	centroids := make([]space.Sum, len(sums))
	for i, sum := range sums {
		centroids[i] = sum.Unit()
	}
	places, err := principalPlane(m, centroids)
	if err != nil {
		return nil, err
	}
	wanted := space.NewSums(len(sums), len(sums))
	for i, a := range centroids {
		for j, b := range centroids {
			wanted[i][j] = max(1-a.Dot(b), samePoint)
		}
	}
	spreadApart(wanted, h)
	relax(places, wanted)

	var extent float64 // a disc's mean squared radius is half its rim's
	centre := mean(places)
	for _, p := range places {
		extent += 2 * math.Pow(cmplx.Abs(p-centre), 2) / float64(len(places))
	}
	radii, total := make([]float64, len(sizes)), float64(stat.Sum(sizes))
	for i, size := range sizes {
		radii[i] = math.Sqrt(inkShare * max(extent, samePoint) * float64(size) / total)
	}
	part(places, radii)
	return frame(places, radii), nil
}

// principalPlane projects points on their first two principal components, each
// turned so that its largest loading is positive.
func principalPlane(m space.Machine, points []space.Sum) ([]complex128, error) {
	centred := space.NewSums(len(points), len(points[0]))
	middle := make(space.Sum, len(points[0]))
	for _, p := range points {
		middle.AddScaled(1/float64(len(points)), p)
	}
	for i, p := range points {
		copy(centred[i], p)
		centred[i].AddScaled(-1, middle)
	}
	axes, err := m.Axes(2, len(middle), axisRounds, func(out, in space.Sum) {
		for _, p := range centred {
			out.AddScaled(p.Dot(in), p)
		}
	})
	if err != nil {
		return nil, err
	}
	places := make([]complex128, len(points))
	for i, p := range centred {
		along := func(axis space.Sum) float64 {
			return p.Dot(axis) * math.Copysign(1, slices.Max(axis)+slices.Min(axis))
		}
		// The nudge gives points that coincide a direction to part in.
		places[i] = complex(along(axes[0]), along(axes[1])) + cmplx.Rect(samePoint, float64(i))
	}
	return places, nil
}

// spreadApart scales distances to at most 1, and adds the gaps between groups.
func spreadApart(distances []space.Sum, h Hierarchy) {
	var largest float64
	for _, row := range distances {
		largest = max(largest, slices.Max(row))
	}
	for i, a := range h.Theme {
		for j, b := range h.Theme {
			if distances[i][j] /= largest; a != b {
				distances[i][j] += themeGap
			}
			if h.Realm[a] != h.Realm[b] {
				distances[i][j] += realmGap
			}
		}
	}
}

// relax moves places towards their wanted distances, by stress majorisation.
func relax(places []complex128, wanted []space.Sum) {
	if len(places) < 2 {
		return
	}
	for range relaxRounds {
		for i := range places {
			var pull complex128
			var weights float64
			for j, other := range places {
				if j != i {
					weight := 1 / wanted[i][j]
					direction, _ := polar(places[i] - other)
					pull, weights = pull+scaled(other+scaled(direction, wanted[i][j]), weight), weights+weight
				}
			}
			places[i] = scaled(pull, 1/weights)
		}
	}
}

// part pushes overlapping discs apart, and then shrinks them all if some still touch.
func part(places []complex128, radii []float64) {
	for round := 0; round < partRounds && room(places, radii) < 1; round++ {
		for i := range places {
			for j := range i {
				direction, distance := polar(places[i] - places[j])
				if lack := clearance*(radii[i]+radii[j]) - distance; lack > 0 {
					places[i] += scaled(direction, lack/2)
					places[j] -= scaled(direction, lack/2)
				}
			}
		}
	}
	shrink := room(places, radii)
	for i := range radii {
		radii[i] *= shrink
	}
}

// room returns the factor, at most 1, by which radii must shrink for none to overlap.
func room(places []complex128, radii []float64) float64 {
	factor := 1.0
	for i := range places {
		for j := range i {
			_, distance := polar(places[i] - places[j])
			factor = min(factor, distance/(radii[i]+radii[j]))
		}
	}
	return factor
}

// frame centres the discs in the unit square.
func frame(places []complex128, radii []float64) []Disc {
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for i, p := range places {
		left, right = min(left, real(p)-radii[i]), max(right, real(p)+radii[i])
		top, bottom = min(top, imag(p)-radii[i]), max(bottom, imag(p)+radii[i])
	}
	side := max(right-left, bottom-top)
	discs := make([]Disc, len(places))
	for i, p := range places {
		discs[i] = Disc{0.5 + (real(p)-(left+right)/2)/side, 0.5 + (imag(p)-(top+bottom)/2)/side, radii[i] / side}
	}
	return discs
}

func polar(z complex128) (direction complex128, length float64) {
	if length = math.Sqrt(real(z)*real(z) + imag(z)*imag(z)); length == 0 {
		return 1, 0
	}
	return scaled(z, 1/length), length
}

func scaled(z complex128, factor float64) complex128 { return complex(real(z)*factor, imag(z)*factor) }

func mean(places []complex128) (sum complex128) {
	for _, p := range places {
		sum += p
	}
	return scaled(sum, 1/float64(len(places)))
}
