// Package progress lets a long operation report progress through its context, for stall detection.
package progress

import (
	"context"
	"io"
	"sync/atomic"
)

// Meter counts steps of work. Its total is unknown.
type Meter struct{ steps, waits atomic.Int64 }

// Steps returns the step count, including the steps of other operations that this one waited for.
func (m *Meter) Steps() int64 { return m.steps.Load() + m.waits.Load() }

type meterKey struct{}

// WithMeter returns a context whose work is counted by m.
func WithMeter(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// defaultMeter counts the work of every context that has no meter of its own.
var defaultMeter Meter

func meterOf(ctx context.Context) *Meter {
	if m, ok := ctx.Value(meterKey{}).(*Meter); ok {
		return m
	}
	return &defaultMeter
}

// StepCount returns a number that rises with each [Step] of the context's work.
func StepCount(ctx context.Context) int64 { return meterOf(ctx).steps.Load() }

// CountWait counts one step of another operation that the context's operation is waiting for.
func CountWait(ctx context.Context) { meterOf(ctx).waits.Add(1) }

// Step counts one step, and returns the cause if the work should stop.
func Step(ctx context.Context) error {
	meterOf(ctx).steps.Add(1)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Reader counts each read of r as a step.
func Reader(ctx context.Context, r io.Reader) io.Reader { return reader{ctx, r} }

type reader struct {
	ctx    context.Context
	source io.Reader
}

func (r reader) Read(p []byte) (int, error) {
	if err := Step(r.ctx); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
