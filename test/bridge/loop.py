"""The question loop on the Python client. Usage: loop.py legacy|auto URL MYCELIUM"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result
    (block,) = result.content
    return block.text


async def main(mode, url, command):
    stale = create_mcp_http_client(headers={"Mcp-Session-Id": "cached-for-ever"})
    transport = streamable_http_client(url, http_client=stale)
    server = StdioServerParameters(
        command=command, args=["stdio"], env=dict(os.environ)
    )
    async with stale, Client(transport, mode=mode) as bridge:
        assert (bridge.protocol_version == "2026-07-28") == (mode == "auto")
        assert len((await bridge.list_tools()).tools) == 8
        guide = await bridge.read_resource("muse://guide")
        assert "ask_muse" in guide.contents[0].text
        question = "Where does the heron nest?"
        task = json.loads(await call(bridge, "ask_muse", message=question))["task_id"]
        print("asked", flush=True)
        await asyncio.to_thread(sys.stdin.read)

        status = json.loads(await call(bridge, "muse_status", task_id=task))
        assert status == {"status": "pending"}, status
        async with Client(server, mode=mode) as vault:
            listed = await call(vault, "listRequests")
            assert task in listed and question in listed, listed
            polled, _ = await asyncio.gather(
                call(bridge, "muse_status", task_id=task, wait_seconds=25),
                call(vault, "answerRequest", id=task, answer="By the mill in Åre."),
            )
        assert json.loads(polled) == {"status": "done", "result": "By the mill in Åre."}
    print("passed")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
