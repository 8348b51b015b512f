package space

import "math/rand/v2"

// Axes returns n orthonormal directions that approach the leading eigenvectors
// of a symmetric positive operator, by so many rounds of orthogonal iteration.
// apply adds the operator's image of in to out. Axes beyond its rank are zero.
func (m Machine) Axes(n, dim, rounds int, apply func(out, in Sum)) ([]Sum, error) {
	axes, random := NewSums(n, dim), rand.New(rand.NewPCG(uint64(n), uint64(dim)))
	for _, axis := range axes {
		for k := range axis {
			axis[k] = random.NormFloat64()
		}
	}
	for range rounds {
		images := NewSums(n, dim)
		if err := m.Each(n, func(i int, _ *Scratch) { apply(images[i], axes[i]) }); err != nil {
			return nil, err
		}
		for i, image := range images {
			image = image.Unit()
			for _, earlier := range axes[:i] {
				image.AddScaled(-image.Dot(earlier), earlier)
			}
			axes[i] = image.Unit()
		}
	}
	return axes, nil
}
