"""Reading the reader's own table from a CSV or Excel file."""
