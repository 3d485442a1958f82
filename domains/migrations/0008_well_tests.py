import django.db.models.deletion
from django.db import migrations, models

import core.fields
from domains.keys import name_key

WORDS = {
    "accepted": "accepted, valid, validated, approved, good, diterima, disetujui",
    "rejected": "rejected, reject, invalid, not valid, not accepted, bad, failed, void, cancelled, ditolak, tidak valid, gagal, batal",
}


def add_test_statuses(apps, schema_editor):
    """A new site's table is still empty, and is filled later."""
    table = apps.get_model("domains", "Meaning").objects.using(schema_editor.connection.alias)
    for meaning, words in WORDS.items() if table.exists() else ():
        for word in words.split(", "):
            table.get_or_create(scale="test_status", key=name_key(word), defaults={"word": word, "meaning": meaning})


class Migration(migrations.Migration):
    dependencies = [
        ("domains", "0007_drilling_jobs_and_breakdowns"),
    ]

    operations = [
        migrations.AlterField(
            model_name="meaning",
            name="meaning",
            field=models.CharField(
                choices=[
                    ("accepted", "accepted"),
                    ("approved", "approved"),
                    ("cancelled", "cancelled"),
                    ("closed", "closed"),
                    ("completed", "completed"),
                    ("created", "created"),
                    ("delivered", "delivered"),
                    ("fatality", "fatality"),
                    ("first_aid", "first aid"),
                    ("in_progress", "in progress"),
                    ("in_transit", "in transit"),
                    ("lti", "LTI"),
                    ("medical_treatment", "medical treatment"),
                    ("near_miss", "near miss"),
                    ("no_injury", "no injury"),
                    ("no_stage", "no stage (a code beside the status)"),
                    ("npt", "NPT"),
                    ("on_hold", "on hold"),
                    ("open", "open"),
                    ("productive", "productive"),
                    ("rejected", "rejected"),
                    ("restricted_work", "restricted work"),
                    ("shipped", "shipped"),
                ],
                max_length=20,
                verbose_name="means",
            ),
        ),
        migrations.AlterField(
            model_name="meaning",
            name="scale",
            field=models.CharField(
                choices=[
                    ("order_status", "purchase order status"),
                    ("work_status", "work order status"),
                    ("incident_status", "incident status"),
                    ("test_status", "well test status"),
                    ("injury", "incident severity or category"),
                    ("activity", "drilling event type"),
                ],
                max_length=20,
                verbose_name="applies to",
            ),
        ),
        migrations.CreateModel(
            name="WellTest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("test_date", models.DateField(db_index=True, verbose_name="test date")),
                ("hours", models.FloatField(blank=True, null=True, verbose_name="hours tested")),
                ("oil_sm3", models.FloatField(blank=True, null=True, verbose_name="oil (Sm³ a day)")),
                ("oil_unit", models.CharField(blank=True, default="", max_length=10, verbose_name="shown in")),
                ("gas_sm3", models.FloatField(blank=True, null=True, verbose_name="gas (Sm³ a day)")),
                ("gas_unit", models.CharField(blank=True, default="", max_length=10, verbose_name="shown in")),
                ("water_sm3", models.FloatField(blank=True, null=True, verbose_name="water (Sm³ a day)")),
                ("water_unit", models.CharField(blank=True, default="", max_length=10, verbose_name="shown in")),
                ("choke", models.FloatField(blank=True, null=True, verbose_name="choke")),
                (
                    "wellhead_pressure_bar",
                    models.FloatField(blank=True, null=True, verbose_name="wellhead pressure (bar)"),
                ),
                (
                    "wellhead_pressure_unit",
                    models.CharField(blank=True, default="", max_length=10, verbose_name="shown in"),
                ),
                ("status", core.fields.ExactCharField(blank=True, default="", max_length=190, verbose_name="status")),
                ("remarks", models.TextField(blank=True, default="", verbose_name="remarks")),
                (
                    "last_import",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="domains.import",
                        verbose_name="import",
                    ),
                ),
                (
                    "well",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tests",
                        to="domains.well",
                        verbose_name="well",
                    ),
                ),
            ],
            options={
                "verbose_name": "well test",
                "verbose_name_plural": "well tests",
                "db_table": "well_tests",
                "ordering": ["-test_date", "-id"],
                "constraints": [models.UniqueConstraint(fields=("well", "test_date"), name="one_well_test")],
            },
        ),
        migrations.RunPython(add_test_statuses, migrations.RunPython.noop),
    ]
