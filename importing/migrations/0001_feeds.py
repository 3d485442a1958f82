import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0006_group_limits"),
        ("domains", "0014_sources"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("kind", models.CharField(max_length=50, verbose_name="kind")),
                (
                    "type",
                    models.CharField(
                        choices=[("folder", "folder"), ("sql", "database query"), ("opcua", "historian (OPC UA)")],
                        default="folder",
                        max_length=10,
                        verbose_name="reads from",
                    ),
                ),
                ("address", models.CharField(max_length=1000, verbose_name="address")),
                ("secrets", models.TextField(blank=True, editable=False, verbose_name="secrets")),
                ("is_confined", models.BooleanField(default=True, editable=False)),
                ("host_key", models.TextField(blank=True, verbose_name="host key")),
                ("pattern", models.CharField(blank=True, max_length=200, verbose_name="file pattern")),
                ("audience", models.JSONField(blank=True, default=list, verbose_name="limit documents to")),
                ("query", models.TextField(blank=True, verbose_name="query")),
                ("since", models.CharField(blank=True, max_length=128, verbose_name="resume by column")),
                ("nodes", models.JSONField(blank=True, default=dict, verbose_name="tags")),
                ("first_day", models.DateField(blank=True, null=True, verbose_name="read history from")),
                (
                    "look_back_hours",
                    models.PositiveSmallIntegerField(
                        default=6,
                        validators=[django.core.validators.MaxValueValidator(168)],
                        verbose_name="look back (hours)",
                    ),
                ),
                ("source", models.CharField(blank=True, max_length=100, verbose_name="source")),
                ("is_active", models.BooleanField(default=True, verbose_name="runs on its schedule")),
                (
                    "every_minutes",
                    models.PositiveIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(527040),
                        ],
                        verbose_name="every (minutes)",
                    ),
                ),
                (
                    "late_after_hours",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="late after (hours)",
                    ),
                ),
                (
                    "most_changes",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="most rows changed unasked"),
                ),
                ("position", models.JSONField(default=dict, editable=False)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("last_run_at", models.DateTimeField(editable=False, null=True, verbose_name="last run")),
                ("last_success_at", models.DateTimeField(editable=False, null=True, verbose_name="last success")),
                ("last_data_at", models.DateTimeField(editable=False, null=True, verbose_name="last new data")),
                ("last_failure_at", models.DateTimeField(editable=False, null=True, verbose_name="last failure")),
                ("failure", models.TextField(blank=True, editable=False, verbose_name="failure")),
                ("waiting_since", models.DateTimeField(editable=False, null=True, verbose_name="waiting since")),
                (
                    "job",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.job",
                    ),
                ),
                (
                    "profile",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="domains.importprofile",
                        verbose_name="import profile",
                    ),
                ),
            ],
            options={
                "verbose_name": "feed",
                "verbose_name_plural": "feeds",
                "db_table": "feeds",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="FeedRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "running"),
                            ("done", "done"),
                            ("waiting", "waits for a person"),
                            ("failed", "failed"),
                            ("interrupted", "interrupted"),
                        ],
                        default="running",
                        max_length=12,
                        verbose_name="state",
                    ),
                ),
                ("message", models.TextField(blank=True, verbose_name="message")),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                (
                    "feed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="importing.feed", verbose_name="feed"
                    ),
                ),
            ],
            options={
                "verbose_name": "feed run",
                "verbose_name_plural": "feed runs",
                "db_table": "feed_runs",
                "ordering": ["-id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", core.fields.ExactCharField(max_length=1000, verbose_name="name")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("stored", "stored"),
                            ("known", "read before"),
                            ("waiting", "waits for a person"),
                            ("accepted", "accepted"),
                            ("refused", "refused"),
                            ("skipped", "skipped"),
                            ("replaced", "replaced or withdrawn"),
                        ],
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("message", models.TextField(blank=True, verbose_name="message")),
                ("report", models.JSONField(default=dict, verbose_name="report")),
                ("copy", models.FileField(blank=True, upload_to="feeds")),
                ("stamp", models.CharField(blank=True, max_length=200)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("columns", models.JSONField(default=list)),
                ("position_before", models.JSONField(null=True)),
                ("position_after", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="decided by",
                    ),
                ),
                (
                    "stored_as",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="domains.import",
                        verbose_name="import",
                    ),
                ),
                (
                    "feed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="importing.feed", verbose_name="feed"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="importing.feedrun",
                        verbose_name="feed run",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
                "db_table": "feed_deliveries",
                "ordering": ["-id"],
                "default_permissions": (),
                "indexes": [models.Index(fields=["feed", "state"], name="delivery_state")],
            },
        ),
    ]
