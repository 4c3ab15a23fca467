package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/dustin/go-humanize"

	"undofs/fsops"
	"undofs/internal/message"
)

// reportsMissingParent reports whether the reference server's error for t names a missing parent directory.
func (t *tool) reportsMissingParent() bool {
	return strings.HasPrefix(t.name, "read_") || t.name == "get_file_info" || t.name == "edit_file"
}

// addHint adds to err what the model should try next.
func (c *call) addHint(err error) error {
	err = message.AddHint(err)
	if system, ok := errors.AsType[*fsops.Error](err); ok && errors.Is(err, fs.ErrNotExist) && c.tool.reportsMissingParent() {
		if _, _, parentErr := c.stat(fsops.Parent(system.Path)); errors.Is(parentErr, fs.ErrNotExist) {
			return fmt.Errorf("Parent directory does not exist: %s (%w)", fsops.Parent(system.Path), err)
		}
	}
	if access, ok := errors.AsType[*fsops.AccessError](err); ok && c.roots.IsInUnusedRoot(access.Outside) {
		return fmt.Errorf("%w. It is in one of the client's Roots, which replace the command line's directories only with --follow-roots", err)
	}
	if _, ok := errors.AsType[*fsops.WalkLimitError](err); ok && c.tool.readOnly {
		return fmt.Errorf("%s %w. Narrow the path, or add excludePatterns for large directories", c.tool.name, err)
	}
	if tooLarge, ok := errors.AsType[*tooLargeError](err); ok {
		return fmt.Errorf("%s would make a reply over the limit of %s (--max-reply). %s",
			tooLarge.subject, humanize.IBytes(uint64(c.MaxReply)), c.tool.narrowHint)
	}
	return err
}
