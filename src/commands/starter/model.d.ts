// The keys of a model, for editors. Written by `varve init`; delete it and run that again for a newer one.

declare global {
  namespace Varve {
    /** SQL, once or for each dialect. */
    type Sql = string | { sqlite?: string, postgres?: string, mysql?: string }
    type Action = 'cascade' | 'set null' | 'set default' | 'restrict' | 'no action'
    type ColumnType =
      | 'string' | 'text' | 'boolean' | 'integer' | 'bigint' | 'float' | 'double' | 'decimal'
      | 'date' | 'datetime' | 'timestamptz' | 'json' | 'enum'
      | 'varchar' | 'bool' | 'int' | 'number' | 'numeric' | 'timestamp' | 'jsonb'
    /** Keys that belong to the application, and have no effect on the schema. */
    type Inert<Key extends string> = { [K in Key]?: unknown }

    interface OwnModelKeys {
      /** The table's earlier name. */
      renamedFrom?: string
      checks?: readonly { name: string, expression: Sql }[]
    }

    interface Model extends OwnModelKeys, Inert<
      | 'autoIncrement' | 'description' | 'dashboard' | 'get' | 'set' | 'scopes' | 'hooks' | 'casts'
      | 'hasOne' | 'hasMany' | 'hasOneThrough' | 'hasManyThrough'
      | 'morphOne' | 'morphMany' | 'morphTo' | 'morphToMany' | 'morphedByMany'
      | 'shardKey' | 'sortKey' | 'tableKind'
    > {
      /** What relations refer to. */
      name: string
      /** By default the name in snake case and plural. */
      table?: string
      /** `id` by default. A list makes a composite key. */
      primaryKey?: string | readonly string[]
      attributes?: Record<string, Attribute>
      /** Each entry adds a column with a foreign key. */
      belongsTo?: readonly Parent[] | Record<string, Parent>
      /** An entry with a `pivot` adds a table. */
      belongsToMany?: readonly unknown[] | Record<string, string | ManyToMany>
      traits?: Traits
      indexes?: readonly Index[]
    }

    interface OwnAttributeKeys {
      /** The attribute's earlier name. */
      renamedFrom?: string
      /** Fills existing rows when the column is added or becomes required. */
      backfill?: Sql
      /** For each removed enum value, the value that its rows get. */
      renamedValues?: Record<string, string>
      /** A decimal's digits in all: 10 by default. */
      precision?: number
      /** A decimal's digits after the point: 2 by default. */
      scale?: number
    }

    interface Attribute extends OwnAttributeKeys, Inert<'fillable' | 'guarded' | 'hidden' | 'encrypted' | 'order'> {
      validation?: { rule: Rule, message?: unknown }
      /** Beats the validator's type. */
      type?: ColumnType
      /** NOT NULL. Beats the validator. */
      required?: boolean
      /** Beats `required`. */
      nullable?: boolean
      unique?: boolean
      default?: string | number | boolean | bigint | Date | null
      /** For a column whose name ends in `_id`. `false` stops a key from being inferred. */
      foreignKey?: boolean | { table: string, column?: string, onDelete?: Action, onUpdate?: Action, nullable?: boolean }
      factory?: (faker: any) => unknown
    }

    type Parent = string | { model: string, foreignKey?: string, onDelete?: Action, relationName?: string }

    interface ManyToMany {
      model: string
      through?: unknown
      table?: string
      foreignKey?: string
      relatedKey?: string
      pivot?: {
        columns?: Record<string, { default?: string | number | boolean | null, nullable?: boolean }>
        timestamps?: boolean
        uniques?: readonly (readonly string[])[]
      }
    }

    interface Traits extends Inert<
      | 'commentable' | 'commentables' | 'billable' | 'observe' | 'useApi' | 'useAuth' | 'authenticatable' | 'useSearch'
      | 'searchable' | 'useSeeder' | 'seedable' | 'useSocials' | 'useActivityLog' | 'useAudit' | 'sharding'
    > {
      /** Adds `created_at` and `updated_at`. */
      useTimestamps?: boolean
      timestampable?: boolean
      /** Adds `deleted_at`. */
      useSoftDeletes?: boolean
      softDeletable?: boolean
      /** Adds a unique `uuid`. */
      useUuid?: boolean
      /** Adds a table of likes by `users`. */
      likeable?: boolean | { table?: string, foreignKey?: string }
      /** Adds the shared tables of tags. */
      taggable?: boolean
      /** Adds the shared tables of categories. */
      categorizable?: boolean
    }

    interface Index {
      name: string
      columns: readonly (string | { expression: Sql })[]
      unique?: boolean
      /** Makes the index partial. */
      where?: Sql
    }

    interface Rule {
      /** NOT NULL. */
      required(): this
      optional(): this
      sometimes(): this
      when(field: string, match: unknown, then: (rule: any) => unknown): this
    }
    type With<Method extends string> = Rule & { [M in Method]: (...options: any[]) => With<Method> }
    type Bounds = 'min' | 'max' | 'length'
    type TextRule = With<Bounds | 'email' | 'url' | 'matches' | 'equals' | 'alphanumeric' | 'alpha' | 'numeric' | 'custom'>
    type NumberRule = With<Bounds | 'integer' | 'positive' | 'negative' | 'divisibleBy' | 'custom'>

    interface Validators {
      /** As wide as its `.max()`, or 255. Past 767 it is text. */
      string(): TextRule
      text(): TextRule
      /** An integer column. */
      number(): NumberRule
      integer(): NumberRule
      bigint(): With<Bounds | 'positive' | 'negative' | 'divisibleBy' | 'custom'>
      float(): NumberRule
      /** A float column. For eight bytes, say `type: 'double'`. */
      double(): NumberRule
      decimal(): NumberRule
      boolean(): With<'isTrue' | 'isFalse' | 'custom'>
      enum(values: readonly (string | number)[]): With<'custom'>
      date(): Rule
      datetime(): Rule
      timestamp(): Rule
      timestampTz(): Rule
      json(): With<Bounds | 'custom'>

      // These say nothing of the column's type.
      smallint(): NumberRule
      time(): With<Bounds | 'custom'>
      blob(): With<Bounds | 'custom'>
      binary(): With<Bounds | 'custom'>
      unix(): Rule
      custom(test: (value: any) => unknown, message: string): Rule
      password(): With<Bounds | 'matches' | 'alphanumeric' | 'hasUppercase' | 'hasLowercase' | 'hasNumbers' | 'hasSpecialCharacters'>
      array(): With<Bounds | 'each' | 'unique'>
      object(shape?: object): With<'shape'>
      file(): With<'image' | 'mimeTypes' | 'maxBytes' | 'minBytes' | 'extensions' | 'custom'>
    }
  }
}
