"""A motionbox tool in Python, straight from the WIT: it times a script to a recording of it, and writes WebVTT."""

import bisect
import html
import itertools
import json
import re

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import files, media, types

Span = tuple[float, float]

DESCRIPTOR = {
    "name": "voice_cues",
    "description": (
        "Writes a WebVTT file with a cue for each sentence of a script, timed to a recording of it. It hears only "
        "sound and pauses, not words, so give it the voice alone and all that is said."
    ),
    "inputSchema": {
        "type": "object",
        "properties": {
            "audioPath": {"type": "string", "description": "The absolute path of the recording, in a workspace."},
            "script": {"type": "string", "maxLength": 50_000, "description": "A line break also starts a cue."},
            "outputPath": {"type": "string", "description": "The absolute path of a new .vtt file, in a workspace."},
        },
        "required": ["audioPath", "script", "outputPath"],
        "additionalProperties": False,
    },
    "outputSchema": {
        "type": "object",
        "properties": {"path": {"type": "string"}, "cues": {"type": "integer"}},
        "required": ["path", "cues"],
    },
    "annotations": {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False},
    "grants": {
        "arguments": {
            "/audioPath": {"as": "file", "within": "workspace"},
            "/outputPath": {"as": "new-file", "within": "workspace"},
        },
        "media": ["measure-sound"],
    },
}

CODES = {
    types.Error_Denied: "CAPABILITY_DENIED",
    types.Error_NotFound: "FILE_NOT_FOUND",
    types.Error_Exists: "OUTPUT_EXISTS",
    types.Error_NoSpace: "DISK_FULL",
    types.Error_OverLimit: "LIMIT_EXCEEDED",
}


def refusal(code: str, message: str) -> Err:
    return Err(types.Failure(code, message, types.Applied.NO, None))


def align(sentences: list[str], spans: list[Span]) -> list[Span]:
    """Shares the time of speech by length of text. A boundary moves to a pause that is near enough."""
    spoken = list(itertools.accumulate(end - start for start, end in spans))
    rate = spoken[-1] / sum(map(len, sentences))
    starts, ends, passed = [spans[0][0]], [], 0.0
    for sentence, following in itertools.pairwise(sentences):
        passed += len(sentence) * rate
        inside = bisect.bisect_left(spoken, passed)
        pauses = [index for index in (inside - 1, inside) if 0 <= index < len(spans) - 1]
        near = [index for index in pauses if -len(sentence) < 2 * (spoken[index] - passed) / rate < len(following)]
        if near:
            pause = min(near, key=lambda index: abs(spoken[index] - passed))
            ends.append(spans[pause][1])
            starts.append(spans[pause + 1][0])
        else:
            ends.append(spans[inside][1] - (spoken[inside] - passed))
            starts.append(ends[-1])
    return list(zip(starts, [*ends, spans[-1][1]], strict=True))


def clock(time: float) -> str:
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


class Tool(exports.Tool):
    def describe(self) -> str:
        return json.dumps(DESCRIPTOR)

    def call(self, arguments: str) -> str:
        given = json.loads(arguments)
        parts = re.split(r"(?<=[.!?])\s|(?<=[\u3002\uff01\uff1f])|[\r\n]", given["script"])
        sentences = [part.strip() for part in parts if part.strip()]
        if not sentences:
            raise refusal("INVALID_ARGUMENT", "The script has no words.")
        try:
            output = files.argument_destination("/outputPath")
            spans = media.measure_sound(files.argument_file("/audioPath"), given["audioPath"]).spans
            if spans:
                cues = [
                    f"{clock(start)} --> {clock(end)}\n{html.escape(sentence, quote=False)}\n"
                    for sentence, (start, end) in zip(sentences, align(sentences, spans), strict=True)
                ]
                output.write("\n".join(["WEBVTT\n", *cues]).encode())
        except Err as raised:
            error = raised.value
            if isinstance(error, types.Error_Failed):
                raise refusal(error.value.code, error.value.message) from None
            raise refusal(CODES.get(type(error), "TOOL_FAILED"), error.value) from None
        if not spans:
            raise refusal("INVALID_ARGUMENT", f"{given['audioPath']} is silent.")
        return json.dumps({"path": output.location(), "cues": len(sentences)})
