"""The temp tables and statements that stage orders on Redshift."""

from .base import INCOMING, REPLIES

# 'noshred' is documented only for a table of one column.
COPIED = ("brink_copied", "document super")
DOCUMENTS = ("brink_documents", "batch_id varchar(64), raw_path varchar(2048), document super")
REPLIES_TABLE = (REPLIES, "batch_id varchar(64), is_reply boolean, result_code bigint")
INCOMING_TABLE = (
    INCOMING,
    "batch_id varchar(64), order_ordinal integer, order_id bigint, is_closed boolean, "
    "net_sales decimal(18, 6), raw_path varchar(2048), payload super",
)
DIRECT_TABLES = (COPIED, DOCUMENTS, INCOMING_TABLE, REPLIES_TABLE)

PREPARED_ORDERS = """
select
    cast(copied.document."batch_id" as varchar(64)),
    cast(copied.document."order_ordinal" as integer),
    cast(copied.document."order_id" as bigint),
    cast(copied.document."is_closed" as boolean),
    cast(cast(copied.document."net_sales" as varchar(32)) as decimal(18, 6)),
    cast(copied.document."raw_path" as varchar(2048)),
    copied.document."payload"
from brink_copied as copied
"""

DIRECT_REPLIES = f"""
insert into {REPLIES}
select
    documents.batch_id,
    coalesce(json_typeof(documents.document."ResultCode"), '') = 'number' and (
        coalesce(json_typeof(documents.document."Orders"), '') = 'array'
        -- Navigation reads an absent member as null too, so the text has to show this one.
        or coalesce(json_serialize(
            case when json_size(documents.document) < 60000 then documents.document end
        ) like '%"Orders":null%', false)
    ),
    cast(documents.document."ResultCode" as bigint)
from brink_documents as documents
"""

# COPY promises no row order. An order id is unique in its day, so a document's first one places it.
DIRECT_ORDERS = f"""
insert into {INCOMING}
select
    documents.batch_id,
    row_number() over (
        partition by documents.batch_id
        order by cast(documents.document."Orders"[0]."Id" as bigint), place
    ) - 1,
    case when is_bigint(item."Id") then cast(item."Id" as bigint) end,
    case json_typeof(item."IsClosed")
        when 'boolean' then cast(item."IsClosed" as boolean)
        when 'string' then cast(item."IsClosed" as varchar(8)) = 'true'
    end,
    cast(round(cast(item."NetSales" as decimal(32, 20)), 6) as decimal(18, 6)),
    documents.raw_path,
    item
from brink_documents as documents, documents.document."Orders" as item at place
"""

LOAD_ERRORS = """
select query_id, trim(file_name), line_number, trim(error_message)
from sys_load_error_detail
where session_id = pg_backend_pid() and start_time >= {since}
order by start_time desc, query_id desc
limit 1
"""
