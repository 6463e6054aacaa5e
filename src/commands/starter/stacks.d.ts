
// Stacks declares `defineModel` and `schema` itself. This adds varve's keys to its types.
declare module '@stacksjs/orm' {
  interface StacksModelDefinition extends Varve.OwnModelKeys {}
}
declare module 'bun-query-builder' {
  interface TypedAttribute<T = unknown> extends Varve.OwnAttributeKeys {}
}

export {}
