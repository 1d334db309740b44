# Reads a Parquet export back with Apache Arrow, and checks that it has each URL once.
# Usage: python read-parquet.py FILE RECORDS
import sys

import pyarrow
import pyarrow.parquet

table = pyarrow.parquet.read_table(sys.argv[1])
table.validate(full=True)
urls = set(table["url"].to_pylist())
assert table.num_rows == len(urls) == int(sys.argv[2]), f"{table.num_rows} rows with {len(urls)} URLs"
types = ", ".join(f"{name} {table.schema.field(name).type}" for name in ["url", "status", "truncated", "fetchedAt"])
print(f"pyarrow {pyarrow.__version__} read {table.num_rows} rows: {types}")
