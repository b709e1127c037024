from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("investigations", "0004_next_lead")]

    operations = [migrations.AddField("linkset", "revision", models.PositiveSmallIntegerField(default=1))]
