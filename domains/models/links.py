"""Where things are, worked out from the records. `domains.linking` keeps both tables, and can make them again."""

from django.db import models

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH


class Link(models.Model):
    """That a tag, asset, location, rig, well or field is on, at or in a place, directly or through others."""

    class How(models.TextChoices):
        STATED = "stated"  # by staff, or by a file
        PROPOSED = "proposed"  # by its name
        FOLLOWS = "follows"  # from where its places are

    entity = models.CharField(max_length=10)
    name = ExactCharField(max_length=NAME_LENGTH)
    place_entity = models.CharField(max_length=10)
    place = ExactCharField(max_length=NAME_LENGTH)
    how = models.CharField(max_length=10, choices=How)

    class Meta:
        db_table = "links"
        default_permissions = ()
        indexes = [
            models.Index(fields=["name", "entity"], name="links_of_thing"),
            models.Index(fields=["place", "place_entity", "entity"], name="links_to_place"),
        ]

    def __str__(self) -> str:
        return f"{self.name} → {self.place}"


class LinkBasis(models.Model):
    """What one thing's links were worked out from, to tell whether they must be worked out again."""

    entity = models.CharField(max_length=10)
    name = ExactCharField(max_length=NAME_LENGTH)
    facts = models.TextField()

    class Meta:
        db_table = "link_bases"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["name", "entity"], name="one_link_basis")]

    def __str__(self) -> str:
        return self.name
