class Error(Exception):
    """Invalid input, a device failure or a failed write.

    `str(error)` is "file:line:column: cause". A `line` or `column` of 0 and an empty `file` mean unknown.
    """

    def __init__(self, text: str, cause: str = "", file: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(text)
        self.cause = cause or text
        self.file = file
        self.line = line
        self.column = column


class ArgumentError(Error, TypeError, ValueError):
    """An option value that is not one of its choices, or an array of the wrong shape or element type."""
