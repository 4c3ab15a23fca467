// Package chunk splits a content into chunks, and lists them by number.
//
// Chunking is content-defined, so an edit changes only the chunks around it. They average 8 KiB.
// The cut points are not part of the journal's format, but the encoding of a manifest is.
package chunk
