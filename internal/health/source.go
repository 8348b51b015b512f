package health

import (
	"cmp"
	"slices"
	"strings"
)

// SampleFormat names the format that all stored samples come in.
const SampleFormat = "health-auto-export"

// PlainName returns a source's name without the case, spaces and apostrophes that vary.
func PlainName(source string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(source), " ")), "’", "'")
}

// devicesOf returns the plain names of the devices and apps in a source.
func devicesOf(source string) (names []string) {
	for name := range strings.SplitSeq(source, "|") {
		name, _, _ = strings.Cut(PlainName(name), " model:")
		names = append(names, name)
	}
	return names
}

func shareAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// byTrust orders plain names: a watch, which is worn, then a phone, then apps, then no name.
func byTrust(a, b string) int {
	rank := func(source string) int {
		switch {
		case strings.Contains(source, "watch"):
			return 0
		case strings.Contains(source, "phone"):
			return 1
		case source != "":
			return 2
		}
		return 3
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
}
