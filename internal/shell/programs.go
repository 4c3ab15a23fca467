package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// program is a row of the table. Every list of flags is separated by spaces.
type program struct {
	// names are separated by ", " and brace-expanded. A subcommand follows its program, which then has hasSubcommands.
	names string
	// A program that is neither opaque nor a check changes only its targets.
	isOpaque, isCheck bool
	// rule adds the targets among the operands, or runs another program.
	rule func(*invocation)

	valueFlags      string // take a value
	suffixFlags     string // take a value only if it is attached, as in -i.bak
	outputFlags     string // name a file that is overwritten
	dirFlags        string // name the directory in which the program runs
	opaqueFlags     string // make the program opaque
	readOnlyFlags   string // make the program read-only
	recursiveFlags  string // make its targets recursive
	preservingFlags string // keep it from destroying its targets

	hasSubcommands bool
	hasLongFlags   bool // -name is one flag, not four
	isWrapper      bool // its flags end at the first operand
	listsByDefault bool // read-only without operands
	setsOutput     bool // rule writes the standard output
}

// fixFlags make a test runner or a linter rewrite source files.
const fixFlags = "--fix --write -u --update -update --updateSnapshot --update-snapshots --snapshot-update --apply --autocorrect"

func listPrograms() []program {
	return []program{
		// Shell builtins and wrappers.
		{names: ":, true, false, test, [, exit, return, break, continue, set, shopt, shift, wait, jobs, alias, unalias, type, hash, " +
			"umask, ulimit, history, kill, disown"},
		{names: "cd, pushd", rule: changeDirectory, setsOutput: true},
		{names: "popd", rule: func(c *invocation) { c.changeDirectory(c.variables.Get("OLDPWD").Str) }},
		{names: "read", rule: readVariables, valueFlags: "-d -p -t -n -u", setsOutput: true},
		{names: "unset, mapfile, readarray, getopts", rule: forgetVariables},
		{names: "echo", rule: printOperands, isWrapper: true},
		{names: "pwd", rule: func(c *invocation) { c.writeOutput(c.dir + "\n") }, setsOutput: true},
		{names: "source, .", rule: sourceScript},
		{names: "eval, trap", rule: func(c *invocation) { c.evaluateSource(strings.Join(c.operands, " ")) }, isWrapper: true},
		{names: "sh, bash, zsh, dash, ksh", rule: runShell, valueFlags: "-o -O", isWrapper: true},
		{names: "pwsh, powershell", rule: runPowerShell, valueFlags: "-ExecutionPolicy", hasLongFlags: true, isWrapper: true},
		{names: "sudo, doas", rule: runOperands(0), valueFlags: "-u -g -h -p -C --user --group", dirFlags: "-D --chdir", isWrapper: true},
		{names: "env", rule: runOperands(0), valueFlags: "-u --unset", dirFlags: "-C --chdir", opaqueFlags: "-S", isWrapper: true},
		{names: "command", rule: runOperands(0), readOnlyFlags: "-v -V", isWrapper: true},
		{names: "builtin, exec, nohup, setsid, busybox, time, caffeinate, bunx, uvx, uv run, poetry run, pipenv run, bundle exec, " +
			"npm exec, pnpm exec, pnpm dlx, yarn exec", rule: runOperands(0), isWrapper: true},
		{names: "npx", rule: runOperands(0), valueFlags: "-p --package", opaqueFlags: "-c", isWrapper: true},
		{names: "nice, ionice, stdbuf, watch", rule: runOperands(0), valueFlags: "-n -c -i -o -e", isWrapper: true},
		{names: "timeout", rule: runOperands(1), valueFlags: "-s -k --signal --kill-after", isWrapper: true},
		{names: "xargs", rule: runXargs, valueFlags: "-I -n -P -L -d -s -E", opaqueFlags: "-a --arg-file", isWrapper: true},

		// Programs that only read.
		{names: "cat, tac, head, tail, less, more, bat, wc, nl, od, hexdump, strings, file, stat, du, df, grep, egrep, fgrep, zgrep, " +
			"zcat, rg, ag, ack, cut, tr, paste, join, comm, column, fold, fmt, rev, expand, cmp, diff, printf, seq, yes, expr, bc, jq, " +
			"md5sum, sha1sum, sha256sum, sha512sum, shasum, cksum, basename, dirname, realpath, readlink, which, whereis, whoami, id, " +
			"groups, hostname, uname, date, cal, uptime, nproc, free, ps, pgrep, pkill, top, lsof, ss, netstat, printenv, locale, sleep, " +
			"clear, tput, man, ping, dig, nslookup, nm, ldd, objdump, cloc, tokei, shellcheck, lsb_release, sw_vers, getconf"},
		{names: "ls", rule: listOperands, setsOutput: true},
		{names: "tree, base64, shuf, iconv", outputFlags: "-o --output"},
		{names: "sort", valueFlags: "-k -t -S -T", outputFlags: "-o --output"},
		{names: "uniq, xxd", rule: changeOperands(1, overwrite), valueFlags: "-f -s -w -l -c -g"},
		{names: "fd, fdfind", opaqueFlags: "-x -X --exec --exec-batch"},
		{names: "find", rule: runFind, hasLongFlags: true, setsOutput: true},
		{names: "awk, gawk, mawk", rule: checkAwkProgram, valueFlags: "-F -v", opaqueFlags: "-f -i"},
		{names: "yq", opaqueFlags: "-i --inplace"},
		{names: "curl", valueFlags: "-H -X -d -u -w -A -F -m -b -e", outputFlags: "-o --output -c --cookie-jar -D --dump-header",
			opaqueFlags: "-O --remote-name --output-dir -K"},
		{names: "wget", isOpaque: true, outputFlags: "-O --output-document", dirFlags: "-P"},

		// Programs that change the paths that they name.
		{names: "rm", rule: changeOperands(0, destroys), recursiveFlags: "-r -R --recursive"},
		{names: "rimraf", rule: changeOperands(0, destroys|recursive), opaqueFlags: "-g --glob"},
		{names: "rmdir, unlink", rule: changeOperands(0, destroys), opaqueFlags: "-p --parents"},
		{names: "shred, truncate", rule: changeOperands(0, overwrite), valueFlags: "-n -s -r --size --reference"},
		{names: "touch", rule: changeOperands(0, modify), valueFlags: "-d -t -r"},
		{names: "mkdir", rule: makeDirectories, valueFlags: "-m"},
		{names: "chmod, chown, chgrp", rule: changeMode, recursiveFlags: "-R --recursive"},
		{names: "tee, sponge", rule: changeOperands(0, overwrite), preservingFlags: "-a --append"},
		{names: "dd", rule: writeDDOutput},
		{names: "sed, gsed", rule: editInPlace, valueFlags: "-e -f --expression --file", suffixFlags: "-i"},
		{names: "perl, ruby", isOpaque: true, rule: editInPlace, valueFlags: "-e -E", suffixFlags: "-i -M -I -F"},
		{names: "cp", rule: copyOperands, valueFlags: "-t --target-directory -S", opaqueFlags: "--parents -b --backup",
			preservingFlags: "-n --no-clobber"},
		{names: "install", isOpaque: true, rule: copyOperands, valueFlags: "-t -m -o -g"},
		{names: "ln", rule: linkOperands, valueFlags: "-t --target-directory"},
		{names: "mv", rule: moveOperands, valueFlags: "-t --target-directory -S", opaqueFlags: "-b --backup", preservingFlags: "-n --no-clobber"},
		{names: "rsync", isOpaque: true, rule: synchronizeOperands, readOnlyFlags: "-n --dry-run",
			valueFlags: "-e -f --exclude --include --filter --exclude-from --files-from"},
		{names: "tar", isOpaque: true, valueFlags: "-f --file", dirFlags: "-C --directory", readOnlyFlags: "-t --list", rule: writeArchive},
		{names: "unzip", isOpaque: true, dirFlags: "-d", readOnlyFlags: "-l -t -p"},

		// git. Any other subcommand is opaque.
		{names: "git", isOpaque: true, valueFlags: "-c --git-dir", dirFlags: "-C --work-tree", hasSubcommands: true},
		{names: "git status, git log, git diff, git show, git blame, git grep, git shortlog, git describe, git rev-parse, git rev-list, " +
			"git ls-files, git ls-tree, git ls-remote, git cat-file, git merge-base, git check-ignore, git for-each-ref, git show-ref, " +
			"git name-rev, git count-objects, git diff-tree, git range-diff, git cherry, git help, git version, git stash list, " +
			"git stash show, git worktree list, git remote show, git remote get-url, git reflog show, git submodule status",
			outputFlags: "--output"},
		{names: "git stash, git worktree, git submodule", isOpaque: true, hasSubcommands: true},
		{names: "git remote, git reflog", isOpaque: true, valueFlags: "-n", hasSubcommands: true, listsByDefault: true},
		{names: "git branch, git tag", isOpaque: true, listsByDefault: true, readOnlyFlags: "-l --list --contains --merged --no-merged"},
		{names: "git config", isOpaque: true, readOnlyFlags: "-l --list --get --get-all --get-regexp"},
		{names: "git add, git fetch, git push", isCheck: true},
		{names: "git clean", isOpaque: true, rule: cleanIgnored, valueFlags: "-e --exclude", readOnlyFlags: "-n --dry-run",
			recursiveFlags: "-d"},
		{names: "git worktree remove", isOpaque: true, rule: changeOperands(0, destroys|recursive)},

		// Tests, builds and linters.
		{names: "go", isOpaque: true, dirFlags: "-C", hasSubcommands: true},
		{names: "go test, go build, go vet", isCheck: true, outputFlags: "-o -coverprofile", opaqueFlags: fixFlags, hasLongFlags: true},
		{names: "gofmt, goimports", opaqueFlags: "-w"},
		{names: "npm, pnpm, yarn, bun", isOpaque: true, valueFlags: "-w --workspace -F --filter", dirFlags: "-C --prefix --dir --cwd",
			hasSubcommands: true},
		{names: "make", isOpaque: true, valueFlags: "-f", dirFlags: "-C --directory", hasSubcommands: true},
		{names: "python, python3, node, deno, cargo, uv, poetry, pipenv, bundle, pip, pip3, docker, kubectl, gh, jj, ruff, biome, dotnet, " +
			"mvn, gradle, ./gradlew, ./mvnw, mix, swift, playwright, golangci-lint, npm run, pnpm run, yarn run, bun run, gh pr, gh issue, " +
			"gh run, undofs", isOpaque: true, hasSubcommands: true},
		{names: "pytest, jest, vitest, mocha, rspec, phpunit, ctest, tsc, mypy, pyright, eslint, flake8, pylint, staticcheck, " +
			"golangci-lint run, ruff check, biome check, biome lint, playwright test, deno test, deno check, dotnet test, dotnet build, " +
			"mix test, swift test, swift build, cargo test, cargo build, cargo check, cargo clippy, cargo bench, cargo nextest, npm t, " +
			"{python,python3} {pytest,unittest,mypy}, {make,mvn,gradle,./gradlew,./mvnw} {test,check,verify}, " +
			"{npm,pnpm,yarn,bun} {,run }{test,build,lint,typecheck,check}",
			isCheck: true, opaqueFlags: fixFlags, hasLongFlags: true},
		{names: "prettier, black, ruff format, cargo fmt", isOpaque: true, readOnlyFlags: "--check --diff"},
		{names: "go version, go list, go doc, cargo tree, cargo metadata, docker ps, docker images, docker logs, docker inspect, " +
			"kubectl {get,describe,logs}, {npm,pnpm,yarn} {ls,list,view,info,outdated,why}, {pip,pip3} {list,show,freeze}, " +
			"gh {pr,issue,run} {list,view,diff,checks,status}, undofs {log,turns,sessions,show,diff,cat,blame,status}"},
	}
}

// indexPrograms returns the rows by name. The rules refer to the table, so it cannot be a package variable.
func indexPrograms() map[string]*program {
	index := map[string]*program{}
	for _, row := range listPrograms() {
		for names := range strings.SplitSeq(row.names, ", ") {
			word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: names}}}
			syntax.SplitBraces(word)
			for name, err := range expand.BracesSeq(nil, word) {
				if err != nil {
					panic(err) // the names are constants of the program
				}
				index[name.Lit()] = &row
			}
		}
	}
	return index
}
