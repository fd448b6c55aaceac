//! Records → Parquet → statistics → tables, figures and HTML.
