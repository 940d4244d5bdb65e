#!/usr/bin/env bash
# Installs the pinned official MCP client, with which the tests drive `cordon mcp`, into
# .deps/mcp-client.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/lib/fetch.sh

umask 022
from_npm "$(realpath -m .deps/mcp-client)" tests/e2e/mcp
