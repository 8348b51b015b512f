"""Runs Home Assistant on loopback until stdin ends. Usage: serve.py FOLDER PORT

It has the demo and two local to-do lists, House and Chores. Once it is ready,
it writes a long-lived token to FOLDER/token.
"""

import asyncio
import os
import sys
from datetime import timedelta
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader
from homeassistant.components.homeassistant import exposed_entities
from homeassistant.setup import async_setup_component


def loopback_only(event, args):
    """Keep Home Assistant's discovery off the network around the test."""
    if event not in ("socket.bind", "socket.connect", "socket.sendto"):
        return
    if isinstance(args[1], tuple) and args[1][0] not in ("127.0.0.1", "::1"):
        raise OSError("this Home Assistant stays on loopback")


async def main(folder, port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {
        "http": {"server_host": ["127.0.0.1"], "server_port": int(port)},
        "demo": {},
    }
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    await core_config.async_process_ha_core_config(hass, {"time_zone": "UTC"})
    for name in ("homeassistant", "http", "api", "websocket_api", "demo"):
        assert await async_setup_component(hass, name, config), name
    for name in ("House", "Chores"):
        await hass.config_entries.flow.async_init(
            "local_todo", context={"source": "user"}, data={"todo_list_name": name}
        )
    await hass.async_start()
    await hass.async_block_till_done()
    exposed_entities.async_expose_entity(hass, "conversation", "light.bed_light", True)

    owner = await hass.auth.async_create_user("Owner", group_ids=["system-admin"])
    grant = await hass.auth.async_create_refresh_token(
        owner,
        client_name="bridge",
        token_type="long_lived_access_token",
        access_token_expiration=timedelta(days=1),
    )
    staged = Path(folder, "token.new")
    staged.touch(0o600)
    staged.write_text(hass.auth.async_create_access_token(grant))
    staged.rename(Path(folder, "token"))
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


sys.addaudithook(loopback_only)
asyncio.run(main(*sys.argv[1:]))
