import io
import os

from ..common.text.converters import to_text


def read(path):
    return io.open(path, encoding='utf-8').read() if os.path.exists(path) else None


def write(path, text):
    with io.open(path, 'w', encoding='utf-8') as file:
        file.write(to_text(text))
