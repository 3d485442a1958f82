"""`upkeep.after_migrating` makes the triggers, and fills these tables."""

from django.db import migrations, models


def drop_triggers(apps, schema_editor):
    for table in ("production_months", "reading_hours"):
        for event in ("insert", "update", "delete"):
            schema_editor.execute(f"DROP TRIGGER IF EXISTS {table}_after_{event}")


class Migration(migrations.Migration):
    initial = True

    dependencies = [("domains", "0013_unit_in_files")]

    operations = [
        migrations.CreateModel(
            name="Filled",
            fields=[
                ("kind", models.CharField(max_length=30, primary_key=True, serialize=False)),
            ],
            options={
                "db_table": "filled_rollups",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Stale",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "kind", "start", "owner_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("kind", models.CharField(max_length=30)),
                ("start", models.DateField()),
                ("owner_id", models.BigIntegerField()),
            ],
            options={
                "db_table": "stale_rollups",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ProductionMonth",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("well_id", models.BigIntegerField()),
                ("date", models.DateField(db_index=True)),
                ("grain", models.CharField(max_length=5)),
                ("oil_unit", models.CharField(max_length=10)),
                ("condensate_unit", models.CharField(max_length=10)),
                ("gas_unit", models.CharField(max_length=10)),
                ("water_unit", models.CharField(max_length=10)),
                ("water_injection_unit", models.CharField(max_length=10)),
                ("gas_injection_unit", models.CharField(max_length=10)),
                ("wellhead_pressure_unit", models.CharField(max_length=10)),
                ("downhole_pressure_unit", models.CharField(max_length=10)),
                ("count", models.IntegerField()),
                ("first", models.DateField()),
                ("last", models.DateField()),
                ("days", models.IntegerField()),
                ("oil", models.FloatField(db_index=True, null=True)),
                ("condensate", models.FloatField(db_index=True, null=True)),
                ("gas", models.FloatField(db_index=True, null=True)),
                ("water", models.FloatField(db_index=True, null=True)),
                ("water_injection", models.FloatField(db_index=True, null=True)),
                ("gas_injection", models.FloatField(db_index=True, null=True)),
                ("hours_on", models.FloatField(db_index=True, null=True)),
                ("wellhead_pressure", models.FloatField(db_index=True, null=True)),
                ("downhole_pressure", models.FloatField(db_index=True, null=True)),
                ("choke", models.FloatField(db_index=True, null=True)),
                ("remarks", models.FloatField(db_index=True, null=True)),
                ("liquid", models.FloatField(null=True)),
                ("hydrocarbon_liquid", models.FloatField(null=True)),
                ("boe", models.FloatField(null=True)),
                ("calendar_hours", models.FloatField(null=True)),
                ("hours_off", models.FloatField(null=True)),
            ],
            options={
                "db_table": "production_months",
                "default_permissions": (),
                "indexes": [models.Index(fields=["well_id", "date"], name="months_of_a_well")],
            },
        ),
        migrations.CreateModel(
            name="ReadingHour",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("signal_id", models.BigIntegerField()),
                ("ts_utc", models.DateTimeField(db_index=True)),
                ("quality", models.SmallIntegerField()),
                ("count", models.IntegerField()),
                ("first", models.DateTimeField()),
                ("last", models.DateTimeField()),
                ("value", models.FloatField(null=True)),
                ("min_value", models.FloatField(null=True)),
                ("max_value", models.FloatField(null=True)),
            ],
            options={
                "db_table": "reading_hours",
                "default_permissions": (),
                "indexes": [models.Index(fields=["signal_id", "ts_utc"], name="hours_of_a_tag")],
            },
        ),
        migrations.RunPython(migrations.RunPython.noop, drop_triggers, atomic=False),
    ]
