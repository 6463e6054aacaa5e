"""Random pairs of schemas, alone and among objects that no model declares."""
