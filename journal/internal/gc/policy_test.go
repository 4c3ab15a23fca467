package gc

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"undofs/journal/internal/snapshot"
)

const day = 24 * time.Hour

// itemSpec describes an item. Items are listed in recording order.
type itemSpec struct {
	class  class
	age    time.Duration
	size   int64
	isKept bool
}

func newItems(now time.Time, specs []itemSpec) (items []*item) {
	for i, spec := range specs {
		it := &item{
			class: spec.class, position: snapshot.Position{After: uint64(i + 1)},
			clock: now.Add(-spec.age).UnixNano(), contents: []*node{{size: spec.size}},
		}
		if spec.class != classChange && spec.class != classReproducible && spec.class != classSuperseded {
			it.snapshot = new(snapshot.Snapshot)
		}
		items = append(items, it)
	}
	return items
}

func TestPolicy(t *testing.T) {
	const kept, dropped = true, false
	limits := policy{maxAge: 10 * day, maxBytes: 100}
	automatic := policy{maxAge: 10 * day, maxBytes: 100, isAutomatic: true}
	for name, test := range map[string]struct {
		policy policy
		items  []itemSpec
	}{
		"expired": {policy{maxAge: 10 * day, maxBytes: noLimit}, []itemSpec{
			{classChange, 12 * day, 1, dropped}, {classChange, 8 * day, 1, kept},
			{classChange, 4 * day, 1, kept}, {classChange, 0, 1, kept},
		}},
		"one long pause expires nothing": {limits, []itemSpec{{classChange, 365 * day, 1, kept}}},
		"an explicit age has no grace period": {policy{maxAge: time.Hour, maxBytes: noLimit, isExplicitAge: true}, []itemSpec{
			{classChange, 2 * time.Hour, 1, dropped}, {classBaseline, 2 * time.Hour, 1, kept},
		}},
		"changes are dropped as a prefix": {limits, []itemSpec{
			{classChange, 5 * day, 1, dropped}, {classChange, 4 * day, 60, dropped},
			{classChange, 3 * day, 60, kept}, {classChange, 2 * day, 1, kept},
		}},
		"only copies are kept before reproducible contents": {limits, []itemSpec{
			{classChange, 4 * day, 75, kept}, {classReproducible, 3 * day, 10, dropped}, {classChange, 2 * day, 1, kept},
		}},
		"a large baseline leaves half the limit to changes": {limits, []itemSpec{
			{classChange, 5 * day, 40, dropped}, {classChange, 4 * day, 40, kept}, {classBaseline, 2 * day, 500, kept},
		}},
		"superseded versions go first, also within the grace period": {limits, []itemSpec{
			{classUnmodifiedRoot, 4 * day, 40, kept}, {classChange, 2 * day, 0, kept},
			{classSuperseded, 0, 30, dropped}, {classSuperseded, 0, 30, kept},
		}},
		"no lower class replaces a dropped change": {limits, []itemSpec{
			{classChange, 5 * day, 200, dropped}, {classModifiedRoot, 4 * day, 1, dropped}, {classChange, 2 * day, 1, kept},
		}},
		"a root deleted today needs confirmation": {automatic, []itemSpec{{classModifiedRoot, 0, 500, kept}}},
		"a root deleted today, confirmed":         {limits, []itemSpec{{classModifiedRoot, 0, 500, dropped}}},
	} {
		test.policy.now = time.Unix(2e9, 0)
		items := newItems(test.policy.now, test.items)
		isKept := test.policy.selectKept(items)
		var expected, actual []bool
		for i, it := range items {
			expected, actual = append(expected, test.items[i].isKept), append(actual, isKept[it])
		}
		if difference := cmp.Diff(expected, actual); difference != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, difference)
		}
	}
}

func TestPolicyCountsSharedContentsOnceAndKeepsPinnedSnapshots(t *testing.T) {
	p := policy{now: time.Unix(2e9, 0), maxAge: 10 * day, maxBytes: 100}
	items := newItems(p.now, []itemSpec{
		{class: classEarlierSnapshot, age: 30 * day, size: 70}, {class: classChange, age: 20 * day},
		{class: classChange, age: 4 * day}, {class: classChange, age: 3 * day}, {class: classChange, age: 2 * day},
	})
	items[2].contents, items[2].pinned = items[0].contents, items[:1]
	items[3].contents = items[0].contents
	isKept := p.selectKept(items)
	actual := []bool{isKept[items[0]], isKept[items[2]], isKept[items[3]]}
	if difference := cmp.Diff([]bool{true, true, true}, actual); difference != "" {
		t.Errorf("(-expected +actual):\n%s", difference)
	}
}
