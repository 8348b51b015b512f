package vault

// dropFromMap removes a message, which is about to be destroyed, from the mindscape.
func (w *Writer) dropFromMap(Handle) {}

// hideFromMap removes the words of a message just marked sensitive from the mindscape.
func (w *Writer) hideFromMap(Handle) {}
