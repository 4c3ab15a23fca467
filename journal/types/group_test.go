package types

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestGrouping(t *testing.T) {
	changes := []struct {
		session string
		turn    uint64
		minute  int64
	}{{"a", 0, 60}, {"b", 2, 59}, {"a", 0, 58}, {"b", 1, 57}, {"b", 2, 56}, {"b", 0, 55}, {"a", 0, 30}}
	var grouping Grouping
	for i, c := range changes {
		grouping.Add(&Change{ID: uint64(len(changes) - i), Session: c.session, Turn: c.turn, Time: time.Unix(60*c.minute, 0)})
	}
	var actual []string
	for _, group := range grouping.Groups {
		actual = append(actual, fmt.Sprintf("%s: %d", group.Encode(), group.Count))
	}
	if expected := []string{"0.4.8.a: 2", "2.0.0.b: 2", "1.0.0.b: 1", "0.1.3.b: 1", "0.0.2.a: 1"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestGroupKeyRoundTrips(t *testing.T) {
	for _, expected := range []GroupKey{{Session: "a"}, {Session: "a b.c/\xff", Turn: 3}, {Session: "x", After: 4, Before: 9}} {
		if actual, err := ParseGroupKey(expected.Encode()); actual != expected || err != nil {
			t.Errorf("ParseGroupKey(%q): actual %+v, %v; expected %+v", expected.Encode(), actual, err, expected)
		}
	}
}

func TestTurnSetString(t *testing.T) {
	for expected, turns := range map[string]TurnSet{
		"turn 3": {3}, "turns 3, 4": {3, 4}, "7 turns from 1 to 9": {1, 3, 4, 5, 6, 8, 9},
	} {
		if actual := turns.String(); actual != expected {
			t.Errorf("%v: actual %q, expected %q", []uint64(turns), actual, expected)
		}
	}
}
