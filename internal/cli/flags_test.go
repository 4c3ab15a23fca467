package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"undofs/internal/cli/terminal"
)

func TestEveryRepeatedFlagAccumulatesOrFails(t *testing.T) {
	valuesByType := map[string][2]string{"bool": {"true", "false"}, "SIZE": {"1MB", "2MB"}, "AGE": {"1h", "2h"}}
	newRoot := func() *cobra.Command { return newRootCommand(&env{Console: terminal.Open()}) }
	for _, command := range append(newRoot().Commands(), newRoot()) {
		check := func(flag *pflag.Flag) {
			values, isKnown := valuesByType[flag.Value.Type()]
			if !isKnown {
				values = [2]string{"1", "2"}
			}
			fresh, _, _ := newRoot().Find(strings.Fields(command.CommandPath())[1:])
			err := fresh.ParseFlags([]string{"--" + flag.Name + "=" + values[0], "--" + flag.Name + "=" + values[1]})
			list, accumulates := fresh.Flag(flag.Name).Value.(pflag.SliceValue)
			if accumulates && len(list.GetSlice()) != 2 || !accumulates && err == nil {
				t.Errorf("%s --%s twice: actual value %s and error %v, expected both values or an error",
					command.CommandPath(), flag.Name, fresh.Flag(flag.Name).Value, err)
			}
		}
		command.LocalFlags().VisitAll(check)
		command.InheritedFlags().VisitAll(check)
	}
}
