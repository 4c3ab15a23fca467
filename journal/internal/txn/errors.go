package txn

import (
	"path/filepath"
	"strings"

	"undofs/journal/internal/txn/plan"
)

// rewordedError is an error whose text has been changed.
type rewordedError struct {
	text  string
	cause error
}

func (e *rewordedError) Error() string { return e.text }

func (e *rewordedError) Unwrap() error { return e.cause }

// replaceTempNames replaces each temporary name in the text of err with the name of its target.
func (t *transaction) replaceTempNames(err error) error {
	if err == nil {
		return nil
	}
	var pairs []string
	for number, step := range t.getStepsByNumber() {
		name := filepath.Base(step.Path)
		if strings.HasPrefix(name, plan.CaseRenamePrefix) {
			pairs = append(pairs, name, filepath.Base(step.From))
			continue
		}
		tempName := t.workspace.TempNames.Name(number)
		pairs = append(pairs, "."+tempName, name, tempName, name)
	}
	return &rewordedError{text: strings.NewReplacer(pairs...).Replace(err.Error()), cause: err}
}
