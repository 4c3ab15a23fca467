package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"undofs/internal/config"
	"undofs/journal/types"
)

// whenForms lists the forms of a WHEN for help texts.
const whenForms = "an age (2h), a date, a time (10:00), a change's id, turn:N or a checkpoint"

// resolveRevision returns the revision that a WHEN argument names.
func (e *env) resolveRevision(ctx context.Context, scope types.Scope, when string) (types.Revision, error) {
	named, at, err := e.parseWhen(ctx, scope, when)
	if err != nil || at.IsZero() {
		return named, err
	}
	// Otherwise "23:00", given just after midnight, would silently mean now.
	if time.Until(at) > time.Minute {
		return named, fmt.Errorf("%s is still to come; for an earlier day, write \"yesterday 17:00\" or a date",
			at.Local().Format(time.DateTime))
	}
	return e.journal.FindRevisionAt(ctx, at)
}

// parseWhen parses a WHEN argument. It returns either a named revision or a time.
func (e *env) parseWhen(ctx context.Context, scope types.Scope, when string) (named types.Revision, at time.Time, err error) {
	// A checkpoint takes precedence, since its name may also parse as a time.
	named, err = e.journal.FindRevision(ctx, scope, when)
	if !errors.Is(err, types.ErrNoCheckpoint) {
		return named, at, err
	}
	at, isTime := parseTime(when, time.Now())
	if !isTime {
		return named, at, fmt.Errorf("%w. Give %s", err, whenForms)
	}
	return named, at, nil
}

// parseTime parses an age, a date, a time of day, or a date with a time.
func parseTime(text string, now time.Time) (time.Time, bool) {
	if text == "now" {
		return now, true
	}
	if duration, err := config.ParseAge(text); err == nil {
		return now.Add(-duration), true
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, true
	}
	today := now.Format(time.DateOnly)
	text = strings.NewReplacer("today", today, "yesterday", now.AddDate(0, 0, -1).Format(time.DateOnly), "T", " ").Replace(text)
	for _, dated := range []string{text, today + " " + text} {
		for _, layout := range []string{time.DateTime, "2006-01-02 15:04", "2006-01-02 3:04pm", "2006-01-02 3pm", time.DateOnly} {
			if at, err := time.ParseInLocation(layout, dated, now.Location()); err == nil {
				return at, true
			}
		}
	}
	return time.Time{}, false
}
