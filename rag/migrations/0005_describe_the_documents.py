from django.db import migrations

from rag import describing


def fill(apps, schema_editor):
    documents = apps.get_model("rag", "Document").objects
    for pk, title, filename in list(documents.values_list("pk", "title", "filename")):
        chunks = apps.get_model("rag", "Chunk").objects.filter(document=pk).order_by("position")
        text = title, filename, list(chunks.values_list("snippet", flat=True))
        documents.filter(pk=pk).update(kind=describing.kind_of(*text), dated=describing.date_of(*text))


class Migration(migrations.Migration):
    dependencies = [("rag", "0004_kinds_dates_and_lookalikes")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
