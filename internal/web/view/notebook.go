package view

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"path/filepath"
	"strings"

	"undofs/journal/types"
)

// notebook is a Jupyter notebook in format 4.
type notebook struct {
	Cells []struct {
		Type string `json:"cell_type"`
		// Source is a string or a list of lines.
		Source jsontext.Value `json:"source"`
	} `json:"cells"`
}

// CompareCells compares the source of a notebook's cells. It returns nil unless each side of patch is a notebook or empty.
func CompareCells(patch types.FilePatch, options Options) *Comparison {
	if filepath.Ext(patch.Path) != ".ipynb" {
		return nil
	}
	var sources [2][]byte
	for i, content := range [][]byte{patch.Old, patch.New} {
		var parsed notebook
		if len(content) > 0 && (json.Unmarshal(content, &parsed) != nil || parsed.Cells == nil) {
			return nil
		}
		// The cells have no numbers, so that inserting one does not change the lines of the others.
		for _, cell := range parsed.Cells {
			lines := []string{""}
			if json.Unmarshal(cell.Source, &lines[0]) != nil && json.Unmarshal(cell.Source, &lines) != nil {
				return nil
			}
			sources[i] = fmt.Appendf(sources[i], "# %%%% %s\n%s\n", cell.Type, strings.TrimSuffix(strings.Join(lines, ""), "\n"))
		}
	}
	options.Name = "cells.py"
	return Compare(sources[0], sources[1], options)
}
