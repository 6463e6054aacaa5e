"""Random models, and random later versions of them, drawn so that their two rows always fit."""

import copy
import json
import random
from dataclasses import dataclass, field

TIMES = ["date", "datetime", "timestamptz"]
NUMBERS = ["integer", "bigint", "float", "double", "decimal", "boolean"]
TEXTS = ["string", "text"]


@dataclass
class Attribute:
    id: int  # Stays the same through a rename.
    name: str
    old_name: str = ""  # Empty for one that is new in this version.
    type: str = "bigint"
    size: int = 0
    members: list[str] = field(default_factory=list)
    required: bool = False
    has_default: bool = False
    unique: bool = False
    second_is_null: bool = False  # In the rows that the first version holds.
    renames_value: bool = False  # From `1` to `one`.
    parent: int | None = None  # The id of the model that it refers to.
    on_delete: str = ""

    @property
    def is_key(self) -> bool:
        return self.name.endswith("_id")

    def value(self, row: int) -> str:
        """In row 1 or 2."""
        if self.type in TIMES:
            return f"2020-01-0{row}"
        if self.renames_value and row == 2:
            return "one"
        return str(row if self.is_key else row - 1)


@dataclass
class Rule:
    kind: str  # index, unique, partial, expression or check.
    name: str
    first: int  # The ids of attributes.
    second: int


@dataclass
class Model:
    id: int
    table: str
    old_table: str = ""  # Empty for one that is new in this version.
    key_type: str = ""  # Of `id`.
    composite: bool = False  # Whether `id` and `part` are the key together.
    stamped: bool = False
    attributes: dict[int, Attribute] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)


Models = dict[int, Model]  # By id.


class Dice(random.Random):
    def one_in(self, chances: int) -> bool:
        return self.randrange(chances) == 0


def draw_models(dice: Dice) -> Models:
    models = {number: _draw_key(Model(number, f"t{number}"), dice) for number in range(dice.randint(1, 3))}
    for model in models.values():
        _fill(model, models, dice)
    return _made_sound(models)


def draw_successor(before: Models, dice: Dice) -> Models:
    models = {number: copy.deepcopy(model) for number, model in before.items() if not dice.one_in(8)}
    free_name = "t9"
    for model in models.values():
        model.old_table = model.table
        for attribute in model.attributes.values():
            attribute.old_name = attribute.name
        if dice.one_in(7):
            free_name, model.table = model.table, f"new_{model.table}"
        if dice.one_in(6):
            _draw_key(model, dice)
    if not models or dice.one_in(3):
        models[9] = _draw_key(Model(9, free_name), dice)
    for model in models.values():
        if not model.old_table:
            _fill(model, models, dice)
        elif not dice.one_in(5):
            _change_model(model, models, dice)
    return _made_sound(models)


def _heirs_of(kind: str) -> list[str]:
    """The types that can take over the values of this one."""
    if kind in TIMES:
        return TIMES
    if kind == "json":
        return ["json", *TEXTS]
    enums = ["enum", "enum", kind] if kind in (*TEXTS, "integer", "bigint", "enum") else []
    return [*NUMBERS, *TEXTS, *(["json"] if kind in TEXTS else []), *enums]


def _draw_type(attribute: Attribute, types: list[str], dice: Dice) -> None:
    was_enum = attribute.type == "enum"
    attribute.type, attribute.size = dice.choice(types), dice.choice([12, 40, 500, 700])
    attribute.members = []
    if attribute.type != "enum":
        return
    attribute.renames_value = was_enum and dice.one_in(3)
    attribute.members = ["0", attribute.value(2)]
    if dice.one_in(4):
        attribute.members.reverse()
    for spare in ("a", "it's"):
        if dice.one_in(2):
            attribute.members.insert(dice.randrange(3), spare)


def _draw_parent(attribute: Attribute, parents: list[int], dice: Dice) -> None:
    attribute.parent = dice.choice(parents) if parents and not dice.one_in(5) else None
    attribute.on_delete = dice.choice(["", "cascade", "set null", "restrict"])


def _draw_flags(attribute: Attribute, dice: Dice) -> None:
    attribute.required = not attribute.is_key and dice.one_in(3)
    attribute.has_default = not attribute.is_key and dice.one_in(3)
    attribute.unique = dice.one_in(4)


def _draw_attribute(number: int, models: Models, dice: Dice) -> Attribute:
    attribute = Attribute(number, f"c{number}_id" if dice.one_in(4) else f"c{number}")
    if attribute.is_key:
        _draw_parent(attribute, _parents(models), dice)
    else:
        _draw_type(attribute, [*NUMBERS, *TEXTS, *TIMES, "string", "enum", "enum", "json"], dice)
    _draw_flags(attribute, dice)
    attribute.second_is_null = not attribute.required and dice.one_in(3)
    return attribute


def _draw_rules(model: Model, dice: Dice) -> None:
    for name in ("r1", "r2", "r3"):
        if dice.one_in(3):
            kind = dice.choice(["index", "unique", "partial", "expression", "check"])
            others = [rule for rule in model.rules if rule.name != name]
            model.rules = [*others, Rule(kind, name, *dice.choices(list(model.attributes), k=2))]


def _draw_key(model: Model, dice: Dice) -> Model:
    model.key_type, model.composite = dice.choice(["bigint", "bigint", "integer", "string"]), dice.one_in(6)
    return model


def _parents(models: Models, *, with_rows: bool = False) -> list[int]:
    return [m.id for m in models.values() if not m.composite and (m.old_table or not with_rows)]


def _fill(model: Model, models: Models, dice: Dice) -> None:
    model.attributes = {n: _draw_attribute(n, models, dice) for n in range(dice.randint(1, 4))}
    model.stamped = dice.one_in(4)
    _draw_rules(model, dice)


def _change_attribute(attribute: Attribute, models: Models, dice: Dice) -> None:
    if dice.one_in(6):
        attribute.name = f"new_{attribute.name}"
    if dice.one_in(3):
        if attribute.is_key:
            _draw_parent(attribute, _parents(models, with_rows=True), dice)
        else:
            _draw_type(attribute, _heirs_of(attribute.type), dice)
    if dice.one_in(3):
        _draw_flags(attribute, dice)


def _change_model(model: Model, models: Models, dice: Dice) -> None:
    model.attributes = {n: each for n, each in model.attributes.items() if not dice.one_in(7)}
    for attribute in model.attributes.values():
        _change_attribute(attribute, models, dice)
    free_names = [each.old_name for each in model.attributes.values() if each.name != each.old_name]
    for number in range(10, 10 + dice.randint(0 if model.attributes else 1, 2)):
        added = model.attributes[number] = _draw_attribute(number, models, dice)
        if free_names and free_names[-1].endswith("_id") == added.is_key:
            added.name = free_names.pop()
    model.rules = [rule for rule in model.rules if not dice.one_in(5)]
    _draw_rules(model, dice)
    model.stamped ^= dice.one_in(6)


def _made_sound(models: Models) -> Models:
    """Takes back whatever the engines, or the rows, would rightly refuse."""
    for model in models.values():
        for attribute in model.attributes.values():
            if attribute.parent not in _parents(models):
                attribute.parent = None
            attribute.unique &= attribute.type != "json" and _can_be_unique(attribute, model)
        model.rules = [rule for rule in model.rules if _is_sound(rule, model)]
    return models


def _can_be_unique(attribute: Attribute, model: Model) -> bool:
    gets_one_value = not attribute.old_name and (attribute.required or attribute.has_default)
    return not (model.old_table and gets_one_value)


def _is_sound(rule: Rule, model: Model) -> bool:
    first, second = model.attributes.get(rule.first), model.attributes.get(rule.second)
    if not first or not second or "json" in (first.type, second.type):
        return False
    if rule.kind == "expression" and first.type not in (*TEXTS, "integer"):
        return False
    if rule.kind == "check":
        return not first.is_key
    return rule.kind == "index" or _can_be_unique(first, model)


def source_of(model: Model, models: Models) -> str:
    keys: dict[str, object] = {
        "name": f"M{model.id}",
        "table": model.table,
        "primaryKey": ["id", "part"] if model.composite else "id",
        "traits": {"useTimestamps": model.stamped},
        "indexes": [_index(rule, model) for rule in model.rules if rule.kind != "check"],
        "checks": [_check(rule, model) for rule in model.rules if rule.kind == "check"],
    }
    if model.old_table not in ("", model.table):
        keys["renamedFrom"] = model.old_table
    attributes = "".join(f"  {a.name}: {_attribute_source(a, models)},\n" for a in model.attributes.values())
    return (
        f"export default defineModel({{ {_members(keys)}, attributes: {{\n"
        f"  id: {{ type: '{model.key_type}' }}, part: {{ type: 'integer' }},\n{attributes}}} }})\n"
    )


def _members(keys: dict[str, object]) -> str:
    return ", ".join(f"{key}: {json.dumps(value)}" for key, value in keys.items())


def _attribute_source(attribute: Attribute, models: Models) -> str:
    keys: dict[str, object] = {
        "type": attribute.type,
        "required": attribute.required,
        "unique": attribute.unique,
    }
    value: object = attribute.value(2)
    sql = f"'{value}'"
    if attribute.type in NUMBERS:
        value = True if attribute.type == "boolean" else 1
        sql = json.dumps(value)
    if attribute.type == "decimal":
        keys |= {"precision": 12, "scale": attribute.size % 7}
    if attribute.has_default:
        keys["default"] = attribute.members[0] if attribute.members else value
    if attribute.required:
        keys["backfill"] = sql
    if attribute.renames_value:
        keys["renamedValues"] = {"1": "one"}
    if attribute.old_name not in ("", attribute.name):
        keys["renamedFrom"] = attribute.old_name
    if attribute.parent is not None:
        action = {"onDelete": attribute.on_delete} if attribute.on_delete else {}
        keys["foreignKey"] = {"table": models[attribute.parent].table} | action
    rules = {"string": f"string().max({attribute.size})", "enum": f"enum({json.dumps(attribute.members)})"}
    rule = f", validation: {{ rule: schema.{rules[attribute.type]} }}" if attribute.type in rules else ""
    return f"{{ {_members(keys)}{rule} }}"


def _condition(attribute: Attribute) -> str:
    """True of the first row at least, and written with a value of the attribute's own type."""
    tests = {"enum": "= '0'", "string": "<> 'x'", "text": "<> 'x'", "integer": ">= 0", "decimal": ">= 0"}
    return f"{attribute.name} {tests.get(attribute.type, 'IS NOT NULL')}"


def _check(rule: Rule, model: Model) -> object:
    first = model.attributes[rule.first]
    return {"name": rule.name, "expression": f"{_condition(first)} OR {first.name} IS NULL OR part > 0"}


def _index(rule: Rule, model: Model) -> object:
    first, second = model.attributes[rule.first], model.attributes[rule.second]
    columns: list[object] = [first.name]
    if rule.kind == "expression":
        columns = [{"expression": f"{'abs' if first.type == 'integer' else 'lower'}({first.name})"}]
    index = {"name": rule.name, "columns": columns, "unique": rule.kind != "index"}
    if rule.kind == "partial":
        return index | {"where": _condition(second)}
    if first is not second:
        columns.append(second.name)
    return index
