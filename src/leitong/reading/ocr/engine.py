"""Recognise the lines of a page's picture, with the models that come in RapidOCR's wheel.

RapidOCR's own pipeline may download models, and takes over twice as long. It finds lines at full
size, and pads them into batches. Here the models are opened by path, and each uses one core.
"""

import os
import re
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leitong.reading.formats.scan import RecognisedLine
from leitong.reading.ocr.layout import (
    Boxes,
    angle_of,
    in_reading_order,
    levelled,
    margin_heights,
    squared,
)

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads this as it loads.

import cv2
import onnxruntime
from rapidocr.ch_ppocr_det.utils import DBPostProcess

Pixels = NDArray[Any]

DETECTOR, READER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
TURNER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"
DETECTED_WIDTH, MAX_DETECTED_PIXELS, DETECTOR_STRIDE = 800, 4_000_000, 32
LINE_HEIGHT, MAX_LINE_WIDTH = 48, 4800
TURNER_WIDTH, TURNER_VOTES = 192, 15
SQUEEZE = 0.65  # Chinese is read as well at this share of its width, and so much sooner.
MAX_SQUEEZED_LATIN = 0.5  # Latin letters are narrow, so a line with more is read at full width.
MIN_CONFIDENCE = 0.6
SQUARES = re.compile("[口□■]{3,}")  # The stand-in font draws these.

onnxruntime.disable_telemetry_events()  # Windows has a channel of its own.
cv2.setNumThreads(1)


def recognise(picture: Any) -> list[RecognisedLine]:
    """Return the lines of a Pillow image in reading order, whichever way up it lies."""
    pixels = np.ascontiguousarray(np.asarray(picture.convert("RGB"))[..., ::-1])
    if not len(boxes := _detect(pixels)):
        return []
    angle = angle_of(boxes)
    if _is_upside_down(pixels, squared(boxes, angle)):
        angle += np.pi
    boxes = squared(boxes, angle)
    places, lines, is_latin = levelled(boxes, angle), [], False
    corners = np.array([[(x, y) for x in (0, picture.width) for y in (0, picture.height)]])
    margins = margin_heights(places, levelled(corners, angle))
    for row in in_reading_order(places):
        texts = []
        for number in row:
            text, is_latin = _read_line(_cut_out(pixels, boxes[number]), is_latin)
            texts.append(SQUARES.sub("", text))
        if text := " ".join(texts).strip():
            lines.append(RecognisedLine(text, margins[row[0]]))
    return lines


def _detect(pixels: Pixels) -> Boxes:
    height, width = pixels.shape[:2]
    scale = min(DETECTED_WIDTH / min(height, width), (MAX_DETECTED_PIXELS / height / width) ** 0.5)
    scale = min(scale, 1.5)  # Enlarging a small picture further shows nothing new.
    size = [max(round(n * scale / DETECTOR_STRIDE), 1) * DETECTOR_STRIDE for n in (width, height)]
    chances = _run(DETECTOR, cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
    to_boxes = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)
    return np.array(to_boxes(chances[None], (height, width))[0], np.float32)


def _is_upside_down(pixels: Pixels, boxes: Boxes) -> bool:
    """The starts of the longest lines vote, each as it lies and turned over."""
    longest = np.argsort(np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1))[-TURNER_VOTES:]
    starts = (_cut_out(pixels, box)[:, :TURNER_WIDTH] for box in boxes[longest])
    pieces = (cv2.resize(start, (TURNER_WIDTH, LINE_HEIGHT)) for start in starts)
    return bool(sum(_run(TURNER, p)[1] - _run(TURNER, p[::-1, ::-1])[1] for p in pieces) > 0)


def _cut_out(pixels: Pixels, box: Boxes) -> Pixels:
    length, height = np.linalg.norm(box[[1, 3]] - box[0], axis=1)
    width = int(np.clip(LINE_HEIGHT * length / max(height, 1), LINE_HEIGHT, MAX_LINE_WIDTH))
    frame = np.array([(0, 0), (width, 0), (width, LINE_HEIGHT), (0, LINE_HEIGHT)], np.float32)
    transform = cv2.getPerspectiveTransform(box, frame)
    line: Pixels = cv2.warpPerspective(
        pixels, transform, (width, LINE_HEIGHT), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    return line


def _read_line(line: Pixels, expects_latin: bool) -> tuple[str, bool]:
    """Return the line's text, and whether it is Latin, as the next line then tends to be."""
    if not expects_latin:
        size = round(SQUEEZE * line.shape[1]), LINE_HEIGHT
        text = _decode(cv2.resize(line, size, interpolation=cv2.INTER_AREA))
        if text and not _is_latin(text):
            return text, False
    return (text := _decode(line)), _is_latin(text)


def _is_latin(text: str) -> bool:
    """Judge by width: a Chinese character is as wide as two letters."""
    letters = sum(map(str.isascii, text))
    return letters > MAX_SQUEEZED_LATIN * (2 * len(text) - letters)


def _decode(line: Pixels) -> str:
    """The model names a character or a blank for each step, and repeats one that lasts."""
    chances = _run(READER, line)
    codes = chances.argmax(axis=1)
    is_new = (codes > 0) & (np.diff(codes, prepend=0) != 0)
    if not is_new.any() or chances[is_new, codes[is_new]].mean() < MIN_CONFIDENCE:
        return ""
    return "".join(_alphabet()[code] for code in codes[is_new])


@cache
def _alphabet() -> list[str]:
    return ["", *_model(READER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _run(name: str, pixels: Pixels) -> Pixels:
    planes = pixels.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
    answer: Pixels = _model(name).run(None, {"x": planes})[0][0]
    return answer


@cache
def _model(name: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = files("rapidocr").joinpath("models", name).read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
