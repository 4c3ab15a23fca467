package snapshot

import (
	"cmp"
	"slices"

	"undofs/fsops"
	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
)

// ReadSteps returns the steps around root that happened after the change afterID and up to throughID, in order.
func (r *Reader) ReadSteps(root string, afterID, throughID uint64) []*history.RecordedStep {
	steps := r.readRecordedSteps(root, afterID, throughID)
	steps = slices.DeleteFunc(steps, func(step *history.RecordedStep) bool { return cmp.Or(step.PrecedesID, step.Ref.ID) <= afterID })
	slices.SortFunc(steps, (*history.RecordedStep).Compare)
	return steps
}

// readRecordedSteps returns the steps around root of the changes after afterID and up to throughID, as they are recorded.
// Their entries have no Steps, so that the other steps of a large change do not stay in memory.
func (r *Reader) readRecordedSteps(root string, afterID, throughID uint64) (steps []*history.RecordedStep) {
	const entriesPerLock, minLargeEntrySteps, maxLargeEntries = 500, 100, 16
	for afterID < throughID && r.err == nil {
		afterID = query(r, func(tx *store.Tx) (lastReadID uint64, err error) {
			reader, count := history.NewReader(r.ctx, tx), 0
			for _, entry := range r.largeEntries {
				reader.CacheEntry(entry)
			}
			for entry := range reader.Forward(afterID, history.TermsAround(root)...) {
				if entry.ID > throughID {
					break
				}
				if len(entry.Steps) >= minLargeEntrySteps && len(r.largeEntries) < maxLargeEntries {
					r.largeEntries[entry.ID] = entry
				}
				header := *entry
				header.Steps = nil
				for index := range entry.Steps {
					if isAround(&entry.Steps[index], root) {
						step := reader.StepAt(entry, index)
						step.Entry = &header
						steps = append(steps, step)
					}
				}
				if count++; count == entriesPerLock {
					return entry.ID, reader.Err
				}
			}
			return throughID, reader.Err
		})
	}
	return steps
}

func isAround(step *store.Step, root string) bool {
	// A renamed project's snapshots do not include the earlier directory that had its name.
	isForeign := step.Superseded != "" && fsops.Within(root, step.Superseded)
	return !isForeign && (fsops.Overlap(step.Path, root) || step.IsMove() && fsops.Overlap(step.From, root))
}
