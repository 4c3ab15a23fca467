package message

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"undofs/fsops"
	"undofs/internal/secret"
	"undofs/journal"
	"undofs/journal/types"
)

// WithholdIgnored removes from diff the files that may hold secrets: those that git
// ignores, and untracked ones named like `.env`. It writes one line for each to w, and returns their number.
func WithholdIgnored(w io.Writer, diff *journal.Diff, style journal.PatchStyle) (count int) {
	var lines []string
	classifier := secret.NewClassifier(style.Dir)
	diff.Files = slices.DeleteFunc(slices.Clone(diff.Files), func(file *types.FileDiff) bool {
		isWithheld := file.Kind != fsops.Directory &&
			(file.Ignored || classifier.IsUntrackedCredential(file.Path) || classifier.IsUntrackedCredential(file.OldPath))
		if isWithheld {
			reason := map[bool]secret.Reason{true: secret.Ignored, false: secret.CredentialName}[file.Ignored]
			lines = append(lines, fmt.Sprintf("%s, so not shown: %s\n", reason, QuoteName(style.Name(file.Path))))
		}
		return isWithheld
	})
	slices.Sort(lines)
	fmt.Fprint(w, strings.Join(lines, ""))
	return len(lines)
}
