package vault

// SetEntityDetails replaces an entity's summary and aliases. Unlike
// [Writer.ReviseEntity], it can take either away.
func (w *Writer) SetEntityDetails(h Handle, summary string, aliases []string) {
	e := w.Entity(h)
	w.exec("DELETE FROM entity_names WHERE entity = ? AND is_alias", h.Num)
	e.Aliases, e.Touched = nil, w.Now
	w.addAliases(h, &e, aliases)
	w.setSummary(h, &e, summary)
	w.update(h, entityColumns(&e))
}
