"""Files as real tools write them give the same rows as a clean one."""

import bz2
import gzip
import json
import lzma
import zipfile
from io import BytesIO

import pytest

from brink_elt.reader import Unreadable, read_orders
from brink_elt.samples import to_json, to_xml
from support.project import D1, figures, fleet_key, orders


def payloads(data, format="xml"):
    found = read_orders(data, format)
    assert not [order.faults for order in found if order.faults]
    return [json.loads(order.payload) for order in found]


def test_a_busy_store_is_over_the_limit_only_in_direct_landing(project):
    busy = orders(count=1000)
    assert project.put("s1.json", busy).stat().st_size > 4 * 2**20
    project.configure(landing="direct", land_card_data=True)
    assert "under 4 MiB" in project.cli("load", status=1).err
    project.configure()
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(busy)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("&#x1F;a&#x1d;&#2;&#x000B;&#x9;", "\x1fa\x1d\x02\x0b\t"),
        ("a&#x0;b", "ab"),
        ("<![CDATA[&#x1F;]]>&amp;#x1F;&#31;&#x1F32E;", "&#x1F;&#x1F;\x1f🌮"),
    ],
)
def test_control_characters_as_dotnet_writes_them(written, text, encoding):
    with_attribute = f'<IdEncoded xml:space="preserve">{written}</IdEncoded>'
    xml = f"<Order><Id>1</Id><Name>{written}</Name>{with_attribute}</Order>"
    [order] = payloads(xml.encode(encoding))
    assert (order["Name"], order["IdEncoded"]) == (text, text)


@pytest.mark.parametrize(
    ("declared", "actual"),
    [
        ("utf-16", "utf-8"),
        ("utf-16", "utf-8-sig"),
        ("utf-8", "utf-16"),
        ("utf-8", "utf-16-be"),
        ("iso-8859-1", "utf-8"),
        ("us-ascii", "utf-8"),
        ("no-such-thing", "utf-8"),
        ("windows-1252", "cp1252"),
    ],
)
def test_the_bytes_decide_the_encoding_where_they_can(declared, actual):
    xml = f'<?xml version="1.0" encoding="{declared}"?><Order><Id>1</Id><Name>Jalapeño €</Name></Order>'
    assert payloads(xml.encode(actual))[0]["Name"] == "Jalapeño €"


def test_bytes_that_fit_no_encoding_are_refused():
    with pytest.raises(Unreadable, match="UTF-8"):
        payloads(
            '<?xml version="1.0" encoding="utf-16"?><Order><Name>ñ</Name></Order>'.encode("cp1252")
        )


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, bytes])
@pytest.mark.parametrize("name", ["s1.json", "s1.json.gz", "s1.xml"])
def test_the_bytes_and_not_the_name_say_whether_a_file_is_compressed(project, pack, name):
    format = name.split(".")[1]
    project.configure({"format": format, "suffixes": [".json.gz"]})
    project.put(name, pack((to_xml if format == "xml" else to_json)(orders())))
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(orders())}


def test_an_archive_is_refused_by_name():
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        archive.writestr("s1.json", to_json(orders()))
    with pytest.raises(Unreadable, match="zip"):
        read_orders(data.getvalue(), "json")


LITTER = [
    "._s1.json",
    ".s1.json",
    "~$s1.json",
    "_metadata.json",
    "_temporary/0/s1.json",
    "_delta_log/0001.json",
    "__MACOSX/s1.json",
    ".ipynb_checkpoints/s1-checkpoint.json",
    "@eaDir/s1.json",
    "$RECYCLE.BIN/s1.json",
    "_SUCCESS",
    "Thumbs.db",
]


@pytest.mark.parametrize(
    "source", [{}, {"tenant_pattern": None, "tenant_id": "s1", "suffixes": [""]}]
)
def test_hidden_and_temporary_files_are_ignored_and_counted(anywhere, source):
    anywhere.configure(source)
    anywhere.put("s1.json", orders())
    for name in LITTER:
        anywhere.put(name, b"\0\5\26\7")
    anywhere.put_key("fleet/Acme/.Trash-1000/s1.json", b"")
    assert anywhere.cli("load", "--json").json["ignored_objects"] == len(LITTER) + 1
    assert anywhere.landed() == {("s1", D1): figures(orders())}


def test_a_folder_that_the_pattern_names_is_not_litter(project):
    pattern = r"_exports/\.v1/(?P<tenant_id>\w+)/(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
    project.configure({"tenant_pattern": None, "path_pattern": pattern})
    project.put_key("_exports/.v1/s1/20251101.json", to_json(orders()))
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(orders())}


@pytest.mark.s3
def test_keys_with_no_suffix_as_firehose_writes_them(bucket):
    name = "orders-1-2025-11-01-10-00-00-0b1c2d3e-aaaa-bbbb-cccc-000000000001"
    bucket.configure({"tenant_pattern": None, "tenant_id": "s1", "suffixes": [""]})
    bucket.put(name, to_json(orders()[:5]) + to_json(orders()[5:]))
    bucket.put("notes.txt", b"Another suffix")
    bucket.put_key(fleet_key(""), b"")
    assert bucket.cli("load", "--json").json["ignored_objects"] == 2
    assert bucket.landed() == {("s1", D1): figures(orders())}
