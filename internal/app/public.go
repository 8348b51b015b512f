package app

import "mycelium/internal/toolset"

func (a *App) publishing() toolset.Publishing {
	return toolset.Publishing{PublicURL: a.Config.PublicURL}
}

func (a *App) research() toolset.Research { return toolset.Research{} }

// Public returns the server of published documents as a service.
func (a *App) Public() (Service, error) { return Service{}, errNotBuilt }
