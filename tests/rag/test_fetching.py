import re
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from rag.encoders import conversion, files
from tests.rag.conftest import ENCODER


@pytest.fixture
def hub(settings, tmp_path, monkeypatch):
    """A hub that answers a request for the published graph with `status`."""
    settings.SUMUR_MODELS_DIR, hub = tmp_path, SimpleNamespace(status=404, asked=set())

    def download(repository, name, revision, local_dir):
        hub.asked.add((repository, revision))
        if name.endswith(".onnx"):
            cause = OSError()
            cause.response = SimpleNamespace(status_code=hub.status)
            raise LocalEntryNotFoundError("The file could not be located.") from cause
        local_dir.mkdir(exist_ok=True)
        (local_dir / name).touch()
        return local_dir / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(conversion, "convert", lambda config, weights, graph: graph.touch())
    return hub


def test_every_file_of_a_model_comes_from_one_fixed_commit(hub):
    files.download(ENCODER)
    ((_, revision),) = hub.asked
    assert re.fullmatch("[0-9a-f]{40}", revision)
    files.download("maker/model@abc123")
    assert ("maker/model", "abc123") in hub.asked
    assert files.on_disk("maker/model@abc123")


def test_a_hub_that_is_down_does_not_lead_to_other_weights(hub):
    hub.status = 503
    with pytest.raises(files.Unavailable):
        files.download(ENCODER)
    assert not files.on_disk(ENCODER)
