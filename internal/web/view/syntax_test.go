package view

import (
	"cmp"
	"testing"
)

func TestClassifyBytes(t *testing.T) {
	// expected has the first letter of each byte's class.
	for _, test := range []struct{ path, line, expected string }{
		{"a.go", `if f(0x1) { s = "a\"//" } // c`, `kk   nnn        sssssss   cccc`},
		{"a.go", "x1 := `a` + y.type", "      sss         "},
		{"a.PY", `"""b""" if x else 'it' # c`, `sssssss kk   kkkk sssscccc`},
		{"a.c", `/* a */ void a; /* b`, `ccccccc kkkk    cccc`},
		{"a.c", ` * if`, `ccccc`},
		{"Makefile", `echo $# it's # c`, `            cccc`},
		{"a.rs", `fn f<'a>(x: &'a T)`, `kk                `},
		{"notes.txt", `if "a"`, `      `},
	} {
		actual := ""
		for _, class := range classifyBytes(test.path, test.line) {
			actual += cmp.Or(class, " ")[:1]
		}
		if actual != test.expected {
			t.Errorf("%s, %s: actual %q, expected %q", test.path, test.line, actual, test.expected)
		}
	}
}
