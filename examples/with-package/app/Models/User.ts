export default defineModel({
  name: 'User',
  attributes: {
    email: { unique: true, validation: { rule: schema.string().required().max(255) } },
  },
})
