package message

import (
	"errors"
	"fmt"

	"undofs/fsops"
	"undofs/journal/types"
	"undofs/migrations"
)

// ruleFlags maps each boundary rule to the flag that controls it.
var ruleFlags = map[fsops.Rule]string{
	fsops.ReadOnlyRule:    "--read-only",
	fsops.ReadOnlyDirRule: "--read-only-dir",
	fsops.DenyRule:        "--deny",
	fsops.RepositoryRule:  "only --allow-repository-writes permits this",
}

// AddHint appends to a library error the flag that controls it, or the command that resolves it.
func AddHint(err error) error {
	if access, ok := errors.AsType[*fsops.AccessError](err); ok && access.Rule != 0 {
		return fmt.Errorf("%w (%s)", err, ruleFlags[access.Rule])
	}
	if notScanned, ok := errors.AsType[*types.NotScannedError](err); ok && !notScanned.FirstScan.IsZero() {
		return fmt.Errorf("%w; the first scan there was at %s", err, formatExactTime(notScanned.FirstScan))
	}
	switch {
	case errors.As(err, new(*fsops.WalkLimitError)):
		return fmt.Errorf("%w (--max-entries)", err)
	case errors.As(err, new(*types.SaveLimitError)):
		return fmt.Errorf("%w (--max-saved)", err)
	case errors.As(err, new(*types.BusyError)):
		return fmt.Errorf("%w (--lock-timeout); if that process is suspended, resume or end it", err)
	case errors.As(err, new(*types.CorruptionError)):
		return fmt.Errorf("%w. `undofs verify` lists the corruption. To continue with a new journal and keep this one, rename that directory", err)
	case errors.As(err, new(*migrations.NewerError)):
		return fmt.Errorf("%w; upgrade undofs, or give it another --state-dir", err)
	}
	return err
}

// FormatScanFailure returns the warning that the history may be incomplete, because the scan for open calls failed with err.
func FormatScanFailure(err error) string {
	return "what a call that is still open has changed may be missing: " + AddHint(err).Error()
}
