package store

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"undofs/fsops"
)

// Term is a key of the index of entries. Terms are stored as short hashes, so a search can return false positives.
type Term string

// Any finds every entry.
const Any Term = ""

// Under finds the entries that touch path or anything below it.
func Under(path string) Term { return Term("u" + path) }

// InSession finds a session's entries.
func InSession(id string) Term { return Term("s" + id) }

// InTurn finds a turn's entries.
func InTurn(id uint64) Term { return Term("t" + NumberKey(id)) }

// MovedOrDeleted finds the entries that delete exactly path, or move something from or to it.
func MovedOrDeleted(path string) Term { return Term("r" + path) }

// InProject finds the entries whose [Entry.Project] is exactly dir. [Under] finds them too.
func InProject(dir string) Term { return Term("p" + dir) }

// unreadableTerm finds the entries that were corrupt before they were indexed. Such an entry must not
// block all changes, but it could match any term. So every search returns it, and reading it then fails.
const unreadableTerm Term = "?"

// keyPrefix returns the start of the term's keys in the index, each of which ends with an entry's ID.
func (t Term) keyPrefix() []byte {
	hash := sha256.Sum256([]byte(t))
	return hash[:8]
}

func (t Term) newRecord(id uint64) mutation {
	return mutation{indexBucket, appendNumber(t.keyPrefix(), id), []byte{}}
}

// listTerms returns the set of terms that find entry.
func listTerms(entry *Entry) map[Term]bool {
	terms := map[Term]bool{InSession(entry.Session): true}
	addAncestors := func(path string) {
		for dir := range fsops.Ancestors(path) {
			if terms[Under(dir)] {
				break
			}
			terms[Under(dir)] = true
		}
	}
	if entry.Turn != 0 {
		terms[InTurn(entry.Turn)] = true
	}
	if entry.Project != "" {
		terms[InProject(entry.Project)] = true
		addAncestors(entry.Project)
	}
	for _, step := range entry.Steps {
		for _, path := range step.Paths() {
			addAncestors(path)
			if step.IsMove() || step.IsDelete() {
				terms[MovedOrDeleted(path)] = true
			}
		}
	}
	return terms
}

// listIndexRecords returns the records that refer to entry in the reverts bucket and, unless it is in the tail, in the index.
func (tx *Tx) listIndexRecords(entry *Entry) (records []mutation) {
	for i, step := range entry.Steps {
		for _, target := range step.Reverts {
			key := appendRef(appendRef(nil, target), Ref{ID: entry.ID, Step: i})
			records = append(records, mutation{revertsBucket, key, []byte{}})
		}
	}
	if entry.ID <= tx.head.IndexedThrough {
		for term := range listTerms(entry) {
			records = append(records, term.newRecord(entry.ID))
		}
	}
	return records
}

// maxTailSteps bounds the tail: the newest entries, which searches read directly. The index has no
// checksums, so this keeps its corruption from hiding the changes that an undo is most likely to select.
const maxTailSteps = 128

// loadTail returns, for each term, the IDs of the entries in the tail that it finds, in order.
func (tx *Tx) loadTail() map[Term][]uint64 {
	if tx.tail != nil {
		return tx.tail
	}
	tx.tail = map[Term][]uint64{}
	for id := tx.nextID(tx.head.IndexedThrough); id != 0; id = tx.nextID(id) {
		terms := map[Term]bool{unreadableTerm: true}
		if entry, _ := tx.loadEntry(id); entry != nil {
			terms = listTerms(entry)
		}
		for term := range terms {
			tx.tail[term] = append(tx.tail[term], id)
		}
	}
	return tx.tail
}

// indexTail moves the tail into the index.
func (tx *Tx) indexTail() {
	for term, ids := range tx.loadTail() {
		for _, id := range ids {
			tx.set(term.newRecord(id))
		}
	}
	tx.head.IndexedThrough, tx.head.UnindexedSteps, tx.tail = tx.head.LastID, 0, nil
}

// Previous returns the highest ID below before that any of terms finds, or 0.
func (tx *Tx) Previous(before uint64, terms ...Term) (uint64, error) {
	return tx.read(func() (id uint64, _ error) {
		if slices.Contains(terms, Any) {
			return tx.previousID(before), nil
		}
		for _, term := range append(tx.renames.expandTerms(terms), unreadableTerm) {
			id = max(id, tx.findIDBefore(indexBucket, term.keyPrefix(), before))
			if i, _ := slices.BinarySearch(tx.loadTail()[term], before); i > 0 {
				id = max(id, tx.tail[term][i-1])
			}
		}
		return id, nil
	})
}

// Next returns the lowest ID above after that any of terms finds, or 0.
func (tx *Tx) Next(after uint64, terms ...Term) (uint64, error) {
	return tx.read(func() (id uint64, _ error) {
		if slices.Contains(terms, Any) {
			return tx.nextID(after), nil
		}
		for _, term := range append(tx.renames.expandTerms(terms), unreadableTerm) {
			next := tx.findIDAfter(indexBucket, term.keyPrefix(), after)
			if i, _ := slices.BinarySearch(tx.loadTail()[term], after+1); next == 0 && i < len(tx.tail[term]) {
				next = tx.tail[term][i]
			}
			if next != 0 && (id == 0 || next < id) {
				id = next
			}
		}
		return id, nil
	})
}

// Reverters returns, for each step of an entry, the steps that have undone it, oldest first.
func (tx *Tx) Reverters(id uint64) (map[int][]Ref, error) {
	return tx.read(func() (map[int][]Ref, error) {
		byStep := map[int][]Ref{}
		for key := range tx.within(revertsBucket, numberKey(id)) {
			if len(key) != 2*refSize {
				return nil, tx.store.newCorruptRecordError(revertsBucket, key)
			}
			step := parseRef(key).Step
			byStep[step] = append(byStep[step], parseRef(key[refSize:]))
		}
		return byStep, nil
	})
}

const refSize = 12

func appendRef(key []byte, r Ref) []byte {
	return binary.BigEndian.AppendUint32(appendNumber(key, r.ID), uint32(r.Step))
}

func parseRef(key []byte) Ref {
	return Ref{ID: binary.BigEndian.Uint64(key), Step: int(binary.BigEndian.Uint32(key[8:]))}
}
