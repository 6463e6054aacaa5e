export default defineModel({
  name: 'Product',
  attributes: {
    name: { type: 'string', required: true },
    cents: { type: 'integer', required: true },
  },
})
