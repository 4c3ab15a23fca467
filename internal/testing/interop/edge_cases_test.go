//go:build linux

package interop

// edgeCases are differences too minor for docs/server.md.
var edgeCases = []difference{
	{
		name: "an error does not tell whether a file outside exists",
		tool: "read_text_file", arguments: newPathArguments("links/dangling-out"),
		reference: outcome{fails: true, text: "Broken symlink"},
		undofs:    outcome{fails: true, text: "Access denied - symlink target outside"},
	}, {
		name: "a NUL in a path is named",
		tool: "read_text_file", arguments: newPathArguments("nul\x00byte"),
		reference: outcome{fails: true, text: "Access denied - path outside"},
		undofs:    outcome{fails: true, text: "Access denied - a path cannot contain a NUL"},
	}, {
		name: "moving a directory into itself is named",
		tool: "move_file", arguments: newMoveArguments("sub", "sub/deep/sub"),
		reference: outcome{fails: true, text: "Parent directory does not exist"},
		undofs:    outcome{fails: true, text: "into itself"},
	}, {
		name: "a glob that ends in two stars and a slash matches its directory",
		tool: "search_files", arguments: args{"path": work, "pattern": "src/**/"},
		reference: outcome{text: "No matches found"},
		undofs:    outcome{text: work + "/src"},
	}, {
		name: "an exclusion that ends in a slash leaves out the directory itself",
		tool: "search_files", arguments: args{"path": work, "pattern": "sub", "excludePatterns": []string{"sub/"}},
		reference: outcome{text: work + "/sub"},
		undofs:    outcome{text: "No matches found"},
	}, {
		name: "an empty exclusion leaves out nothing",
		tool: "search_files", arguments: args{"path": work, "pattern": "sub", "excludePatterns": []string{""}},
		reference: outcome{text: "No matches found"},
		undofs:    outcome{text: work + "/sub"},
	}, {
		name: "a read-only directory is listed by its real name alone", argv: []string{"--read-only-dir", base + "/alias"},
		tool: "list_allowed_directories", arguments: args{},
		reference: outcome{text: `in force):\n  /BASE/alias\n  /BASE/work"`},
		undofs:    outcome{text: `in force):\n  /BASE/work"`},
	},
}
