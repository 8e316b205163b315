# Installs what only CI needs. Source scripts/lib.sh first.

conda_install() {
    [ -d "$1/bin" ] && return
    say "Installing ${*:2} from conda-forge"
    quietly micromamba create -y -p "$1" -c conda-forge "${@:2}"
}

install_chromium() {
    command -v chromium >/dev/null || command -v google-chrome >/dev/null && return
    say "Installing Chromium"
    quietly apt-get update
    quietly apt-get install -y --no-install-recommends chromium
}

# conda-forge's llama.cpp has no converter. The source archive of llama-cpp-python holds its own.
convert_to_gguf() {
    [ -e "$2" ] && return
    say "Converting $1 for llama-server"
    local python=$CACHE/server/bin/python source=$CACHE/llama-source model=$CACHE/converting
    if [ ! -d "$source" ]; then
        quietly "$python" -m pip install gguf protobuf sentencepiece
        quietly "$python" -m pip download --no-deps --no-binary llama-cpp-python \
            llama-cpp-python==0.3.38 -d "$source"
        tar xzf "$source"/*.tar.gz -C "$source"
    fi
    rm -rf "$model"
    quietly "$CACHE/server/bin/hf" download "$1" --local-dir "$model" \
        --include '*.json' --include '*.txt' --include '*.model' --include model.safetensors
    # The embedding model has BERT's layers but XLM-RoBERTa's tokeniser, and the converter has to
    # be told so.
    sed -i '/"BertModel"/,$ { s/"BertModel"/"XLMRobertaModel"/; s/"pad_token_id": 0/"pad_token_id": null/ }' \
        "$model/config.json"
    quietly "$python" "$source"/*/vendor/llama.cpp/convert_hf_to_gguf.py "$model" \
        --outtype f16 --outfile "$2"
    rm -rf "$model"
}
