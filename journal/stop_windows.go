package journal

// DeferStopSignal does nothing on Windows, which has no SIGTSTP.
func DeferStopSignal() {}
