"""A motionbox tool. `wit/deps/motionbox` describes all that the host offers."""

import json

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import files, types

DESCRIPTOR = {
    "name": "TOOL_NAME",
    "description": "Counts the words of a script, and says how long it takes to read aloud.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": "The absolute path of a text file in a workspace."},
            "wordsPerMinute": {"type": "integer", "minimum": 1, "description": "How fast it is spoken. Default 150."},
        },
        "required": ["path"],
        "additionalProperties": False,
    },
    "annotations": {"readOnlyHint": True, "openWorldHint": False},
    # The operator is shown this, and the tool can do nothing else.
    "grants": {"arguments": {"/path": {"as": "file", "within": "workspace"}}},
}

CODES = {types.Error_Denied: "CAPABILITY_DENIED", types.Error_NotFound: "FILE_NOT_FOUND"}


class Tool(exports.Tool):
    def describe(self) -> str:
        return json.dumps(DESCRIPTOR)

    def call(self, arguments: str) -> str:
        given = json.loads(arguments)
        try:
            # The host opens the path, so the tool names only where it stands in the input.
            file = files.argument_file("/path")
            words = len(file.read(0, file.size()).decode().split())
        except Err as error:
            code = CODES.get(type(error.value), "TOOL_FAILED")
            raise Err(types.Failure(code, str(error.value.value), types.Applied.NO, None)) from None
        return json.dumps({"words": words, "seconds": words * 60 / given.get("wordsPerMinute", 150)})
