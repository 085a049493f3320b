"""Tables as people save them: CSV, TSV, Excel, JSON, Parquet, SPSS and Stata, in chunks."""
