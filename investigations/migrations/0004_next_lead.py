from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("investigations", "0003_verdict_names")]

    operations = [migrations.AddField("openlead", "next_lead_id", models.CharField(default="", max_length=13))]
