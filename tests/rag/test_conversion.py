"""The converted graph against the same small network worked out in NumPy."""

import json
import math

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import save_file

from rag.encoders.conversion import convert

SIZE, HEADS, IDS = 32, 4, [0, 17, 5, 41, 2]
LAYER = "encoder.layer.0"
LINEAR = [f"{LAYER}.attention.self.{part}" for part in ("query", "key", "value")]
LINEAR += [f"{LAYER}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
NORMS = ["embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"]


def weights():
    shapes = {f"embeddings.{name}_embeddings.weight": (50, SIZE) for name in ("word", "position", "token_type")}
    for name in LINEAR:
        shapes |= {f"{name}.weight": (SIZE, SIZE), f"{name}.bias": (SIZE,)}
    shapes |= {f"{name}.LayerNorm.{part}": (SIZE,) for name in NORMS for part in ("weight", "bias")}
    random = np.random.default_rng(1)
    return {name: random.normal(name.endswith("Norm.weight"), 0.2, shape).astype("f") for name, shape in shapes.items()}


def expected(held, first_position):
    def linear(state, name):
        return state @ held[f"{name}.weight"].T + held[f"{name}.bias"]

    def norm(state, name):
        centred = (state - state.mean(1, keepdims=True)) / state.std(1, keepdims=True)
        return centred * held[f"{name}.LayerNorm.weight"] + held[f"{name}.LayerNorm.bias"]

    rows = {"word": IDS, "position": first_position + np.arange(len(IDS)), "token_type": 0}
    state = norm(sum(held[f"embeddings.{name}_embeddings.weight"][row] for name, row in rows.items()), NORMS[0])
    query, key, value = (linear(state, name).reshape(-1, HEADS, SIZE // HEADS).swapaxes(0, 1) for name in LINEAR[:3])
    attention = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(SIZE // HEADS))
    attended = (attention / attention.sum(2, keepdims=True) @ value).swapaxes(0, 1).reshape(-1, SIZE)
    state = norm(linear(attended, LINEAR[3]) + state, NORMS[1])
    wide = linear(state, LINEAR[4])
    return norm(linear(wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2, LINEAR[5]) + state, NORMS[2])


def converted(folder, model_type):
    config = {"model_type": model_type, "hidden_act": "gelu", "architectures": ["Model"], "pad_token_id": 1}
    config |= {"num_hidden_layers": 1, "num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config))
    save_file(weights(), folder / "weights")
    convert(folder / "config.json", folder / "weights", folder / "model.onnx")
    return onnxruntime.InferenceSession(folder / "model.onnx")


@pytest.mark.parametrize(("model_type", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_the_int8_graph_computes_what_the_checkpoint_does(tmp_path, model_type, first_position):
    given = {"input_ids": np.array([IDS]), "token_type_ids": np.zeros((1, len(IDS)), np.int64)}
    (states,) = converted(tmp_path, model_type).run(None, given)
    assert states[0] == pytest.approx(expected(weights(), first_position), abs=0.1)


def test_another_architecture_is_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match="it is a mpnet model"):
        converted(tmp_path, "mpnet")
