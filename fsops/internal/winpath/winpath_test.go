package winpath

import (
	"strings"
	"testing"
)

func TestWindowsPaths(t *testing.T) {
	for _, path := range []string{"", `C:\`, `c:/a/../b.txt`, `\\server\share\a`, `a\.\b`, ".git", "console.log", "com10", "COM", "a b", "PROGRA~1"} {
		if err := Check(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for reason, paths := range map[string][]string{
		"device path":      {`\\?\C:\a`, `\\.\PhysicalDrive0`, `//./pipe/a`, `\??\C:\a`},
		"no backslash":     {"C:", "C:a"},
		"no drive letter":  {`\a`, "/etc/hosts"},
		"data stream":      {`C:\.env::$DATA`, "ab:c"},
		"does not allow":   {"a*", "a?", "a<", `a"b`, "a\nb"},
		"a dot or a space": {".env.", ".env ", `C:\a.\b`, "...", ".. "},
		"reserved":         {"NUL", `C:\a\con.txt`, "aux .tar.gz", "Com1", "LPT²", "conin$", `prn\a`},
	} {
		for _, path := range paths {
			if err := Check(path); err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%q gives %v, expected %q", path, err, reason)
			}
		}
	}
}
