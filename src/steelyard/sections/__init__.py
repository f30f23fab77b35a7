"""The parts of a report that work for any task, each in a folder of its own."""
