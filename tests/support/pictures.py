"""Small PNG images of one colour."""

import base64
import struct
import zlib


def png(colour=(210, 30, 30), size=32):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes(colour) * size) * size)
    chunks = [chunk(b"IHDR", header), chunk(b"IDAT", pixels), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def data_url(image):
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


RED, BLUE = data_url(png()), data_url(png((30, 30, 210)))
