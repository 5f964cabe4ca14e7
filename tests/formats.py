"""A reader and writer of docs/formats.md that shares no code with the package."""

import struct

MASK = 2**64 - 1


def digest(data):
    """MurmurHash3, x64, 128 bits, seed 0."""

    def rotated(x, n):
        return (x << n | x >> 64 - n) & MASK

    def mixed(x):
        for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
            x = (x ^ x >> 33) * factor & MASK
        return x ^ x >> 33

    c1, c2, h1, h2 = 0x87C37B91114253D5, 0x4CF5AD432745937F, 0, 0
    for at in range(0, len(data), 16):
        k1, k2 = struct.unpack("<2Q", data[at : at + 16].ljust(16, b"\0"))
        is_whole = at + 16 <= len(data)
        h1 ^= rotated(k1 * c1 & MASK, 31) * c2 & MASK
        if is_whole:
            h1 = ((rotated(h1, 27) + h2) * 5 + 0x52DCE729) & MASK
        h2 ^= rotated(k2 * c2 & MASK, 33) * c1 & MASK
        if is_whole:
            h2 = ((rotated(h2, 31) + h1) * 5 + 0x38495AB5) & MASK
    h1, h2 = h1 ^ len(data), h2 ^ len(data)
    h1, h2 = mixed(h1 + h2 & MASK), mixed(h1 + 2 * h2 & MASK)
    return struct.pack("<2Q", h1 + h2 & MASK, h1 + 2 * h2 & MASK)


def decode(data):
    """Fields whose names do not repeat, as a dict."""
    texts = []
    while data:
        end = 8 + int.from_bytes(data[:8], "little")
        texts.append(data[8:end])
        data = data[end:]
    return {name.decode(): value for name, value in zip(texts[::2], texts[1::2], strict=True)}


def encode(fields):
    texts = [text for name, value in fields.items() for text in (name.encode(), value)]
    return b"".join(struct.pack("<Q", len(text)) + text for text in texts)


def write_entry(cache, fields):
    key = digest(fields["name"])[:4] + digest(fields["name"] + fields["key"])[4:]
    body, path = encode(fields), cache / key.hex()[:2] / f"{key.hex()}.kjc"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"KJENTRY\n" + struct.pack("<2Q", 1, len(body)) + key + digest(body) + body)


def read_entry(path):
    return decode(path.read_bytes()[56:])
