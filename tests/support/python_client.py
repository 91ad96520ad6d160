"""The official Python MCP client, driven by JSON lines: python_client.py MODE COMMAND [ARGUMENT...]"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def answer(client, method, params):
    match method:
        case "version":
            return client.protocol_version
        case "list":
            result = await client.list_tools()
        case "call":
            result = await client.call_tool(params["name"], params["arguments"])
        case _:
            raise ValueError(f"unknown method: {method}")
    return result.model_dump(mode="json", by_alias=True, exclude_unset=True)


async def main(mode, command, *args):
    server = StdioServerParameters(command=command, args=list(args), env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            result = await answer(client, request["method"], request.get("params"))
            print(json.dumps({"id": request["id"], "result": result}), flush=True)


asyncio.run(main(*sys.argv[1:]))
