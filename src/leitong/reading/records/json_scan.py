"""Find a few fields in lines of JSON, at the speed of memory and without making objects.

The scanner takes only lines that are plainly right. It leaves any other to Python's parser.
"""

import numpy as np

from leitong.runtime.arrays import I64, U8, Bool, bounds_of
from leitong.runtime.kernels import kernel, step
from leitong.runtime.numba_internals import skip_unsought
from leitong.text.texts import Texts

QUOTE, BACKSLASH, COMMA, COLON, SPACE, TAB, RETURN, NEWLINE = b'"\\,: \t\r\n'
OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST, LETTER_U = b"{}[]u"
MAX_DEPTH = 60  # Each open bracket takes one bit of a 64-bit integer.
NO_LEAD = 0  # Objects that follow one another have no bracket or comma before them.
ESCAPES = np.zeros(256, np.uint8)
ESCAPES[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
HEX_DIGITS = np.full(256, -1 << 16, np.int32)
HEX_DIGITS[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]
LITERALS = tuple(int.from_bytes(word) for word in (b"true", b"false", b"null"))

# These states say what the scanner expects next.
VALUE, VALUE_OR_END, KEY, KEY_OR_END, AFTER_KEY, AFTER_VALUE = range(6)


_skip_unsought = step(skip_unsought)


@step
def next_of(data: U8, at: int, first: int, second: int, below: int) -> int:
    """Find the next byte that equals either value or is under `below`, or else the end."""
    at = _skip_unsought(data, at, first, second, below)
    while at < len(data):
        byte = data[np.uint64(at)]
        if (byte == first) | (byte == second) | (byte < below):
            break
        at += 1
    return at


@kernel
def line_ends(data: U8) -> I64:
    """Return the offset just after each newline."""
    ends, count = np.empty(len(data) + 1, np.int64), 0
    at = next_of(data, 0, NEWLINE, NEWLINE, 0)
    while at < len(data):
        ends[count], count = at + 1, count + 1
        at = next_of(data, at + 1, NEWLINE, NEWLINE, 0)
    return ends[:count].copy()


def find_fields(data: U8, ends: I64, names: Texts, scalars: int) -> tuple[I64, I64, Bool]:
    """Return the start and size of each name's value in each line, and the lines understood.

    A string's span leaves out its quotes. A value that is absent or null has size 0.
    The first `scalars` names must hold no list or object. A line with any field that is not named
    is not understood.
    """
    starts, sizes = np.zeros((2, len(names.sizes), len(ends)), np.int64)
    understood = np.empty(len(ends), np.bool_)
    _find_fields(data, ends, *names, scalars, starts, sizes, understood)
    return starts, sizes, understood


def unescaped(data: U8, starts: I64, sizes: I64, are_json: Bool | None = None) -> Texts:
    """Decode the JSON strings in spans that `find_fields` found. Other spans are only copied."""
    decoded = np.empty(sizes.sum(), np.uint8)
    are_json = np.ones(len(sizes), np.bool_) if are_json is None else are_json
    bounds = bounds_of(_unescape_all(data, starts, sizes, are_json, decoded))
    return Texts(decoded[: bounds[-1]], bounds)


@step
def _hex(text: U8, at: int) -> int:
    """Return the value of the `\\uXXXX` escape here, or a negative number if there is none."""
    if at + 6 > len(text) or text[at] != BACKSLASH or text[at + 1] != LETTER_U:
        return -1
    value = 0
    for offset in range(2, 6):
        value = value << 4 | HEX_DIGITS[text[np.uint64(at + offset)]]
    return value


@step
def _string_end(line: U8, at: int) -> int:
    """Return the offset of the closing quote, or -1."""
    while True:
        at = next_of(line, at, QUOTE, BACKSLASH, SPACE)
        while _hex(line, at) >= 0:
            at += 6
        if at + 1 >= len(line) or line[at] < SPACE:
            return -1
        if line[at] == QUOTE:
            return at
        if line[at] == BACKSLASH:
            if not ESCAPES[line[at + 1]]:
                return -1
            at += 2


@step
def _digits_end(line: U8, at: int) -> int:
    """Return the offset after one digit or more, or the line's end if there is no digit."""
    start = at
    while at < len(line) and np.uint8(line[at] - ord("0")) < 10:
        at += 1
    return at if at > start else len(line)


@step
def _scalar_end(line: U8, at: int) -> int:
    """Return the offset after a number, `true`, `false` or `null`, or else the line's end."""
    word = 0
    for end in range(at, min(at + 5, len(line))):
        word = word << 8 | line[end]
        if word in LITERALS:
            return end + 1
    at += line[at] == ord("-")
    at = at + 1 if at < len(line) and line[at] == ord("0") else _digits_end(line, at)
    if at < len(line) and line[at] == ord("."):
        at = _digits_end(line, at + 1)
    if at + 1 < len(line) and line[at] | 32 == ord("e"):
        at = _digits_end(line, at + 1 + (line[at + 1] == ord("+") or line[at + 1] == ord("-")))
    return at


@step
def _name_number(key: U8, names: U8, bounds: I64) -> int:
    for name in range(len(bounds) - 1):
        is_equal = bounds[name + 1] - bounds[name] == len(key)
        for at in range(len(key) if is_equal else 0):
            is_equal &= key[at] == names[bounds[name] + at]
        if is_equal:
            return name
    return -1


@step
def follows_leads(line: U8) -> bool:
    """Say whether UTF-8 continuation bytes stand just where lead bytes call for them.

    The line must begin in ASCII, as a line of JSON does.
    """
    first, second, third, fourth, is_bad = line, line[1:], line[2:], line[3:], False
    for at in range(len(fourth)):
        is_due = (first[at] >= 0xF0) | (second[at] >= 0xE0) | (third[at] >= 0xC0)
        is_bad |= is_due != (np.int8(fourth[at]) < -0x40)
    return not is_bad


@kernel
def _find_fields(
    data: U8,
    ends: I64,
    names: U8,
    name_bounds: I64,
    scalars: int,
    starts: I64,
    sizes: I64,
    understood: Bool,
) -> None:
    for row, end in enumerate(ends):
        first = ends[row - 1] if row else 0
        line = data[first:end]
        # Each open bracket has a bit, set for an object, above a 1 that marks the bottom.
        open_brackets, expected, name, at = 1, VALUE, -1, 0
        nested = -1  # This is the name whose list or object is open.
        is_good = line[0] == OPEN_OBJECT and follows_leads(line)
        while is_good and at < len(line):
            byte, start, at = line[at], at, at + 1
            in_object, wants_value = open_brackets & 1, expected <= VALUE_OR_END
            if byte in (SPACE, NEWLINE, RETURN, TAB):
                continue
            if byte == COLON:
                is_good, expected = expected == AFTER_KEY, VALUE
            elif byte == COMMA:
                is_good = expected == AFTER_VALUE and open_brackets > 1
                expected = KEY if in_object else VALUE
            elif byte in (OPEN_OBJECT, OPEN_LIST):
                is_good = wants_value and open_brackets < 1 << MAX_DEPTH
                if name >= 0:
                    is_good &= scalars <= name
                    starts[name, row] = first + start
                    nested, name = name, -1
                open_brackets = open_brackets << 1 | (byte == OPEN_OBJECT)
                expected = KEY_OR_END if byte == OPEN_OBJECT else VALUE_OR_END
            elif byte in (CLOSE_OBJECT, CLOSE_LIST):
                is_good = expected in (VALUE_OR_END, KEY_OR_END, AFTER_VALUE)
                is_good &= open_brackets > 1 and in_object == (byte == CLOSE_OBJECT)
                open_brackets, expected = open_brackets >> 1, AFTER_VALUE
                if nested >= 0 and open_brackets == 0b11:
                    sizes[nested, row], nested = first + at - starts[nested, row], -1
            else:
                stop = _string_end(line, at) if byte == QUOTE else _scalar_end(line, start)
                is_key = byte == QUOTE and (expected in (KEY, KEY_OR_END))
                is_good = stop >= 0 and (is_key or wants_value)
                start, at = start + (byte == QUOTE), stop + (byte == QUOTE)
                if is_good and name >= 0 and byte != ord("n"):
                    starts[name, row], sizes[name, row] = first + start, stop - start
                name, expected = -1, AFTER_KEY if is_key else AFTER_VALUE
                if is_good and is_key and open_brackets == 0b11:
                    name = _name_number(line[start:stop], names, name_bounds)
                    is_good = name >= 0
        understood[row] = is_good and open_brackets == 1


@step
def _put_character(code: int, decoded: U8, size: int) -> int:
    width = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    for offset in range(width - 1, 0, -1):
        decoded[np.uint64(size + offset)], code = 0x80 | code & 63, code >> 6
    decoded[np.uint64(size)] = code if width == 1 else code | 0xF00 >> width
    return size + width


@kernel
def _unescape_all(data: U8, starts: I64, sizes: I64, are_json: Bool, decoded: U8) -> I64:
    lengths, size = np.empty(len(starts), np.int64), 0
    for row, start in enumerate(starts):
        text, at, first = data[start : start + sizes[row]], 0, size
        while at < len(text):
            code = _hex(text, at) if are_json[row] else -1
            if code >= 0:
                at += 6
                if code >> 10 == 0xD800 >> 10 and _hex(text, at) >> 10 == 0xDC00 >> 10:
                    code, at = 0x10000 + ((code & 1023) << 10 | _hex(text, at) & 1023), at + 6
                size = _put_character(code, decoded, size)
            elif are_json[row] and text[at] == BACKSLASH and at + 1 < len(text):
                decoded[size], size, at = ESCAPES[text[at + 1]], size + 1, at + 2
            else:
                plain = text[at : next_of(text, at + 1, BACKSLASH, BACKSLASH, 0)]
                target = decoded[size:]
                for offset in range(len(plain)):
                    target[offset] = plain[offset]
                size, at = size + len(plain), at + len(plain)
        lengths[row] = size - first
    return lengths


@step
def _space_end(data: U8, at: int) -> int:
    while at < len(data) and data[at] <= SPACE:
        at += 1
    return at


@step
def _value_end(data: U8, at: int) -> int:
    """Return the offset after the value that begins here, or -1 if the block ends first."""
    depth = 0
    while at < len(data):
        byte = data[at]
        if byte == QUOTE:
            at = next_of(data, at + 1, QUOTE, BACKSLASH, 0)
            while at < len(data) and data[at] == BACKSLASH:
                at = next_of(data, at + 2, QUOTE, BACKSLASH, 0)
        elif byte in (OPEN_OBJECT, OPEN_LIST):
            depth += 1
        elif not depth and (byte <= SPACE or byte in (COMMA, CLOSE_OBJECT, CLOSE_LIST)):
            return at
        elif byte in (CLOSE_OBJECT, CLOSE_LIST):
            depth -= 1
            if not depth:
                return at + 1
        at += 1
    return -1


@kernel
def elements_as_lines(data: U8, lead: int, lines: U8, ends: I64) -> tuple[int, int]:
    """Put each whole element on a line of its own. Return their number and the lines' size."""
    count, size, at = 0, 0, _space_end(data, 0)
    while at < len(data) and data[at] == (lead if lead else OPEN_OBJECT):
        start = _space_end(data, at + (lead != NO_LEAD))
        stop = _value_end(data, start)
        if stop <= start:
            break
        element, line = data[start:stop], lines[size:]
        for offset in range(len(element)):
            line[offset] = max(element[offset], np.uint8(SPACE))
        line[len(element)], size = NEWLINE, size + len(element) + 1
        ends[count], count = stop, count + 1
        at, lead = _space_end(data, stop), COMMA if lead else NO_LEAD
    return count, size
