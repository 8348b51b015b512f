package tool

// Relayed declares a tool that another server runs. It lists that server's schema, and run gets the arguments
// unchecked.
func Relayed(spec Spec, schema map[string]any, run Run) *Tool {
	return &Tool{Spec: spec, schema: schema, run: run}
}
