"""The file inputs of the upload forms."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.safestring import SafeString, mark_safe


class OneFileInput(forms.FileInput):
    def __init__(self, suffixes: Iterable[str]) -> None:
        super().__init__({"class": "s-file", "accept": ",".join(suffixes)})

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        # The theme's script fails on a file input that has no text input beside it.
        return super().render(*args, **kwargs) + mark_safe('<input type="text" hidden>')


class SeveralFilesInput(OneFileInput):
    allow_multiple_selected = True
