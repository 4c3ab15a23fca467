// Package interop holds tests against programs that others wrote: the reference
// server, whose responses undofs must match, and the official TypeScript clients.
//
// They run with UNDOFS_INTEROP=1, and need Linux with util-linux, Node, and `npm ci` in this directory.
package interop
