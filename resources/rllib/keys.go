// Package rllib works out the bundles that RLlib's default_resource_request
// would reserve for one trial, from the algorithm, the Ray version and RLlib's
// own configuration keys. The differences between versions are in tables.go.
package rllib

import (
	"fmt"
	"slices"
	"strings"
)

// Version is a Ray release, as major*1000 + minor.
type Version int

// The releases that the tables were written from.
const (
	Oldest Version = 1_002
	Newest Version = 2_054
)

// ParseVersion reads "2.9" or "2.9.3".
func ParseVersion(s string) (Version, error) {
	var major, minor uint8
	if _, err := fmt.Sscanf(strings.TrimPrefix(strings.TrimSpace(s), "v"), "%d.%d", &major, &minor); err != nil {
		return 0, fmt.Errorf("%q is not a Ray version; write one such as \"%v\"", s, Newest)
	}
	return Version(major)*1000 + Version(minor), nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v/1000, v%1000) }

// span is the releases from one to another, both included. Zero is open.
type span struct{ from, to Version }

func (s span) has(v Version) bool { return v >= s.from && (s.to == 0 || v <= s.to) }

// Setting is one thing that decides the bundles, under whichever name.
type Setting int

const (
	workers Setting = iota
	workerCPUs
	workerGPUs
	driverCPUs
	driverGPUs
	fakeGPUs
	shards
	aggregators
	evalWorkers
	evalInterval
	evalCPUs
	evalGPUs
	policies
	learnersOn
	learners
	learnerCPUs
	learnerGPUs
	learnerAggregators
)

// Lookup returns the setting behind one of RLlib's keys, old or new.
func Lookup(key string) (Setting, bool) {
	for setting, spellings := range names {
		if slices.ContainsFunc(spellings, func(n name) bool { return n.key == key }) {
			return Setting(setting), true
		}
	}
	return 0, false
}

// Keys returns every key that Lookup knows.
func Keys() []string {
	var keys []string
	for _, spellings := range names {
		for _, n := range spellings {
			keys = append(keys, n.key)
		}
	}
	return keys
}

// Key returns what the given release calls the setting.
func (s Setting) Key(v Version) string {
	key := names[s][0].key
	for _, n := range names[s] {
		if v >= n.since {
			key = n.key
		}
	}
	return key
}

// IsGPUs reports whether the setting is an amount of GPU.
func (s Setting) IsGPUs() bool {
	return s == workerGPUs || s == driverGPUs || s == evalGPUs || s == learnerGPUs
}

// IsCPUs reports whether the setting is an amount of CPU.
func (s Setting) IsCPUs() bool {
	return s == workerCPUs || s == driverCPUs || s == evalCPUs || s == learnerCPUs
}

// IsSwitch reports whether only the setting's being non-zero matters.
func (s Setting) IsSwitch() bool { return s == fakeGPUs || s == learnersOn || s == evalInterval }

// Major returns the number before the first dot.
func (v Version) Major() int { return int(v) / 1000 }
