package cli

// suspendBetweenWrites does nothing, since a Windows terminal cannot suspend a process.
func suspendBetweenWrites() {}
