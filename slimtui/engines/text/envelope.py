"""What dsh puts around the lines of a file read."""

READ_SEPARATOR = "</path>\n<type>file</type>\n<content>\n"


def has_read_envelope(text: str) -> bool:
    return text.startswith("<path>") and READ_SEPARATOR in text
