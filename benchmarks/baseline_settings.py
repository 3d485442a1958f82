"""The settings of the real site, with one more view."""

from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.baseline_urls"
