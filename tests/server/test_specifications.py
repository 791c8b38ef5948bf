"""Requests generated from OpenAPI descriptions: our own, and Annif's."""

import os
import sys
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import response_schema_conformance

EXAMPLES = int(os.environ.get("ASIASANA_API_EXAMPLES", 4))  # for each operation and mode


def exercise(server, schema, prefix, check):
    """Give real names in the path, or nearly every answer would be a 404."""
    real = {"project_id": "fuzzed", "number": 1, "language": "fi"}
    statuses, signed = set(), {"Authorization": f"Bearer {server.token}"}
    for operation in (result.ok() for result in schema.get_all_operations()):
        for mode in schemathesis.GenerationMode:

            @settings(
                max_examples=EXAMPLES,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy(generation_mode=mode))
            def ask(case):
                for name in real.keys() & (case.path_parameters or {}).keys():
                    case.path_parameters[name] = real[name]
                if "number" in (case.path_parameters or {}):
                    path = server.add("Koira haukkuu.", "fuzzed")
                    case.path_parameters["number"] = path.rpartition("/")[2]
                response = case.call(
                    base_url=server.url + prefix, headers=signed, allow_redirects=False
                )
                assert response.status_code < 500, (case, server.log)
                statuses.add(response.status_code)
                check(case, response)

            if mode.value == "positive" or operation.body or operation.query:
                ask()
    return statuses


def conforms(case, response):
    case.validate_response(response, checks=[response_schema_conformance])
    if response.status_code >= 400:
        assert response.headers["content-type"] == ["application/problem+json"]


def test_our_description_holds_and_nothing_is_a_server_error(server):
    schema = schemathesis.openapi.from_dict(server.call("GET", "/openapi.json"))
    assert exercise(server, schema, "", conforms) >= {200, 204, 400, 404}


def test_we_answer_as_annifs_description_says(server):
    places = [os.environ.get("ANNIF_OPENAPI"), *(f"{p}/annif/openapi/annif.yaml" for p in sys.path)]
    found = [place for place in places if place and Path(place).is_file()]
    if not found:
        pytest.skip("needs Annif installed, or ANNIF_OPENAPI naming its annif.yaml")

    def check(case, response):
        conforms(case, response)
        if case.meta.generation.mode.value == "positive" and response.status_code >= 400:
            # Only the languages are open to choice in Annif's description and not in fact.
            assert "language" in response.text or "labels in" in response.text, case

    assert exercise(server, schemathesis.openapi.from_path(found[0]), "/v1", check) >= {200, 204}
