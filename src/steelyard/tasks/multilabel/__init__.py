"""The multilabel task, in which a row may have any number of labels."""

NAME = "multilabel"
