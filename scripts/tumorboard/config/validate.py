"""Checks a piece of configuration against its schema, and fills in the defaults."""

from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator

from tumorboard.errors import InputError, suggestion

Schema = dict[str, Any]


def _load(name: str) -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(Path(__file__).with_name(name).read_bytes(), loader)


SCHEMA = _load("schema.yaml")
REGISTRY = _load("registry.yaml")

_EXPECTED = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "minItems": "at least {} item",
    "minProperties": "at least {} entry",
    "uniqueItems": "no item twice",
}
_TYPE_NAMES = {
    "object": "keys with values",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}


def refuse(place: str, problem: str) -> InputError:
    """An error at a dotted place in the configuration."""
    return InputError(f"Configuration{f', at {place}' if place else ''}: {problem}")


def unknown(place: str, what: str, name: object, valid: Any) -> InputError:
    """An error that offers the nearest valid name."""
    return refuse(place, f"unknown {what} '{name}'. {suggestion(name, valid)}")


def with_keys(properties: Schema) -> Schema:
    """The schema of a mapping that has these keys and no others."""
    return {"type": "object", "properties": properties}


def conform(value: Any, schema: Schema, place: str = "") -> Any:
    """Return the value with its defaults and in its proper types, or raise InputError."""
    types = schema.get("type", "string")
    types = [types] if isinstance(types, str) else types
    value = _coerce(value, types)
    if isinstance(value, dict) and "object" in types:
        value = _conform_mapping(value, schema, place)
    elif isinstance(value, list) and "items" in schema:
        value = [conform(item, schema["items"], place) for item in value]
    elif "items" in schema and types != ["array"]:
        return conform(value, schema["items"], place)
    own = {key: schema[key] for key in (*_EXPECTED, "type", "enum", "pattern") if key in schema}
    for error in Draft202012Validator(own).iter_errors(value):
        if error.validator == "enum":
            raise unknown(place, "value", value, schema["enum"])
        if error.validator == "type":
            expected = " or ".join(_TYPE_NAMES[name] for name in types)
        elif error.validator == "pattern":
            expected = schema["expected"]
        else:
            expected = _EXPECTED[str(error.validator)].format(error.validator_value)
        raise refuse(place, f"expected {expected}, found {value!r}.")
    return value


def _conform_mapping(mapping: dict[Any, Any], schema: Schema, place: str) -> dict[str, Any]:
    def within(key: str) -> str:
        return f"{place}.{key}" if place else key

    mapping = {str(key): value for key, value in mapping.items()}
    if "additionalProperties" in schema:
        names, entry = schema.get("propertyNames", {}), schema["additionalProperties"]
        # Sorted, so that the order of keys changes nothing.
        return {
            conform(key, names, place): conform(mapping[key], entry, within(key))
            for key in sorted(mapping)
        }
    if "properties" not in schema:
        return mapping
    for key in mapping:
        if key not in schema["properties"]:
            raise unknown(place, "key", key, schema["properties"])
    conformed = {}
    for key, entry in schema["properties"].items():
        value = mapping.get(key)
        if value is None:
            value = entry.get("default")
        if value is not None:
            conformed[key] = conform(value, entry, within(key))
        elif key in schema.get("required", ()):
            raise refuse(place, f"'{key}' is missing.")
    return conformed


def _coerce(value: Any, types: list[str]) -> Any:
    """Undo what YAML does to `1e-3` and `yes`, and `--config` to every value."""
    if value is None and "object" in types:
        return {}
    if not isinstance(value, str | int | float):
        return value
    if types == ["array"]:
        return [value]
    if types == ["string"]:
        return str(value).lower() if isinstance(value, bool) else str(value)
    if "boolean" in types:
        return {"true": True, "false": False}.get(str(value).lower(), value)
    if not isinstance(value, bool):
        with suppress(ValueError):
            number = float(value)
            if not isfinite(number):
                return str(value)
            return int(number) if number.is_integer() else number
    return value
