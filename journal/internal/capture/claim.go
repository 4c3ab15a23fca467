package capture

import (
	"cmp"
	"slices"

	"undofs/journal/internal/history"
	"undofs/journal/internal/store"
)

// claim links a call to an entry with a provisional verdict. The entry's author and each of its rivals hold one.
// The entry becomes certain when the last is released. Its tags are part of the journal's format.
type claim struct {
	ID       uint64 `cbor:"1,keyasint"`
	IsAuthor bool   `cbor:"2,keyasint,omitzero"`
	// First and Last are the lowest and the highest [evidence.time] of the entry's steps. Both are 0 if one is unknown.
	First int64 `cbor:"3,keyasint,omitzero"`
	Last  int64 `cbor:"4,keyasint,omitzero"`
}

// addClaims gives a claim on the entry id to each call on which the group's verdict depends, and saves the calls.
func (g *group) addClaims(tx *store.Tx, id uint64) error {
	for _, c := range append([]*candidate{g.author}, g.rivals...) {
		// An author that returns with this scan has been ranked by its start time already.
		if g.isProvisional && (c != g.author || c.outcome != returns) {
			c.Claims = append(c.Claims, claim{ID: id, IsAuthor: c == g.author, First: g.firstTime, Last: g.lastTime})
		}
		if err := c.save(tx); err != nil {
			return err
		}
	}
	return nil
}

// resolveClaims applies the outcome of c, which must not be continues, to the entries on which it has a claim.
//
//	c is          and ran        the entry
//	the author    throughout     is certain, unless a rival remains
//	a rival       not at all     is certain, unless the author or another rival remains
//	the author    not at all     is an outside change, if it has no rival
//	either        otherwise      stays uncertain
func (c *candidate) resolveClaims(tx *store.Tx, candidates []*candidate) error {
	claims := c.Claims
	c.Claims = nil
	for _, own := range claims {
		isSameEntry := func(other claim) bool { return other.ID == own.ID }
		lacksClaim := func(other *candidate) bool { return !slices.ContainsFunc(other.Claims, isSameEntry) }
		claimants := slices.DeleteFunc(slices.Clone(candidates), lacksClaim)
		ranThroughout := c.outcome == returns && !c.startedAfter(own.First)
		neverRan := c.outcome == denied || c.outcome == returns && c.startedAfter(own.First) && c.startedAfter(own.Last)
		var err error
		switch supportsAuthor := own.IsAuthor && ranThroughout || !own.IsAuthor && neverRan; {
		case supportsAuthor && len(claimants) > 0: // the last claim decides
		case supportsAuthor || neverRan && len(claimants) == 0:
			err = history.SetVerdict(tx, own.ID, supportsAuthor)
		default: // no other claim may confirm the entry
			for _, other := range claimants {
				other.Claims = slices.DeleteFunc(other.Claims, isSameEntry)
				err = cmp.Or(err, other.save(tx))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
