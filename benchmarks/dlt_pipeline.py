"""The same job in dlt. Runs in its own environment: dlt_pipeline.py SOURCE FORMAT OUT FILE_FORMAT."""

import json
import os
import sys
from pathlib import Path

os.environ.update(
    RUNTIME__DLTHUB_TELEMETRY="false",
    NORMALIZE__WORKERS=str(os.cpu_count()),
    # Several extract files, so that every normalize worker has some.
    SOURCES__DATA_WRITER__FILE_MAX_ITEMS="5000",
)

import dlt
import xmltodict
from dlt.sources.filesystem import filesystem

LISTS = [
    "Order",
    "OrderEntry",
    "OrderEntryTax",
    "OrderEntryPromotion",
    "OrderItemDiscount",
    "OrderItemModifier",
    "OrderPayment",
    "OrderPaymentDetail",
    "NameValuePair",
    "OrderTax",
    "OrderDiscount",
    "OrderPromotion",
    "OrderSurcharge",
    "OrderDeposit",
]


@dlt.transformer
def orders(files, file_format):
    for file in files:
        with file.open() as stream:
            if file_format == "json":
                yield json.load(stream)["Orders"]
            else:
                body = xmltodict.parse(stream, force_list=set(LISTS))["s:Envelope"]["s:Body"]
                yield body["GetOrdersResponse"]["GetOrdersResult"]["Orders"]["Order"]


if __name__ == "__main__":
    source, source_format, out, loader_format = sys.argv[1:]
    pipeline = dlt.pipeline(
        pipeline_name="brink",
        pipelines_dir=str(Path(out, "pipelines")),
        # Without a limit, the table of the deepest modifiers has a name too long for a file.
        destination=dlt.destinations.duckdb(
            str(Path(out, "dlt.duckdb")), max_identifier_length=180
        ),
        dataset_name="staging",
    )
    files = filesystem(bucket_url=source, file_glob=f"**/*.{source_format}")
    pipeline.run(files | orders(source_format), loader_file_format=loader_format)
    print(pipeline.last_trace.last_normalize_info.row_counts["orders"])
