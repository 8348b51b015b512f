package config

import (
	"errors"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
)

func setZone(c *Config, in input) error {
	zone, err := time.LoadLocation(in.text)
	if err != nil {
		return errors.New("use an IANA zone name, such as Europe/Lisbon or UTC")
	}
	if zone != time.Local { // "Local" leaves the default, which has a better name
		c.Zone = zone
	}
	return nil
}

// systemZone returns the system's zone, under its IANA name when the TZ
// variable or the target of the localtime link gives one. Otherwise, as on
// Windows, it returns [time.Local], which keeps the same time.
func systemZone(tz, localtime string) *time.Location {
	name := strings.TrimPrefix(tz, ":")
	if name == "" {
		name = localtime
	}
	if strings.HasPrefix(name, "/") {
		if !strings.Contains(name, "/zoneinfo/") {
			name, _ = os.Readlink(name)
		}
		_, name, _ = strings.Cut(name, "/zoneinfo/")
	}
	if zone, err := time.LoadLocation(strings.TrimPrefix(name, "posix/")); name != "" && err == nil {
		return zone
	}
	return time.Local
}
