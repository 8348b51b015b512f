"""Drives a server with the Python SDK. Usage: sdk.py legacy|auto URL|COMMAND [ARG...]"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.types import TextContent


async def call(
    client: Client, name: str, arguments: dict[str, str], *, fails: bool = False
) -> str:
    """Return the text of a call's only content block."""
    result = await client.call_tool(name, arguments)
    assert result.is_error == fails, result
    assert result.structured_content is None, result
    (block,) = result.content
    assert isinstance(block, TextContent), block
    return block.text


async def main(mode: str, command: str, *args: str) -> None:
    """List the tools, store and find a message, and make two calls that must fail."""
    server = StdioServerParameters(
        command=command, args=list(args), env=dict(os.environ)
    )
    if command.startswith("http://"):
        client = Client(command, mode=mode, auth=BrowserAuth("Python"))
    else:
        client = Client(server, mode=mode)
    async with client:
        assert (client.protocol_version == "2026-07-28") == (mode == "auto"), (
            client.protocol_version
        )
        assert "captureMessage" in [
            tool.name for tool in (await client.list_tools()).tools
        ]

        content = "The heron nests by the mill in Åre, 川の近く."
        assert "Captured message m1" in await call(
            client, "captureMessage", {"id": "m1", "content": content}
        )
        found = await call(client, "searchMindscape", {"query": "heron", "limit": "3"})
        assert "[message:m1]" in found and content in found, found
        assert "content" in await call(client, "captureMessage", {}, fails=True)
        assert "noSuchTool" in await call(client, "noSuchTool", {}, fails=True)
    print("passed")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
