// Package wal is a write-ahead log of checksummed frames in one recycled file. Its space is
// preallocated with zeros, so that syncing a frame changes no metadata and costs one disk write.
//
// A frame is valid only if it has the log's generation and continues the running checksum of all
// earlier frames. So data from an earlier generation or an interrupted write is never read as a frame.
//
// Each header records how much of the file was durable when it was written.
// That distinguishes a torn tail, which was never acknowledged, from corruption.
//
// The caller must exclude other processes from [Log.Open] to [Log.Close].
package wal
