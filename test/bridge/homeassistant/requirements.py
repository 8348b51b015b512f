"""Prints what Home Assistant would fetch at run time for the integrations under test."""

import json
from pathlib import Path

import homeassistant

root = Path(homeassistant.__file__).parent
components = root / "components"
# Each file of the demo is a platform, which loads the integration of its name.
waiting = ["api", "demo", "local_todo"]
waiting += [file.stem for file in (components / "demo").glob("*.py")]
seen, requirements = set(), set()
while waiting:
    manifest = components / waiting.pop() / "manifest.json"
    if manifest.exists() and manifest not in seen:
        seen.add(manifest)
        fields = json.loads(manifest.read_text())
        requirements.update(fields.get("requirements", []))
        waiting += fields.get("dependencies", []) + fields.get("after_dependencies", [])
print("-c", root / "package_constraints.txt")
print(*sorted(requirements), sep="\n")
