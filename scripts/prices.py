#!/usr/bin/env python3
"""Writes assets/prices.csv again from the newest releases of two price lists, which pip downloads.

LiteLLM's list comes first, since it has batch prices. Pydantic's genai-prices adds OpenRouter and retired models.
`scripts/prices.py FOLDER` takes the two wheels from that folder instead.
"""

import ast
import csv
import datetime
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# A model's name, and its prices in the order of COLUMNS.
Priced = tuple[str, list[float | None]]

TODAY = datetime.date.today()
COLUMNS = ["model", "input", "cache_read", "cache_write", "hour_cache_write", "output", "batch_discount", "list"]
SELLERS = "openai anthropic gemini vertex_ai azure bedrock xai mistral deepseek groq together_ai deepinfra cerebras cohere".split()
# Their own exports name a model without a prefix. The key is genai-prices' name, and the value LiteLLM's.
MAKERS = {"openai": "openai", "anthropic": "anthropic", "google": "gemini", "x-ai": "xai", "mistral": "mistral", "deepseek": "deepseek"}
# Many sell these and anyone can host them, so a name without a seller tells no price.
OPEN_WEIGHTS = re.compile(r"gpt-oss|(code)?gemma|(meta-)?llama|qwen|deepseek-(r1|v3|coder)|mistral-(7b|nemo)|mixtral|glm|kimi|phi")


def litellm(wheel: zipfile.ZipFile) -> Iterator[Priced]:
    entries = json.loads(wheel.read("litellm/model_prices_and_context_window_backup.json"))
    for name, entry in entries.items():
        seller = entry.get("litellm_provider", "").split("-")[0].removesuffix("_converse")
        has_output = "output_cost_per_token" in entry
        if seller not in SELLERS or entry.get("mode") not in ("chat", "responses", "embedding") or not has_output:
            continue
        keys = ["input_cost_per_token", "cache_read_input_token_cost", "cache_creation_input_token_cost"]
        keys += ["cache_creation_input_token_cost_above_1hr", "output_cost_per_token"]
        prices = [None if entry.get(key) is None else entry[key] * 1e6 for key in keys]
        # The list has 0 where writing costs nothing extra.
        prices[2:4] = [price or None for price in prices[2:4]]
        batch = entry.get("input_cost_per_token_batches")
        prices.append(1 - batch * 1e6 / prices[0] if batch and prices[0] and batch * 1e6 < prices[0] else None)
        yield name, prices
        if seller in MAKERS.values():
            yield name.removeprefix(f"{seller}/"), prices


def as_data(node: ast.expr | None) -> Any:
    """Python source as plain values, without running it. A constructor's call becomes the dict of its keywords."""
    match node:
        case ast.Call(func=ast.Name(id="Decimal"), args=[text]):
            return float(as_data(text))
        case ast.Call(func=ast.Attribute(attr="date"), args=parts):
            return datetime.date(*map(as_data, parts))
        case ast.Call():
            return {keyword.arg: as_data(keyword.value) for keyword in node.keywords}
        case ast.List():
            return [as_data(item) for item in node.elts]
        case ast.Constant():
            return node.value
    return None


def exact_names(clause: dict[str, Any]) -> Iterator[str]:
    if "equals" in clause:
        yield clause["equals"]
    for inner in clause.get("or_", []):
        yield from exact_names(inner)


def has_begun(rule: dict[str, Any] | None) -> bool:
    return not rule or rule.get("start_date", datetime.date.max) <= TODAY


def in_force(prices: dict[str, Any] | list[dict[str, Any]]) -> dict[str, Any]:
    """Of prices with conditions, the last that has begun and holds all day."""
    if isinstance(prices, dict):
        return prices
    return next((it["prices"] for it in reversed(prices) if has_begun(it.get("constraint"))), {})


def genai_prices(wheel: zipfile.ZipFile) -> Iterator[Priced]:
    source = ast.parse(wheel.read("genai_prices/data.py"))
    sellers = next(as_data(node.value) for node in source.body if isinstance(node, ast.AnnAssign))
    for seller in sellers:
        if seller["id"] not in [*MAKERS, "openrouter"]:
            continue
        for model in seller["models"]:
            listed = in_force(model["prices"])
            keys = ["input_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok", "output_mtok"]
            prices: list[Any] = [price["base"] if isinstance(price, dict) else price for price in map(listed.get, keys)]
            for name in [model["id"], *exact_names(model["match"])]:
                yield f"openrouter/{name}" if seller["id"] == "openrouter" else name, [*prices, None]


def write(folder: Path) -> None:
    rows: dict[str, list[str]] = {}
    for package, title, read in [("litellm", "LiteLLM", litellm), ("genai_prices", "genai-prices", genai_prices)]:
        path = next(folder.glob(f"{package}-*.whl"))
        source = f"{title} {path.name.split('-')[1]}"
        for name, prices in read(zipfile.ZipFile(path)):
            name = name.lower()
            # A list's zero mostly stands for a price that it does not know.
            if prices[0] and prices[4] is not None and not OPEN_WEIGHTS.match(name):
                rows.setdefault(name, [name, *("" if it is None else f"{it:.6g}" for it in prices), source])
    with open(Path(__file__).parent.parent / "assets/prices.csv", "w", newline="", encoding="utf-8") as file:
        file.write(f"# {TODAY}\n# Written by scripts/prices.py, in USD a million tokens, from two lists under the MIT licence:\n")
        file.write("# LiteLLM, copyright (c) 2023 Berri AI, and genai-prices, copyright (c) Pydantic Services Inc. 2025 to present.\n")
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *(rows[name] for name in sorted(rows))])


if len(sys.argv) > 1:
    write(Path(sys.argv[1]))
else:
    with tempfile.TemporaryDirectory() as downloads:
        subprocess.run([sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", downloads, "litellm", "genai-prices"], check=True)
        write(Path(downloads))
