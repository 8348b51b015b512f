package app

import "mycelium/internal/toolset"

func (a *App) bridgeLink() toolset.Bridge { return toolset.Bridge{} }

// Bridge returns the muse bridge as a service.
func (a *App) Bridge() (Service, error) { return Service{}, errNotBuilt }
