from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0002_token_form_mark"),
    ]

    operations = [
        migrations.AddField(
            model_name="sitesettings",
            name="production_day_start",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "00:00"),
                    (1, "01:00"),
                    (2, "02:00"),
                    (3, "03:00"),
                    (4, "04:00"),
                    (5, "05:00"),
                    (6, "06:00"),
                    (7, "07:00"),
                    (8, "08:00"),
                    (9, "09:00"),
                    (10, "10:00"),
                    (11, "11:00"),
                    (12, "12:00"),
                    (13, "13:00"),
                    (14, "14:00"),
                    (15, "15:00"),
                    (16, "16:00"),
                    (17, "17:00"),
                    (18, "18:00"),
                    (19, "19:00"),
                    (20, "20:00"),
                    (21, "21:00"),
                    (22, "22:00"),
                    (23, "23:00"),
                ],
                default=0,
                help_text="A production day is named for the date on which it starts. Stored dates do not change.",
                verbose_name="production day starts at",
            ),
        ),
    ]
