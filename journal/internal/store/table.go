package store

import "bytes"

// Table is a bucket whose records are all of one type. Its keys are ordered by their bytes.
type Table[T any] struct{ Bucket bucketID }

// Row is a record with its key.
type Row[T any] struct {
	Key    string
	Record T
}

// NumberKey returns a key, or part of one, that sorts as the number does.
func NumberKey(n uint64) string { return string(numberKey(n)) }

// Get returns the record under key, or nil.
func (t Table[T]) Get(tx *Tx, key string) (*T, error) {
	return tx.read(func() (*T, error) { return tx.load[T](t.Bucket, []byte(key)) })
}

// Put stores a record under key.
func (t Table[T]) Put(tx *Tx, key string, record T) error {
	return tx.run(func() error { return tx.save(t.Bucket, []byte(key), record) })
}

// Delete removes the record under key, if there is one.
func (t Table[T]) Delete(tx *Tx, key string) error {
	return tx.run(func() error {
		tx.remove(t.Bucket, []byte(key))
		return nil
	})
}

// All returns the rows whose keys start with prefix, in order.
func (t Table[T]) All(tx *Tx, prefix string) ([]Row[T], error) {
	return tx.read(func() (rows []Row[T], _ error) {
		for key, value := range tx.within(t.Bucket, []byte(prefix)) {
			record, err := tx.parse[T](t.Bucket, key, value)
			if err != nil {
				return nil, err
			}
			rows = append(rows, Row[T]{string(key), *record})
		}
		return rows, nil
	})
}

// Values returns all records, in key order.
func (t Table[T]) Values(tx *Tx) (records []T, err error) {
	rows, err := t.All(tx, "")
	for _, row := range rows {
		records = append(records, row.Record)
	}
	return records, err
}

// DeleteFunc removes the records for which shouldDelete returns true.
func (t Table[T]) DeleteFunc(tx *Tx, shouldDelete func(key string, record T) bool) error {
	rows, err := t.All(tx, "")
	for _, row := range rows {
		if err == nil && shouldDelete(row.Key, row.Record) {
			err = t.Delete(tx, row.Key)
		}
	}
	return err
}

// UpdateFunc calls update with each record, and stores those that it reports as changed.
func (t Table[T]) UpdateFunc(tx *Tx, update func(*T) (changed bool)) error {
	rows, err := t.All(tx, "")
	for _, row := range rows {
		if err == nil && update(&row.Record) {
			err = t.Put(tx, row.Key, row.Record)
		}
	}
	return err
}

// Before returns the last record whose key starts with prefix and sorts before limit, or nil.
func (t Table[T]) Before(tx *Tx, prefix, limit string) (*T, error) {
	return tx.read(func() (*T, error) {
		key, value := tx.findBefore(t.Bucket, []byte(limit))
		if key == nil || !bytes.HasPrefix(key, []byte(prefix)) {
			return nil, nil
		}
		return tx.parse[T](t.Bucket, key, value)
	})
}
