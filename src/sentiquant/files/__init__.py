"""Tables as people save them: CSV, TSV, Excel, JSON Lines and Parquet, in and out, in chunks."""
