//go:build unix

package main

import "syscall"

// The scripts compare modes, and git gives the files that it writes the default one.
func init() { syscall.Umask(0o022) }
