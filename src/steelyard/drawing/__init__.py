"""The parts that every plot is built from. Importing a module of this package loads Matplotlib."""
