"""The parts that every report's text is built from: the catalogue of sentences, numbers and tables."""
