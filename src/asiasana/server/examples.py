"""Examples for the API's description, made of what is served so that they run as offered."""

import json
from typing import Any

from asiasana.server.projects import Project

_REVIEWER = "example"


def add_examples(description: dict[str, Any], project: Project) -> None:
    indexer = project.stored
    vocabulary, language = indexer.vocabulary, indexer.languages[0]
    named = (
        c for c in range(len(vocabulary))[:100] if indexer.suggest(vocabulary.label(c, language))
    )
    concept = next(named, 0)
    uri, label = vocabulary.uris[concept], vocabulary.label(concept, language)
    values = {
        **dict.fromkeys(["text", "query", "prefix"], label),
        **dict.fromkeys(["uri", "id"], uri),
        **dict.fromkeys(["language", "locale"], language),
        "queries": json.dumps({"q0": {"query": label}}, ensure_ascii=False),
        "project_id": project.id,
        "reviewer": _REVIEWER,
        "number": 1,
        "content": "subjects",
        "ending": "jsonl",
    }
    text, who = {"text": label}, {"reviewer": _REVIEWER}
    bodies = {
        "suggest-batch": {"documents": [text | {"document_id": "1"}]},
        "explain": text | {"uri": uri},
        "learn": [text | {"subjects": [{"uri": uri}]}],
        "detect-language": {"text": "Koira tarvitsee liikuntaa.", "languages": ["fi", "sv", "en"]},
        "documents": text,
        "decisions": who | {"decisions": [{"uri": uri, "verdict": "accept"}]},
        "undo": who,
        "finish": who | {"finished": False},  # so that trying it teaches the model nothing
        "sign-in": who,
        "rename": who | {"name": _REVIEWER},
        "rating": {"item": 1, "rating": None},
    }
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            for parameter in operation.get("parameters", ()):
                # Nobody should erase a real document by trying a call.
                harmful = method == "delete" and parameter["name"] == "number"
                if parameter["required"] and not harmful:
                    parameter["example"] = values[parameter["name"]]
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                if kind == "application/json":
                    body["example"] = bodies[path.rpartition("/")[2]]
                for name, field in body["schema"].get("properties", {}).items():
                    default = field.get("default", [])
                    field["examples"] = [values.get(name, "" if default is None else default)]
