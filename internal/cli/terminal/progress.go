package terminal

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"undofs/internal/progress"
)

// StartProgress shows the step count of ctx and the elapsed time on a terminal, from 500 ms on and until the next output.
func (c *Console) StartProgress(ctx context.Context) {
	const clearLine = "\r\x1b[K"
	c.StopProgress()
	if !c.Err.Interactive {
		return
	}
	stop, startTime := make(chan struct{}), time.Now()
	c.StopProgress = sync.OnceFunc(func() {
		stop <- struct{}{}
		<-stop // closed once the line is cleared
	})
	go func() {
		defer close(stop)
		for delay, erase := 500*time.Millisecond, ""; ; delay, erase = 100*time.Millisecond, clearLine {
			select {
			case <-stop:
				fmt.Fprint(os.Stderr, erase)
				return
			case <-time.After(delay):
				elapsed := time.Since(startTime).Truncate(time.Second)
				fmt.Fprintf(os.Stderr, "%sWorking: %s steps, %s", clearLine, humanize.Comma(progress.StepCount(ctx)), elapsed)
			}
		}
	}()
}
