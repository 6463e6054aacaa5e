export default defineModel({
  name: 'PriceChange',
  belongsTo: ['Product'],
  attributes: {
    oldCents: { type: 'integer', required: true },
  },
})
