// Package roots determines a server's boundary from its command line and the
// client's Roots, and parses the file URIs that clients send.
//
// A call never runs under Roots that the client has reported as changed.
// No part of a URI is dropped, since a shorter path is a different directory.
package roots
