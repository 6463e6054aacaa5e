
declare global {
  /** Declares a table. varve reads the call; nothing ever runs it. */
  function defineModel(model: Varve.Model): Varve.Model
  /** The validators, which give columns their types. */
  const schema: Varve.Validators
}

export {}
