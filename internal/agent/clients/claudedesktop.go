package clients

import (
	"os"
	"path/filepath"

	"undofs/fsops"
)

// Claude Desktop has no hooks, and no projects.
var claudeDesktop = &Client{
	Name: "claude-desktop", aliases: []string{"desktop"}, mcpNames: []string{"claude-ai"},
	IsInstalled: func() bool { return fsops.Exists(getClaudeDesktopHome()) },
	listFiles: func(_ *Client, project string) []File {
		if project != "" {
			return nil
		}
		return []File{{Path: filepath.Join(getClaudeDesktopHome(), "claude_desktop_config.json"), server: &serverEntry{table: "mcpServers"}}}
	},
	NeedsDirectory: true,
	NextStep:       "Quit Claude and start it again. To serve other directories, edit the entry's args.",
	InactiveHint:   "Quit Claude and start it again. Settings > Developer shows whether the server runs.",
}

// getClaudeDesktopHome prefers the directory to which a Windows package redirects the program's settings.
func getClaudeDesktopHome() string {
	packaged := filepath.Join(os.Getenv("LOCALAPPDATA"), "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude")
	if filepath.IsAbs(packaged) && fsops.Exists(packaged) {
		return packaged
	}
	return getUserConfigPath("Claude")
}
