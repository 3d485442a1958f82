"""The models' files in SUMUR_MODELS_DIR: one folder a model, which is there whole or not at all."""

import platform
import shutil
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from core import scratch

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"

_ON_ARM = platform.machine().lower() in ("arm64", "aarch64")
_PUBLISHED_GRAPH = "onnx/model_qint8_arm64.onnx" if _ON_ARM else "onnx/model_quint8_avx2.onnx"
# Vectors are stored under a model's name, so that name must mean the same weights on every host and every day.
_REVISIONS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
}


class Unavailable(Exception):
    """A model cannot be downloaded or reached."""


def folder(model: str) -> Path:
    return settings.SUMUR_MODELS_DIR / model.replace("/", "--")


def on_disk(model: str) -> bool:
    return (folder(model) / GRAPH).is_file()


def download(model: str) -> None:
    """Fetch a model from the Hugging Face hub, unless it is on disk."""
    if on_disk(model):
        return
    try:
        settings.SUMUR_MODELS_DIR.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder(model)}.lock"), scratch.folder(settings.SUMUR_MODELS_DIR) as drafts:
            if not on_disk(model):  # another process may have fetched it while this one waited
                prepared = _prepare(model, drafts)
                shutil.rmtree(folder(model), ignore_errors=True)
                prepared.rename(folder(model))
    except Exception as error:  # the hub's client, its HTTP library and the converter each have their own errors
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise Unavailable(f"{model} could not be fetched: {cause}") from error


def _prepare(model: str, drafts: Path) -> Path:
    from huggingface_hub import hf_hub_download

    repository, _, revision = model.partition("@")

    def get(name: str) -> Path:
        return Path(
            hf_hub_download(repository, name, revision=revision or _REVISIONS.get(model), local_dir=drafts / "hub")
        )

    prepared = drafts / "prepared"
    prepared.mkdir()
    get(TOKENIZER).rename(prepared / TOKENIZER)
    try:
        get(_PUBLISHED_GRAPH).rename(prepared / GRAPH)
    except Exception as error:
        if not _is_not_published(error):
            raise
        from rag.encoders.conversion import convert

        convert(get("config.json"), get("model.safetensors"), prepared / GRAPH)
    return prepared


def _is_not_published(error: BaseException | None) -> bool:
    """Only a 404 says so. The client raises the same class of error when the hub is down for a moment."""
    if error is None:
        return False
    return getattr(getattr(error, "response", None), "status_code", 0) == 404 or _is_not_published(error.__cause__)
