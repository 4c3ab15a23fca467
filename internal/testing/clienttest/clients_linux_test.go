package clienttest

import (
	"fmt"
	"os"

	"undofs/internal/testing/treetest"
)

// client describes how to drive a real client.
type client struct {
	name string
	// version distinguishes major versions that undofs sets up under one name.
	version string
	// prepare returns its variables and the files of its home directory, given the model's address.
	prepare func(url, project string) ([]string, treetest.Tree)
	// These make up its command line, in this order, before the prompt.
	start, unattended, resume, beforePrompt []string

	write         func(path, content string) call
	shell         func(command string) call
	delegate      func(prompt string) call // to a subagent, if it can be driven
	newServerCall func(tool string, arguments obj) call

	// preamble precedes the calls of every prompt.
	preamble []call

	// unconfined are the flags that let commands write outside the project.
	unconfined []string
	// readOnly are the flags of its read-only or plan mode.
	readOnly []string
	// editRules are project files, and editFlags are flags, that deny edits of a.txt and approve other edits where possible.
	editRules treetest.Tree
	editFlags []string
}

var clients = []client{
	{
		name: "claude-code",
		prepare: func(url, _ string) ([]string, treetest.Tree) {
			return []string{
				"ANTHROPIC_API_KEY=made-up", "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
			}, nil
		},
		start:      []string{"claude", "--permission-mode", "default", "-p"},
		unattended: []string{"--allowedTools=Write,Bash,mcp__undofs"}, resume: []string{"--continue"},
		write: func(path, content string) call { return call{"Write", obj{"file_path": path, "content": content}} },
		shell: func(command string) call { return call{"Bash", obj{"command": command}} },
		delegate: func(prompt string) call {
			return call{"Agent", obj{"subagent_type": "general-purpose", "description": "help", "prompt": prompt}}
		},
		newServerCall: withToolPrefix("mcp__undofs__"),
		readOnly:      []string{"--permission-mode=plan"}, editFlags: []string{"--permission-mode=acceptEdits"},
		editRules: treetest.Tree{".claude/settings.json": `{"permissions": {"deny": ["Edit(./a.txt)"]}}`},
	},
	{
		name: "codex",
		prepare: func(url, project string) ([]string, treetest.Tree) {
			return []string{"SCRIPTED_KEY=made-up"}, treetest.Tree{".codex/config.toml": fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "%s/v1", env_key = "SCRIPTED_KEY" }
check_for_update_on_startup = false
analytics.enabled = false
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
projects.%q.trust_level = "trusted"
`, url, project)}
		},
		// A person trusts the hooks in its terminal interface.
		start:      []string{"codex", "exec", "--dangerously-bypass-hook-trust"},
		unattended: []string{"-c", `mcp_servers.undofs.default_tools_approval_mode="approve"`}, resume: []string{"resume", "--last"},
		write: func(path, content string) call {
			return call{"apply_patch", "*** Begin Patch\n*** Add File: " + path + "\n+" + content + "*** End Patch\n"}
		},
		shell: func(command string) call {
			return call{"exec_command", obj{"cmd": "cd ..; " + command, "workdir": "sub"}}
		},
		newServerCall: withToolPrefix("mcp__undofs/"),
		readOnly:      []string{"--sandbox=read-only"}, unconfined: []string{"--sandbox=danger-full-access"},
	},
	{
		name: "gemini",
		prepare: func(url, project string) ([]string, treetest.Tree) {
			return []string{"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL=" + url}, treetest.Tree{
				".gemini/trustedFolders.json": encode(obj{project: "TRUST_FOLDER"}),
				".gemini/settings.json": encode(obj{
					"security": obj{"auth": obj{"selectedType": "gemini-api-key"}},
					"privacy":  obj{"usageStatisticsEnabled": false}, "general": obj{"enableAutoUpdate": false},
				}),
			}
		},
		start:      []string{"gemini", "--model=gemini-2.5-pro"},
		unattended: []string{"--approval-mode=yolo"}, resume: []string{"--resume=latest"}, beforePrompt: []string{"-p"},
		write:         func(path, content string) call { return call{"write_file", obj{"file_path": path, "content": content}} },
		shell:         func(command string) call { return call{"run_shell_command", obj{"command": command}} },
		newServerCall: withToolPrefix("mcp_undofs_"),
		readOnly:      []string{"--approval-mode=plan"}, editFlags: []string{"--approval-mode=auto_edit", "--policy=.policy.toml"},
		editRules: treetest.Tree{".policy.toml": "[[rule]]\ntoolName = \"write_file\"\nargsPattern = \"a.txt\"\ndecision = \"deny\"\npriority = 900\n"},
	},
	{
		name: "copilot-cli",
		prepare: func(url, project string) ([]string, treetest.Tree) {
			return []string{
				"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=claude-sonnet-4.5",
				"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_PROVIDER_BASE_URL=" + url,
			}, treetest.Tree{".copilot/config.json": encode(obj{"trustedFolders": []string{project}})}
		},
		start:      []string{"copilot", "--disable-client-telemetry", "--disable-builtin-mcps"},
		unattended: []string{"--allow-all-tools"}, resume: []string{"--continue"}, beforePrompt: []string{"-p"},
		write: func(path, content string) call { return call{"create", obj{"path": path, "file_text": content}} },
		shell: func(command string) call { return call{"bash", obj{"command": command, "description": "work"}} },
		delegate: func(prompt string) call {
			return call{"task", obj{"agent_type": "general-purpose", "name": "helper", "description": "help", "prompt": prompt}}
		},
		newServerCall: withToolPrefix("undofs-"),
		readOnly:      []string{"--plan"}, unconfined: []string{"--allow-all-paths"},
		editFlags: []string{"--allow-tool=write", "--deny-tool=write(a.txt)"},
	},
	{
		name:    "opencode",
		version: "1", prepare: prepareOpencode,
		// Both versions install a program named opencode.
		start: []string{os.Getenv("UNDOFS_CLIENTS") + "/../opencode-ai/bin/opencode.exe", "run"}, resume: []string{"--continue"},
		write: func(path, content string) call { return call{"write", obj{"filePath": path, "content": content}} },
		shell: func(command string) call { return call{"bash", obj{"command": command}} },
		delegate: func(prompt string) call {
			return call{"task", obj{"subagent_type": "general", "description": "help", "prompt": prompt}}
		},
		newServerCall: withToolPrefix("undofs_"),
		readOnly:      []string{"--agent=plan"}, editRules: opencodeEditRules,
	},
	{
		name: "opencode", version: "2", prepare: prepareOpencode,
		start: []string{"opencode2", "run", "--standalone"}, resume: []string{"--continue"},
		write: func(path, content string) call { return call{"write", obj{"path": path, "content": content}} },
		shell: func(command string) call { return call{"shell", obj{"command": command}} },
		delegate: func(prompt string) call {
			return call{"subagent", obj{"agent": "general", "description": "help", "prompt": prompt}}
		},
		newServerCall: func(tool string, arguments obj) call {
			return call{"execute", obj{"code": "return await tools.undofs." + tool + "(" + encode(arguments) + ")"}}
		},
		// It sends the first request before it has connected to the server.
		preamble: []call{{"shell", obj{"command": "sleep 3"}}},
		readOnly: []string{"--agent=plan", "--auto"}, editRules: opencodeEditRules,
	},
}

var opencodeEditRules = treetest.Tree{"opencode.json": `{"permission": {"edit": {"*": "allow", "a.txt": "deny"}}}`}

func withToolPrefix(prefix string) func(string, obj) call {
	return func(tool string, arguments obj) call { return call{prefix + tool, arguments} }
}

func prepareOpencode(url, _ string) ([]string, treetest.Tree) {
	return []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true",
	}, treetest.Tree{".config/opencode/opencode.json": encode(obj{
		"model": "anthropic/claude-sonnet-4-6", "share": "disabled",
		"provider": obj{"anthropic": obj{"options": obj{"apiKey": "made-up", "baseURL": url + "/v1"}}},
	})}
}
