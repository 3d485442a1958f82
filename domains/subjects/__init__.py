"""The subjects that Sumur ships. Importing this package registers them."""

from domains.subjects import drilling, hsse, maintenance, production, purchasing, sensors, well_tests, wells

__all__ = ["drilling", "hsse", "maintenance", "production", "purchasing", "sensors", "well_tests", "wells"]
