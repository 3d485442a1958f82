"""Turn a BERT or XLM-RoBERTa checkpoint into an int8 ONNX graph, without torch.

Weights are read and quantised a slice at a time, so the float checkpoint is never held whole.
The graph takes one unpadded text, and so needs no attention mask.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_RUNTIME_OPS = {"DynamicQuantizeMatMul", "MultiHeadAttention", "Gelu"}
_ROWS_A_SLICE = 8192
# Processors without VNNI add pairs of products in 16 bits, which full-range weights would overflow.
_WEIGHT_STEPS = 64


def convert(config_file: Path, checkpoint: Path, target: Path) -> None:
    """Write a graph that gives token vectors for an encoder, and one score for a cross-encoder."""
    config = json.loads(config_file.read_text())
    if config["model_type"] not in ("bert", "xlm-roberta") or config["hidden_act"] != "gelu":
        raise ValueError(f"it is a {config['model_type']} model, and only BERT and XLM-RoBERTa can be converted")
    with safe_open(checkpoint, "numpy") as weights:
        onnx.save(_Transformer(config, weights).build(), target)


def _quantise(rows: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12).astype(np.float32) / steps
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Transformer:
    def __init__(self, config: dict[str, Any], weights: Any) -> None:
        self.config = config
        self.weights = weights
        self.names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in list(weights.keys())}
        self.roberta = config["model_type"] == "xlm-roberta"
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self.model = helper.make_model(helper.make_graph([], "transformer", [], []), opset_imports=opsets, ir_version=8)

    def build(self) -> onnx.ModelProto:
        state = self.embeddings()
        for number in range(self.config["num_hidden_layers"]):
            state = self.layer(state, f"encoder.layer.{number}")
        if self.config["architectures"][0].endswith("SequenceClassification"):
            state = self.classifier(state)
        graph = self.model.graph
        for name in ("input_ids", "token_type_ids"):
            graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]))
        graph.output.append(helper.make_tensor_value_info(state, TensorProto.FLOAT, None))
        return self.model

    def embeddings(self) -> str:
        table = self.weights.get_slice(self.names["embeddings.word_embeddings.weight"])
        size = table.get_shape()[0]
        slices = [_quantise(table[at : min(at + _ROWS_A_SLICE, size)], 127) for at in range(0, size, _ROWS_A_SLICE)]
        steps, scales = (np.concatenate(parts) for parts in zip(*slices, strict=True))
        words = self.op("Cast", self.op("Gather", self.constant(steps), "input_ids"), to=TensorProto.FLOAT)
        words = self.op("Mul", words, self.op("Gather", self.constant(scales[:, None]), "input_ids"))

        first = self.integer(self.config["pad_token_id"] + 1 if self.roberta else 0)
        length = self.op("Gather", self.op("Shape", "input_ids"), self.integer(1))
        places = self.op("Range", first, self.op("Add", first, length), self.integer(1))
        places = self.op("Gather", self.weight("embeddings.position_embeddings.weight"), places)
        types = self.op("Gather", self.weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self.add_and_norm(self.op("Add", words, types), places, "embeddings")

    def layer(self, state: str, name: str) -> str:
        projections = [self.linear(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.op("MultiHeadAttention", *projections, num_heads=self.config["num_attention_heads"])
        attended = self.linear(attended, f"{name}.attention.output.dense")
        state = self.add_and_norm(attended, state, f"{name}.attention.output")
        widened = self.op("Gelu", self.linear(state, f"{name}.intermediate.dense"))
        return self.add_and_norm(self.linear(widened, f"{name}.output.dense"), state, f"{name}.output")

    def classifier(self, state: str) -> str:
        pool, score = ("classifier.dense", "classifier.out_proj") if self.roberta else ("pooler.dense", "classifier")
        first_token = self.op("Gather", state, self.integer(0), axis=1)
        return self.linear(self.op("Tanh", self.linear(first_token, pool)), score)

    def linear(self, state: str, name: str) -> str:
        steps, scales = _quantise(self.tensor(f"{name}.weight"), _WEIGHT_STEPS)
        no_zero_point = ""
        inputs = (state, self.constant(steps.T), self.constant(scales), no_zero_point, self.weight(f"{name}.bias"))
        return self.op("DynamicQuantizeMatMul", *inputs)

    def add_and_norm(self, state: str, other: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        total = self.op("Add", state, other)
        return self.op("LayerNormalization", total, scale, shift, epsilon=self.config["layer_norm_eps"])

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self.model.graph.node)}"
        domain = "com.microsoft" if kind in _RUNTIME_OPS else ""
        self.model.graph.node.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def constant(self, value: np.ndarray) -> str:
        name = f"constant_{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def tensor(self, name: str) -> np.ndarray:
        return self.weights.get_tensor(self.names[name]).astype(np.float32)

    def weight(self, name: str) -> str:
        return self.constant(self.tensor(name))

    def integer(self, value: int) -> str:
        return self.constant(np.array(value, dtype=np.int64))
