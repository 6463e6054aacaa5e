export default defineModel({
  name: 'User',
  table: 'users',
  traits: { useTimestamps: true },

  attributes: {
    email: { unique: true, validation: { rule: schema.string().required().max(255) } },
    name: { validation: { rule: schema.string().max(120) } },
  },
})
