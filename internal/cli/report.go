package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"undofs/fsops"
	"undofs/internal/message"
	"undofs/internal/web/report"
	"undofs/journal/types"
)

func newReportCommand(e *env) *cobra.Command {
	var output string
	command := e.newCommand(&cobra.Command{
		Use: "report [PATH] --output FILE", Short: "Write turns and their diffs as one HTML page", Args: cobra.MaximumNArgs(1),
	}, e.withQuery(func(ctx context.Context, query types.Query) error { return e.runReport(ctx, query, output) }),
		"session", "turn", "since", "all", "include-ignored")
	command.Flags().StringVarP(&output, "output", "o", "", "write the page to `FILE`; - is standard output")
	_ = command.MarkFlagRequired("output")
	return command
}

func (e *env) runReport(ctx context.Context, query types.Query, output string) error {
	var changeCount int
	write := func(w io.Writer) (err error) {
		changeCount, err = report.Write(ctx, w, e.journal, report.Options{
			Query: query, Since: e.since, Formatter: e.newFormatter(query.FirstRoot()), IncludeIgnored: e.includeIgnored,
		})
		return err
	}
	info, err := os.Stat(output)
	if stdout, _ := os.Stdout.Stat(); output == "-" || err == nil && os.SameFile(info, stdout) {
		return write(e.Out)
	}
	path := fsops.Canonical(fsops.MakeAbsolute(e.cwd, output))
	switch {
	case fsops.Within(path, e.journal.Dir()):
		err = fmt.Errorf("%s lies in the journal's directory; write the report somewhere else", message.QuoteName(output))
	case err == nil && info.IsDir():
		err = newUsageError("--output %q is not a file's name", output)
	case err == nil && !info.Mode().IsRegular():
		err = writeStream(output, write)
	default:
		err = fsops.WriteFile(path, write)
	}
	if err == nil {
		e.Out.Printlnf("Wrote %s, with %s.", message.QuoteName(output), message.FormatCount(changeCount, "change"))
	}
	return err
}

// writeStream writes to a pipe or a device, which a new file must not replace.
func writeStream(path string, write func(io.Writer) error) error {
	stream, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(stream), stream.Close())
}
