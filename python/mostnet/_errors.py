"""What can go wrong. A file that cannot be read or written raises OSError."""


class MostnetError(Exception):
    """The base of this package's exceptions. It is raised itself when the mostnet process dies."""


class ParameterError(MostnetError, ValueError):
    """A parameter is impossible, or does not suit the table or the model."""


class DataError(MostnetError, ValueError):
    """The table cannot be used as it is."""


class ModelError(MostnetError, ValueError):
    """A file is no model, is damaged, or needs a newer mostnet."""


class MostnetWarning(UserWarning):
    """Something that bears on a result, such as a leaking column or a label that training never saw."""
