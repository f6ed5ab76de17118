// Package filesuite has only tests: the FileStorageAgent's conformance suite, on every back end. It
// is here, and not beside the agent, so that it connects by URL with the command's own settings.
package filesuite
