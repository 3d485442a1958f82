"""Store a small site of this release for test_upgrade.py: `python -m tests.releases.store`.

Run it once for each release, and keep the earlier files as they are.
"""

import tempfile
from pathlib import Path

from core.version import VERSION
from tests.sites import Site

PASSWORD = "an old password"
TOKEN = "sumur_stored-site-token"
FILES = {
    "wells.csv": "well_id,field,aliases\nKRN-1,Kerinci,Si Tua\n",
    "production.csv": "date,well_id,oil (Sm3)\n2025-03-03,KRN-1,400\n2025-03-04,KRN-1,82.5\n",
    "corrected.csv": "date,well_id,oil (Sm3)\n2025-03-03,KRN-1,417.5\n",
    "purchase_orders.csv": "po_number,vendor,order_date,amount,currency\nPO-7,Pipa Jaya,2025-03-01,1250000.50,IDR\n",
    "readings.csv": "tag_id,ts_utc,value\nPT-1,2025-03-02T16:00Z,900\n"
    "PT-1,2025-03-02T17:00Z,10\nPT-1,2025-03-03T16:00Z,31\n",
    "isolation.txt": "Isolation procedure\n\nThe wing valve is pressure tested to 345 bar before any work starts.\n",
}
ACCOUNTS = f"""
import hashlib
user = User.objects.create_user("engineer", password={PASSWORD!r})
user.groups.add(Group.objects.get(name="Engineers"))
ApiToken.objects.create(user=user, prefix={TOKEN[:12]!r}, digest=hashlib.sha256({TOKEN!r}.encode()).hexdigest())
"""


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in FILES.items():
            (folder / name).write_text(text)
        embedded = dict.fromkeys(["DB_DSN", "REDIS_URL", "STORAGE_BACKEND", "STORAGE_OPTIONS"], "")
        keyless = dict.fromkeys(["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_EMBED_MODEL"], "")
        site = Site(folder / "home", TIME_ZONE="Asia/Jakarta", ENCODER_MODEL="none", RERANKER_MODEL="none")
        site.env |= embedded | keyless | {"DJANGO_SETTINGS_MODULE": "config.settings"}
        for kind in ("wells", "production", "purchase_orders", "readings"):
            site.manage("import_data", kind, folder / f"{kind}.csv")
        site.manage("import_data", "production", folder / "corrected.csv")
        site.manage("ingest_docs", folder / "isolation.txt", "--group", "Engineers")
        site.python(ACCOUNTS)
        site.manage("ask", "Oil from KRN-1 on 3 March 2025", "--user", "engineer", "--session", "stored")
        print(site.manage("backup", Path(__file__).with_name(f"{VERSION}.zip")).stdout, end="")


if __name__ == "__main__":
    main()
