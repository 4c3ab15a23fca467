// Package transport connects the SDK to clients over stdio and Streamable HTTP.
//
// The SDK runs each request on its own goroutine, which loses the order of arrival. So both transports
// report each tool call and resource read to an [Admit] function, in order, before the SDK receives it.
//
// A message means to this package what it means to a gateway in front of it:
// keys are case-sensitive, and a message with a duplicate key is refused.
package transport
