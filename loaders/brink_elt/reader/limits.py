"""The reader's limits. Redshift sets the first three; they hold on DuckDB too."""

# COPY takes 4 MB for one JSON object. The smaller reading of "MB" leaves room for lineage.
ORDER_BYTES = 3_990_000
STRING_BYTES = 65_535
MODIFIER_DEPTH = 8

NESTING = 64
# How much of a file is parsed in search of one order's end.
ORDER_SOURCE_BYTES = 16 * 2**20
DAY_PAYLOAD_BYTES = 512 * 2**20
FAILED_ORDERS = 10_000
FAULTS_PER_ORDER = 20
