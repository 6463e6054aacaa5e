export default defineModel({
  name: 'Project',
  table: 'projects',
  traits: { useTimestamps: true },
  belongsTo: [{ model: 'User', foreignKey: 'owner_id', onDelete: 'restrict' }],

  attributes: {
    name: { validation: { rule: schema.string().required().max(120) } },
    isArchived: { default: false, validation: { rule: schema.boolean().required() } },
  },
})
