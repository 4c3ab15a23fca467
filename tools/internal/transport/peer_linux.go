package transport

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// findPeer looks up the other end of a local TCP connection in /proc.
func findPeer(conn net.Conn) peer {
	local, isTCP := conn.LocalAddr().(*net.TCPAddr)
	if !isTCP {
		return peer{isOtherUser: true}
	}
	remote := conn.RemoteAddr().(*net.TCPAddr)
	// An IPv6 socket that connects to an IPv4 address is listed in tcp6, with IPv4-mapped addresses.
	for path, convertIP := range map[string]func(net.IP) net.IP{"/proc/net/tcp": net.IP.To4, "/proc/net/tcp6": net.IP.To16} {
		table, _ := os.ReadFile(path) // an unreadable table has no match
		uid, inode, found := findSocket(string(table),
			formatAddress(convertIP(remote.IP), remote.Port), formatAddress(convertIP(local.IP), local.Port))
		if found && uid == strconv.Itoa(os.Geteuid()) {
			return peer{processID: findSocketProcess(inode)}
		}
	}
	return peer{isOtherUser: true}
}

// formatAddress formats an address as /proc/net/tcp does: 32-bit words in native byte order, and the port, in hexadecimal.
func formatAddress(ip net.IP, port int) string {
	var text strings.Builder
	for ; len(ip) > 0; ip = ip[4:] {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(ip))
	}
	return fmt.Sprintf("%s:%04X", &text, port)
}

// findSocket returns the owner and inode of the socket with the given addresses.
// It ignores a socket that has been closed, which has inode 0 and may be listed as root's.
func findSocket(table, local, remote string) (uid, inode string, found bool) {
	const localField, remoteField, uidField, inodeField = 1, 2, 7, 9
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) > inodeField && fields[localField] == local && fields[remoteField] == remote && fields[inodeField] != "0" {
			return fields[uidField], fields[inodeField], true
		}
	}
	return "", "", false
}

// findSocketProcess returns the ID of a process that has the socket open, or 0.
func findSocketProcess(inode string) int {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // fails only for an invalid pattern
	for _, path := range descriptors {
		if target, _ := os.Readlink(path); target == "socket:["+inode+"]" {
			processID, _ := strconv.Atoi(strings.Split(path, "/")[2])
			return processID
		}
	}
	return 0
}
