"""Compares promptls with the hosts' YAML libraries on generated frontmatter: is it valid YAML?

pip install pyyaml==6.0.3
npm install --prefix /tmp/js js-yaml@4.1.1
NODE_PATH=/tmp/js/node_modules python scripts/yaml_differential.py target/release/promptls
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import yaml

import corpus
import samples

JS_ORACLE = """
const yaml = require("js-yaml");
const isMapping = (value) => value == null || Object.getPrototypeOf(value) === Object.prototype;
const refusal = (text) => {
  try { return isMapping(yaml.load(text.trim())) ? null : "not a mapping"; } catch (error) { return error.reason; }
};
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(refusal)));
"""


def python_refusal(block: str) -> str | None:
    try:
        return None if isinstance(yaml.safe_load(block.strip()), dict) else "not a mapping"
    except Exception as error:
        return str(getattr(error, "problem", error))


def main() -> int:
    options, tally = corpus.arguments(__doc__), corpus.Tally()
    random = Random(options.seed)
    blocks = [samples.frontmatter(random) for _ in range(options.cases)]
    as_read = [block.replace("\r\n", "\n") for block in blocks]
    js_refusals = json.loads(subprocess.check_output(["node", "-e", JS_ORACLE], input=json.dumps(as_read).encode()))
    libraries = [
        ("js-yaml", ".kimi-code/agents", js_refusals),
        ("PyYAML", ".kimi/skills", map(python_refusal, as_read)),
    ]
    for library, folder, refusals in libraries:
        files = {f"{folder}/a{index}.md": f"---\n{block}\n---\nText\n" for index, block in enumerate(blocks)}
        with tempfile.TemporaryDirectory() as scratch:
            project = corpus.write((options.keep or Path(scratch)).resolve() / library, files)
            found = corpus.errors(corpus.promptls(options.binary, project, project.parent, "check"))
        invalid = (one for one in found if one["rule"] == "syntax-error" or "frontmatter must be" in one["message"])
        errors = {one["file"]: one["message"] for one in invalid}
        for name, block, refusal in zip(files, blocks, refusals, strict=True):
            tally.verdict(library, repr(block), refusal, errors.get(name))
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
