package config

// Bridge holds the settings of the muse bridge.
type Bridge struct{}

var bridgeSettings = []Setting{}
