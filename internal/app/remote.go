package app

// Remote returns MCP over HTTP, with its authorization server, as a service.
func (a *App) Remote() (Service, error) { return Service{}, errNotBuilt }
