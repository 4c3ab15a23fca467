// Package fairlock is an inter-process lock on one directory that starves no waiter.
//
// The kernel grants a released lock to whoever asks first, which is usually the process that released it.
// So the next waiter holds a second lock, the queue, which every process must acquire first.
//
// The holder updates the lock file's modification time as a heartbeat while it makes progress, and waiters time out
// only without one. After one waiter has timed out, the others fail almost at once until the holder resumes or exits.
package fairlock
