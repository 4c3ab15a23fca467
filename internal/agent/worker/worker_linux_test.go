package worker

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"undofs/internal/testing/treetest"
)

// With an import that depends on unicode, the supervisor would still work, but only after initializing every package.
func TestPackageIsInitializedEarly(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", ".").Output()
	treetest.Must(t, err)
	if slices.Contains(strings.Fields(string(imports)), "unicode") {
		t.Error("it depends on unicode")
	}
}
