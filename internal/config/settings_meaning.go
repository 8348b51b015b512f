package config

// Meaning holds the settings of search by meaning.
type Meaning struct{}

var meaningSettings = []Setting{}
