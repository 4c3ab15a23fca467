#!/bin/sh
# Writes formatN-in-use.tar.gz with the release given as $1, which must write format N ($2):
# a state directory with its tree, caught with two calls open and a commit killed halfway.
# It runs as root on Linux, and needs strace.
set -eu
undofs=$1 out=$PWD/format$2-in-use.tar.gz top=/tmp/undofs-sample-in-use
mkdir "$top" "$top/work" "$top/idle"
export UNDOFS_STATE_DIR=$top/state UNDOFS_SESSION=shell CLAUDE_PROJECT_DIR=$top/work
hook() {
	printf '{"hook_event_name":"PreToolUse","session_id":"agent","cwd":"%s","tool_use_id":"%s","tool_name":"%s","tool_input":%s}' \
		"$top/work" "$1" "$2" "$3" | "$undofs" hook
}

cd "$top/idle"
echo 'only a baseline has this' >seen
"$undofs" run -- true
echo 'changed since' >seen

cd "$top/work"
mkdir src
for name in a b c edited src/deleted; do echo "old $name" >"$name"; done
"$undofs" run -- sh -c 'echo new >edited'
"$undofs" run -- sh -c 'echo KEY=hunter2 >.env'
hook 1 Bash '{"command":"rm -r src"}'
rm -r src
echo 'old note' >"$top/note"
hook 2 Write "{\"file_path\":\"$top/note\"}"
echo 'new note' >"$top/note"

write() { printf '{"tool":"write_file","path":"%s/work/%s","content":"new"}' "$top" "$1"; }
{
	echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sample","version":"1"}}}'
	echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
	echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"apply_changes","arguments":{"changes":['"$(write a),$(write b),$(write c)"']}}}'
	sleep 2
} | GOMAXPROCS=1 strace -f -o /dev/null -P "$top/work" -e trace=renameat2 -e inject=renameat2:signal=KILL:when=2 "$undofs" "$top/work" || true

tar -C "$top" -czf "$out" .
rm -r "$top"
