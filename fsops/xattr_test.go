package fsops

import "testing"

func TestSystemManagedXattrsAreNotCompared(t *testing.T) {
	with := func(attrs ...Xattr) Meta { return Meta{Mode: 0o644, Xattrs: attrs} }
	tag := Xattr{Name: "user.tag", Value: "red"}
	withProvenance := with(Xattr{Name: "com.apple.provenance", Value: "1"}, tag)
	for _, same := range []Meta{with(tag), with(Xattr{Name: "com.apple.macl"}, Xattr{Name: "com.apple.provenance", Value: "2"}, tag)} {
		if !withProvenance.Equal(same) || !same.Equal(withProvenance) {
			t.Errorf("%+v differs", same)
		}
	}
	for _, other := range []Meta{with(), with(Xattr{Name: "user.tag", Value: "blue"}), with(Xattr{Name: "security.capability"}, tag)} {
		if withProvenance.Equal(other) {
			t.Errorf("%+v does not differ", other)
		}
	}
}
