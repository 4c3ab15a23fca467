package snapshot

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"undofs/fsops"
	"undofs/journal/internal/store"
)

// A tree object lists a directory's items in name order. Above maxPageItems it lists pages instead, each a
// tree object of its own, so that a change to one entry reads, writes and compares one page.
const maxPageItems = 1024

// maxDecodedItems bounds the memory of the decoded tree objects to about 8 MB.
const maxDecodedItems = 1 << 15

// readTree returns the items of one tree object, which must not be modified.
func (r *Reader) readTree(tree fsops.Content) (items []Item) {
	if tree.Size == 0 || r.err != nil {
		return nil
	}
	if items = r.decoded[tree.Hash]; items != nil {
		return items
	}
	if data, isCreated := r.created[tree.Hash]; isCreated {
		r.err = store.Decode(data, &items)
	} else {
		items, r.err = ReadList[Item](r.Viewer, tree)
	}
	if r.decodedCount += len(items); r.decodedCount > maxDecodedItems {
		clear(r.decoded)
		r.decodedCount = len(items)
	}
	r.decoded[tree.Hash] = items
	return items
}

// listPages returns the pages of tree. A tree object that lists items is its own only page.
func (r *Reader) listPages(tree fsops.Content) []Item {
	if items := r.readTree(tree); len(items) > 0 && items[0].IsPage {
		return items
	}
	return []Item{{Tree: tree, IsPage: true}}
}

// findPage returns the tree object of the page in which name belongs.
func findPage(pages []Item, name string) fsops.Content {
	next := sort.Search(len(pages), func(i int) bool { return pages[i].Name > name })
	return pages[max(next-1, 0)].Tree
}

func searchItems(items []Item, name string) (index int, found bool) {
	return sort.Find(len(items), func(i int) int { return strings.Compare(name, items[i].Name) })
}

// findItem returns the item of tree that has the given name, or nil.
func (r *Reader) findItem(tree fsops.Content, name string) *Item {
	items := r.readTree(findPage(r.listPages(tree), name))
	if index, found := searchItems(items, name); found {
		return &items[index]
	}
	return nil
}

// listItemsNotIn yields, in name order, the items of tree to which other has no equal. It reads no page that both have.
func (r *Reader) listItemsNotIn(tree, other fsops.Content) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		otherPages := r.listPages(other)
		for _, page := range r.listPages(tree) {
			if findPage(otherPages, page.Name) == page.Tree {
				continue
			}
			items := r.readTree(page.Tree)
			for i := range items {
				if same := r.findItem(other, items[i].Name); (same == nil || !same.Equal(&items[i])) && !yield(&items[i]) {
					return
				}
			}
		}
	}
}

// Edit is a change to one entry of a tree object.
type Edit struct {
	Item
	// IsRemoval means that the entry named Item.Name is removed. Otherwise Item is added, or replaces that entry.
	IsRemoval bool
}

// UpdateTree returns tree with edits applied, which are in name order. It passes each new tree object to save.
func (r *Reader) UpdateTree(tree fsops.Content, edits []Edit, save func(...store.Blob) error) fsops.Content {
	var updated []Item
	pages := r.listPages(tree)
	for index, page := range pages {
		count := sort.Search(len(edits), func(i int) bool { return index+1 < len(pages) && edits[i].Name >= pages[index+1].Name })
		if count == 0 {
			updated = append(updated, page)
			continue
		}
		items := applyEdits(r.readTree(page.Tree), edits[:count])
		edits = edits[count:]
		pageSize := maxPageItems
		if len(items) > maxPageItems {
			pageSize /= 2 // leaves capacity for insertions
		}
		for chunk := range slices.Chunk(items, pageSize) {
			updated = append(updated, Item{Name: chunk[0].Name, Tree: r.createTree(chunk, save), IsPage: true})
		}
	}
	if len(updated) == 1 {
		return updated[0].Tree
	}
	return r.createTree(updated, save)
}

func applyEdits(previous []Item, edits []Edit) []Item {
	items := make([]Item, 0, len(previous)+len(edits))
	for i := range edits {
		index, found := searchItems(previous, edits[i].Name)
		items = append(items, previous[:index]...)
		if found {
			index++
		}
		previous = previous[index:]
		if !edits[i].IsRemoval {
			items = append(items, edits[i].Item)
		}
	}
	return append(items, previous...)
}

// createTree encodes one tree object, and passes it to save unless it is known. That of no items is the zero value.
func (r *Reader) createTree(items []Item, save func(...store.Blob) error) fsops.Content {
	if len(items) == 0 || r.err != nil {
		return fsops.Content{}
	}
	data, err := store.Encode(items)
	tree := fsops.ContentOf(data)
	if r.err = err; err == nil && r.decoded[tree.Hash] == nil {
		r.created[tree.Hash] = data
		r.err = save(store.Blob{Content: tree, Data: data})
	}
	return tree
}
