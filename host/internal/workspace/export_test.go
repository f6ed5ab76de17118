package workspace

// Env gives what was read from .env.
func (w *Workspace) Env() map[string]string { return w.env }
