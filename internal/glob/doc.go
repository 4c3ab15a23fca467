// Package glob matches slash-separated relative paths as the reference server's patterns do.
// A pattern that is not a valid glob is compared as plain text.
package glob
