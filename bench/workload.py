"""Models of the size and style of real ones: twelve columns, two foreign keys and two indexes each."""

import random
from pathlib import Path
from string import Template

MODEL = Template("""\
import { defineModel } from '@stacksjs/orm'
import { schema } from '@stacksjs/validation'

/**
 * One consignment on its way through the depot. A clerk books it, a driver carries it, and it stays
 * on record after delivery, because customers ask about parcels months later.
 */
export default defineModel({
  name: '$name',
  table: '$table',
  primaryKey: 'id',
  autoIncrement: true,

  traits: {
    useTimestamps: true,
    useSeeder: { count: 25 },
    useSearch: {
      searchable: ['recipient', 'instructions'],
      displayable: ['id', 'recipient', 'barcode', 'stage'],
      filterable: ['stage'],
      sortable: ['pieces', 'created_at'],
    },
    // Addresses are personal data, so no route is public.
    useApi: {
      uri: '$table',
      routes: ['index', 'show', 'store', 'update', 'destroy'],
      middleware: ['auth'],
    },
  },

  belongsTo: [
$parents  ],

  indexes: [
    // The dispatch board lists the oldest consignments of one stage.
    { name: '${table}_stage_age', columns: ['stage', 'created_at'] },
    { name: '${table}_label', columns: ['barcode', 'recipient'], unique: true },
  ],

  attributes: {
    recipient: {
      order: 1,
      required: true,
      fillable: true,
      validation: {
        rule: schema.string().required().min(2).max(255),
        message: {
          min: 'The recipient needs at least 2 characters',
          max: 'The recipient may have at most 255 characters',
        },
      },
      factory: faker => faker.person.fullName(),
    },

    /** Printed on the label, and scanned at every handover. */
    barcode: {
      order: 2,
      required: true,
      fillable: true,
      validation: { rule: schema.string().required().max(120) },
      factory: (faker) => {
        const depot = faker.location.city().toUpperCase()
        return `$${depot.replace(/[^A-Z]/g, '').slice(0, 3)}-$${faker.number.int(999999)}`
      },
    },

    instructions: {
      order: 3,
      required: false,
      fillable: true,
      validation: {
        rule: schema.string().max(100000),
        message: { max: 'Instructions may have at most 100000 characters' },
      },
      factory: faker => faker.lorem.sentences(3),
    },

    stage: {
      order: 4,
      required: true,
      fillable: true,
      default: 'booked',
      validation: {
        rule: schema.enum(['booked', 'carried', 'delivered']).required(),
        message: { oneOf: 'The stage is booked, carried or delivered' },
      },
      factory: faker => faker.helpers.arrayElement(['booked', 'carried']),
    },

    pieces: {
      order: 5,
      required: true,
      fillable: true,
      default: 1,
      validation: {
        rule: schema.number().required().min(1),
        message: { min: 'A consignment has at least one piece' },
      },
      factory: faker => faker.number.int({ min: 1, max: 40 }),
    },

    // Unknown until the depot has weighed it.
    weight: {
      order: 6,
      required: false,
      fillable: true,
      validation: { rule: schema.float() },
      factory: faker => faker.number.float({ min: 0.1, max: 30 }),
    },

    needsSignature: {
      order: 7,
      required: true,
      fillable: true,
      default: false,
      validation: { rule: schema.boolean().required() },
      factory: faker => faker.datatype.boolean(),
    },
  },
} as const)
""")


def _name(number: int) -> str:
    return f"Consignment{number:05d}"


def write_model(project: Path, number: int) -> None:
    """A model refers only to earlier ones, and is the same however many follow it."""
    chance = random.Random(number)
    parents = "".join(
        f"    {{ model: '{_name(chance.randrange(number))}', foreignKey: '{key}', onDelete: 'cascade' }},\n"
        for key in (("batch_id", "origin_id") if number else ())
    )
    text = MODEL.substitute(name=_name(number), table=f"consignments_{number:05d}", parents=parents)
    (project / f"app/Models/{_name(number)}.ts").write_text(text)


def add_attribute(project: Path, number: int, name: str) -> None:
    file = project / f"app/Models/{_name(number)}.ts"
    attribute = f"    {name}: {{ validation: {{ rule: schema.string().max(80) }} }},\n"
    file.write_text(file.read_text().replace("  attributes: {\n", "  attributes: {\n" + attribute))


def start_project(project: Path) -> None:
    (project / "app/Models").mkdir(parents=True)
    (project / "package.json").write_text('{ "private": true, "type": "module" }\n')


def write_project(project: Path, models: int) -> None:
    start_project(project)
    for number in range(models):
        write_model(project, number)


def write_indexed_table(project: Path, indexes: int) -> None:
    start_project(project)
    listed = "".join(f"{{ name: 'from_{n}', columns: ['id'], where: 'id > {n}' }},\n" for n in range(indexes))
    text = f"export default defineModel({{ name: 'Scan', indexes: [{listed}] }})\n"
    (project / "app/Models/Scan.ts").write_text(text)


def write_data_migration(file: Path, megabytes: int) -> int:
    """Returns the number of rows that it inserts."""
    rows = 0
    file.parent.mkdir(parents=True)
    with file.open("w") as sql:
        sql.write("CREATE TABLE scans (id INTEGER PRIMARY KEY, note TEXT NOT NULL);\n")
        while sql.tell() < megabytes * 1_000_000:
            values = ",\n".join(f"({rows + n}, '{'seen at the gate; ' * 10}')" for n in range(100))
            sql.write(f"INSERT INTO scans VALUES\n{values};\n")
            rows += 100
    return rows
