from django.db import migrations, models

from domains.keys import name_key

WORDS = {
    "open": "open, active, valid, new, issued, raised, overdue, not started, terbuka, buka, aktif, berlaku, baru, belum selesai, belum mulai, belum dimulai, belum dikerjakan",
    "in_progress": "in progress, on progress, ongoing, started, WIP, dalam proses, proses, berjalan, sedang dikerjakan",
    "on_hold": "on hold, hold, pending, suspended, deferred, waiting, ditunda, tertunda, ditangguhkan",
    "completed": "completed, complete, done, finished, resolved, verified, selesai",
    "expired": "expired, lapsed, ended, kedaluwarsa, kadaluarsa, berakhir, habis",
    "closed": "closed, close, ditutup, tutup",
    "cancelled": "cancelled, canceled, rejected, revoked, terminated, void, batal, dibatalkan, ditolak, dicabut",
}


def add_words(apps, schema_editor):
    """A new site's table is still empty, and is filled later."""
    table = apps.get_model("domains", "Meaning").objects.using(schema_editor.connection.alias)
    for meaning, words in WORDS.items() if table.exists() else ():
        for word in words.split(", "):
            table.get_or_create(scale="own_status", key=name_key(word), defaults={"word": word, "meaning": meaning})


class Migration(migrations.Migration):
    dependencies = [
        ("domains", "0010_order_lines_rates_and_alarm_limits"),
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
                    ("expired", "expired"),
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
                    ("own_status", "status in an own table"),
                    ("injury", "incident severity or category"),
                    ("activity", "drilling event type"),
                ],
                max_length=20,
                verbose_name="applies to",
            ),
        ),
        migrations.RunPython(add_words, migrations.RunPython.noop),
    ]
