"""Builds the GGUF file of SmolLM2 that the llama.cpp tests serve, from its makers' weights."""

import json
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"


def describe(writer, config):
    for add, key in [
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[key])


def add_tokenizer(writer, folder):
    tokens, _, kinds = zip(*gguf.BpeVocab(folder).bpe_tokens(), strict=True)
    added = json.loads((folder / "tokenizer.json").read_bytes())["added_tokens"]
    control = {token["id"] for token in added}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in control else kind for n, kind in enumerate(kinds)]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer, folder, config):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    kinds = gguf.GGMLQuantizationType
    for name, stored in deserialize((folder / "model.safetensors").read_bytes()):
        weights = gguf.dequantize(np.frombuffer(stored["data"], np.uint8), kinds.BF16)
        weights = weights.reshape(stored["shape"])
        if ".q_proj." in name or ".k_proj." in name:
            # llama.cpp rotates neighbouring rows of a head, where the original pairs its halves.
            rows = np.arange(len(weights)).reshape(-1, 2, head_size // 2)
            weights = weights[rows.transpose(0, 2, 1).ravel()]
        kind = kinds.Q8_0 if weights.ndim > 1 else kinds.F32
        target = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)


def build(target):
    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = Path(snapshot_download(SOURCE, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    describe(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
