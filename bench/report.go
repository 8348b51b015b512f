package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// report gathers figures by what they measure. The first of each is the one that
// the others are divided by.
type report struct {
	measures []string
	figures  map[string][]figure
}

type figure struct {
	contender string
	value     float64
}

func (r *report) add(measure, contender string, value float64) {
	if r.figures == nil {
		r.figures = map[string][]figure{}
	}
	if r.figures[measure] == nil {
		r.measures = append(r.measures, measure)
	}
	r.figures[measure] = append(r.figures[measure], figure{contender, value})
}

func (r *report) print() {
	for _, measure := range r.measures {
		figures := r.figures[measure]
		for i, f := range figures {
			if i == 0 {
				fmt.Printf("%-34s %-36s %10.2f\n", measure, f.contender, f.value)
			} else {
				fmt.Printf("%-34s %-36s %10.2f  ×%.3g\n", "", f.contender, f.value, f.value/figures[0].value)
			}
		}
	}
}

// percentile returns one of a set of seconds, in milliseconds.
func percentile(seconds []float64, p int) float64 {
	return 1000 * slices.Sorted(slices.Values(seconds))[len(seconds)*p/100]
}

// diskMegabytes sums the files at or under path, but for caches and logs.
func diskMegabytes(path string) (total float64) {
	// What cannot be read is not counted.
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.Name() == ".cache" {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !strings.Contains(entry.Name(), ".log") {
			total += float64(info.Size()) / 1e6
		}
		return nil
	})
	return total
}
