package trialenv

import (
	"strings"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/rllib"
)

// Trial and Ray go once prepare.go has moved to Attempt.
type Trial struct {
	ID, Attempt        int
	Seed               int64
	Dir                string
	Reserved           resources.Size
	Threads            int
	GPUs               []resources.Share
	SiteAssignsDevices bool
	Port               int
	Ray                Ray
}

// Ray goes with Trial.
type Ray struct {
	Confined bool
	Version  rllib.Version
}

// Changes is that of Attempt.
func (t Trial) Changes() []string {
	a := Attempt{Trial: t.ID, Number: t.Attempt, Seed: t.Seed, Dir: t.Dir, Reserved: t.Reserved, Threads: t.Threads, Port: t.Port, OwnRay: t.Ray.Confined, RayVersion: t.Ray.Version}
	if t.Ray.Confined {
		a.RayShare = &t.Reserved
	}
	var ids []string
	for _, share := range t.GPUs {
		ids = append(ids, strings.TrimSpace(share.Device))
	}
	if !t.SiteAssignsDevices || t.Reserved.GPU == 0 {
		a.Devices = host.Host{}.Show(ids)
	}
	return a.Changes()
}
