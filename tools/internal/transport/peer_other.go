//go:build !linux

package transport

import "net"

// findPeer returns the zero peer: only Linux is asked who owns a socket.
func findPeer(net.Conn) peer { return peer{} }
