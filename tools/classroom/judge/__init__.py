"""One answer or program in, one verdict out."""
