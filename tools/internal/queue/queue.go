package queue

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"undofs/journal"
)

// A Ticket is a call's position in the order of arrival.
type Ticket struct {
	IsWrite bool // the call may change files

	size          int
	sequence      uint64
	previousWrite chan struct{}   // the cleared channel of the last write before it, if any
	earlierReads  []chan struct{} // for a write: the cleared channels of the reads running since then
	// cleared is closed when the call is done and, for a write, all writes before it too.
	cleared chan struct{}
	done    bool

	job       *journal.Job  // set while it waits to be committed
	committed chan struct{} // set once it is in a group; closed when the group is committed
}

// A Queue holds the unfinished calls. Its zero value is empty.
type Queue struct {
	mu           sync.Mutex
	lastSequence uint64
	writes       []*Ticket
	reads        map[*Ticket]bool // those that arrived after the last write
}

// Join appends a call whose request has size bytes. The caller must pass the ticket to [Queue.Leave].
func (q *Queue) Join(isWrite bool, size int) *Ticket {
	t := &Ticket{IsWrite: isWrite, size: size, cleared: make(chan struct{})}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lastSequence++
	t.sequence = q.lastSequence
	if len(q.writes) > 0 {
		t.previousWrite = q.writes[len(q.writes)-1].cleared
	}
	if !isWrite {
		if q.reads == nil {
			q.reads = map[*Ticket]bool{}
		}
		q.reads[t] = true
		return t
	}
	for read := range q.reads {
		t.earlierReads = append(t.earlierReads, read.cleared)
	}
	clear(q.reads)
	q.writes = append(q.writes, t)
	return t
}

// Leave unblocks the calls that follow tickets. It is idempotent.
func (q *Queue) Leave(tickets ...*Ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range tickets {
		if !t.done && !t.IsWrite {
			delete(q.reads, t)
			close(t.cleared)
		}
		t.done = true
	}
	for len(q.writes) > 0 && q.writes[0].done {
		close(q.writes[0].cleared)
		q.writes[0] = nil
		q.writes = q.writes[1:]
	}
}

// Await returns once the calls that t must follow are done.
func (q *Queue) Await(ctx context.Context, t *Ticket) error {
	if t.previousWrite != nil {
		select {
		case <-t.previousWrite:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if len(t.earlierReads) == 0 {
		return nil
	}
	// A read should not see a write sent after it, but a slow read must not block writes for long.
	timeout := time.After(time.Second)
	for _, read := range t.earlierReads {
		select {
		case <-read:
		case <-timeout:
			return nil
		}
	}
	return nil
}

// Commit runs job in t's position, in one group with the jobs that wait directly behind it.
func (q *Queue) Commit(t *Ticket, job *journal.Job, j *journal.Journal) error {
	q.mu.Lock()
	t.job = job
	q.mu.Unlock()
	err := q.Await(job.Context, t)
	group, isFollower := q.formGroup(t, err == nil)
	if isFollower {
		<-t.committed
		return nil
	}
	if group == nil {
		return cmp.Or(err, context.Cause(job.Context))
	}
	defer close(t.committed)
	defer q.Leave(group...)
	jobs := make([]*journal.Job, len(group))
	for i, member := range group {
		jobs[i] = member.job
		jobs[i].Err = errors.New("an internal error interrupted this change; the history shows whether it happened")
	}
	j.CommitAll(jobs)
	return nil
}

// formGroup returns t and the tickets that can share its commit. It returns
// none if t is already in an earlier call's group, or is not ready.
func (q *Queue) formGroup(t *Ticket, isReady bool) (group []*Ticket, isFollower bool) {
	const maxGroup, maxBytes = 256, 8 << 20
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.committed != nil {
		return nil, true
	}
	if !isReady || t.done {
		t.job = nil
		return nil, false
	}
	t.committed = make(chan struct{})
	group = []*Ticket{t}
	size := 0
	for _, next := range q.writes[1:] {
		size += next.size
		if next.job == nil || next.done || len(next.earlierReads) > 0 || len(group) == maxGroup || size > maxBytes {
			break
		}
		next.committed = t.committed
		group = append(group, next)
	}
	return group, false
}

// Drain waits up to timeout for the writes that have arrived.
func (q *Queue) Drain(timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	_ = q.Await(ctx, q.Join(false, 0))
}

// IsBlocked reports whether a write before t is unfinished.
func (q *Queue) IsBlocked(t *Ticket) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.writes) > 0 && q.writes[0].sequence < t.sequence
}
