# What the scripts share. Everything is installed inside the checkout, in .venv and .cache.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=$ROOT/.cache
cd "$ROOT"
mkdir -p "$CACHE"

SMOKE_TEST_JUDGE=ibm-granite/granite-3.3-2b-instruct
PROTOCOL_TEST_JUDGE=HuggingFaceTB/SmolLM2-135M-Instruct
VISION_TEST_JUDGE=HuggingFaceTB/SmolVLM-256M-Instruct
TORCH='torch==2.13.0'
OLDEST_PROMPTFOO=0.121.20
NEWEST_PROMPTFOO=0.126.0

export HF_HOME=${HF_HOME:-$CACHE/huggingface} HF_HUB_DISABLE_TELEMETRY=1
export PROMPTFOO_HOME=${PROMPTFOO_HOME:-$CACHE/promptfoo} PROMPTFOO_PYTHON=$ROOT/.venv/bin/python
export PROMPTFOO_CONFIG_DIR=$CACHE/promptfoo-data PROMPTFOO_DISABLE_TELEMETRY=1
export PROMPTFOO_DISABLE_UPDATE=1 DEEPEVAL_TELEMETRY_OPT_OUT=1
export NO_PROXY=127.0.0.1${NO_PROXY:+,$NO_PROXY} PIP_DISABLE_PIP_VERSION_CHECK=1
PYTHON=${PYTHON:-$(command -v python3.11 || command -v python3)}
export PATH=$ROOT/.venv/bin:$PROMPTFOO_HOME/node_modules/.bin:$PATH

say() { printf '\n==> %s\n' "$*"; }

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2; return 1; }
}

# install_into FOLDER PIP-ARGUMENTS...: skipped while the arguments and pyproject.toml stay the same.
install_into() {
    local folder=$1 stamp
    shift
    stamp=$folder/.installed-$({ echo "$*"; cat pyproject.toml; } | cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && return
    say "Installing $* into ${folder#"$ROOT/"}"
    [ -x "$folder/bin/pip" ] || "$PYTHON" -m venv "$folder"
    quietly "$folder/bin/python" -m pip install 'pip>=25.1'
    quietly "$folder/bin/python" -m pip install "$@"
    touch "$stamp"
}

# The newest promptfoo that this Node can run, into $PROMPTFOO_HOME.
install_promptfoo() {
    local version=${1:-$OLDEST_PROMPTFOO}
    if [ $# = 0 ] && node -e 'const [a, b] = process.versions.node.split(".");
                              process.exit(+(1000 * a + +b < 22022))'; then
        version=$NEWEST_PROMPTFOO
    fi
    [ -e "$PROMPTFOO_HOME/.installed-$version" ] && return
    say "Installing promptfoo $version into ${PROMPTFOO_HOME#"$ROOT/"}"
    mkdir -p "$PROMPTFOO_HOME"
    (
        cd "$PROMPTFOO_HOME"
        rm -f .installed-*
        echo '{"private": true}' >package.json
        quietly npm install --omit=optional "promptfoo@$version"
        # Of the gigabytes of optional packages, only the database driver is needed.
        quietly npm install --omit=optional "$(node -p '
            const {platform, arch} = process, glibc = process.report.getReport().header.glibcVersionRuntime;
            const libc = platform != "linux" ? "" : glibc ? "-gnu" : "-musl";
            `@libsql/${platform}-${arch}${libc}@${require("./node_modules/libsql/package.json").version}`')"
        touch ".installed-$version"
    )
}

# Models get an environment of their own, since huggingface_hub and DeepEval disagree on click.
install_models() {
    install_into "$CACHE/server" "$TORCH" 'transformers[serving]>=5.27,<6' pillow requests "$@"
}

SERVERS=()
stop_servers() {
    for pid in ${SERVERS[@]+"${SERVERS[@]}"}; do kill "$pid" 2>/dev/null && wait "$pid" || true; done
    SERVERS=()
}
trap stop_servers EXIT

# serve COMMAND...: starts a server on a free loopback port, and sets URL once it is ready.
serve() {
    local port log
    port=$("$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    log=$CACHE/server-${#SERVERS[@]}.log
    "$@" --host 127.0.0.1 --port "$port" >"$log" 2>&1 &
    SERVERS+=($!)
    for _ in $(seq 600); do
        kill -0 $! 2>/dev/null || break
        if "$PYTHON" -c "from urllib.request import urlopen; urlopen('http://127.0.0.1:$port/health', timeout=5)" 2>/dev/null; then
            URL=http://127.0.0.1:$port/v1
            return
        fi
        sleep 1
    done
    tail -n 30 "$log" >&2
    echo "The model server did not start. Its whole log is in $log." >&2
    return 1
}

serve_with_transformers() {
    quietly "$CACHE/server/bin/hf" download "$1" --exclude 'onnx/*' --exclude 'runs/*'
    # A CPU without bfloat16 reads a prompt six times as fast in float32, at twice the memory.
    local precision
    precision=$(PYTHONPATH=$ROOT/scripts "$CACHE/server/bin/python" -c 'import os, torch
from training.hardware import has_native_bfloat16
native = torch.accelerator.is_available() or has_native_bfloat16("cpu")
memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
print("auto" if native or memory < 15e9 else "float32")')
    serve "$CACHE/server/bin/transformers" serve "$1" --dtype "$precision"
}
